same_for_weights: "{weights}也是如此。"
for_weights: 對於{weights}：{hint}
still_differs: 改為「{change}」後，兩端的{subject}仍不同。
then_agrees: 改為「{change}」後，兩端的{subject}一致。
differs_in_step: 在第{step}步，兩端的{subject}不同。
share_differs: "{label}：在{cases}中，結果不同的比例為{size}"
diverges_at_tie: "{tokens}中有{agreeing}個一致；{prompts}中有{differing}條的文字在幾乎平手處出現分歧"
worst_from_float64: 在誤差最大的元素上，{operator}在{dtype}下與 float64 的誤差為{target_error}；基準為{baseline_error}。
rescored: 按目標自己的定義，{name}為{own}。比對使用的是{rescored}，即按基準的定義對相同預測算出的值。
in_tests: 涉及{tests}
