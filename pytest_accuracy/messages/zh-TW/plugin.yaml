diagnosis_cut_short: 檢查失敗之後，測試在診斷過程中被終止。
no_check: 該測試帶有 accuracy marker，卻沒有進行任何比對。請使用 `accuracy` fixture 並呼叫其中一項檢查，例如 accuracy.compare(inputs)。
raised_in_phase: 測試在{phase}階段拋出異常：{error}
raised_outside_check: 測試在檢查之外拋出異常：{error}
fix_proposed: 已提出修正，尚未套用
fix_declined: 修正被拒絕，未套用
fix_by_hand: 需手動修正
fix_refused: 不予修正
fix_applied: 已套用修正
fix_rolled_back: 修正已還原
fix_heading: 精度修正
ask_to_apply: "要對{files}套用該修改並驗證嗎？[y/N] "
editing: 正在修改{files}，隨後在新行程中重新執行{tests}
no_known_cause: 所有失敗都沒有已知的根因
nothing_failed: 沒有任何失敗
no_fix: 沒有修正：{reason}
fix_is_ready: 已為{files}準備好修正；--accuracy-mode=fix 會套用並驗證它
verdicts_are_older: "  本次執行的判定和結束代碼來自修改之前。"
fix_cause: "  根因：{cause}"
fix_expected: "  預期：{effect}"
not_measured: 未量測
not_run: "  未執行：{stages}"
next_cause: 下一個根因：{cause}
rerun_ended_early: 修改後 pytest 提前結束，結束代碼為{status}：{line!r}。它的輸出在報告旁邊的{log}中。
cannot_rerun: 無法重新執行測試：{error}。
use_fix_mode: 若要套用並驗證該修正，請加上 --accuracy-mode=fix 重新執行。
interrupted: 執行被中斷。
ranks_share_source: 修正模式在多個 rank 下不做修改，因為各 rank 共用原始碼，誰都無法單獨驗證修改。
fix_unfinished: 本次執行的修正尚未完成：它仍在進行，或行程已被終止。若原始碼中已有該修改，則它未經驗證，可用 `git apply -R {patch}` 復原。
no_patch: 無法寫出可復原修改的修補檔，因此原始碼保持原樣。
no_terminal: 沒有可供詢問的終端機，也沒有給出 --accuracy-yes。
declined: 詢問時拒絕了該修改。
apply_yourself: 若要自行套用，請在專案根目錄執行 `git apply {patch}`。
one_fix_a_run: 每次執行只套用一個修正。若要處理下一個根因，請再次執行修正模式。
confirm_fix: 若要確認該修正，請閱讀 diff，再用自己的資料和裝置執行 `{command}` 及其餘測試。
undo_fix: 若要復原，請在專案根目錄執行 `git apply -R {patch}`。下一次執行會把該檔案移到 previous/。
no_operator_compared: 本次執行給出了 --accuracy-{flag}，卻沒有比對任何運算子。請檢查選中了哪些測試，以及被略過的原因。
operator_tally: 按資料型別統計的運算子：{tally}
gap_vanished: 已知差異已消失：{gap}
more_gaps: ……另有{number}項見報告
differences: 差異：{path}
catalogue_baseline: 運算子清單的基準是 torch。請去掉 --accuracy-baseline。
cannot_write_summary: 無法把步驟摘要寫入{path}：{reason}。
fails_tests: 導致{tests}失敗：{nodeids}
expected_failures: （其中{expected}項預期不通過）
run_summary: 執行{id}：{verdicts}
accept_all: 所有根因都是框架的運算核心誤差大於捨入誤差。若要全部接受，請把這一行寫入 pytest 的設定（marker 中的 accept 會取代它）：
warning_in: "  {tests}有警告"
no_accuracy_test: 沒有精度測試
more_causes: "  ……以及{causes}"
ranks_report_path: 所有 rank 的報告：{path}
ranks_unfinished: 並非所有 rank 都已完成。各 rank 自己的報告在相應的 rank-N 資料夾中。
cannot_join_ranks: 無法在{out}中合併各 rank 的報告：{error}
rank_late: Rank {number}沒有按時完成。請調高 accuracy_rank_wait；若各 rank 不共用磁碟，請把它設為 0，並用 `pytest-accuracy report` 合併各自的資料夾。
rank_problem: Rank {number}：{problem}
rank_error: Rank {number}有測試無法完成檢查。
at_module: ，位置為{module}
first_rank: 在{nodeid}中，rank {rank}最先出現分歧{where}。
ranks_diverge: "{total}個 rank 中有{number}個出現分歧。"
ranks_tie: "{total}個 rank 中有{number}個出現分歧，其中{tied}個在同一位置。"
nothing_recorded: 本次執行給出了 --accuracy-record，卻沒有錄製任何內容。只有 compare、train 和只給一個值的 metric 會被錄製；請檢查選中了哪些測試。
only_recorded: 已錄製基準，沒有執行目標。
can_delete: "{recordings}，可以刪除："
recordings_in: "{folder}中的錄製檔：{counts}"
replaced: 已替換{path}
old_one_kept: "  舊的錄製檔保留為{old}。"
collection_failed: 收集測試失敗。
stopped_before: 執行在該測試之前停止了。
test_unfinished: 該測試沒有完成。
run_unfinished: 本次執行尚未完成：它仍在進行，或行程已被終止或崩潰。以下是目前的結果。上一次執行的結果（如有）在 previous/ 中。
run_stopped: 執行已停止，還有{tests}未執行。
nothing_compared: 本次執行給出了{flags}，卻沒有進行任何比對。請檢查選中了哪些測試，以及被略過的原因。
report_path: 報告：{path}
worker_died: 工作行程在該測試中終止（{report}）。它可能在原生程式碼中崩潰，或耗盡了記憶體；請不帶 -n 執行該測試，以查看出錯位置。
