right_but_for: 答案正確，只是有{habit}
invented_tool: 捏造工具
format_habit: 格式習慣
low_confidence: 信心不足
knowledge_gap: 知識缺口
teach_facts: 用這類案例微調，或把相關事實寫進提示詞
vote: 多次取樣後取多數票
fine_tune: 用這類案例微調
unwrap: 先從回應中提取答案再檢查
show_format: 在提示詞中用範例展示格式
list_tools: 在提示詞中列出允許的工具
constrain: 把解碼限制在允許的工具內
either: "{first}，或者{second}"
passes_with: 改為「{change}」後，這{total:g}個案例中有{passing:g}個通過。
failure_kind: "{total}個失敗案例中有{number}個屬於{kind}：{seen}。"
wrapping_removed: 從每則回應中提取答案
failures_are: "{times}則回應的{reason}"
calls_tool: 模型呼叫了{tools}
unknown_tools: 這些都不在相應案例允許的工具之內。
sometimes_right: 重新取樣時，模型有時能答對
some_resamples_right: 對失敗案例重新取樣，{draws}則回應中有{right}條正確。
never_right: 即使重新取樣，模型也從未答對
no_resample_right: 對失敗案例重新取樣，{draws}則回應無一正確。
case_number: 第{number}個案例
bad_cases: cases 必須是案例檔案的路徑，或由字典組成的串列。
repeated_id: "{place}的 id {id!r}重複。請為每個案例指定不同的 id。"
no_cases: 沒有任何案例，因此無法檢查。請加入案例。
too_many_cases: 案例數超過上限{most_cases:,}。請拆分。
not_a_case_file: "{path}不是案例檔案。請提供 JSONL、JSON、YAML 或 CSV。"
no_case_list: "{path}中沒有案例串列。請寫一個串列，或把它放在 'cases' 之下。"
at_case: "{path}的第{number}個案例"
csv_loses_spaces: "{place}：CSV 儲存格不會保留開頭的空格。請在 'indent' 欄中給出空格數，且不要帶 prefix 或 suffix；或者把程式碼案例存為 JSONL 或 YAML。"
not_a_case: "{place}不是帶有提示詞的紀錄。請更正。"
unknown_field: "{place}含有欄位{field!r}。是否應為{near!r}？"
no_prompt: "{place}的 'prompt' 下沒有文字，現有欄位為{fields}。請加入提示詞。"
bad_indent: "{place}：indent 必須是空格數。請更正。"
unused_check: 沒有案例指定檢查{name!r}，因此它不會執行。請寫在各案例的 'check' 下，或用 check= 為所有案例指定。
bad_goal: goal={goal!r}表示必須通過的案例比例。請給出 0 到 1 之間的數。
answering: 正在回答案例
resampling: 正在對失敗案例重新取樣
trying_remedies: 正在嘗試對策
no_model: 沒有模型。請傳入一個由提示詞生成文字的函式，或設定 target=。
same_function: 兩端是同一個函式，沒有可比對的內容。請為兩端各提供一個函式。
bad_settings: settings={settings!r}必須是字典，或由兩個字典組成的 Pair。
baseline_passes_nothing: 基準沒有通過任何案例，因此無法看出目標是否更差。它對案例{id}的回應是{response!r}：{reason}。請檢查案例。
failure_count: ；{cases}中有{failures}個失敗
no_temperature: 該函式每次都給出相同的文字，且不接受 temperature，因此無法區分知識缺口與信心不足。請為它加入 temperature 和 seed 參數。
adopt_remedy: 請在應用程式中採用對策{remedy}。
pass_rate: 通過率
held_out_pass_rate: 保留案例的通過率
with_tag: 標籤{tag}
with_check: 檢查{check}
prompts_with: 含有{word!r}的提示詞
answers_should_be: 預期答案為{expected!r}的案例
prompts_with_number: 含有數字的提示詞
long_prompts: 長於{length:.0f}個字元的提示詞
short_prompts: 不超過{length:.0f}個字元的提示詞
rerun_failures: 請用輸出資料夾中的{folder}/failures.jsonl 重新執行這{failures}。
finetune_on: 請用{folder}/finetune.jsonl 中任何對策都無法修正的{cases}進行微調。之後請用新案例測試，因為模型已見過這些案例。
no_example_written: 有{cases}缺少能通過檢查的預期答案，因此沒有為其寫出微調樣本。
field_needed: "{place}缺少檢查{check}所需的{field!r}。請加入。"
other_text: 不是預期的文字
bad_number_case: "{place}需要一個有限的數值，且 tolerance >= 0。"
no_number: 不含數字
last_number: 最後一個數字是{last}
bad_pattern: "{place}的正規表示式無效：{error}。請更正。"
no_match: 與正規表示式不符
bad_schema: "{place}的 schema 無效：{reason}。請更正。"
not_json: 不是 JSON
bad_reference: "{place}的 schema 中有 $ref 指向外部或形成循環。請把定義放在 $defs 之下。"
breaks_schema: 在{json_path}處不符合 schema：{message}
other_json: 不是預期的 JSON
no_code: 不含程式碼
other_code: 不是預期的程式碼
wrong_indent: 第{number}行的縮排是{actual!r}，而不是{expected!r}
does_not_parse: 放入上下文後無法解析：{reason}
too_deep: 巢狀層數過多
no_tools_listed: "{place}沒有列出檢查 tool 所需的 'tools'。請加入。"
unknown_expected_tool: "{place}預期呼叫{expected!r}，但它不在該案例的工具之內。"
calls_no_tool: 沒有呼叫任何工具
calls_forbidden_tool: 呼叫了不允許的工具{tool}
calls_other_tool: 呼叫了{called}
unknown_remedy: "{entry!r}不是已知的對策。請使用{built_in}，或 {{名稱: 自訂對策}}。"
the_remedy: 對策{name}
bad_remedy: 對策{name}必須是含有 {{prompt}} 的文字、改寫提示詞的函式，或由設定組成的字典。
not_a_function: "{side:label}是一個{type}。請提供一個由提示詞生成文字的函式。"
missing_parameter: "{side:label}的函式沒有參數{name!r}。請加入。"
side_given: "{side:label}在輸入{prompt!r}時"
one_text_each: 一個串列，每則提示詞對應一段文字
text: 文字
bad_response: "{subject}回傳了{reply}。請回傳{wanted}。"
unknown_check: "{place}指定了檢查{name!r}。請使用以下之一：{known}。"
the_check: 檢查{name}
bad_check_result: 檢查{name}回傳了{passed!r}。請回傳 True 或 False。
fails_check: 未通過檢查{name}
whitespace: 多餘的首尾空白
code_fence: 程式碼區塊標記
quotes: 引號、句號或開場白
echo: 對提示詞的複述
text_around_json: JSON 之外的文字
sentence_around: 包裹答案的句子
other_indentation: 不同的縮排
other_spacing: 不同的空格
other_capitals: 不同的大小寫
