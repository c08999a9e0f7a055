no_baseline: 沒有基準：模型只與自身比對，因此即使通過所有規則也仍可能有誤。
several_ranks: invariants 不能在多個 rank 上執行，因為一個 rank 失敗會讓其他 rank 一直等待。請在單一行程中檢查模型。
checking: 正在檢查規則{rule}
nothing_to_compare: 沒有任何輸出帶有樣本軸或位置軸，因此沒有可比對的內容。
not_checked: 規則{rule}未檢查。{reason}
held: 沒有基準，{rules}成立：{names}
broken: 違反了規則{names}
differs: "{words}：{name}的相對誤差為{error}（上限{limit}）。"
not_finite: 所有輸出都含有 NaN 或 Inf，因此無法判定任何規則。請檢查輸入和權重。
random: 模型在同一組輸入上兩次執行的輸出相差{spread}，因此無法判定任何規則。請對它呼叫{call}，或用 ignore 忽略帶隨機性的輸出。
no_batch: 模型不接受其他批次大小。若批次不在第一個軸，請指明它的位置，例如 Spec('length batch 16')。
no_mask: 沒有任何輸入是填充遮罩或序列長度。請傳入一個；若它不叫 attention_mask，請用 padding= 指明。
no_left_padding: 左側填充需要遮罩，且模型須能接受其他長度。
no_positions: 沒有任何輸入的第二個軸是位置序列。
no_cache: 模型沒有回傳可再次傳入的快取，例如 past_key_values。
cache_needs_causal: 對整個序列計算時，某個位置依賴於其後的位置，因此使用快取的步驟不可能與之相等。若模型本應是因果的，請在 rules 中加入 "causal"。
first_sample: 第一個樣本單獨執行，對比放在大小為{size}的批次中
last_sample: 最後一個樣本單獨執行，對比放在大小為{size}的批次中
two_samples: 兩個樣本單獨執行，對比放在大小為 4 的批次中
padded: 長度為{real}的樣本單獨執行，對比在{side:label}填充到{total}
padded_in_batch: 長度為{real}的樣本單獨執行，對比在批次中於{side:label}填充到{total}
other_padding: 同一個樣本使用兩種不同的填充內容
after_call: 範例作為第一次呼叫，對比先以「{earlier}」呼叫過一次
first_positions: 改變後續內容時，{total}個位置中的前{kept}個
cached_step: 位置{position}使用快取計算，對比隨整個序列計算
in_training: "{type}處於訓練模式，在該模式下它違反規則{rule}。"
set_mode: 請對模型呼叫{call}，或用 rules= 去掉該規則。
its_result: "{type}的結果"
input_of: "{path}的輸入"
first_to_differ: "{words}：第一個不同的值是{what}。"
inputs_agree: 該模組在兩次執行中的輸入一致，而它算出的結果相對誤差為{error}。
state_written: 前一次呼叫修改了{names}。
fix_batch: 請確保這段程式碼不會混合同一批次中的不同樣本。請尋找本應是轉置的 reshape，或用錯了軸的運算。若批次不在第一個軸，請用 Spec 指明。
fix_padding: 請在這段程式碼中遮蔽填充位置。若模型本就不保證忽略填充，請用 rules= 去掉該規則。
fix_left_padding: 請在這段程式碼中遮蔽填充位置，並從第一個非填充的 token 開始計算位置。
fix_earlier_call: 輸入改變時請重新計算該值。若模型本就應保留狀態，請用 rules= 去掉該規則。
fix_cache: 請讓使用快取的步驟得到與整個序列計算時相同的位置、遮罩以及之前的 key 和 value。
fix_causal: 請在這段程式碼中遮蔽之後的位置。
