cluster: "{pattern}：{cases}箇中有{failed}個失敗，其餘{other_cases}箇中有{other_failed}個失敗（p = {p_value}）"
remedy_result: "{cases}個案例中通過的從{before}個變為{after}個（修正{fixed}個，破壞{broken}個）"
no_remedy_helps: 沒有任何對策有效；已嘗試{remedies}
remedy_validated: 對策{remedy}修正了它針對的失敗，且沒有破壞任何案例；需要更多同類案例，才能量測它在保留案例上的效果
remedy_helps: 對策{remedy}有效：{result}
gain_within_chance: 對策{remedy}表現最好，但提升可能出於偶然：{result}
held_out: 在保留案例上，{result}
worse_on: ；在{tags}上變差
failures_gather: 失敗集中在{cluster}
advice: 建議{rank}（難度{difficulty:label}）：{text}
expected_gain: "  預期效果：{text}"
note: 備註：{note}
with_warnings: "{headline}，有{warnings}"
warning: 警告：{note}
within_limit: "{error}（未超過上限）"
over_limit: "{error}（超過上限）"
nothing_verified: 沒有進行任何驗證。
token_differs: 第{step}個 token 為{target}，而基準為{baseline}
near_tie: "{token}；幾乎平手：基準所選的 token 領先{lead}，而 logits 最多相差{noise}"
not_rounding: "{token}；不是捨入所致：基準所選的 token 領先{lead}，而 logits 最多相差{noise}"
prompt_number: 提示詞{number}：{fork}
not_finite: 非有限值
share_of_drop: ，佔降幅的{share:.0%}
slice_scores: "{by} {name}：{samples}上{baseline} -> {target}{share}"
with_goal: （目標值{goal}）
metric_is: "{name}為{target}{goal}"
interval: "{difference}（95% 信賴區間{low}到{high}），{method:label}的 p = {p_value}"
this_data: 這些資料
no_drop_visible: "{data}無法偵測任何幅度的下降"
smallest_drop: "{data}可偵測的最小降幅為{smallest_drop}"
worse_and_better: "{worse}個變差，{better}個變好"
more_metrics: ……另有{number}個指標見報告
gap_grew: 已知差異{gap}從{old}增大到{new}。
recorded_baseline: 基準：{path}
since_recording: 錄製之後的變動：{change}
needs_live_baseline: 需要可執行的基準：{step}
in_step: ，第{step}步
on_rank: ，rank {rank}
first_divergence: "  首次分歧：{module}（{stage:label}{step}）"
more_causes: "  ……另有{number}個見報告"
next_action: "  下一步：{action}"
against: "{target}，對應{baseline}"
baseline_computes: "  基準：{code}"
target_computes: "  目標：{code}"
fix_hint: 修正：{hint}
