Recordings: 錄製的基準
Recording: 錄製檔
Use: 用途
Changed since: 錄製後的變動
Needed a live baseline: 需要可執行的基準
compared with: 用於比對
recorded: 已錄製
unchanged: 未變動
replaced: 已取代
