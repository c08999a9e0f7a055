# The run
Accuracy report: 精度報告
This run has not finished: 本次執行尚未完成
This run was interrupted: 本次執行已中斷
This run failed: 本次執行失敗
No test passed: 沒有任何測試通過
The test passed: 測試通過
The test failed: 測試失敗
The test could not be checked: 測試無法完成檢查
"{n} of {total} tests passed": "{total} 項測試中有 {n} 項通過"
"{n} of {total} tests failed": "{total} 項測試中有 {n} 項失敗"
"{n} of {total} tests could not be checked": "{total} 項測試中有 {n} 項無法完成檢查"
About this run: 關於本次執行
Run: 執行編號
"{n} shards": 共 {n} 個分片
Started: 開始時間
Commit: 提交
"{commit}, with changes": "{commit}（含未提交的變更）"
Artifacts: 產出檔案
File: 檔案
Light / dark: 淺色／深色
Causes across tests: 跨測試的根因
"{n} more": 另有 {n} 項

# Tests
Test: 測試
Tests: 測試
test: 項測試
tests: 項測試
Filter tests: 篩選測試
Matches: 符合項目
Verdict: 判定
Result: 結果
expected: 預期中
What went wrong: 錯誤說明
The diagnosis is incomplete: 診斷未完成
Side: 發生端
Layer: 層
Layers: 層
the model: 整個模型
First divergence: 首次分歧
Divergence stage: 分歧階段
"step {n}": 第 {n} 步
Symptoms: 症狀
Next actions: 下一步行動
Run it again: 重新執行
Checks performed: 已執行的檢查
Notes: 備註
Warnings: 警告
warning: 警告
Accepted gaps: 已接受的差距
Pattern: 比對規則
Allowed: 容許值
This panel could not be drawn: 無法繪製此面板

# Causes
Root causes: 根因分析
Refuted hypotheses: 已排除的假設
Top cause: 首要根因
Cause: 根因
Status: 狀態
Source: 原始碼位置
Every line: 所有相關位置
In the target: 目標模型中的位置
Fix: 修正方式
Confidence: 信心度
Stage: 階段
Output error from this alone: 單獨造成的輸出誤差
Evidence and checks: 證據與檢查
a default, never written: 預設值，程式中未指定
Experiment: 實驗
Before: 之前
After: 之後
Error: 誤差
Limit: 上限
not finite: 非有限值
the dashed line; log scale: 虛線所示；對數刻度
Repro script: 重現腳本
"Repro script: {path}": 重現腳本：{path}
Operator triage: 運算子排查
Outcome: 結果
Detail: 說明
Arguments and defaults: 參數與預設值
One-operator repro: 單一運算子重現
Direct mint replacement: 直接改用 mint
Rewrite from smaller operators: 以較小的運算子改寫

# Environments
Environments: 執行環境
Baseline: 基準
Target: 目標
Runtime: 執行框架
Model: 模型
Devices: 裝置
Data types: 資料型別
Seed: 隨機種子
Hash of the weights: 權重雜湊值
Hash of the inputs: 輸入雜湊值
differs: 不同

# Charts and trees
NaN or Inf: NaN 或 Inf
Estimate: 估計值
From: 下界
To: 上界
Module tree: 模組樹
Search layers: 搜尋層
Expand all: 全部展開
Collapse all: 全部收合
Left out to keep this page small. report.json has every layer.: 為控制頁面大小而省略，完整內容請見 report.json。

# The result model's own words
pass: 通過
fail: 失敗
error: 錯誤
skip: 略過
baseline: 基準
target: 目標
validated: 已驗證
located: 已定位
suspected: 疑似
The baseline's line: 基準端對應的程式行
refuted: 已排除
gap closed: 差距消除
gap still open: 差距仍在
untested: 未測試
not needed: 不需要
data: 資料
config: 設定
model: 模型
checkpoint: 檢查點
dtype: 資料型別
api_parameters: API 參數
device_placement: 裝置配置
framework: 框架
input: 輸入
weights: 權重
forward: 前向傳播
loss: 損失
backward: 反向傳播
update: 參數更新
decode: 解碼
metric: 指標
compare: 逐層比對
explore: 輸入探索
invariants: 不變性
train: 訓練
operator: 運算子
evaluate: 評估
generate: 生成
behaviour: 行為
finetune: 微調
wrong_output: 輸出錯誤
crash: 執行崩潰
step1_loss: 第一步損失不一致
later_divergence: 後期分歧
nan_inf: 出現 NaN 或 Inf
cross_platform: 跨平台差異
metric_regression: 指標退步
