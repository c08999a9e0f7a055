failed: 失敗
same_change_at: 請在{places}做同樣的修改。
not_tested: 尚未證實，因為沒有可供嘗試的修改。
not_reproducible: 這段程式碼單獨執行時與基準結果一致，因此問題取決於別處的狀態：全域變數、屬性或情境管理器。
error_stays: 改為「{change}」後，{subject}的相對誤差仍為{before}。
error_falls: 改為「{change}」後，{subject}的相對誤差從{before}變為{now}（上限{limit}）。
ignorable: 模組或輸出
isolated_run: 正在執行目標，每層都使用基準的輸入
no_layer_captured: "{side:label}含有子層，卻沒有擷取到任何一層：它作為整張編譯圖執行，或直接透過 `forward` 或 `construct` 呼叫子層。請給測試提供動態圖模型，並以 `layer(x)` 的方式呼叫子層；或用 layers=False 只判定輸出。"
ignored_layer_differs: 一個被忽略的層不一致，其後的層繼承了它的誤差，因此無法判定。請使用可執行的基準或完整的錄製檔，以便提供該層的輸出。
no_common_layer: 沒有比對任何輸出：兩端沒有共同的層。請確認它們是同一個模型，或給出 mapping。
no_common_output: 沒有比對任何輸出：基準回傳{expected}，目標回傳{actual}。請讓兩端都以非空張量回傳結果，且不要全部忽略。
a_tensor: 一個張量
no_tensor: 不含張量的結果
target_ends_early: 目標在基準的{path}之前就結束了。請確認它的執行沒有崩潰，或給出 mapping。
free_run: 正在執行目標，不替換任何值
no_such_mask: padding={name!r}不是任何張量輸入的名稱。現有輸入為{names}。
finding_padding: 正在尋找填充位置
unknown_ignore: ignore 項目{pattern!r}不符合任何{noun:label}。現有的是{names}。請更正或刪除該項目。
no_diagnosis: --accuracy-diagnosis-seconds 為 0，因此沒有尋找根因。
out_of_experiments: 診斷的實驗次數已達上限；請調高 accuracy_experiments。
experiments_stopped: 有{experiments}的耗時遠超模型的正常執行，已被終止，因此可能漏掉了某個根因。
our_bug: "pytest-accuracy 的程式錯誤，而不是你的模型的問題（{type}: {first_line}）。請附上輸出資料夾中的{path}向我們報告。"
out_of_time: 診斷在{seconds:.3g}秒後停止，這裡是當時已有的發現。若要延長時間，請調高 --accuracy-diagnosis-seconds。
diagnosing: 正在診斷{subject}：第{number}次實驗
part_could_not_run: 部分診斷無法執行。{error}
search_met_bug: 尋找根因時遇到了 pytest-accuracy 的程式錯誤。
diagnosis_incomplete: 診斷不完整，原因是{bug}
tensor_of: "{module}的{end:label}{name}"
problem_ends: "{subject}原本的問題是{problem}。改為「{change}」後，其相對誤差為{now}（上限{limit}）。"
another_shape: 形狀不同
nan_or_inf: NaN 或 Inf
shape_differs: "{name}的形狀為{shape}；基準為{baseline_shape}。"
not_finite: "{name}與基準出現 NaN 或 Inf 的位置不同。"
off_by: "{name}的相對誤差為{error}（上限{limit}）。"
slice_off_by: "{name}整體上很接近，但切片{index}的相對誤差為{error}（上限{limit}）。"
element: "{index}處為{actual:.6g}，基準為{expected:.6g}"
first_not_finite: "{name}是第一個只在一端出現 NaN 或 Inf 的張量：{worst}。"
off_by_with_worst: "{name}的相對誤差為{error}（上限{limit}）。誤差最大的元素：{worst}。"
mapping_stars: "mapping 項目{key!r}: {value!r}兩端的 * 必須一樣多。"
mapping_matches_nothing: "mapping 項目{key!r}: {value!r}沒有對應到任何內容：{side:label}沒有{path!r}，只有{near}。請更正或刪除該項目。"
mapping_shapes: mapping 把{baseline}與{target}配對，但兩者形狀不符。請更正該項目。
mapping_rows: mapping 用{parts}填充{path} {shape}，但行數之和不符。請為每個部分各寫一個項目：[0], [1], ...
tolerance_needs_tensors: rtol 和 atol 針對每個元素，而這裡只儲存了張量的統計量。請使用容差 'auto' 或 'exact'，或儲存完整的張量。
no_weight_to_copy: weights={weights!r}在目標中找不到形狀與基準相同的權重。請用相同的設定建構兩端，或給出 `mapping`。
