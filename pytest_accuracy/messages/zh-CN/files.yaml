path_leads_out: 路径{name!r}指向{folder}之外。请使用该目录内的路径。
not_utf8: "{path}不是 UTF-8 文本。请以 UTF-8 保存。"
too_long: "{path}的长度超过上限{most:,}个字符。请拆分。"
line_too_long: "{path}第{number}行的长度超过上限{most:,}个字符。请每行只写一条记录。"
empty: "{path}是空的。请重新写入。"
fix_json: 请更正；JSON 不允许注释或末尾的逗号。
fix_json_lines: 请每行写一个 JSON 值。
at_column: 第{line}行第{column}个字符处
bad_json: "{path}{place}不是有效的 JSON：{reason}。{advice}"
huge_number: "{path}含有长达数千位的数字。请给它加上引号。"
too_deep: "{path}的嵌套超过上限{deepest}层。请减少嵌套。"
bad_yaml: "{path}第{line}行不是有效的 YAML：{problem}。请更正该行。"
forbidden_in_yaml: "{path}含有 YAML 不允许的字符或值。请删除。"
too_many_values: "{path}展开后超过上限{most:,}个值。请去掉嵌套的别名，或拆分文件。"
column_repeated: "{path}有两列都名为{name!r}。请重命名其中一列。"
cell_count: 第{line}行有{cells}个单元格，而列名有{columns}个
bad_row: "{path}：{row}。含有{separator!r}的值请加上引号。"
bad_csv: "{path}不是有效的 CSV：{error}。请检查引号。"
open_quote: 第{line}行的引号没有闭合
empty_csv: "{path}是空的。请重新写入，并以一行列名开头。"
ambiguous_comma: "{place}：{text!r}中的逗号可能是千位分隔符，也可能是小数点。请使用小数点，且不要分组。"
not_a_number: "{place}：{text!r}不是数值。请更正。"
replaced: "{path}已被另一个进程替换。"
key_repeated: 该键出现了两次
no_such_field: 没有该字段
field_too_long: 字段比所在的消息还长
endless_number: 数字没有结尾
bad_columns: columns={given!r}必须是把列名映射到其角色的字典。
unknown_role: 列{name}在此不能使用角色{role!r}。请使用以下之一：{roles}。
unknown_column: 没有名为{name}的列。现有列名为{names}。
