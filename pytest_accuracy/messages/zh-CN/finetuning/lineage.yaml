change: "{setting} {old} → {new}"
data: 训练数据
no_parent: 目录中找不到上一版 {parent}。
changed: 相比 {parent} 的变更：{changes}。
effect: 相比 {parent}，{metric} 从 {then:.4g} 变为 {now:.4g}。
several: 警告：相比 {parent} 同时改了 {count} 项，无法判断效果来自哪一项；请一次只改一项。
