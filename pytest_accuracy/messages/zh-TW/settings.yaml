cannot_import: 無法匯入{value!r}：{error}。請寫成 'package.module:name'，並確認該模組及其所需的框架都已安裝。
tolerance_fields: Tolerance 需要同時給出 rtol 和 atol，或只給出 floors，或只給出 output。
tolerance_value: Tolerance 的{name}為{value!r}；請給出不小於 0 的有限數值。
not_a_choice: "{name}={value!r}不是{allowed}之一。"
weights_pair: weights= 是兩端共用的一項設定，不能是 Pair。請給出 'check'、'copy' 或 'random'。
bad_tolerance: tolerance={tolerance!r}不是 'auto'、'exact'、Tolerance(rtol=..., atol=...)、Tolerance(floors=...) 或 Tolerance(output=...)。
bad_ignore: ignore={ignore!r}必須是串列，例如 ['pooler*']。
bad_mapping: "mapping={mapping!r}必須是路徑之間的對應，例如 {{'blocks.*': 'body.*'}}。"
bad_accept: "accept={accept!r}必須給出允許的最大誤差，例如 {{'tanh': 3e-5}}。"
bad_padding: padding={padding!r}必須是 'auto'、None，或作為遮罩的輸入的名稱。
not_a_switch: "{name}={value!r}必須是 True 或 False。"
did_you_mean: 是否應為{near!r}？
use_one_of: 請使用{keywords}。
unknown_keyword: "{name!r}不是 accuracy 的關鍵字參數。{advice}"
bad_count: "{name}={value!r}必須是不小於{least}的整數。"
bad_rules: rules={rules!r}必須是由{known}中若干項組成的串列。
