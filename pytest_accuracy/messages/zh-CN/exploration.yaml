needs_live_baseline: explore 需要可运行的标杆，因为录制数据只包含录制时的输入。请在能构建标杆的环境中运行，或改为录制 compare 调用。
one_model: explore 需要两个可运行的模型，但只有一个。请提供另一侧，或加上 --accuracy-target=RUNTIME 运行。没有标杆的模型请使用 accuracy.invariants。
several_ranks: explore 不能在多个 rank 上运行，因为一个 rank 失败会让其他 rank 一直等待。请对每组输入分别使用 compare。
all_refused: 标杆不接受由示例衍生的任何输入，因此只比对了示例本身。请用 Spec 描述输入，或使用 compare。
example_fails: 在示例本身上就出错
wrong_with: 出错的输入：{inputs}
crashes_with: 使目标崩溃的输入：{inputs}
agree: "{inputs}一致"
size_range: "{name}从{least}到{most}"
unreached: "{number}个分支未执行到"
out_of_reach: 没有输入大到超过{numbers}。若要尝试，请给出更大的示例。
fix_crash: 请让目标能在这组输入上运行。若它本就不支持，请用 Spec 固定该尺寸。
baseline_runs: 标杆在同一组输入上可以运行。
trying: 正在尝试{inputs}
by_chance: 误差略超上限，换用相同形状的其他随机值后则在上限之内。
baseline_not_finite: 标杆返回了 NaN 或 Inf。
only_after: 作为第一次调用时目标正确，先以“{earlier}”调用过一次后则出错。
right_unpadded: 没有填充时目标正确。
right_at_scale: 输入值乘以{right:g}时目标正确，乘以{wrong:g}时出错。
right_up_to: "{name}不超过{right}时目标正确，从{wrong}起出错。"
right_around: "{name}为{right}和{beyond}时目标正确，为{wrong}时出错。"
right_at: "{name}为{right}时目标正确，为{wrong}时出错。"
set_variable: "# 请把{variable}设为示例中的{name}，类型为 NumPy 数组。"
to_reproduce: 若要保留为测试（numpy 已导入为 np）：
