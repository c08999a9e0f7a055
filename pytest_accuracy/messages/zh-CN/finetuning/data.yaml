imbalance: “{label}”只有 {count} 条训练数据（{share:.1%}），“{largest}”有 {most} 条，相差 {ratio:.3g} 倍。
imbalance_harmless: 少数类别的分数并未因此变差。
few_per_class: "{classes} 个类别只有 {rows} 条训练数据，平均每类 {each:.0f} 条。"
few: 训练数据只有 {rows} 条。
leaked: "{file} 的 {of} 条中有 {count} 条（{share:.1%}）也出现在 {train}，分数因此偏高（行号：{lines}）。"
text_shift: 仅凭用词就能区分 {file} 与 {train}，AUC 为 {auc:.2f}（0.50 表示两者相同）。
label_shift: “{label}”在 {train} 占 {before:.0%}，在 {file} 却占 {after:.0%}。
contradicted: "{file} 的 {of} 条中，有 {count} 条与先前的输入相同但标签不同。"
disputed_more: 在词频模型有把握的数据中，训练标签有 {disputed:.0%} 与其判断不符，评估集只有 {usual:.0%}，估计约 {share:.0%} 的训练标签有误。
mistaken: 标为“{label}”的训练数据中，有 {taken:.0%} 被词频模型判为“{other}”，评估集只有 {usual:.0%}，估计约 {count} 条标错。
disputed_floor: 词频模型最有把握的数据中，有 {share:.0%} 的标签与其判断不符，把握中等的为 {middle:.0%}；比例未随把握程度明显下降，表示标签有误，或输入不足以决定标签。
suspects: "{file} 中可疑的行号：{lines}。"
sampled: 词频模型只看了 {of} 条中随机抽出的 {count} 条，因此可疑数据不止于此。
