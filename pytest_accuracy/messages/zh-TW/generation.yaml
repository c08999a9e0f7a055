target_unrepeatable: 目標每次執行生成的文字都不同。請關閉它的取樣和 dropout，或固定隨機種子。
that_step: 該步
cached_logits_differ: 在第{number}個 token，目標使用快取與不使用快取的 logits 之間的相對誤差為{error}（上限{limit}）。
wrong_value: "{name}={target}（應為{baseline}）"
step_passes: 使用快取時，生成第{number}個 token 的那一步傳入了{arguments}。
count_cached_tokens: 請讓{name}把快取中已有的 token 也計算在內。
first_differ_in: 最早的差異出現在{description}。
cache_diverges: 目標使用快取與不使用快取的結果從第{number}個 token 起不一致。{where}
check_cache: 請檢查寫入快取的內容，以及讀取快取時所用的位置和遮罩。
no_argument_helps: 更正使用快取那一步的參數，並不能消除差距。
prompt_counts_differ: 兩端的提示詞數量不同。請給兩端相同數量的提示詞。
decoding_prompt: 正在解碼提示詞{number}
tokenizers_differ: 兩端分詞器的{names}不同。
tokenize_alike: 請按基準的方式分詞：使用相同的範本和相同的特殊 token。
baselines_ids: 基準的 token id
other_ids: "{total}則提示詞中，有{differing}條傳入目標模型時的 token id 與基準不同。"
first_logits: 第一步 logits
setting_differs: "{name}為{target}，而基準為{baseline}"
other_settings: 目標的解碼設定不同：{differences}。
set_settings: 請設定{wanted}。
nothing_sampled: 隨機取樣的文字無法比對，因此沒有生成。
all_tokens_agree: 改為「{change}」後，全部{total}個 token 一致。
diverges_later: 改為「{change}」後，文字一致的部分變長了：分歧之後的 token 從{before}個變為{now}個。
the_text: 文字
stops_elsewhere: 目標在{target}個 token 後停止，基準在{baseline}個之後停止。
compare_stopping: 請對照兩端的結束 token、停止條件和長度限制。
unseen_loop: 目標的解碼迴圈出現分歧，且無法觀察其各個步驟：{description}。
decode_greedily: 請改用貪婪解碼，每個 token 呼叫一次模型，以便檢查它的快取。
other_choice: 在 logits 相同的情況下，目標的解碼迴圈選擇了另一個 token：{description}。
compare_loops: 請對照兩端的迴圈對 logits 的處理：懲罰項、停用的 token、取樣。
teacher_forcing_error: 兩端都輸入基準的 token（teacher forcing）時，logits 的相對誤差為{error}。
no_setting_explains: logits 一致，且測試能看到的設定都無法解釋該差異。
that_choice: 該次選擇
holds_on_prompts: 做此修改後，{prompts}的每個 token 都一致。
in_prompt: 做此修改後，對於提示詞{number}，{objection}。
cache_still_off: 使用快取的 logits 仍有{error}的相對誤差
logits_still_off: logits 仍有{error}的相對誤差
text_still_differs: 文字仍不同
scores_still_differ: 用於選擇 token 的得分仍不同
bad_prompts: 提示詞為{prompts}。請提供文字、對話訊息或 token id。
sides_tokenizer: "{side:label}的分詞器"
needs_tokenizer: 提示詞是文字，因此需要 tokenizer=。也可以直接給出 token id。
empty_prompt: 有一則提示詞在{side:label}中沒有任何 token。請給它一些文字。
tokenizers_decode: 分詞器的 decode
nothing: 空
target_doubles_token: 目標的提示詞重複了第一個 token {token}。
baseline_doubles_token: 基準的提示詞重複了第一個 token {token}。
prompt_token_differs: 在提示詞的第{start}個 token，目標為{target}，基準為{baseline}；兩者分別有{target_count}個和{baseline_count}個 token。
no_token: 基準沒有生成任何 token，因此無法比對。請檢查它的提示詞和 max_new_tokens。
baseline_nan: 基準的 logits 含有 NaN，因此不可信。請先修正基準。
baseline_cache_is_off: 基準自身使用快取與不使用快取的相對誤差最大達{error}，它的快取可能有誤。
steps_unseen: 目標的迴圈並非每個 token 呼叫一次模型（例如束搜尋），因此沒有檢查它使用快取的步驟。
baseline_cache_diverges: 文字從第{step}個 token 起不一致，而在該處基準自身使用快取與不使用快取的 logits 相對誤差為{error}。請修正它的快取，或不使用快取解碼。
text_differs: "{prompts}中有{differing}條的文字不同"
text_is_same: "{prompts}的文字仍然相同"
prompts_agree: "{prompts}的{tokens}一致"
within_rounding: 在捨入誤差之內，{description}。
setting_without_effect: "{name}為{target}，而基準為{baseline}，但在此沒有影響。"
ends_at_once: 每段文字都在第一個 token 就結束了，因此沒有比對之後的步驟。
sampling_off: 隨機取樣的結果無法比對，因此已關閉取樣。
