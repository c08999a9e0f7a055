allowed_gap: "accept={{{pattern!r}: {allowed}}} 允许了{modules}中{error}的误差。"
strict: 因 --accuracy-strict 而失败：{first}
never_stored: 录制数据中没有以下内容，因此未比对：{names}。请重新录制。
overwritten_input: 只有{side:label}像原地操作的层那样覆盖了它的输入{name}。若调用方之后还要使用该输入，就会受到影响。
longer_cache: 目标在{names}中的缓存更长，形状为{target}，而标杆为{baseline}。只比对了两侧都有的部分。
opaque: "{type}没有可读取的数值，因此未比对：{name}。"
varies: 以下内容在标杆的两次运行之间就不同，因此未比对：{names}。
one_sided_output: 只有{side:label}返回以下内容，因此未比对：{outputs}。
tuple_reordered: 目标的元组中各输出的顺序与标杆不同：{order}。
allowed_output_error: 该检查仅因 accept 或 ignore 才通过：{name}实际的相对误差为{error}。
nan_on_both_sides: 标杆的{name}含有 NaN，目标也是如此：请先检查标杆。
weights_differ: 权重{weights}与标杆不同。在这组输入上，其影响不超过舍入误差。
one_sided_weights: 只有{side:label}有权重{weights}。
try_random_weights: 若它们仍是初始值，可用 weights='random' 查看它们是否有影响。
overwritten_unalike: 两侧都原地覆盖了输入{names}，且留下的值不同。
ties: 在{modules}中，有些得分的差别在舍入误差之内，两侧从中做出了不同的选择。目标是按标杆的选择判定的。若按它自己的选择，输出的相对误差为{error}。
mapped_layers: "{modules}在 vmap 下调用的层，只根据它的结果判定。"
slices_unjudged: "{modules}中某一行或某个通道的相对误差为{error}，而录制数据缺少判定所需的舍入误差。请重新录制，或比对可运行的模型。"
not_restored: 正向计算会写入{weights}，而它太大，无法复制，因此检查结束后未能还原。
own_call_not_stored: 录制是在模型重写的 __call__ 内部进行的，因此该方法的代码未予比对。请重新录制。
state_unjudged: 一次调用会修改{state}，另一侧却不会。若要判定其影响，请设置 stateful=True 并比对多次调用。
no_free_size: 标杆只接受示例的尺寸，连其他批次大小也不接受，因此只改变了数值和调用顺序。
rule_unchecked: 规则{rule}没有完整检查。{reason}
rule_ties: 只有对差别在舍入误差之内的得分做出相同的选择时，规则{rule}才成立。
rules_run_eagerly: 这些规则是在关闭编译的情况下检查的。
faint_by_chance: 输入为“{inputs}”时，有一个输出略超上限。换用其他数值后没有再出现，因此视为舍入误差。
borrowed: 以下算子在此设备上没有实现，运行的是替代实现，因此真正的算子实现未经测试：{names}。
absent: 当前版本的框架在任何设备上都没有以下方法，运行的是替代实现。若没有替代实现，模型会抛出 AttributeError：{names}。
compiled_untested: 目标只在动态图模式下比对过。它的编译代码需要此设备上没有的算子实现，而编译图无法使用替代实现。
