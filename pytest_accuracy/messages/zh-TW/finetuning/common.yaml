step: 第 {number:.10g} 步
epoch: 第 {number:.4g} 輪
entry: 第 {number:.10g} 筆紀錄
with_epoch: "{place}（第 {epoch:g} 輪）"
and_more: "{items}（另有 {rest} 項）"
quoted: 「{text}」
unset: 未設定
entries: "{count} 項"
harmless: 不列為症狀：{evidence}
log_used: 曲線取自 {file}。
restarted: 日誌的步數曾經倒退，表示訓練重新啟動過；每一步只採用最後一次的紀錄。
unreadable: 無法將 {file} 讀為日誌；若它確實是日誌，請單獨診斷該檔案以查看原因。
data_differs: "{file} 有 {now} 筆，但版本紀錄寫的是 {then} 筆；筆數以版本紀錄為準。"
data_moved_on: "{file} 有 {now} 筆，而此版本是以 {then} 筆訓練的，因此未採用資料檔。"
untested: 由檔案推斷，須重新訓練才能驗證。
nothing_to_do: 不需要任何變更。
add_evidence: 已執行的檢查未發現需要變更之處；補上缺少的證據即可執行其餘檢查。
unexplained: 現有檔案不足以判斷原因；請補上訓練日誌、設定與資料後再診斷一次。
see_suspects: 可疑資料列於輸出資料夾中的 {file}。
retrain: 其餘設定保持不變，重新訓練與評估，再診斷新的結果。
then_try: 若症狀仍在，再採用下一項建議：{remedy}。
next_version: 以 {parent} 為基礎的新版本 {version}：{step}
higher_guessed: 判定目標時，推測 {metric} 越高越好。
lower_guessed: 判定目標時，推測 {metric} 越低越好。
