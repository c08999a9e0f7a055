set: 将 {setting} 设为 {new}。
change: 将 {setting} 从 {old} 改为 {new}。
lower_learning_rate: 降低学习率
lower_learning_rate_how: 将学习率除以 3。
lower_learning_rate_watch: 损失应会稳定下降；若仍未改善，再将学习率除以 3。
raise_learning_rate: 提高学习率
raise_learning_rate_how: 将学习率乘以 10。
raise_learning_rate_watch: 损失应在第一轮内下降；若没有，请确认权重可训练，且标签没有全被屏蔽。
fewer_epochs: 减少训练轮数
same_rates: 较短的训练会更早衰减学习率，因此约需 {new:g} 轮才相当于本次最佳的第 {best:.3g} 轮。
use_checkpoint: 若保留了{when}的检查点，可直接使用，不必重新训练。
early_stopping: 提前停止
early_stopping_how: 设置 load_best_model_at_end=True 与 metric_for_best_model={metric}，连续 {patience} 次验证未进步即提前停止。
more_epochs: 增加训练轮数
more_epochs_how: 将训练轮数加倍。
lower_rank: 降低 LoRA 秩
raise_rank: 提高 LoRA 秩
keep_scale: 同时将 lora_alpha 设为 {alpha}，以维持更新幅度不变。
dropout: 提高 dropout 概率
weight_decay: 加强权重衰减
larger_batch: 加大批次
larger_batch_how: 将批次加倍，使每次更新至少有 16 条。
accumulate: 若内存不足，可改为将 gradient_accumulation_steps 乘以 {factor}。
oversample: 对少数类别过采样
oversample_how: 只在训练集中重复少数类别的数据：{repeats}。
class_weights: 在损失中加入类别权重
class_weights_how: 在损失函数中使用以下类别权重：{weights}。
threshold: 调整判定阈值
threshold_how: 判定类别前，先将“{label}”的概率乘上最多 {factor:.3g} 倍，并以验证集调整倍数。
more_of_class: 补充薄弱类别的数据
more_of_class_how: 以收集或合成的方式，将“{label}”的训练数据从 {have} 条增加到 {wanted} 条，并抽样检查。
its_neighbours: 相近的类别
clarify_labels: 明确标签定义
clarify_labels_how: 查看 50 条判错的“{label}”，制定与{other}的区分规则，再按规则重新标注。
merge_classes: 简化任务
merge_classes_how: 若连人也无法区分“{label}”与{other}，就将它们合并。
synthetic_data: 加入合成数据
synthetic_data_how: 以较大的模型产生样本，将训练集从 {have} 条扩充到 {wanted} 条，并抽样检查。
augment: 数据增强
augment_how: 切分数据后，为每条训练数据加入一条改写或回译。
few_shot: 改用少样本提示
few_shot_how: 在提示词中为每种答案放入 3 个示例，交给指令模型作答，并以同一份测试集评分。
transfer: 从相近任务迁移
transfer_how: 先以相近领域的较大数据集训练，再以这份数据微调。
drop_suspects: 排除可疑数据
drop_suspects_how: 训练时排除 {file} 中 {count} 条可疑数据。
drop_suspects_watch: 其中有些只是较难，标签并没有错；随机的标签错误对预训练模型影响不大，分数甚至可能下降。
relabel: 修正标签
relabel_how: 按顺序查看 {file} 中 {count} 条可疑数据，并修正错误的标签。
deduplicate: 移除泄漏的数据
deduplicate_how: 先去除重复再切分，使 {files} 不含任何训练输入；分数可能降低，但较为真实。
task_format: 任务规定的输出格式
one_format: 统一数据格式
one_format_how: 将所有训练数据统一为{form}。
review_new_data: 检查数据的变更
review_new_data_how: 先以 {parent} 的数据重新训练，再每次加入一半的新数据，找出造成退步的部分。
earlier_model: 换回先前的基础模型
match_splits: 让训练数据贴近测试数据
match_splits_how: 若测试集代表实际场景，请从相同来源补充训练数据；否则合并所有数据，按标签分层后重新切分。
constrain_output: 约束输出格式
constrain_output_how: 评估时使用与训练相同的提示词，让 max_new_tokens 足以容纳完整答案，并按格式定义约束解码。
wider_dtype: 改用范围较大的数值类型
wider_dtype_how: 若目前使用 float16，请改用 bfloat16 或 float32，并设置 max_grad_norm=1.0。
several_seeds: 以多个随机种子评估
several_seeds_how: 将 warmup_ratio 设为 0.1，以 3 个随机种子训练，并用平均分数比较版本。
greedy: 改用贪心解码
greedy_how: 推理时设置 do_sample=False（温度为 0），并让模型处于推理模式。
larger_model: 改用较大的基础模型
larger_model_how: 改用同系列大一级的模型，数据与设置保持不变。
simpler_task: 简化任务
simpler_task_how: 只看输入，自行标注 50 条测试数据；若无法判断，就补上所需上下文、合并类别或拆分任务。
