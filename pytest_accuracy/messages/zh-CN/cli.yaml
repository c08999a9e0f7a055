interrupted: 已中断。
bad_column: --column {entry}必须是 NAME=ROLE 的形式，例如 y=label。
no_such_path: "{path}不存在。请检查路径。"
same_path: 两侧都是{baseline}，没有可比对的内容。请给出两个不同的路径。
against: "{baseline}对比{target}"
unknown_kind: 无法判断{path}的内容。请提供以下同一种类的两个文件：{kinds}。
two_kinds: "{baseline}像是{before}类的文件，而{target}像是{after}类。请提供同类的两个文件，或用 --kind 指明种类。"
bad_mapping: --mapping {entry}必须是 BASELINE=TARGET 的形式，例如 blocks.*=body.*。
bad_tolerance: --tolerance {text}必须是 auto、exact，或 1e-3,1e-5 这样的形式。
only_for_metrics: 容许降幅、目标值和方向只适用于指标，而这些文件属于{kind}类。请去掉该选项，或加上 --kind metrics。
not_for_this_kind: "{flag}不适用于{kind}类的文件。请去掉它，或指定 --kind。"
bad_number: "{flag} {entry}必须是 0.01 或 accuracy=0.01 这样的形式。"
yes_without_fix: --yes 用于回答 --fix 提出的问题。请同时给出两者，或都不给。
nothing_written: "\n没有写入任何内容。{reason}"
expected_gain: "\n{summary}\n预期效果：{basis}"
ask_to_write: "要写入 versions/{version}吗？[y/N] "
add_yes: 没有写入任何内容。若要不经询问直接写入，请加上 --yes。
script_must_read: 请确认训练脚本会读取这些设置：{change}。
version_written: 已写入{home}；{old}保持不变。该原因只是推测，须重新训练才能验证：请训练{new}，再用 --version {new}诊断。
qualified: "\n{runtime}已通过验收，环境如下："
not_qualified: "\n{runtime}未通过验收，环境如下："
nothing_compared: 这些报告中都没有进行任何比对。
