# Each entry is the English template, then the Traditional Chinese one.
step: ["step {number:.10g}", "第 {number:.10g} 步"]
epoch: ["epoch {number:.4g}", "第 {number:.4g} 輪"]
entry: ["log entry {number:.10g}", "第 {number:.10g} 筆紀錄"]
with_epoch: ["{place} (epoch {epoch:g})", "{place}（第 {epoch:g} 輪）"]
and_more: ["{items} and {rest} more", "{items}（另有 {rest} 項）"]
quoted: ["“{text}”", "「{text}」"]
unset: ["unset", "未設定"]
entries: ["{count} entries", "{count} 項"]
harmless: ["Not counted as a symptom: {evidence}", "不列為症狀：{evidence}"]
log_used: ["The curves are from {file}.", "曲線取自 {file}。"]
restarted:
  - "The log's steps go backwards, so the run was restarted. Only the last pass over each step is judged."
  - "日誌的步數曾經倒退，表示訓練重新啟動過；每一步只採用最後一次的紀錄。"
unreadable:
  - "{file} could not be read as a log. If it is one, diagnose that file alone to see why."
  - "無法將 {file} 讀為日誌；若它確實是日誌，請單獨診斷該檔案以查看原因。"
data_differs:
  - "{file} has {now} rows, but the lineage says that {then} were trained on. Counts are the lineage's."
  - "{file} 有 {now} 筆，但版本紀錄寫的是 {then} 筆；筆數以版本紀錄為準。"
data_moved_on:
  - "{file} has {now} rows and this version was trained on {then}, so the data files were not used."
  - "{file} 有 {now} 筆，而此版本是以 {then} 筆訓練的，因此未採用資料檔。"
untested:
  - "Read from the files; retraining is the test."
  - "由檔案推斷，須重新訓練才能驗證。"
nothing_to_do: ["Nothing needs to change.", "不需要任何變更。"]
add_evidence:
  - "Nothing needs to change. To run the other checks too, add the evidence that they lack."
  - "不需要任何變更；補上缺少的證據即可執行其餘檢查。"
unexplained:
  - "No cause fits these files. Add the training log, the configuration and the data, and diagnose again."
  - "現有檔案不足以判斷原因；請補上訓練日誌、設定與資料後再診斷一次。"
see_suspects:
  - "The suspect rows are in {file}, under the output folder."
  - "可疑資料列於輸出資料夾中的 {file}。"
retrain:
  - "Change nothing else, train and evaluate again, and diagnose the new run."
  - "其餘設定保持不變，重新訓練與評估，再診斷新的結果。"
then_try: ["If the symptoms remain, go on to the next advice: {remedy}.", "若症狀仍在，再採用下一項建議：{remedy}。"]
next_version: ["New version {version}, from {parent}: {step}", "以 {parent} 為基礎的新版本 {version}：{step}"]
