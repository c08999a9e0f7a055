gain: "{metric} {change:+.3f}（{basis}）"
unknown: 无法估计
parent: 只改这一项之前，{parent} 的分数高出这么多
parent_at_most: "{parent} 的分数高出这么多，但当时还改了其他项目"
classes: 把“{labels}”提升到其他类别的中位数，F1 共增加 {lift:.3f}，再除以 {count} 个类别
checkpoint: 最佳的一次验证在{when}，为 {best:.4g}，最后一次为 {last:.4g}
maybe_luck: "{basis}；每次验证的误差约 ±{scatter:.2g}，这项领先可能只是运气，未必真有提升"
words: 单纯的词频模型在评估数据上就有 {plain:.3f}，本次训练只有 {score:.3f}
formats: 假设格式错误的 {share:.1%} 输出，正确率与其余输出同为 {others:.0%}
