unnamed_metric: "指标{entry!r}没有名称。请写成 {{名称: 指标}}。"
no_metrics: metrics 为空，没有可比对的内容。请至少指定一个指标。
unknown_metric: "{definition!r}不是内置指标。请使用{names}、top5、precision、recall 或 f1（也可加前缀 macro_、micro_ 或 weighted_），或传入函数。"
class_scores: 每个类别一个得分，且每个标签都是类别的索引
label_out_of_range: "{metric}需要 0 到{last}的标签，与模型的各个得分一一对应，但得到的是{labels}。请给标签编号，或用 predict= 把输出转换为标签。"
same_kind_as_labels: 同一种类的预测和标签
wrong_form: "{metric}需要{needs}，但输出为{output}，标签为{labels}。请用 predict= 转换。"
wrong_score_count: 指标{name}对{size}个样本给出了{score_count}个分数。请返回一个数值，或每个样本一个数值。
batch_shapes_differ: 指标{name}只给出一个数值，因此需要合并所有批次，但各批次形状不同。请填充它们，或为每个样本返回一个分数。
the_metric: 指标{name}
result_of_metric: 指标{name}的结果
more_classes: 多于{k}个类别，否则每个样本都会算作正确
numbers_like_labels: 与标签形状相同的数值
same_model: 两侧是同一个模型，不可能有差异。请为两侧各构建一个模型，或给出目标值。
empty_dataset: 数据集为空，或是已经耗尽的迭代器。请提供列表或新的迭代器。
evaluated: 已评估{size}个样本
dataset_ends_early: "{side:label}的数据集在{done}个批次后结束，另一侧却还有数据。请给两侧相同的样本。"
target_not_finite: 目标对{samples}的输出含有 NaN 或 Inf
labels_differ: 有{samples}在两侧的标签不同。
other_definition: 目标的{name}定义不同
baseline_not_finite: 标杆对{samples}的输出含有 NaN 或 Inf，因此不可信。请先修复标杆。
both_zero: 两侧的{name}都是 0：没有任何样本正确，因此无法看出目标是否更差。请确认标签和预测的类别编号方式相同。
finite_number: 有限的数值
not_negative: 不小于 0 的数值
true_or_false: True 或 False
bad_option: "{option}={given!r}必须是{wanted}，或为每个指标各给一个。"
unknown_option_name: "{option}指定的{pattern!r}不是以下任何指标：{names}。请更正名称。"
nothing_to_hold_against: "{name}没有可比较的对象。请给出标杆或目标值。"
baseline_value_not_finite: 标杆的{name}为{baseline}，因此不可信。请先修复标杆。
slice_length: 切片{by!r}有{entries}项，而样本有{samples}个。请为每个样本给出一项。
targets_metric: 目标的{name}
baselines_metric: 标杆的{name}
score_counts_differ: "{name}在标杆中有{baseline}个分数，在目标中有{target}个。请在两侧按相同顺序为相同的样本评分。"
not_scores: "{subject}为{value}。请给出一个数值，或每个样本一个数值。"
no_samples: "{subject}没有任何样本，因此无法比对。"
scores_not_flat: "{subject}的形状为{shape}。请用一维数组为每个样本给出一个分数。"
name_first: accuracy.metric 的第一个参数是名称：metric('f1', Pair(0.91, 0.90))。
columns_without_files: columns= 只适用于由两个文件组成的 Pair。请去掉它。
one_sided_value: 只有一侧有{name}的值。请为两侧都给出。
empty_dictionary: "{name}是空字典，没有可比对的内容。请至少给出一个指标。"
all_ignored: "{baseline}的所有指标都被忽略，因此没有进行任何比对。"
metric_missing: "{target}缺少{baseline}中的{missing}，只有{present}。请测量相同的指标，或忽略这些指标。"
differs_unjudged: 以下内容在两个文件中不同，但未予判定：{names}。
other_units: "{movement}：可能一个文件用小数，另一个用百分数。请统一单位，或用 --higher-is-better 或 --lower-is-better 确认这是提升（在测试中用 higher_is_better=）。"
unpaired_test: 只有平均值时只能做非配对检验，会漏掉小幅下降。请把 --log_samples 生成的样本文件放在结果旁边，以便做配对检验。
other_prompts: "{total}个样本中有{differing}个的提示词不同；第一个是{first}。"
setup_differs: "{name}在目标中为{target}，在标杆中为{baseline}。"
evaluate_again: 请用标杆的设置重新评估目标。
recorded_other_metrics: 它含有{recorded}，而测试给出的是{given}
score_count_changed: "{name}原有{old}个分数，现有{new}个"
metric_gone: "{name}已不存在。"
metric_new: "{name}是新增的。"
value_changed: "{name}原为{old:.6g}，现为{new:.6g}"
samples_moved: ；{size}个样本中有{moved}个改变
and_failed: ，{metrics}也未通过
drop_in_metric: "{name}下降{drop}"
smallest_visible_drop: ；可检测的最小降幅：{visible}
metrics_held: "{score_count}个指标通过"
target_value: 目标的{name}为{target}
misses_goal: "{name}为{target}，未达到目标值{goal}"
beyond_margin: ，超出容许降幅{margin}
fell: "{name}从{baseline}降到{target}{beyond_margin}"
rose: "{name}从{baseline}升到{target}{beyond_margin}"
direction_unknown: "{movement}，但从名称看不出是越高越好还是越低越好。请用 --higher-is-better 或 --lower-is-better 指明（在测试中用 higher_is_better=）。"
too_far_to_guess: "{movement}，变化太大，不能仅凭从名称猜测的方向来判定。请用 --higher-is-better 或 --lower-is-better 指明哪个方向更好（在测试中用 higher_is_better=）。"
higher: "{name}越高越好"
lower: "{name}越低越好"
direction_guessed: 哪个方向更好是根据名称的一部分猜测的：{ways}。请用 --higher-is-better 或 --lower-is-better 确认（在测试中用 higher_is_better=）。
large_drop_unconfirmed: "{movement}，降幅太大，不能判为通过，但统计检验又无法排除偶然因素（{evidence}）。{advice}。"
use_samples: 请使用约{needed:,}个样本
add_samples: 请增加样本
too_little_to_judge: 数据太少，无法判定{movement}：{sensitivity}。{advice}。
too_little_to_see: 数据太少，无法检测{name}下降{margin}：{sensitivity}。{advice}，或放宽容许降幅。
compare_worst_samples: 请对分数下降最多的样本运行 accuracy.compare：{worst}。
give_sample_scores: 请给出每个样本的{name}，以便检验下降是否出于偶然，并查看哪些样本变差了。
bare_numbers: "{names}：两侧各只给出一个数值，因此无法检验差异是否出于偶然。若要检验，请给出每个样本的分数。"
only_reported: "{name}既没有标杆也没有目标值，因此只做记录。"
may_be_chance: "{movement}，样本这么少，可能只是偶然。请增加样本以便判断。"
no_drop_visible: "{name}的样本太少，任何幅度的下降都无法检测。"
slice_fell: "{name}整体通过，但在以下部分变差了：{description}。"
not_a_metric_file: "{path}不是指标文件。请提供{suffixes}之一，或每行为 name = value 的文本。"
at_entry: "{path}的第{entry}项"
at_named_entry: "{path}中{name}的第{entry}项"
not_a_record: "{place}不是由名称和值组成的记录。请更正。"
no_header: "{path}的第一行就是数值（{names}）。请在它上方加一行列名。"
too_many_rows: "{path}的行数超过上限{most_rows:,}。请拆分。"
read_values: 已把文件读作带名称的数值。
read_harness: 已把文件读作 lm-evaluation-harness 的结果。
no_value: 标杆没有以下内容的值，因此未予判定：{names}。
read_labels: 标签：{names}。
read_predictions: 预测：{names}。
read_metrics: 指标：{names}。
read_slices: 切片：{names}。
read_skipped: 已跳过：{names}。
no_metric_in_file: "{path}中的名称（{names}）都不是指标。请给出带数值的名称，例如 accuracy: 0.9，或用 --column NAME=metric、label 或 prediction 指明某一列的内容（在测试中用 columns=）。"
read_samples: 已把{rows:,}行读作样本，按{key}配对。
read_tasks: 已把{rows:,}行读作任务，分别判定，按{key}配对。
position: 位置
the_row: "{name}这一行"
rows_are_not_samples: "{path}中每个{column}占一行，这些行不是样本。请只保留要比对的那一行，或用 --column {column}=task 分别判定每一行（在测试中用 columns=）。"
history_differs: 以下内容不同，但都是每步一个值的历史记录，因此未比对：{names}。
metric_without_name: "{place}的指标没有名称。请为它命名。"
metric_repeated: "{place}再次给出了{name}。请每个指标只保留一行，或用 --column NAME=task 指明所有用于区分各行的列（在测试中用 columns=）。"
sample_without_score: "{place}没有{name}的数值。请为每个样本评分。"
rows_unscored: 有{rows:,}行在两侧都没有{name}的值，已将其排除。
labels_moved: 按{key}配对各行后，两个文件中{name}的标签不同。请为相同的样本评分，或用 --column NAME=id 指明标识样本的列（在测试中用 columns=）。
likely_answers: "{prediction}看起来是对{label}的预测，但从名称无法确定。请用 --column {label}=label --column {prediction}=prediction 确认，或为它们指定其他角色（在测试中用 columns=）。"
unclear_column: "{name}在两个文件中不同，但不清楚它的内容是什么。请用 --column NAME=label、prediction、metric 或 skip 指明各列（{columns}）的角色（在测试中用 columns=）。"
unlike_labels: "{prediction}几乎从不等于{label}，因此无法据此评分。请统一两者的写法，或为每一行添加分数，或用 --column NAME=ROLE 为这些列指定其他角色（在测试中用 columns=）。"
unknown_column_differs: 以下内容不同且可能有影响，但未予判定：{names}。请用 --column NAME=metric 或 skip 指定其角色（在测试中用 columns=）。
samples_or_tasks: "{name}在{row}这一行变差了，但不清楚按{keys}配对的各行是应取平均的样本，还是应分别判定的任务。请用{as_samples}或{as_tasks}指明（在测试中用 columns=）。"
bad_lm_eval_sample: "{place}缺少 doc_id 或 metrics。请重新记录样本。"
sample_repeated: "{place}的样本{name}重复。请为每个样本指定不同的 id。"
sample_ids_differ: "{name}在标杆中有{baseline}个样本，在目标中有{target}个，其中{ids}只在一侧出现，例如{example}。请为相同的样本评分。"
ragged_batch: 同一批次中的样本长度不同。请在 preprocess= 中填充，或给出 batch_size=1。
bad_dataset: 数据集为{dataset}。请提供形如 (inputs, labels) 的批次，或带有键 'labels' 的字典。
ragged_columns: 数据集各列的长度不同。每一列都应为每个样本给出一项。
third_part: 批次有三个部分，而第三部分不是切片字典。多个输入请放在元组中：((ids, mask), labels)。
slice_missing: slices 指定了{missing!r}，但有批次不含该项。请添加。
sides_preprocess: "{side:label}的 preprocess"
sides_predict: "{side:label}的 predict"
bad_predictions: predict 必须为每个样本返回一个预测，且形状相同。
no_labels: 有批次没有标签。请把每个批次写成 (inputs, labels)，或带有键 'labels' 的字典。
samples_not_first: 有批次的标签形状为{labels_shape}，预测形状为{values_shape}。两者的第一个轴都必须是样本；可用 predict= 选取输出或改变其形状。
baseline_is_random: 标杆处于训练模式，输出带有随机性，这会拉低它的分数并掩盖下降。请调用{mode_call}。
batch_sizes_differ: 有批次在标杆中有{baseline}个样本，在目标中有{target}个。请给两侧相同的批次。
worse_with: 改为“{change}”后，在最差批次的{samples}中，目标比标杆差的样本从{before}个变为{worse}个。
the_score: 分数
predict_refuted: 两侧的 predict 函数不能解释该下降。
setting_differs: "{name}为{target}，而不是{baseline}。"
dataset: 数据集
preprocessing: 预处理
other_inputs: 目标的{stage}给出的输入不同。{difference}{settings}
fix_inputs: 请让目标的{stage}给出与标杆相同的输入。
baselines_inputs: 标杆的输入
in_sample: 样本{sample}：{difference}
other_predict: 目标的 predict 把相同的输出转换成了不同的预测。
fix_predict: 请在目标的 predict 中使用标杆的阈值和类别顺序。
baselines_predict: 标杆的 predict
two_predict_functions: 两侧各有自己的 predict 函数。
other_labels: "{size}个样本中有{wrong}个的标签不同。"
dataset_has_other_labels: 在目标的数据集中，{size}个样本里有{wrong}个的标签不同。
fix_labels: 请按标杆数据集的方式给类别编号、给样本排序。
baselines_labels: 标杆的标签
other_dtype: 目标以{target}计算，标杆以{baseline}计算。
keep_precision: 请让模型的更多部分保持{dtype}，或用 margin 容许该下降。
layers_agree_within: 每一层的差异都在{dtype}的舍入误差之内。
try_dtype: 请用 dtype={dtype!r}重新评估，查看下降是否消失。
no_layerwise_diagnosis: 逐层诊断无法运行。{reason}
layers_agree: 在最差的样本上，两个模型逐层一致。
drop_unexplained: 下降的原因不明。请用 dtype='float32' 和 batch_size=1 重新评估，查看是否由精度或分批方式引起。
definitions_differ: 对于相同的预测，目标的{name}为{actual}，标杆的为{expected}。
use_baselines_definition: 请按标杆的方式计算：使用相同的平均方式、类别和忽略的标签。
baselines_definition: 标杆的定义
both_definitions_scored: 两侧的指标定义都用于目标的{predictions}。
still_worse: 目标在{samples}上仍然更差。
the_inputs: 输入
the_predictions: 预测
sides_agree_on: 此后两侧在{samples}上一致。
one_sided_input: 只有{side:label}得到了{name}。
input_value_differs: 从位置{at}起，{name}为{target}，而标杆为{baseline}。
input_is: "{name}{relation}。"
input_shape_differs: "{name}的形状为{target}，而不是{baseline}。"
input_differs_by: "{name}的相对误差为{error}。"
