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
Level: 驗證層級
Module: 模組
Whole output: 整體輸出
First loss: 首步損失
One update: 單次更新
Short run: 短期訓練
Evaluation: 評估
The test results in this report are from before the edit.: 本報告中的測試結果來自修改之前。
not measured: 未量測
"Not run: {levels}": 未執行：{levels}
"The next cause: {cause}": 下一個根因：{cause}
