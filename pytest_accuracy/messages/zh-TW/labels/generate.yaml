Setting: 設定
Decoding settings that differ: 不同的解碼設定
Prompt {n}: 提示 {n}
Generated text: 生成文字
Prompt as the model sees it: 模型實際收到的提示
Token ids: Token 編號
Continuation: 續寫
Teacher forcing: 教師強制
Target, cached against uncached: 目標：有快取對無快取
Baseline, cached against uncached: 基準：有快取對無快取
Limit for cached steps: 快取步驟的上限
First differing token: 第一個不同的 token
Error of the logits: Logits 誤差
New token: 新 token
Baseline's lead: 基準的領先幅度
Gap in logits: Logits 差距
near-tie: 幾乎平手
real fault: 真正的錯誤
