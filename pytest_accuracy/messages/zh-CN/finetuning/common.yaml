step: 第 {number:.10g} 步
epoch: 第 {number:.4g} 轮
entry: 第 {number:.10g} 条记录
with_epoch: "{place}（第 {epoch:g} 轮）"
and_more: "{items}（另有 {rest} 项）"
quoted: “{text}”
unset: 未设置
entries: "{count} 项"
harmless: 不列为症状：{evidence}
log_used: 曲线取自 {file}。
restarted: 日志的步数曾经倒退，表示训练重新启动过；每一步只采用最后一次的记录。
unreadable: 无法将 {file} 读为日志；若它确实是日志，请单独诊断该文件以查看原因。
data_differs: "{file} 有 {now} 条，但版本记录写的是 {then} 条；条数以版本记录为准。"
data_moved_on: "{file} 有 {now} 条，而此版本是以 {then} 条训练的，因此未采用数据文件。"
untested: 由文件推断，须重新训练才能验证。
nothing_to_do: 不需要任何变更。
add_evidence: 已执行的检查未发现需要变更之处；补上缺少的证据即可执行其余检查。
unexplained: 现有文件不足以判断原因；请补上训练日志、设置与数据后再诊断一次。
see_suspects: 可疑数据列于输出目录中的 {file}。
retrain: 其余设置保持不变，重新训练与评估，再诊断新的结果。
then_try: 若症状仍在，再采用下一项建议：{remedy}。
next_version: 以 {parent} 为基础的新版本 {version}：{step}
higher_guessed: 判定目标时，推测 {metric} 越高越好。
lower_guessed: 判定目标时，推测 {metric} 越低越好。
