proposed, not applied: 已提出，尚未套用
declined, not applied: 已婉拒，未套用
to be made by hand: 需手動修改
refused: 拒絕修改
applied: 已套用
rolled back: 已還原
Tests with this cause: 有此根因的測試數
Expected effect: 預期效果
Verification: 驗證
zero-gap: 差距已消除（zero-gap）
reduced-gap: 差距已縮小（reduced-gap）
unresolved: 尚未解決（unresolved）
Rung: 驗證層級
The operator: 單一算子
The module: 模組
The whole output: 整體輸出
The first loss: 首步損失
The gradients: 梯度
One update: 單次更新
A short run: 短期訓練
The evaluation: 評估
not measured: 未量測
"Not run: {rungs}": 未執行：{rungs}
"The next cause: {cause}": 下一個根因：{cause}
