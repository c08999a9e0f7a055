failed: 失败
same_change_at: 请在{places}做同样的修改。
not_tested: 尚未证实，因为没有可供尝试的修改。
not_reproducible: 这段代码单独运行时与标杆结果一致，因此问题取决于别处的状态：全局变量、属性或上下文管理器。
error_stays: 改为“{change}”后，{subject}的相对误差仍为{before}。
error_falls: 改为“{change}”后，{subject}的相对误差从{before}变为{now}（上限{limit}）。
ignorable: 模块或输出
isolated_run: 正在运行目标，每层都使用标杆的输入
no_layer_captured: "{side:label}含有子层，却没有捕获到任何一层：它作为整张编译图运行，或直接通过 `forward` 或 `construct` 调用子层。请给测试提供动态图模型，并以 `layer(x)` 的方式调用子层；或用 layers=False 只判定输出。"
ignored_layer_differs: 一个被忽略的层不一致，其后的层继承了它的误差，因此无法判定。请使用可运行的标杆或完整的录制数据，以便提供该层的输出。
no_common_layer: 没有比对任何输出：两侧没有共同的层。请确认它们是同一个模型，或给出 mapping。
no_common_output: 没有比对任何输出：标杆返回{expected}，目标返回{actual}。请让两侧都以非空张量返回结果，且不要全部忽略。
a_tensor: 一个张量
no_tensor: 不含张量的结果
target_ends_early: 目标在标杆的{path}之前就结束了。请确认它的运行没有崩溃，或给出 mapping。
free_run: 正在运行目标，不替换任何值
no_such_mask: padding={name!r}不是任何张量输入的名称。现有输入为{names}。
finding_padding: 正在查找填充位置
unknown_ignore: ignore 条目{pattern!r}不匹配任何{noun:label}。现有的是{names}。请更正或删除该条目。
no_diagnosis: --accuracy-diagnosis-seconds 为 0，因此没有查找根因。
out_of_experiments: 诊断的实验次数已达上限；请调高 accuracy_experiments。
experiments_stopped: 有{experiments}的耗时远超模型的正常运行，已被终止，因此可能漏掉了某个根因。
our_bug: "pytest-accuracy 的缺陷，而不是你的模型的问题（{type}: {first_line}）。请附上输出目录中的{path}向我们报告。"
out_of_time: 诊断在{seconds:.3g}秒后停止，这里是当时已有的发现。若要延长时间，请调高 --accuracy-diagnosis-seconds。
diagnosing: 正在诊断{subject}：第{number}次实验
part_could_not_run: 部分诊断无法运行。{error}
search_met_bug: 查找根因时遇到了 pytest-accuracy 的缺陷。
diagnosis_incomplete: 诊断不完整，原因是{bug}
tensor_of: "{module}的{end:label}{name}"
problem_ends: "{subject}原来的问题是{problem}。改为“{change}”后，其相对误差为{now}（上限{limit}）。"
another_shape: 形状不同
nan_or_inf: NaN 或 Inf
shape_differs: "{name}的形状为{shape}；标杆为{baseline_shape}。"
not_finite: "{name}与标杆出现 NaN 或 Inf 的位置不同。"
off_by: "{name}的相对误差为{error}（上限{limit}）。"
slice_off_by: "{name}整体上很接近，但切片{index}的相对误差为{error}（上限{limit}）。"
element: "{index}处为{actual:.6g}，标杆为{expected:.6g}"
first_not_finite: "{name}是第一个只在一侧出现 NaN 或 Inf 的张量：{worst}。"
off_by_with_worst: "{name}的相对误差为{error}（上限{limit}）。误差最大的元素：{worst}。"
mapping_stars: "mapping 条目{key!r}: {value!r}两侧的 * 必须一样多。"
mapping_matches_nothing: "mapping 条目{key!r}: {value!r}没有匹配到任何内容：{side:label}没有{path!r}，只有{near}。请更正或删除该条目。"
mapping_shapes: mapping 把{baseline}与{target}配对，但两者形状不符。请更正该条目。
mapping_rows: mapping 用{parts}填充{path} {shape}，但行数之和不符。请为每个部分各写一个条目：[0], [1], ...
tolerance_needs_tensors: rtol 和 atol 针对每个元素，而这里只保存了张量的统计量。请使用容差 'auto' 或 'exact'，或保存完整的张量。
no_weight_to_copy: weights={weights!r}在目标中找不到形状与标杆相同的权重。请用相同的配置构建两侧，或给出 `mapping`。
