unnamed_metric: "指標{entry!r}沒有名稱。請寫成 {{名稱: 指標}}。"
no_metrics: metrics 為空，沒有可比對的內容。請至少指定一個指標。
unknown_metric: "{definition!r}不是內建指標。請使用{names}、top5、precision、recall 或 f1（也可加前綴 macro_、micro_ 或 weighted_），或傳入函式。"
class_scores: 每個類別一個得分，且每個標籤都是類別的索引
label_out_of_range: "{metric}需要 0 到{last}的標籤，與模型的各個得分一一對應，但得到的是{labels}。請給標籤編號，或用 predict= 把輸出轉換為標籤。"
same_kind_as_labels: 同一種類的預測和標籤
wrong_form: "{metric}需要{needs}，但輸出為{output}，標籤為{labels}。請用 predict= 轉換。"
wrong_score_count: 指標{name}對{size}個樣本給出了{score_count}個分數。請回傳一個數值，或每個樣本一個數值。
batch_shapes_differ: 指標{name}只給出一個數值，因此需要合併所有批次，但各批次形狀不同。請填充它們，或為每個樣本回傳一個分數。
the_metric: 指標{name}
result_of_metric: 指標{name}的結果
more_classes: 多於{k}個類別，否則每個樣本都會算作正確
numbers_like_labels: 與標籤形狀相同的數值
same_model: 兩端是同一個模型，不可能有差異。請為兩端各建構一個模型，或給出目標值。
empty_dataset: 資料集為空，或是已經耗盡的迭代器。請提供串列或新的迭代器。
evaluated: 已評估{size}個樣本
dataset_ends_early: "{side:label}的資料集在{done}個批次後結束，另一端卻還有資料。請給兩端相同的樣本。"
target_not_finite: 目標對{samples}的輸出含有 NaN 或 Inf
labels_differ: 有{samples}在兩端的標籤不同。
other_definition: 目標的{name}定義不同
baseline_not_finite: 基準對{samples}的輸出含有 NaN 或 Inf，因此不可信。請先修正基準。
both_zero: 兩端的{name}都是 0：沒有任何樣本正確，因此無法看出目標是否更差。請確認標籤和預測的類別編號方式相同。
finite_number: 有限的數值
not_negative: 不小於 0 的數值
true_or_false: True 或 False
bad_option: "{option}={given!r}必須是{wanted}，或為每個指標各給一個。"
unknown_option_name: "{option}指定的{pattern!r}不是以下任何指標：{names}。請更正名稱。"
nothing_to_hold_against: "{name}沒有可比較的對象。請給出基準或目標值。"
baseline_value_not_finite: 基準的{name}為{baseline}，因此不可信。請先修正基準。
slice_length: 切片{by!r}有{entries}項，而樣本有{samples}個。請為每個樣本給出一項。
targets_metric: 目標的{name}
baselines_metric: 基準的{name}
score_counts_differ: "{name}在基準中有{baseline}個分數，在目標中有{target}個。請在兩端按相同順序為相同的樣本評分。"
not_scores: "{subject}為{value}。請給出一個數值，或每個樣本一個數值。"
no_samples: "{subject}沒有任何樣本，因此無法比對。"
scores_not_flat: "{subject}的形狀為{shape}。請用一維陣列為每個樣本給出一個分數。"
name_first: accuracy.metric 的第一個參數是名稱：metric('f1', Pair(0.91, 0.90))。
columns_without_files: columns= 只適用於由兩個檔案組成的 Pair。請去掉它。
one_sided_value: 只有一端有{name}的值。請為兩端都給出。
empty_dictionary: "{name}是空字典，沒有可比對的內容。請至少給出一個指標。"
all_ignored: "{baseline}的所有指標都被忽略，因此沒有進行任何比對。"
metric_missing: "{target}缺少{baseline}中的{missing}，只有{present}。請量測相同的指標，或忽略這些指標。"
differs_unjudged: 以下內容在兩個檔案中不同，但未予判定：{names}。
other_units: "{movement}：可能一個檔案用小數，另一個用百分比。請統一單位，或用 --higher-is-better 或 --lower-is-better 確認這是提升（在測試中用 higher_is_better=）。"
unpaired_test: 只有平均值時只能做非配對檢定，會漏掉小幅下降。請把 --log_samples 生成的樣本檔案放在結果旁邊，以便做配對檢定。
other_prompts: "{total}個樣本中有{differing}個的提示詞不同；第一個是{first}。"
setup_differs: "{name}在目標中為{target}，在基準中為{baseline}。"
evaluate_again: 請用基準的設定重新評估目標。
recorded_other_metrics: 它含有{recorded}，而測試給出的是{given}
score_count_changed: "{name}原有{old}個分數，現有{new}個"
metric_gone: "{name}已不存在。"
metric_new: "{name}是新增的。"
value_changed: "{name}原為{old:.6g}，現為{new:.6g}"
samples_moved: ；{size}個樣本中有{moved}個改變
and_failed: ，{metrics}也未通過
drop_in_metric: "{name}下降{drop}"
smallest_visible_drop: ；可偵測的最小降幅：{visible}
metrics_held: "{score_count}個指標通過"
target_value: 目標的{name}為{target}
misses_goal: "{name}為{target}，未達到目標值{goal}"
beyond_margin: ，超出容許降幅{margin}
fell: "{name}從{baseline}降到{target}{beyond_margin}"
rose: "{name}從{baseline}升到{target}{beyond_margin}"
direction_unknown: "{movement}，但從名稱看不出是越高越好還是越低越好。請用 --higher-is-better 或 --lower-is-better 指明（在測試中用 higher_is_better=）。"
too_far_to_guess: "{movement}，變化太大，不能僅憑從名稱猜測的方向來判定。請用 --higher-is-better 或 --lower-is-better 指明哪個方向更好（在測試中用 higher_is_better=）。"
higher: "{name}越高越好"
lower: "{name}越低越好"
direction_guessed: 哪個方向更好是根據名稱的一部分猜測的：{ways}。請用 --higher-is-better 或 --lower-is-better 確認（在測試中用 higher_is_better=）。
large_drop_unconfirmed: "{movement}，降幅太大，不能判為通過，但統計檢定又無法排除偶然因素（{evidence}）。{advice}。"
use_samples: 請使用約{needed:,}個樣本
add_samples: 請增加樣本
too_little_to_judge: 資料太少，無法判定{movement}：{sensitivity}。{advice}。
too_little_to_see: 資料太少，無法偵測{name}下降{margin}：{sensitivity}。{advice}，或放寬容許降幅。
compare_worst_samples: 請對分數下降最多的樣本執行 accuracy.compare：{worst}。
give_sample_scores: 請給出每個樣本的{name}，以便檢定下降是否出於偶然，並查看哪些樣本變差了。
bare_numbers: "{names}：兩端各只給出一個數值，因此無法檢定差異是否出於偶然。若要檢定，請給出每個樣本的分數。"
only_reported: "{name}既沒有基準也沒有目標值，因此只做記錄。"
may_be_chance: "{movement}，樣本這麼少，可能只是偶然。請增加樣本以便判斷。"
no_drop_visible: "{name}的樣本太少，任何幅度的下降都無法偵測。"
slice_fell: "{name}整體通過，但在以下部分變差了：{description}。"
not_a_metric_file: "{path}不是指標檔案。請提供{suffixes}之一，或每行為 name = value 的文字。"
at_entry: "{path}的第{entry}項"
at_named_entry: "{path}中{name}的第{entry}項"
not_a_record: "{place}不是由名稱和值組成的紀錄。請更正。"
no_header: "{path}的第一列就是數值（{names}）。請在它上方加一列欄名。"
too_many_rows: "{path}的列數超過上限{most_rows:,}。請拆分。"
read_values: 已把檔案讀作帶名稱的數值。
read_harness: 已把檔案讀作 lm-evaluation-harness 的結果。
no_value: 基準沒有以下內容的值，因此未予判定：{names}。
read_labels: 標籤：{names}。
read_predictions: 預測：{names}。
read_metrics: 指標：{names}。
read_slices: 切片：{names}。
read_skipped: 已略過：{names}。
no_metric_in_file: "{path}中的名稱（{names}）都不是指標。請給出帶數值的名稱，例如 accuracy: 0.9，或用 --column NAME=metric、label 或 prediction 指明某一欄的內容（在測試中用 columns=）。"
read_samples: 已把{rows:,}列讀作樣本，按{key}配對。
read_tasks: 已把{rows:,}列讀作任務，分別判定，按{key}配對。
position: 位置
the_row: "{name}這一列"
rows_are_not_samples: "{path}中每個{column}佔一列，這些列不是樣本。請只保留要比對的那一列，或用 --column {column}=task 分別判定每一列（在測試中用 columns=）。"
history_differs: 以下內容不同，但都是每步一個值的歷史紀錄，因此未比對：{names}。
metric_without_name: "{place}的指標沒有名稱。請為它命名。"
metric_repeated: "{place}再次給出了{name}。請每個指標只保留一列，或用 --column NAME=task 指明所有用於區分各列的欄（在測試中用 columns=）。"
sample_without_score: "{place}沒有{name}的數值。請為每個樣本評分。"
rows_unscored: 有{rows:,}列在兩端都沒有{name}的值，已將其排除。
labels_moved: 按{key}配對各列後，兩個檔案中{name}的標籤不同。請為相同的樣本評分，或用 --column NAME=id 指明識別樣本的欄（在測試中用 columns=）。
likely_answers: "{prediction}看起來是對{label}的預測，但從名稱無法確定。請用 --column {label}=label --column {prediction}=prediction 確認，或為它們指定其他角色（在測試中用 columns=）。"
unclear_column: "{name}在兩個檔案中不同，但不清楚它的內容是什麼。請用 --column NAME=label、prediction、metric 或 skip 指明各欄（{columns}）的角色（在測試中用 columns=）。"
unlike_labels: "{prediction}幾乎從不等於{label}，因此無法據此評分。請統一兩者的寫法，或為每一列加入分數，或用 --column NAME=ROLE 為這些欄指定其他角色（在測試中用 columns=）。"
unknown_column_differs: 以下內容不同且可能有影響，但未予判定：{names}。請用 --column NAME=metric 或 skip 指定其角色（在測試中用 columns=）。
samples_or_tasks: "{name}在{row}這一列變差了，但不清楚按{keys}配對的各列是應取平均的樣本，還是應分別判定的任務。請用{as_samples}或{as_tasks}指明（在測試中用 columns=）。"
bad_lm_eval_sample: "{place}缺少 doc_id 或 metrics。請重新記錄樣本。"
sample_repeated: "{place}的樣本{name}重複。請為每個樣本指定不同的 id。"
sample_ids_differ: "{name}在基準中有{baseline}個樣本，在目標中有{target}個，其中{ids}只在一端出現，例如{example}。請為相同的樣本評分。"
ragged_batch: 同一批次中的樣本長度不同。請在 preprocess= 中填充，或給出 batch_size=1。
bad_dataset: 資料集為{dataset}。請提供形如 (inputs, labels) 的批次，或帶有鍵 'labels' 的字典。
ragged_columns: 資料集各欄的長度不同。每一欄都應為每個樣本給出一項。
third_part: 批次有三個部分，而第三部分不是切片字典。多個輸入請放在 tuple 中：((ids, mask), labels)。
slice_missing: slices 指定了{missing!r}，但有批次不含該項。請加入。
sides_preprocess: "{side:label}的 preprocess"
sides_predict: "{side:label}的 predict"
bad_predictions: predict 必須為每個樣本回傳一個預測，且形狀相同。
no_labels: 有批次沒有標籤。請把每個批次寫成 (inputs, labels)，或帶有鍵 'labels' 的字典。
samples_not_first: 有批次的標籤形狀為{labels_shape}，預測形狀為{values_shape}。兩者的第一個軸都必須是樣本；可用 predict= 選取輸出或改變其形狀。
baseline_is_random: 基準處於訓練模式，輸出帶有隨機性，這會拉低它的分數並掩蓋下降。請呼叫{mode_call}。
batch_sizes_differ: 有批次在基準中有{baseline}個樣本，在目標中有{target}個。請給兩端相同的批次。
worse_with: 改為「{change}」後，在最差批次的{samples}中，目標比基準差的樣本從{before}個變為{worse}個。
the_score: 分數
predict_refuted: 兩端的 predict 函式不能解釋該下降。
setting_differs: "{name}為{target}，而不是{baseline}。"
dataset: 資料集
preprocessing: 前處理
other_inputs: 目標的{stage}給出的輸入不同。{difference}{settings}
fix_inputs: 請讓目標的{stage}給出與基準相同的輸入。
baselines_inputs: 基準的輸入
in_sample: 樣本{sample}：{difference}
other_predict: 目標的 predict 把相同的輸出轉換成了不同的預測。
fix_predict: 請在目標的 predict 中使用基準的門檻和類別順序。
baselines_predict: 基準的 predict
two_predict_functions: 兩端各有自己的 predict 函式。
other_labels: "{size}個樣本中有{wrong}個的標籤不同。"
dataset_has_other_labels: 在目標的資料集中，{size}個樣本中有{wrong}個的標籤不同。
fix_labels: 請按基準資料集的方式給類別編號、給樣本排序。
baselines_labels: 基準的標籤
other_dtype: 目標以{target}計算，基準以{baseline}計算。
keep_precision: 請讓模型的更多部分保持{dtype}，或用 margin 容許該下降。
layers_agree_within: 每一層的差異都在{dtype}的捨入誤差之內。
try_dtype: 請用 dtype={dtype!r}重新評估，查看下降是否消失。
no_layerwise_diagnosis: 逐層診斷無法執行。{reason}
layers_agree: 在最差的樣本上，兩個模型逐層一致。
drop_unexplained: 下降的原因不明。請用 dtype='float32' 和 batch_size=1 重新評估，查看是否由精度或分批方式引起。
definitions_differ: 對於相同的預測，目標的{name}為{actual}，基準的為{expected}。
use_baselines_definition: 請按基準的方式計算：使用相同的平均方式、類別和忽略的標籤。
baselines_definition: 基準的定義
both_definitions_scored: 兩端的指標定義都用於目標的{predictions}。
still_worse: 目標在{samples}上仍然更差。
the_inputs: 輸入
the_predictions: 預測
sides_agree_on: 此後兩端在{samples}上一致。
one_sided_input: 只有{side:label}得到了{name}。
input_value_differs: 從位置{at}起，{name}為{target}，而基準為{baseline}。
input_is: "{name}{relation}。"
input_shape_differs: "{name}的形狀為{target}，而不是{baseline}。"
input_differs_by: "{name}的相對誤差為{error}。"
