gain: ["{change:+.3f} {metric} ({basis})", "{metric} {change:+.3f}（{basis}）"]
unknown: ["not estimable", "無法估計"]
parent: ["{parent} scored that much better before this one change", "只改這一項之前，{parent} 的分數高出這麼多"]
parent_at_most:
  - "{parent} scored that much better, though other things changed as well"
  - "{parent} 的分數高出這麼多，但當時還改了其他項目"
classes:
  - "lifting {labels} to the other classes' median adds {lift:.3f} of F1, over {count} classes"
  - "把「{labels}」提升到其他類別的中位數，F1 共增加 {lift:.3f}，再除以 {count} 個類別"
checkpoint:
  - "the best evaluation, at {when}, was {best:.4g} and the last was {last:.4g}"
  - "最佳的一次驗證在{when}，為 {best:.4g}，最後一次為 {last:.4g}"
maybe_luck:
  - "{basis}; each is only known to ±{scatter:.2g}, so the lead may be luck and the gain nil"
  - "{basis}；每次驗證的誤差約 ±{scatter:.2g}，這項領先可能只是運氣，未必真有提升"
words:
  - "a plain word-count model reaches {plain:.3f} on the held-out rows, and this run {score:.3f}"
  - "單純的詞頻模型在評估資料上就有 {plain:.3f}，本次訓練只有 {score:.3f}"
formats:
  - "if the {share:.1%} of malformed outputs were right as often as the others, {others:.0%}"
  - "假設格式錯誤的 {share:.1%} 輸出，正確率與其餘輸出同為 {others:.0%}"
