Knowledge gap: 知识缺口
Low confidence: 置信度不足
Format habit: 格式习惯
Invented tool: 捏造工具
Undetermined: 无法判定
Cases: 用例数
"{failed} of {cases} cases fail": "{cases} 个用例中有 {failed} 个失败"
right in {right} of {draws} resamples: 重新采样 {draws} 次，答对 {right} 次
Expected: 预期
Response: 回复
Tag or pattern: 标签或模式
Failing: 失败
Failing elsewhere: 其余用例的失败
Where failures gather: 失败集中之处
Remedy: 对策
Remedies: 对策
Passing before: 原本通过
Passing after: 之后通过
Now passing: 修好
Broken: 变坏
Tags that got worse: 变差的标签
On the half that chooses: 用于挑选的一半用例
On the held-out half: 留出的一半用例
No remedy helps.: 没有任何对策有效。
helps: 有效
within chance: 在随机误差内
Best remedy: 最佳对策
The validated fix has no case to fix in this half.: 已验证的修复在这一半用例中没有可修好的用例。
