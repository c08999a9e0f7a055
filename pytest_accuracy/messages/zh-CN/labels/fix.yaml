proposed, not applied: 已提出，尚未应用
declined, not applied: 已拒绝，未应用
to be made by hand: 需手动修改
refused: 拒绝修改
applied: 已应用
rolled back: 已回滚
Tests with this cause: 有此根因的测试数
Expected effect: 预期效果
Verification: 验证
zero-gap: 差距已消除（zero-gap）
reduced-gap: 差距已缩小（reduced-gap）
unresolved: 尚未解决（unresolved）
Level: 验证层级
Module: 模块
Whole output: 整体输出
First loss: 首步损失
One update: 单次更新
Short run: 短期训练
Evaluation: 评估
The test results in this report are from before the edit.: 本报告中的测试结果来自修改之前。
not measured: 未测量
"Not run: {levels}": 未运行：{levels}
"The next cause: {cause}": 下一个根因：{cause}
