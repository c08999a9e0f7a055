no_array: 模型回傳了{output}，其中沒有任何陣列。請讓它回傳張量。
no_autograd: "{framework}的轉接器無法求梯度，而該檢查需要梯度。請使用 compare。"
in_module: ，位置為{module}
crashed: "{side:label}{doing}崩潰{place}。{reason}"
not_installed: 未安裝{name}。請安裝它，或安裝本外掛的選用相依套件 `{name}`。
raised: "{subject}拋出了{type}: {error}"
no_generate: "{side:label}沒有可接受{unknown!r}的 generate 方法。請透過 decode= 傳入它的解碼迴圈。"
sides_decoding: "{side:label}的解碼"
bad_logits: 只輸入 token id 時，{side:label}回傳的形狀為{shape}。generate 需要形狀為 (batch, position, vocabulary) 的 logits。
bad_ids: "{what}給出了{value}。請給出一個 token id 序列。"
input_of: "{path}的輸入"
output_of: "{path}的輸出"
switch_is_fixed: "{name}無法在執行中的行程裡更改。"
determinism_is_fixed: "{framework}無法在執行中的行程裡切換為確定性計算。"
built_otherwise: "{type}重新建構後得到的層不同。"
build_writes_files: "{name}可能會寫檔案，因此不再重新執行。"
when_built: 在建構{type}時
other_size: 使用這些參數時，{path}的大小不同。
under_compiler: 在動態圖模式下可以執行，卻在{compiler:label}下
lazy_weight: "{path}屬於延遲初始化的層，還沒有形狀。請在工廠函式中先執行一次模型。"
meta_weight: "{path}位於 meta 裝置上，沒有數值。請在工廠函式中把模型載入到真實裝置，或呼叫 model.to_empty(device=...) 並複製權重。"
cannot_edit: 無法在記憶體中修改{name}。
closure_changed: 該修改改變了{name}的閉包所引用的變數。
on_these_inputs: 在這組輸入上
numpy_code: NumPy 程式碼
mindspore_device: MindSpore 無法使用裝置{device}：{reason}請在有該裝置的環境中執行，或指定 mindspore:{present}。
mindspore_numpy: MindSpore {mindspore}雖然允許安裝 NumPy {numpy}，執行時卻會出錯。請執行：pip install 'numpy<2'
mindspore_kernel: MindSpore {version}在{device}上沒有該運算子的運算核心（{text}）。若要在此檢查模型的其餘部分，請加上 --accuracy-missing-kernels=borrow 執行。也可以改用 `ops` 或 `nn` 的寫法、其他資料型別，或昇騰裝置。
no_stand_in: MindSpore {version}在{device}上沒有該運算子的運算核心（{text}），也沒有可借用的替代實作。請在編譯程式碼之外使用 `mint` 的寫法，或改用其他資料型別或昇騰裝置。
stand_in_refuses: "{name}的實作由 torch 替代，而 torch 不接受傳給它的參數：{reason}"
borrowing_needs_torch: --accuracy-missing-kernels=borrow 的替代實作來自 torch，但未安裝 torch。請執行：pip install torch
cannot_build: 無法建構 `{form}`：{first_line}
no_result: 它沒有回傳張量或數值。
dtype_refused: "{framework}在此不接受該資料型別：{first_line}"
weights_do_not_pair: 兩端的層的權重無法配對。基準有{baseline}；目標有{target}。請對齊它們的參數，或用 accuracy.compare 尋找根因。
weights_differ: 兩端的層的{path}不同，因此輸出不能說明運算子是否一致。請用 accuracy.using(weights='copy') 或 weights='random' 讓兩端使用相同的權重。
unknown_runtime: 沒有名為{framework!r}的執行框架。請使用以下之一：{known}。
cannot_import: "{framework}已安裝但無法匯入：{error}{cause}。請修正安裝，直到 `python -c 'import {framework}'` 能夠執行。"
new_collective: 模型在此呼叫了{method}，而第一次執行時沒有。
torch_npu_missing: 無法匯入 torch_npu：{error}。請安裝它，並 source CANN 的 set_env.sh。
no_device: 裝置{device}不存在：torch {version}能看到的是{present}。請指定其中之一，或在有{device}的環境中執行。
spread_model: 模型分佈在{devices}上，因此無法移到{device}再移回。請不要指定執行框架的裝置，讓它在原處執行。
old_torch: torch {version}無法安全地載入{path}。請使用 torch {safe}或更新的版本，或把權重儲存為 safetensors。
bad_torch_file: "{path}不完整，或含有權重之外的內容（例如整個模型），因此不予反序列化（{type}）。請儲存 model.state_dict()，最好使用 safetensors。"
too_many_values: "{path}含有超過{most:,}個值。請只儲存權重。"
meta_tensors: "{path}含有沒有數值的 meta 張量。請先載入權重再儲存。"
torch_kernel: torch {version}在此裝置上沒有該運算子的運算核心：{text}。請改用其他資料型別、運算子或裝置。
not_called_by_name: "{type}不是透過該名稱呼叫的，因此無法修改它的呼叫。"
bad_batches: batches 是一個{type}。請提供串列、產生器或資料載入器，每步一個批次，例如 [batch] * 5。
no_batch: 沒有任何批次。已經讀取過的產生器現在是空的。
too_many_batches: 批次超過{most_steps}個。請指明要使用多少個：steps=20。
in_repeated_pass: 在重複計算時
model_never_called: "{side:label}的 step 函式從未呼叫傳給它的模型或其中任何一層。請使用它的第一個參數：step(model, optimizer, batch)。"
while_optimizer_built: 在建構優化器時
in_step: 在第{number}步
loss_not_in_dict: "{side:label}的 step 函式回傳了鍵為{result!r:.100}的字典。請把損失命名為 'loss'，或只回傳損失。"
no_loss: "{side:label}的 step 函式回傳了{type}。它必須回傳損失。"
