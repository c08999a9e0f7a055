cluster: "{pattern}：{cases}个中有{failed}个失败，其余{other_cases}个中有{other_failed}个失败（p = {p_value}）"
remedy_result: "{cases}个用例中通过的从{before}个变为{after}个（修复{fixed}个，破坏{broken}个）"
no_remedy_helps: 没有任何对策有效；已尝试{remedies}
remedy_validated: 对策{remedy}修复了它针对的失败，且没有破坏任何用例；需要更多同类用例，才能测量它在留出用例上的效果
remedy_helps: 对策{remedy}有效：{result}
gain_within_chance: 对策{remedy}表现最好，但提升可能出于偶然：{result}
held_out: 在留出用例上，{result}
worse_on: ；在{tags}上变差
failures_gather: 失败集中在{cluster}
advice: 建议{rank}（难度{difficulty:label}）：{text}
expected_gain: "  预期效果：{text}"
note: 备注：{note}
with_warnings: "{headline}，有{warnings}"
warning: 警告：{note}
within_limit: "{error}（未超过上限）"
over_limit: "{error}（超过上限）"
nothing_verified: 没有进行任何验证。
token_differs: 第{step}个 token 为{target}，而标杆为{baseline}
near_tie: "{token}；得分接近：标杆所选的 token 领先{lead}，而 logits 最多相差{noise}"
not_rounding: "{token}；不是舍入所致：标杆所选的 token 领先{lead}，而 logits 最多相差{noise}"
prompt_number: 提示词{number}：{fork}
not_finite: 非有限值
share_of_drop: ，占降幅的{share:.0%}
slice_scores: "{by} {name}：{samples}上{baseline} -> {target}{share}"
with_goal: （目标值{goal}）
metric_is: "{name}为{target}{goal}"
interval: "{difference}（95% 置信区间{low}到{high}），{method:label}的 p = {p_value}"
this_data: 这些数据
no_drop_visible: "{data}无法检测任何幅度的下降"
smallest_drop: "{data}可检测的最小降幅为{smallest_drop}"
worse_and_better: "{worse}个变差，{better}个变好"
more_metrics: ……另有{number}个指标见报告
gap_grew: 已知差异{gap}从{old}增大到{new}。
recorded_baseline: 标杆：{path}
since_recording: 录制之后的变动：{change}
needs_live_baseline: 需要可运行的标杆：{step}
in_step: ，第{step}步
on_rank: ，rank {rank}
first_divergence: "  首次分歧：{module}（{stage:label}{step}）"
more_causes: "  ……另有{number}个见报告"
next_action: "  下一步：{action}"
against: "{target}，对应{baseline}"
baseline_computes: "  标杆：{code}"
target_computes: "  目标：{code}"
fix_hint: 修复：{hint}
