lacks_dtype: 裝置{device}不支援{dtype}計算。請在該裝置上改用其他資料型別。
gelu_is_tanh: torch_npu 的 gelu 會忽略參數 `approximate`，總是按 tanh 近似計算。它的文件給出了兩種得到精確形式的方法，但此處未嘗試：呼叫 torch_npu.npu_gelu，或者（自其 26.0 版起）在匯入 torch 之前設定 TORCH_NPU_USE_COMPATIBLE_IMPL=1。
on_the_host: 在主機上計算{operation}
host_error: 在相同輸入下，{device}上的{name}與主機 float64 結果的相對誤差為{error}。
device_kernel: 在輸入和參數相同的情況下，{framework}的{operation}在{device}上的結果與主機不同：與主機 float64 結果的誤差達{error}。{side:label}的程式碼沒有錯。
attention_in_steps: 逐步計算注意力
fused_attention_differs: 在輸入和參數相同的情況下，{device}上 scaled_dot_product_attention 的融合運算子與逐步計算的結果不同。目標的程式碼沒有錯。
spell_out_attention: 請用 matmul 和 softmax 計算注意力；在 transformers 中可傳入 attn_implementation="eager"。
card_has_no_float32: 無論開關如何設定，{side:label}所用的加速卡都以 float16 計算 float32 的{operation}（{name}為{value}）。{side:label}的程式碼沒有錯。
use_newer_card: 請使用 Atlas A2（昇騰 910B1）或更新的加速卡，它們會保留全部有效數字。
record_without: 請重新錄製{side:label}，並在它執行之前設定{statement}。
or_accept: '若要接受該差距，也可以在 marker 中加入 accept={{"{name}": {allowed}}}。'
make_deterministic: 請在測試之前呼叫 torch.use_deterministic_algorithms(True, warn_only=True)。
bit_equal: torch_npu 與 MindSpore 逐位元一致。若要保持如此，請給出 tolerance="exact"。
not_bit_equal: torch_npu 與 MindSpore 在{modules}有捨入等級的差異。{advice}
bias_is_apart: nn.{type}用另一個運算子加上偏置，而 torch_npu 不是。改用 mint.nn.{kind}後，兩者應能逐位元一致。
use_mint_layer: 以 mint.nn.{kind}代替 nn.{type}後，兩者應能逐位元一致。
no_mint_layer: mint.nn 中沒有與 nn.{type}對應的層。若要逐位元一致，請用 mint.nn.functional 中與基準所呼叫的 torch 函式對應的函式來計算。
already_mint: 移植的程式碼在該處已經使用 MindSpore 自己的層，說明兩者呼叫的運算核心不同。
use_mint_functions: 若要逐位元一致，請按相同的順序，呼叫與基準的 torch 函式同名的 mint 函式。
experiments_skipped: 略過了部分實驗，因為它們會改變該 rank 傳送給{names}的內容，而只有其他 rank 才能給出相應的結果。
needs_accept: 正確的模型在此需要 accept={entries}。{reasons}
step_left_out: 已略過該項驗收。{reason}
no_inf: 加速卡執行在飽和模式下，溢位不會得到 Inf。
switch_is_on: 目標開啟了{switch}（{name}為{value}）。
set_switches: 請在目標執行之前設定{statements}。
offloaded_cannot_train: "{side:label}有權重被 accelerate 卸載（offload），這樣的模型無法訓練。請在不卸載的情況下載入它，或使用 compare。"
answer_unknown: 這次執行傳送給{name}的資料與第一次不同，因此結果未知。
private_name_missing: MindSpore {version}沒有 pytest-accuracy 在此需要的{name}。請升級 pytest-accuracy，或使用它支援的 MindSpore 版本。
no_host_formula: MindSpore 的{name}無法在主機上計算。
old_version: 不支援{framework} {version}。pytest-accuracy 需要{framework} {oldest}或更新的版本。
unknown_version: 目前版本的 pytest-accuracy 不支援{framework} {version}（{error}）。請升級 pytest-accuracy，或使用較早版本的{framework}。
offloaded_elsewhere: 模型的權重已被卸載（offload），各層在{homes}上執行，因此無法移到{device}。請在它的 device_map 中指定{device}，或不要指定執行框架的裝置。
