not_a_model: "{side:label}是一個{type}，無法執行。工廠函式必須回傳{frameworks}的模型、匯出的程式、ONNX 檔案的路徑、ONNX Runtime 工作階段或函式。"
onnx_not_installed: "{side:label}是 ONNX 模型，但未安裝{name}。請安裝本外掛的選用相依套件 `onnx`，或執行 `pip install onnx onnxruntime`。"
no_such_file: "{side:label}的 ONNX 檔案{path}不存在。相對路徑從目前資料夾算起，因此請根據 `__file__` 建構路徑。"
cannot_load: ONNX Runtime 無法載入{side:label}：{reason}請確認該檔案是完整的 ONNX 模型，且外部資料就在它旁邊。若有自訂運算子，請回傳已設定好的工作階段。
other_inputs: "{side:label}的圖接受的輸入為{inputs}，得到的卻是{given}。請按位置或名稱為每個輸入傳入一個陣列，或按實際傳入的輸入匯出模型。"
by_position: 一個按位置傳入的陣列
no_array: 0 個陣列
fixed_shape: 輸入{name}的形狀為{shape}，但該圖是按{fixed}匯出的。請以動態軸匯出，或保持該形狀。
cannot_cast: ONNX 圖無法轉換為{dtype}。請以該資料型別匯出，且不要設定 `dtype`。
cannot_load_weights: weights={setting!r}無法向函式、ONNX 圖或量化模型載入權重。請用基準的權重建構目標，並保持 weights='check'。
only_outputs: "{side:label}是可呼叫物件{name}，因此只比對了它的輸出。"
onnx_without_layers: "{side:label}的{name}的圖沒有記錄它匯出自哪些模組，或無法逐個節點執行。因此只比對了它的輸出。"
only_outputs_compared: 只比對了輸出
compared_by_node: 各層是逐個執行圖中的節點來比對的。輸出則來自未經改動的圖在{runtime}中的執行。
folded_weights: "{side:label}的權重{weights}沒有對應項，可能是匯出工具把它們摺疊為常數或丟棄了。它們只經由各層的結果間接比對。"
cannot_look_inside: 只能看到{name}的輸出，因此無法測試任何一層。
return_model_itself: 若要找出是哪一層，請讓{side:label}的工廠函式回傳模型本身，或由 torch.export 或 torch.onnx.export 匯出的圖。若目標本就是有損的，請用 `tolerance=Tolerance(output=...)` 給出誤差預算。
turn_off_optimisations: 各節點逐個執行時是正確的。請以較低的 graph_optimization_level 或其他 provider 建立工作階段，找出改變了結果的那項圖最佳化。
baselines_module: 基準的{path}
stored_as: 它是節點{node}的 initializer {initializer}。
export_same_weights: 請載入基準的權重後重新匯出模型。
export_or_convert: 請從基準重新匯出模型。若權重是自行寫入的：{hint}
setting_differs: "{operator}節點{nodes}為{name} = {old}，而{baseline}需要{new}。"
setting_label: "{nodes}中{name} = {value}"
set_or_export: 請把這些{operator}節點的{name}設為{value}，或重新匯出基準。
operator_differs: 節點{node}執行{operator}，而{baseline}需要{other}。
operator_label: "{node}使用{other}"
replace_or_export: 請把這些節點的{operator}替換為{other}，或重新匯出基準。
in_nodes: 它位於{nodes}。
nodes_differ: 從節點{node}起，圖中的值與{baseline}不同，相對誤差為{error}。
step_is_missing: "{baseline}的某個步驟在圖中此處沒有對應的節點，相對誤差為{error}。"
no_edit_helps: 修改單一節點的屬性、常數或運算子，都沒有消除差距。
side_runs: "{side:label}在此執行：{names}。"
export_again: 請在推論模式下重新匯出基準。若差距仍在，請在該模組中尋找依賴於張量數值或大小的 Python 程式碼，因為匯出只保留當時執行到的路徑。
factory_takes_arguments: "呼叫{side:label}的工廠函式時不傳參數，但出現了錯誤：{error}。請為該參數設定預設值。若該函式本身就是模型，請寫成 `{side}=lambda: {name}`。"
weights_have_no_match: 基準的權重{weights}在圖中沒有對應項，因此錯誤可能就在其中。
baseline_is_folded: 基準的圖已把批次正規化摺疊進其他層，因此只比對了輸出。若要逐層比對，請把該圖作為目標。
values_are_misplaced: 這裡每個節點的值{baseline}也都有，因此是少了一個步驟，或某個值送錯了位置。相對誤差為{error}。
