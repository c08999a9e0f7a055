only_one_writes: 只有{side:label}修改了{name}。
write_alike: 请像标杆一样更新它；若没有调用方读取它，可添加 ignore=[{name!r}]。
other_value: "{name}为{target}，而标杆为{baseline}。"
a_value: 一个{kind}
same_value: 请返回与标杆相同的内容，或添加 ignore=[{name!r}]。
missing: 缺少输出：只有标杆有{outputs}。
return_too: 请让目标也返回它，或添加 ignore={outputs!r}。
more_items: 目标返回的项比标杆多：{outputs}。
same_items: 请返回与标杆一样多的项，其他输出请放在它们之后。
other_key: 标杆在键{baseline!r}下返回的内容，目标放在了键{target!r}下。
same_key: 请使用标杆的键；若有意使用新的键，请添加 mapping={mapping!r}。
other_order: 目标返回各输出的顺序与标杆不同：{order}。
weights_not_finite: 目标的权重{weights}含有 NaN 或 Inf，标杆则没有。这组输入没有用到这些值，但其他输入会用到。
reload_weights: 请从标杆的检查点重新加载它们。
second_call_differs: 以相同输入第二次调用时，{output}的相对误差为{error}。第一次调用修改了{state}。
second_call_fails: 以相同输入第二次调用时，比对失败。第一次调用修改了{state}。
state_of_side: "{side:label}的{names}"
update_alike: 请像标杆一样更新该状态。若要诊断第二次调用，请设置 stateful=True 并调用两次 compare。
comparing_second_call: 正在比对第二次调用
lower_precision: 模型现在以{now}计算，而录制时为{before}。
name_dtype: 请以{before}加载模型；若有意使用{now}，请重新录制。
