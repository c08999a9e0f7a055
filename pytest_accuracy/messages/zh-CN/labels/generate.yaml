Setting: 设置
Decoding settings that differ: 不同的解码设置
Prompt {n}: 提示词 {n}
Generated text: 生成文本
Prompt as the model sees it: 模型实际收到的提示词
Token ids: Token 编号
Continuation: 续写
Teacher forcing: 使用标杆的 token（teacher forcing）
Target, cached against uncached: 目标：有缓存对无缓存
Baseline, cached against uncached: 标杆：有缓存对无缓存
Limit for cached steps: 缓存步骤的上限
First differing token: 第一个不同的 token
Error of the logits: Logits 误差
New token: 新 token
Baseline's lead: 标杆的领先幅度
Gap in logits: Logits 差距
near-tie: 得分接近
real fault: 真正的错误
