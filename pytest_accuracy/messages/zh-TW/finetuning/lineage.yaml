change: "{setting} {old} → {new}"
data: 訓練資料
no_parent: 資料夾中找不到上一版 {parent}。
changed: 相較於 {parent} 的變更：{changes}。
effect: 相較於 {parent}，{metric} 從 {then:.4g} 變為 {now:.4g}。
several: 警告：相較於 {parent} 同時改了 {count} 項，無法判斷效果來自哪一項；請一次只改一項。
