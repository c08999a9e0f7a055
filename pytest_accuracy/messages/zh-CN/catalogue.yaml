form_too_long: 一种写法最多{longest}个字符；请改为调用自己的函数
form_not_python: "{form!r}不是 Python 表达式"
form_not_allowed: "{form!r}只能包含调用、索引和算术运算"
bad_gap: "{path}的 `gaps:` 之下有误：{error}。请参照 operators/known-gaps.yaml 的格式，每次运行算子清单都会写出该文件。"
bad_input_name: 输入{name!r}的名称必须是合法的 Python 名称
unused_inputs: "{form!r}没有用到输入{inputs}中的任何一个"
bad_top_level: "{path}的顶层必须有 `operators:`、`gaps:` 或两者，且不能有其他键。"
operators_not_a_map: "{path}：`operators:` 必须把每个算子的名称映射到它的条目。"
bad_operator_name: 名称只能包含字母、数字和 _
bad_operator: "{path}中的算子{name!r}：{error}。请更正该条目。"
bad_dtype: dtype={dtype!r}不是{dtypes}之一
bad_without: without={without!r}必须列出{families}中的若干项
low_not_a_number: low={low!r}必须是数值
bad_range: low={low}和 high={high}必须是有限值，且前者不大于后者
too_many_axes: 形状{text!r}最多可有{most_axes}个轴和一个 '...'
bad_axis: 形状{shape!r}中的{word!r}不是 'n'、'3'、'2*n+1' 或 '...' 这样的形式
max_pooling: 最大池化
average_pooling: 平均池化
eps_before_correction: 在偏差修正之前而不是之后加上 eps
no_bias_correction: 没有偏差修正
accumulator_starts_at_one: 的均方累加器初始值为 1 而不是 0，且把 eps 加在根号内
no_eps: 没有 eps，且累加器的默认初始值为 0.1 而不是 0
