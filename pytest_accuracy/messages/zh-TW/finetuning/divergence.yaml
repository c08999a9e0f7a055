first_step: 首步差距：兩條曲線從{when}起就不同。
drifting: 漸進差距：兩條曲線起初一致，到{when}已逐漸分開。
sudden: 突發差距：兩條曲線原本一致，在{when}突然分開。
evaluation: 訓練損失一致，但 {name} 從{when}起不同。
values: 在{when}，基準的 {name} 為 {baseline:.5g}，目標為 {target:.5g}。
late_first: "{when}之前沒有共同的紀錄；請逐步記錄，以確認第 1 步是否就已不同。"
lengths: 基準結束於{baseline}，目標結束於{target}；只比較共同的步數。
intervals: 兩次訓練的記錄間隔不同；若每筆紀錄是區間平均，這本身就會造成差距。
other_batches: 兩邊的損失彼此相差約 {share:.1%} 且方向不定，像是用了不同的批次，因此看不出較小的差距；請讓兩次訓練使用相同的批次。
unmatched: 沒有共同的步數，因此未比較：{names}。
next_evaluation: 請檢查驗證流程：資料、模型模式、解碼與指標的程式；accuracy.evaluate 可找出原因。
next_first_step: 請檢查第一次更新之前的環節：權重、第一批資料、前向計算與損失；accuracy.compare 可找出是哪一層。
next_drifting: 請檢查會逐步累積的環節：優化器參數、學習率排程、梯度與精度；accuracy.train 可找出是哪個參數。
next_sudden: 請檢查該步發生的事：該批資料、一輪的結束、續訓、學習率變動或數值溢位。
match_setting: 將目標的設定改成與基準相同。
starts: 基準開始於{baseline}，目標開始於{target}；只比較共同的步數。
stops: 目標比基準更早停止記錄：{names}。
unjudged: 兩份日誌中不同但未納入判定：{names}。
