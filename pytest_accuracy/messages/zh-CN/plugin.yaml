diagnosis_cut_short: 检查失败之后，测试在诊断过程中被终止。
no_check: 该测试带有 accuracy marker，却没有进行任何比对。请使用 `accuracy` fixture 并调用其中一项检查，例如 accuracy.compare(inputs)。
raised_in_phase: 测试在{phase}阶段抛出异常：{error}
raised_outside_check: 测试在检查之外抛出异常：{error}
fix_proposed: 已提出修复，尚未应用
fix_declined: 修复被拒绝，未应用
fix_by_hand: 需手动修复
fix_refused: 不予修复
fix_applied: 已应用修复
fix_rolled_back: 修复已回滚
fix_heading: 精度修复
ask_to_apply: "要对{files}应用该修改并验证吗？[y/N] "
editing: 正在修改{files}，随后在新进程中重新运行{tests}
no_known_cause: 所有失败都没有已知的根因
nothing_failed: 没有任何失败
no_fix: 没有修复：{reason}
fix_is_ready: 已为{files}准备好修复；--accuracy-mode=fix 会应用并验证它
verdicts_are_older: "  本次运行的判定和退出码来自修改之前。"
fix_cause: "  根因：{cause}"
fix_expected: "  预期：{effect}"
not_measured: 未测量
not_run: "  未运行：{stages}"
next_cause: 下一个根因：{cause}
rerun_ended_early: 修改后 pytest 提前结束，退出码为{status}：{line!r}。它的输出在报告旁边的{log}中。
cannot_rerun: 无法重新运行测试：{error}。
use_fix_mode: 若要应用并验证该修复，请加上 --accuracy-mode=fix 重新运行。
interrupted: 运行被中断。
ranks_share_source: 修复模式在多个 rank 下不做修改，因为各 rank 共用源码，谁都无法单独验证修改。
fix_unfinished: 本次运行的修复尚未完成：它仍在进行，或进程已被终止。若源码中已有该修改，则它未经验证，可用 `git apply -R {patch}` 撤销。
no_patch: 无法写出可撤销修改的补丁，因此源码保持原样。
no_terminal: 没有可供询问的终端，也没有给出 --accuracy-yes。
declined: 询问时拒绝了该修改。
apply_yourself: 若要自行应用，请在项目根目录运行 `git apply {patch}`。
one_fix_a_run: 每次运行只应用一个修复。若要处理下一个根因，请再次运行修复模式。
confirm_fix: 若要确认该修复，请阅读 diff，再用自己的数据和设备运行 `{command}` 及其余测试。
undo_fix: 若要撤销，请在项目根目录运行 `git apply -R {patch}`。下一次运行会把该文件移到 previous/。
no_operator_compared: 本次运行给出了 --accuracy-{flag}，却没有比对任何算子。请检查选中了哪些测试，以及被跳过的原因。
operator_tally: 按数据类型统计的算子：{tally}
gap_vanished: 已知差异已消失：{gap}
more_gaps: ……另有{number}项见报告
differences: 差异：{path}
catalogue_baseline: 算子清单的标杆是 torch。请去掉 --accuracy-baseline。
cannot_write_summary: 无法把步骤摘要写入{path}：{reason}。
fails_tests: 导致{tests}失败：{nodeids}
expected_failures: （其中{expected}项预期不通过）
run_summary: 运行{id}：{verdicts}
accept_all: 所有根因都是框架的算子实现误差大于舍入误差。若要全部接受，请把这一行写入 pytest 的配置（marker 中的 accept 会取代它）：
warning_in: "  {tests}有警告"
no_accuracy_test: 没有精度测试
more_causes: "  ……以及{causes}"
ranks_report_path: 所有 rank 的报告：{path}
ranks_unfinished: 并非所有 rank 都已完成。各 rank 自己的报告在相应的 rank-N 目录中。
cannot_join_ranks: 无法在{out}中合并各 rank 的报告：{error}
rank_late: Rank {number}没有按时完成。请调高 accuracy_rank_wait；若各 rank 不共用磁盘，请把它设为 0，并用 `pytest-accuracy report` 合并各自的目录。
rank_problem: Rank {number}：{problem}
rank_error: Rank {number}有测试无法完成检查。
at_module: ，位置为{module}
first_rank: 在{nodeid}中，rank {rank}最先出现分歧{where}。
ranks_diverge: "{total}个 rank 中有{number}个出现分歧。"
ranks_tie: "{total}个 rank 中有{number}个出现分歧，其中{tied}个在同一位置。"
nothing_recorded: 本次运行给出了 --accuracy-record，却没有录制任何内容。只有 compare、train 和只给一个值的 metric 会被录制；请检查选中了哪些测试。
only_recorded: 已录制标杆，没有运行目标。
can_delete: "{recordings}，可以删除："
recordings_in: "{folder}中的录制数据：{counts}"
replaced: 已替换{path}
old_one_kept: "  旧的录制数据保留为{old}。"
collection_failed: 收集测试失败。
stopped_before: 运行在该测试之前停止了。
test_unfinished: 该测试没有完成。
run_unfinished: 本次运行尚未完成：它仍在进行，或进程已被终止或崩溃。以下是目前的结果。上一次运行的结果（如有）在 previous/ 中。
run_stopped: 运行已停止，还有{tests}未执行。
nothing_compared: 本次运行给出了{flags}，却没有进行任何比对。请检查选中了哪些测试，以及被跳过的原因。
report_path: 报告：{path}
worker_died: 工作进程在该测试中终止（{report}）。它可能在原生代码中崩溃，或耗尽了内存；请不带 -n 运行该测试，以查看出错位置。
