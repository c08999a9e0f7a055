Knowledge gap: 知識缺口
Low confidence: 信心不足
Format habit: 格式習慣
Invented tool: 捏造工具
Undetermined: 無法判定
Cases: 案例數
"{failed} of {cases} cases fail": "{cases} 個案例中有 {failed} 個失敗"
right in {right} of {draws} resamples: 重新取樣 {draws} 次，答對 {right} 次
Expected: 預期
Response: 回應
Tag or pattern: 標籤或模式
Failing: 失敗
Failing elsewhere: 其餘案例的失敗
Where failures gather: 失敗集中之處
Remedy: 對策
Remedies: 對策
Passing before: 原本通過
Passing after: 之後通過
Now passing: 修好
Broken: 變壞
Tags that got worse: 變差的標籤
On the half that chooses: 用於挑選的一半案例
On the held-out half: 保留的一半案例
No remedy helps.: 沒有任何對策有效。
helps: 有效
within chance: 在隨機誤差內
Best remedy: 最佳對策
The validated fix has no case to fix in this half.: 已驗證的修正在這一半案例中沒有可修好的案例。
