form_too_long: 一種寫法最多{longest}個字元；請改為呼叫自己的函式
form_not_python: "{form!r}不是 Python 運算式"
form_not_allowed: "{form!r}只能包含呼叫、索引和算術運算"
bad_gap: "{path}的 `gaps:` 之下有誤：{error}。請參照 operators/known-gaps.yaml 的格式，每次執行運算子清單都會寫出該檔案。"
bad_input_name: 輸入{name!r}的名稱必須是合法的 Python 名稱
unused_inputs: "{form!r}沒有用到輸入{inputs}中的任何一個"
bad_top_level: "{path}的頂層必須有 `operators:`、`gaps:` 或兩者，且不能有其他鍵。"
operators_not_a_map: "{path}：`operators:` 必須把每個運算子的名稱對應到它的項目。"
bad_operator_name: 名稱只能包含字母、數字和 _
bad_operator: "{path}中的運算子{name!r}：{error}。請更正該項目。"
bad_dtype: dtype={dtype!r}不是{dtypes}之一
bad_without: without={without!r}必須列出{families}中的若干項
low_not_a_number: low={low!r}必須是數值
bad_range: low={low}和 high={high}必須是有限值，且前者不大於後者
too_many_axes: 形狀{text!r}最多可有{most_axes}個軸和一個 '...'
bad_axis: 形狀{shape!r}中的{word!r}不是 'n'、'3'、'2*n+1' 或 '...' 這樣的形式
max_pooling: 最大池化
average_pooling: 平均池化
eps_before_correction: 在偏差修正之前而不是之後加上 eps
no_bias_correction: 沒有偏差修正
accumulator_starts_at_one: 的均方累加器初始值為 1 而不是 0，且把 eps 加在根號內
no_eps: 沒有 eps，且累加器的預設初始值為 0.1 而不是 0
