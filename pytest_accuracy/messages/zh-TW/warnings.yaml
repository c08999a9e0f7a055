allowed_gap: "accept={{{pattern!r}: {allowed}}} 允許了{modules}中{error}的誤差。"
strict: 因 --accuracy-strict 而失敗：{first}
never_stored: 錄製檔中沒有以下內容，因此未比對：{names}。請重新錄製。
overwritten_input: 只有{side:label}像就地操作的層那樣覆寫了它的輸入{name}。若呼叫端之後還要使用該輸入，就會受到影響。
longer_cache: 目標在{names}中的快取更長，形狀為{target}，而基準為{baseline}。只比對了兩端都有的部分。
opaque: "{type}沒有可讀取的數值，因此未比對：{name}。"
varies: 以下內容在基準的兩次執行之間就不同，因此未比對：{names}。
one_sided_output: 只有{side:label}回傳以下內容，因此未比對：{outputs}。
tuple_reordered: 目標的 tuple 中各輸出的順序與基準不同：{order}。
allowed_output_error: 該檢查僅因 accept 或 ignore 才通過：{name}實際的相對誤差為{error}。
nan_on_both_sides: 基準的{name}含有 NaN，目標也是如此：請先檢查基準。
weights_differ: 權重{weights}與基準不同。在這組輸入上，其影響不超過捨入誤差。
one_sided_weights: 只有{side:label}有權重{weights}。
try_random_weights: 若它們仍是初始值，可用 weights='random' 查看它們是否有影響。
overwritten_unalike: 兩端都就地覆寫了輸入{names}，且留下的值不同。
ties: 在{modules}中，有些得分的差別在捨入誤差之內，兩端從中做出了不同的選擇。目標是按基準的選擇判定的。若按它自己的選擇，輸出的相對誤差為{error}。
mapped_layers: "{modules}在 vmap 下呼叫的層，只根據它的結果判定。"
slices_unjudged: "{modules}中某一列或某個通道的相對誤差為{error}，而錄製檔缺少判定所需的捨入誤差。請重新錄製，或比對可執行的模型。"
not_restored: 前向計算會寫入{weights}，而它太大，無法複製，因此檢查結束後未能還原。
own_call_not_stored: 錄製是在模型覆寫的 __call__ 內部進行的，因此該方法的程式碼未予比對。請重新錄製。
state_unjudged: 一次呼叫會修改{state}，另一端卻不會。若要判定其影響，請設定 stateful=True 並比對多次呼叫。
no_free_size: 基準只接受範例的尺寸，連其他批次大小也不接受，因此只改變了數值和呼叫順序。
rule_unchecked: 規則{rule}沒有完整檢查。{reason}
rule_ties: 只有對差別在捨入誤差之內的得分做出相同的選擇時，規則{rule}才成立。
rules_run_eagerly: 這些規則是在關閉編譯的情況下檢查的。
faint_by_chance: 輸入為「{inputs}」時，有一個輸出略超上限。換用其他數值後沒有再出現，因此視為捨入誤差。
borrowed: 以下運算子在此裝置上沒有實作，執行的是替代實作，因此真正的運算核心未經測試：{names}。
absent: 目前版本的框架在任何裝置上都沒有以下方法，執行的是替代實作。若沒有替代實作，模型會拋出 AttributeError：{names}。
compiled_untested: 目標只在動態圖模式下比對過。它的編譯程式碼需要此裝置上沒有的運算核心，而編譯圖無法使用替代實作。
