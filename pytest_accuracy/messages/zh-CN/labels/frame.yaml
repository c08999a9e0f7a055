Accuracy report: 精度报告
This run has not finished: 本次运行尚未完成
This run was interrupted: 本次运行已中断
This run failed: 本次运行失败
No test passed: 没有任何测试通过
The test passed: 测试通过
The test failed: 测试失败
The test could not be checked: 测试无法完成检查
"{n} of {total} tests passed": "{total} 项测试中有 {n} 项通过"
"{n} of {total} tests failed": "{total} 项测试中有 {n} 项失败"
"{n} of {total} tests could not be checked": "{total} 项测试中有 {n} 项无法完成检查"
About this run: 关于本次运行
Run: 运行编号
"{n} shards": 共 {n} 个分片
Started: 开始时间
Commit: 提交
"{commit}, with changes": "{commit}（含未提交的变更）"
Artifacts: 产出文件
File: 文件
Light / dark: 浅色／深色
Causes across tests: 跨测试的根因
"{n} more": 另有 {n} 项
Test: 测试
Tests: 测试
test: 项测试
tests: 项测试
Filter tests: 筛选测试
Matches: 匹配项
Verdict: 判定
Result: 结果
expected: 预期中
What went wrong: 错误说明
The diagnosis is incomplete: 诊断未完成
Side: 出错的一侧
Layer: 层
Layers: 层
the model: 整个模型
First divergence: 首次分歧
Divergence stage: 分歧阶段
step {n}: 第 {n} 步
Symptoms: 症状
Next actions: 下一步行动
Run it again: 重新运行
Checks performed: 已执行的检查
Notes: 备注
Warnings: 警告
warning: 警告
Accepted gaps: 已接受的差距
Pattern: 比对规则
Allowed: 容许值
This panel could not be drawn: 无法绘制此面板
Root causes: 根因分析
Refuted hypotheses: 已排除的假设
Top cause: 首要根因
Cause: 根因
Status: 状态
Source: 源码位置
Every line: 所有相关位置
In the target: 目标模型中的位置
Fix: 修复方法
Confidence: 置信度
Stage: 阶段
Output error from this alone: 单独造成的输出误差
Evidence and checks: 证据与检查
a default, never written: 默认值，代码中未指定
Experiment: 实验
Before: 之前
After: 之后
Error: 误差
Limit: 上限
not finite: 非有限值
the dashed line; log scale: 虚线所示；对数刻度
Repro script: 复现脚本
"Repro script: {path}": 复现脚本：{path}
Operator triage: 算子排查
Outcome: 结果
Detail: 说明
Arguments and defaults: 参数与默认值
One-operator repro: 单个算子复现
Direct mint replacement: 直接改用 mint
Rewrite from smaller operators: 以较小的算子改写
Environments: 运行环境
Baseline: 标杆
Target: 目标
Runtime: 运行框架
Model: 模型
Devices: 设备
Data types: 数据类型
Seed: 随机种子
Hash of the weights: 权重哈希值
Hash of the inputs: 输入哈希值
differs: 不同
NaN or Inf: NaN 或 Inf
Estimate: 估计值
From: 下界
To: 上界
Module tree: 模块树
Search layers: 搜索层
Expand all: 全部展开
Collapse all: 全部折叠
Left out to keep this page small. report.json has every layer.: 为控制页面大小而省略，完整内容请见 report.json。
pass: 通过
fail: 失败
error: 错误
skip: 跳过
baseline: 标杆
target: 目标
validated: 已验证
located: 已定位
suspected: 疑似
The baseline's line: 标杆中对应的代码行
refuted: 已排除
gap closed: 差距消除
gap still open: 差距仍在
untested: 未测试
not needed: 不需要
data: 数据
config: 配置
model: 模型
checkpoint: 检查点
dtype: 数据类型
api_parameters: API 参数
device_placement: 设备放置
framework: 框架
input: 输入
weights: 权重
forward: 正向传播
loss: 损失
backward: 反向传播
update: 参数更新
decode: 解码
metric: 指标
compare: 逐层比对
explore: 输入探索
invariants: 不变性
train: 训练
operator: 算子
evaluate: 评估
generate: 生成
behaviour: 行为
finetune: 微调
wrong_output: 输出错误
crash: 运行崩溃
step1_loss: 第一步损失不一致
later_divergence: 后期分歧
nan_inf: 出现 NaN 或 Inf
cross_platform: 跨平台差异
metric_regression: 指标退步
