change: ["{setting} {old} → {new}", "{setting} {old} → {new}"]
data: [training data, 訓練資料]
no_parent: ["The parent version {parent} is not in the folder.", "資料夾中找不到上一版 {parent}。"]
changed: ["Changed since {parent}: {changes}.", "相較於 {parent} 的變更：{changes}。"]
effect:
  - "Since {parent}, {metric} went from {then:.4g} to {now:.4g}."
  - "相較於 {parent}，{metric} 從 {then:.4g} 變為 {now:.4g}。"
several:
  - "Warning: several things ({count}) changed at once since {parent}, so the effect can't be put down to one of them. Make one change at a time."
  - "警告：相較於 {parent} 同時改了 {count} 項，無法判斷效果來自哪一項；請一次只改一項。"
