cannot_import: 无法导入{value!r}：{error}。请写成 'package.module:name'，并确认该模块及其所需的框架都已安装。
tolerance_fields: Tolerance 需要同时给出 rtol 和 atol，或只给出 floors，或只给出 output。
tolerance_value: Tolerance 的{name}为{value!r}；请给出不小于 0 的有限数值。
not_a_choice: "{name}={value!r}不是{allowed}之一。"
weights_pair: weights= 是两侧共用的一项设置，不能是 Pair。请给出 'check'、'copy' 或 'random'。
bad_tolerance: tolerance={tolerance!r}不是 'auto'、'exact'、Tolerance(rtol=..., atol=...)、Tolerance(floors=...) 或 Tolerance(output=...)。
bad_ignore: ignore={ignore!r}必须是列表，例如 ['pooler*']。
bad_mapping: "mapping={mapping!r}必须是路径之间的映射，例如 {{'blocks.*': 'body.*'}}。"
bad_accept: "accept={accept!r}必须给出允许的最大误差，例如 {{'tanh': 3e-5}}。"
bad_padding: padding={padding!r}必须是 'auto'、None，或作为掩码的输入的名称。
not_a_switch: "{name}={value!r}必须是 True 或 False。"
did_you_mean: 是否应为{near!r}？
use_one_of: 请使用{keywords}。
unknown_keyword: "{name!r}不是 accuracy 的关键字参数。{advice}"
bad_count: "{name}={value!r}必须是不小于{least}的整数。"
bad_rules: rules={rules!r}必须是由{known}中若干项组成的列表。
