target_unrepeatable: 目标每次运行生成的文本都不同。请关闭它的采样和 dropout，或固定随机种子。
that_step: 该步
cached_logits_differ: 在第{number}个 token，目标使用缓存与不使用缓存的 logits 之间的相对误差为{error}（上限{limit}）。
wrong_value: "{name}={target}（应为{baseline}）"
step_passes: 使用缓存时，生成第{number}个 token 的那一步传入了{arguments}。
count_cached_tokens: 请让{name}把缓存中已有的 token 也计算在内。
first_differ_in: 最早的差异出现在{description}。
cache_diverges: 目标使用缓存与不使用缓存的结果从第{number}个 token 起不一致。{where}
check_cache: 请检查写入缓存的内容，以及读取缓存时所用的位置和掩码。
no_argument_helps: 更正使用缓存那一步的参数，并不能消除差距。
prompt_counts_differ: 两侧的提示词数量不同。请给两侧相同数量的提示词。
decoding_prompt: 正在解码提示词{number}
tokenizers_differ: 两侧分词器的{names}不同。
tokenize_alike: 请按标杆的方式分词：使用相同的模板和相同的特殊 token。
baselines_ids: 标杆的 token id
other_ids: "{total}条提示词中，有{differing}条传入目标模型时的 token id 与标杆不同。"
first_logits: 第一步 logits
setting_differs: "{name}为{target}，而标杆为{baseline}"
other_settings: 目标的解码设置不同：{differences}。
set_settings: 请设置{wanted}。
nothing_sampled: 随机采样的文本无法比对，因此没有生成。
all_tokens_agree: 改为“{change}”后，全部{total}个 token 一致。
diverges_later: 改为“{change}”后，文本一致的部分变长了：分歧之后的 token 从{before}个变为{now}个。
the_text: 文本
stops_elsewhere: 目标在{target}个 token 后停止，标杆在{baseline}个之后停止。
compare_stopping: 请对照两侧的结束 token、停止条件和长度限制。
unseen_loop: 目标的解码循环出现分歧，且无法观察其各个步骤：{description}。
decode_greedily: 请改用贪心解码，每个 token 调用一次模型，以便检查它的缓存。
other_choice: 在 logits 相同的情况下，目标的解码循环选择了另一个 token：{description}。
compare_loops: 请对照两侧的循环对 logits 的处理：惩罚项、禁用的 token、采样。
teacher_forcing_error: 两侧都输入标杆的 token（teacher forcing）时，logits 的相对误差为{error}。
no_setting_explains: logits 一致，且测试能看到的设置都无法解释该差异。
that_choice: 该次选择
holds_on_prompts: 做此修改后，{prompts}的每个 token 都一致。
in_prompt: 做此修改后，对于提示词{number}，{objection}。
cache_still_off: 使用缓存的 logits 仍有{error}的相对误差
logits_still_off: logits 仍有{error}的相对误差
text_still_differs: 文本仍不同
scores_still_differ: 用于选择 token 的得分仍不同
bad_prompts: 提示词为{prompts}。请提供文本、对话消息或 token id。
sides_tokenizer: "{side:label}的分词器"
needs_tokenizer: 提示词是文本，因此需要 tokenizer=。也可以直接给出 token id。
empty_prompt: 有一条提示词在{side:label}中没有任何 token。请给它一些文本。
tokenizers_decode: 分词器的 decode
nothing: 空
target_doubles_token: 目标的提示词重复了第一个 token {token}。
baseline_doubles_token: 标杆的提示词重复了第一个 token {token}。
prompt_token_differs: 在提示词的第{start}个 token，目标为{target}，标杆为{baseline}；两者分别有{target_count}个和{baseline_count}个 token。
no_token: 标杆没有生成任何 token，因此无法比对。请检查它的提示词和 max_new_tokens。
baseline_nan: 标杆的 logits 含有 NaN，因此不可信。请先修复标杆。
baseline_cache_is_off: 标杆自身使用缓存与不使用缓存的相对误差最大达{error}，它的缓存可能有误。
steps_unseen: 目标的循环并非每个 token 调用一次模型（例如束搜索），因此没有检查它使用缓存的步骤。
baseline_cache_diverges: 文本从第{step}个 token 起不一致，而在该处标杆自身使用缓存与不使用缓存的 logits 相对误差为{error}。请修复它的缓存，或不使用缓存解码。
text_differs: "{prompts}中有{differing}条的文本不同"
text_is_same: "{prompts}的文本仍然相同"
prompts_agree: "{prompts}的{tokens}一致"
within_rounding: 在舍入误差之内，{description}。
setting_without_effect: "{name}为{target}，而标杆为{baseline}，但在此没有影响。"
ends_at_once: 每段文本都在第一个 token 就结束了，因此没有比对之后的步骤。
sampling_off: 随机采样的结果无法比对，因此已关闭采样。
