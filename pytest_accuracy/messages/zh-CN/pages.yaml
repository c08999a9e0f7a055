same_for_weights: "{weights}也是如此。"
for_weights: 对于{weights}：{hint}
still_differs: 改为“{change}”后，两侧的{subject}仍不同。
then_agrees: 改为“{change}”后，两侧的{subject}一致。
differs_in_step: 在第{step}步，两侧的{subject}不同。
share_differs: "{label}：在{cases}中，结果不同的比例为{size}"
diverges_at_tie: "{tokens}中有{agreeing}个一致；{prompts}中有{differing}条的文本在得分接近处出现分歧"
worst_from_float64: 在误差最大的元素上，{operator}在{dtype}下与 float64 的误差为{target_error}；标杆为{baseline_error}。
rescored: 按目标自己的定义，{name}为{own}。比对使用的是{rescored}，即按标杆的定义对相同预测算出的值。
in_tests: 涉及{tests}
