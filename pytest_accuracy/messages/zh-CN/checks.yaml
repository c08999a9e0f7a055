could_not_run: 检查无法运行，原因是{bug}
own_weights_unused: 在{setting}下，没有使用目标自己的权重。
not_enough: 以下修改能消除此处的差距，但未被证实为修复：{change}。{objection}
whole_run_not_made: 无法带着该修改重新运行整个检查。
look_near_edit: 该修改只是对一组输入掩盖了问题。请检查传到这一行的值。
cannot_import: 无法在此导入：{missing}。
needs_live_baseline: 该检查需要可运行的标杆，因为只有 compare、convert、train、generate、evaluate 和 metric 可以录制。请在能构建标杆的环境中运行。
no_model: 没有模型。请在 marker 中给出 baseline= 和 target=，或定义 fixture baseline_model 和 target_model。
no_such_fixture: "{side}={given!r}不是任何 fixture 的名称。请定义它，或给出工厂函数或 'package.module:name'。"
while_built: 在构建时
not_a_factory: "{side}={given!r}既不是工厂函数，也不是 fixture 的名称。"
factory_returned_none: "{side:label}的工厂函数返回了 None。它必须返回模型。"
other_framework: "{side:label}是{framework}模型，但指定的是{asked}。请更正运行框架或模型。"
same_object: 标杆和目标是同一个对象，不可能有差异。请为两侧各构建一个模型。
frozen: 目标的{modules}已被 TorchScript 冻结，因此 weights={setting!r}无法向其中加载权重。请在冻结之前加载权重，并保持 weights='check'。
one_model: 只有一个模型，没有可比对的对象。请提供另一侧，或加上 --accuracy-target=RUNTIME 运行，或先用 --accuracy-record 录制。
records: "{path}录制的是{check}"
two_kinds: "{first}，而{path}录制的是{check}。请提供同一种检查的两份录制数据。"
unknown_recorded_check: "{before}录制的是检查{kind!r}。请升级 pytest-accuracy。"
recording_lacks: "{target}缺少{baseline}中的{lacking}。请在两侧录制相同的测试。"
holds_none: "{side:label}中没有{noun:label}。请检查它的路径。"
target_lacks_run: 目标没有{noun:label}{name}，只有{names}。请提供包含相同运行的目录，或两侧各指定一份。
some_differ: "{total}份{noun:label}中有{failed}份不一致。"
differs_too: "{name}也不一致：{headline}。"
no_step_or_rank: （没有 step 或 rank）
