cannot_write: "{format}格式的權重無法就地修改。"
cannot_cast: "{side:label}已量化，因此無法轉換為{dtype}。請不要設定 `dtype`。"
only_outputs_judged: 在 Tolerance(output={budget}) 下，只判定模型回傳和寫入的內容。
all_in_float: 所有量化層保持浮點
then_set_budget: 目標還經過了量化，因此修正之後輸出仍會不同。請用 `tolerance=Tolerance(output=...)` 給出誤差預算；下一次執行會給出建議值。
static_is_not_compared: 目標對各層之間的張量做了量化。它的權重和輸出已判定，各層的其他步驟則未判定。
rest_is_not_compared: "{modules}無法以浮點執行，因此未量化的層沒有判定。輸出和可比對的權重已判定。"
needs_live_baseline: 若有可執行的基準，還能判定該量化目標的浮點層，併為各量化層的影響排序。
fails_in_float: 即使讓量化層保持浮點，目標仍然有誤，因此這不是量化雜訊。若只判定輸出，請傳入 layers=False。
weight_is_off: 量化權重{path}不是基準權重捨入後的結果：{words}。
zero_point_is_off: 它的零點偏差了{shift}
scale_is_off: 它的 scale 是其整數值所需的{factor}倍
far_from_baseline: 它相差{steps}個量化步長，而捨入最多隻能解釋 0.5 個
in_rows: "{total}列中有{number}列有偏差，最先出現在第{first}列。"
quantise_again: 請重新量化基準的{path}，使其整數值、scale 和零點相互一致。若權重是有意改變的（例如量化感知訓練），請傳入 layers=False。
quantised_again: 重新量化基準的權重
steps_fall: 改為「{change}」後，權重的誤差從{before}個量化步長變為{now}個（上限{limit}）。
weight_error_falls: 改為「{change}」後，權重的相對誤差從{before}變為{now}（上限{limit}）。
layer_error: "{path}的輸出的相對誤差為{error}，而按量化步長預計為{expected}。"
too_noisy: 量化層{path}的輸出的相對誤差為{error}，而按量化步長預計只有{expected}。
weights_are_right: 它的權重正是基準權重捨入後的結果，因此誤差產生於該層執行時。
check_kernel: 請讓該層保持浮點，或檢查它如何縮放輸入和結果。在不支援 VNNI 的 CPU 上，8 位元乘積之和可能溢位，reduce_range=True 可以避免。
in_format: "{layers}為{format}"
is_quantised: 目標已量化，其中{formats}。
no_budget: 它的輸出的相對誤差為{error}，而預設上限只允許浮點捨入誤差。
no_set_found: 它的輸出的相對誤差為{error}，且沒有找到哪一組層保持浮點後能滿足{budget}的誤差預算。
set_budget: 若要接受該誤差，請在 marker 中加入 `tolerance=Tolerance(output={budget})`，並從 pytest_accuracy 匯入 Tolerance。若預算更低，報告會指出應保持浮點的層。
error_is_large: 該誤差較大，請先用 `evaluate` 確認模型的指標沒有下降。
look_at_ranges: 輸出含有 NaN、Inf，或形狀不同。請不要量化遮罩和 softmax，或用類似的輸入校準。
costs: 只量化{path}時，輸出的相對誤差為{error}。
layers_in_float: "{layers}保持浮點"
over_budget: 量化使輸出的相對誤差達到{error}，超過預算{budget}。讓{layers}中的{kept}層保持浮點即可滿足預算：{modules}。
keep_in_float: 請不要量化這些層：{names}。
exclude_nodes: 請以 nodes_to_exclude={names}重新量化浮點圖。
or_raise_budget: 也可以用 `tolerance=Tolerance(output={budget})` 接受該誤差。
scale_is_zero: 其 scale 為 0
float_weight_is_off: 權重{path}並未量化，卻與基準相差{error}。
quantise_the_baseline: 請量化載入了基準權重的模型。若權重是有意改變的（例如量化感知訓練），請傳入 layers=False。
weights_differ: 權重{weights}與基準不同。
weights_unjudged: 量化權重{weights}沒有比對，因為它們經過打包、沒有對應項，或錄製檔是精簡格式。其中的錯誤只會顯現在輸出上。
unread: 目標執行了{operator}，可見已經量化，但這種形式的權重無法讀取。這裡的誤差為{error}。
budget_for_unread: 請用 `tolerance=Tolerance(output=...)` 給出誤差預算，這樣只判定輸出。若要逐層判定，請用 torch.ao、torchao 的 quantize_ 或 ONNX Runtime 量化，且不要把模型轉為 TorchScript。
cannot_train: "{side:label}含有量化權重，而量化權重沒有梯度。請檢查浮點模型的訓練，對這個模型則使用 `compare` 或 `evaluate`。"
