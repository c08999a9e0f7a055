no_advice: 没有可应用的建议。
do_by_hand: 请手动完成：{step}
not_a_configuration: 第一条建议不是配置变更，因此无法自动应用。{by_hand}
not_a_task_folder: 只有含 task.yaml 的任务目录才能添加新版本。{by_hand}
already_proposed: 版本{name}已经是这个配置。请训练该版本。
proposed_for: 针对疑似原因{cause}提出，尚未训练。
version_appeared: 诊断之后出现了{home}。请重新诊断。
cannot_write: 无法写入{home}：{reason}。没有做任何更改。
bad_goal: goal={goal!r}必须是有限的数值，例如 0.8。
unknown_metric: "{path}中没有{metric}的值。请指定其中已有的指标：{known}。"
none: 无
needs_rtol: 日志的舍入误差未知，因此 Tolerance(floors=...) 不适用。请以 rtol 和 atol 给出容差。
no_common_point: "{baseline}和{target}没有在相同{unit:label}上记录的损失。请以相同的方式和间隔记录两次训练。"
curves_agree: 两条曲线在全部{step_count}个共同点上一致
baseline_not_finite: "{path}中标杆的{name}为 NaN 或 Inf，因此无法用它比对目标。请先诊断那次训练。"
train_first: 请先训练并评估。
name_a_metric: 请评估该指标，或指定已有的指标：{names}。
a_known_metric: 任何已知指标
goal_unchecked: "{path}中没有{metric}的值，因此无法检查目标值{goal:g}。{advice}"
nothing_to_diagnose: "{path}中没有可诊断的内容：各项检查都没有找到所需的数据。请添加至少含 3 个损失值的训练日志、数据，或分数与目标值。"
learning_not_shown: "{path}不足以表明模型学到了东西：训练损失少于 3 个，评估结果也没有提升。请更频繁地记录训练损失，或给出 --goal。"
no_symptom: 没有症状
goal_not_checked: 目标值{goal:.4g}未检查
checks_run: "{total}项检查中执行了{ran}项"
no_loss: 在{path}中没有找到训练损失。日志中需要有以损失命名的行、键或列，例如 "step 10 loss 0.5"。若它另有名称，请用 --column NAME=loss 指明（在测试中用 columns=）。
too_many_files: "{folder}中的文件超过{most_files:,}个。请给出单次训练的目录。"
several_runs: "{path}包含多次训练（{runs}）。请只导出一次，或用 --column '{column}=loss' 这样的方式选择（在测试中用 columns=）。"
one_step: "{path}中的{losses}个损失值都落在第{step:g}步，无法构成曲线。请随每个损失值记录步数，或用 --column NAME=step 指明步数所在的列（在测试中用 columns=）。"
too_few_common: 两份日志分别有{baseline}个和{target}个点，共同的只有{common}个，不足以判为通过。请更频繁地记录两次训练，且在相同的步数记录。
ends_too_early: 标杆结束于{baseline}，目标结束于{target}，较长的那次训练大部分都无法检查。若只判定开头部分，请加上 --until {until:.10g}。
several_passes: "{path}的步数重新开始了，且此前的{losses}个损失值与标杆不同。请每个文件只保存一次训练，或随每个损失值记录轮数或全局步数。"
bad_event_file: "{path}已损坏，或不是 TensorBoard 事件文件。请重新复制。"
not_a_count: "{place}：{number:g}不是有效的计数。请更正。"
not_a_mapping: "{path}必须由键值对组成，例如 `version: v1`。"
no_such_run: "{path}不存在。请给出一次训练的目录或其训练日志。"
no_versions: "{path}不是任务目录，没有版本。请不要指定版本。"
no_such_version: "{folder}没有版本{name!r}，只有：{names}。请用 --version 选择其一。"
bad_row: '{path}第{line}行不是对象。请把每条数据写成 {{"text": ..., "label": ...}}，每行一条。'
no_rows: "{path}中没有数据。请重新导出。"
matrix_not_square: "{place}不是方阵。每个标签都应有一行和一列。"
ambiguous_goal: 目标值{goal:g}是百分数，而{metric}的值{score:.4g}可能是百分数，也可能是小数。请按分数的单位给出不大于 1 的目标值。
