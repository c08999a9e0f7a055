only_one_writes: 只有{side:label}修改了{name}。
write_alike: 請像基準一樣更新它；若沒有呼叫端讀取它，可加入 ignore=[{name!r}]。
other_value: "{name}為{target}，而基準為{baseline}。"
a_value: 一個{kind}
same_value: 請回傳與基準相同的內容，或加入 ignore=[{name!r}]。
missing: 缺少輸出：只有基準有{outputs}。
return_too: 請讓目標也回傳它，或加入 ignore={outputs!r}。
more_items: 目標回傳的項比基準多：{outputs}。
same_items: 請回傳與基準一樣多的項，其他輸出請放在它們之後。
other_key: 基準在鍵{baseline!r}下回傳的內容，目標放在了鍵{target!r}下。
same_key: 請使用基準的鍵；若有意使用新的鍵，請加入 mapping={mapping!r}。
other_order: 目標回傳各輸出的順序與基準不同：{order}。
weights_not_finite: 目標的權重{weights}含有 NaN 或 Inf，基準則沒有。這組輸入沒有用到這些值，但其他輸入會用到。
reload_weights: 請從基準的檢查點重新載入它們。
second_call_differs: 以相同輸入第二次呼叫時，{output}的相對誤差為{error}。第一次呼叫修改了{state}。
second_call_fails: 以相同輸入第二次呼叫時，比對失敗。第一次呼叫修改了{state}。
state_of_side: "{side:label}的{names}"
update_alike: 請像基準一樣更新該狀態。若要診斷第二次呼叫，請設定 stateful=True 並呼叫兩次 compare。
comparing_second_call: 正在比對第二次呼叫
lower_precision: 模型現在以{now}計算，而錄製時為{before}。
name_dtype: 請以{before}載入模型；若有意使用{now}，請重新錄製。
