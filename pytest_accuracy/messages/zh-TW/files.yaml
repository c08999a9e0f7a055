path_leads_out: 路徑{name!r}指向{folder}之外。請使用該資料夾內的路徑。
not_utf8: "{path}不是 UTF-8 文字。請以 UTF-8 儲存。"
too_long: "{path}的長度超過上限{most:,}個字元。請拆分。"
line_too_long: "{path}第{number}行的長度超過上限{most:,}個字元。請每行只寫一筆紀錄。"
empty: "{path}是空的。請重新寫入。"
fix_json: 請更正；JSON 不允許註解或末尾的逗號。
fix_json_lines: 請每行寫一個 JSON 值。
at_column: 第{line}行第{column}個字元處
bad_json: "{path}{place}不是有效的 JSON：{reason}。{advice}"
huge_number: "{path}含有長達數千位的數字。請給它加上引號。"
too_deep: "{path}的巢狀層數超過上限{deepest}層。請減少層數。"
bad_yaml: "{path}第{line}行不是有效的 YAML：{problem}。請更正該行。"
forbidden_in_yaml: "{path}含有 YAML 不允許的字元或值。請刪除。"
too_many_values: "{path}展開後超過上限{most:,}個值。請去掉巢狀的別名，或拆分檔案。"
column_repeated: "{path}有兩欄都名為{name!r}。請重新命名其中一欄。"
cell_count: 第{line}行有{cells}個儲存格，而欄名有{columns}個
bad_row: "{path}：{row}。含有{separator!r}的值請加上引號。"
bad_csv: "{path}不是有效的 CSV：{error}。請檢查引號。"
open_quote: 第{line}行的引號沒有閉合
empty_csv: "{path}是空的。請重新寫入，並以一列欄名開頭。"
ambiguous_comma: "{place}：{text!r}中的逗號可能是千分位符號，也可能是小數點。請使用小數點，且不要分組。"
not_a_number: "{place}：{text!r}不是數值。請更正。"
replaced: "{path}已被另一個行程替換。"
key_repeated: 該鍵出現了兩次
no_such_field: 沒有該欄位
field_too_long: 欄位比所在的訊息還長
endless_number: 數字沒有結尾
bad_columns: columns={given!r}必須是把欄名對應到其角色的字典。
unknown_role: 欄{name}在此不能使用角色{role!r}。請使用以下之一：{roles}。
unknown_column: 沒有名為{name}的欄。現有欄名為{names}。
