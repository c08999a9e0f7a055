right_but_for: 答案正确，只是有{habit}
invented_tool: 捏造工具
format_habit: 格式习惯
low_confidence: 置信度不足
knowledge_gap: 知识缺口
teach_facts: 用这类用例微调，或把相关事实写进提示词
vote: 多次采样后取多数票
fine_tune: 用这类用例微调
unwrap: 先从回复中提取答案再检查
show_format: 在提示词中用示例展示格式
list_tools: 在提示词中列出允许的工具
constrain: 把解码限制在允许的工具内
either: "{first}，或者{second}"
passes_with: 改为“{change}”后，这{total:g}个用例中有{passing:g}个通过。
failure_kind: "{total}个失败用例中有{number}个属于{kind}：{seen}。"
wrapping_removed: 从每条回复中提取答案
failures_are: "{times}条回复的{reason}"
calls_tool: 模型调用了{tools}
unknown_tools: 这些都不在相应用例允许的工具之内。
sometimes_right: 重新采样时，模型有时能答对
some_resamples_right: 对失败用例重新采样，{draws}条回复中有{right}条正确。
never_right: 即使重新采样，模型也从未答对
no_resample_right: 对失败用例重新采样，{draws}条回复无一正确。
case_number: 第{number}个用例
bad_cases: cases 必须是用例文件的路径，或由字典组成的列表。
repeated_id: "{place}的 id {id!r}重复。请为每个用例指定不同的 id。"
no_cases: 没有任何用例，因此无法检查。请添加用例。
too_many_cases: 用例数超过上限{most_cases:,}。请拆分。
not_a_case_file: "{path}不是用例文件。请提供 JSONL、JSON、YAML 或 CSV。"
no_case_list: "{path}中没有用例列表。请写一个列表，或把它放在 'cases' 之下。"
at_case: "{path}的第{number}个用例"
csv_loses_spaces: "{place}：CSV 单元格不会保留开头的空格。请在 'indent' 列中给出空格数，且不要带 prefix 或 suffix；或者把代码用例存为 JSONL 或 YAML。"
not_a_case: "{place}不是带有提示词的记录。请更正。"
unknown_field: "{place}含有字段{field!r}。是否应为{near!r}？"
no_prompt: "{place}的 'prompt' 下没有文本，现有字段为{fields}。请添加提示词。"
bad_indent: "{place}：indent 必须是空格数。请更正。"
unused_check: 没有用例指定检查{name!r}，因此它不会运行。请写在各用例的 'check' 下，或用 check= 为所有用例指定。
bad_goal: goal={goal!r}表示必须通过的用例比例。请给出 0 到 1 之间的数。
answering: 正在回答用例
resampling: 正在对失败用例重新采样
trying_remedies: 正在尝试对策
no_model: 没有模型。请传入一个由提示词生成文本的函数，或设置 target=。
same_function: 两侧是同一个函数，没有可比对的内容。请为两侧各提供一个函数。
bad_settings: settings={settings!r}必须是字典，或由两个字典组成的 Pair。
baseline_passes_nothing: 标杆没有通过任何用例，因此无法看出目标是否更差。它对用例{id}的回复是{response!r}：{reason}。请检查用例。
failure_count: ；{cases}中有{failures}个失败
no_temperature: 该函数每次都给出相同的文本，且不接受 temperature，因此无法区分知识缺口与置信度不足。请为它添加 temperature 和 seed 参数。
adopt_remedy: 请在应用中采用对策{remedy}。
pass_rate: 通过率
held_out_pass_rate: 留出用例的通过率
with_tag: 标签{tag}
with_check: 检查{check}
prompts_with: 含有{word!r}的提示词
answers_should_be: 预期答案为{expected!r}的用例
prompts_with_number: 含有数字的提示词
long_prompts: 长于{length:.0f}个字符的提示词
short_prompts: 不超过{length:.0f}个字符的提示词
rerun_failures: 请用输出目录中的{folder}/failures.jsonl 重新运行这{failures}。
finetune_on: 请用{folder}/finetune.jsonl 中任何对策都无法修复的{cases}进行微调。之后请用新用例测试，因为模型已见过这些用例。
no_example_written: 有{cases}缺少能通过检查的预期答案，因此没有为其写出微调样本。
field_needed: "{place}缺少检查{check}所需的{field!r}。请添加。"
other_text: 不是预期的文本
bad_number_case: "{place}需要一个有限的数值，且 tolerance >= 0。"
no_number: 不含数字
last_number: 最后一个数字是{last}
bad_pattern: "{place}的正则表达式无效：{error}。请更正。"
no_match: 与正则表达式不匹配
bad_schema: "{place}的 schema 无效：{reason}。请更正。"
not_json: 不是 JSON
bad_reference: "{place}的 schema 中有 $ref 指向外部或形成循环。请把定义放在 $defs 之下。"
breaks_schema: 在{json_path}处不符合 schema：{message}
other_json: 不是预期的 JSON
no_code: 不含代码
other_code: 不是预期的代码
wrong_indent: 第{number}行的缩进是{actual!r}，而不是{expected!r}
does_not_parse: 放入上下文后无法解析：{reason}
too_deep: 嵌套过深
no_tools_listed: "{place}没有列出检查 tool 所需的 'tools'。请添加。"
unknown_expected_tool: "{place}预期调用{expected!r}，但它不在该用例的工具之内。"
calls_no_tool: 没有调用任何工具
calls_forbidden_tool: 调用了不允许的工具{tool}
calls_other_tool: 调用了{called}
unknown_remedy: "{entry!r}不是已知的对策。请使用{built_in}，或 {{名称: 自定义对策}}。"
the_remedy: 对策{name}
bad_remedy: 对策{name}必须是含有 {{prompt}} 的文本、改写提示词的函数，或由设置项组成的字典。
not_a_function: "{side:label}是一个{type}。请提供一个由提示词生成文本的函数。"
missing_parameter: "{side:label}的函数没有参数{name!r}。请添加。"
side_given: "{side:label}在输入{prompt!r}时"
one_text_each: 一个列表，每条提示词对应一段文本
text: 文本
bad_response: "{subject}返回了{reply}。请返回{wanted}。"
unknown_check: "{place}指定了检查{name!r}。请使用以下之一：{known}。"
the_check: 检查{name}
bad_check_result: 检查{name}返回了{passed!r}。请返回 True 或 False。
fails_check: 未通过检查{name}
whitespace: 多余的首尾空白
code_fence: 代码块标记
quotes: 引号、句号或引导语
echo: 对提示词的复述
text_around_json: JSON 之外的文字
sentence_around: 包裹答案的句子
other_indentation: 不同的缩进
other_spacing: 不同的空格
other_capitals: 不同的大小写
