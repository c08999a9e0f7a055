gain: "{metric} {change:+.3f}（{basis}）"
unknown: 無法估計
parent: 只改這一項之前，{parent} 的分數高出這麼多
parent_at_most: "{parent} 的分數高出這麼多，但當時還改了其他項目"
classes: 把「{labels}」提升到其他類別的中位數，F1 共增加 {lift:.3f}，再除以 {count} 個類別
checkpoint: 最佳的一次驗證在{when}，為 {best:.4g}，最後一次為 {last:.4g}
maybe_luck: "{basis}；每次驗證的誤差約 ±{scatter:.2g}，這項領先可能只是運氣，未必真有提升"
words: 單純的詞頻模型在評估資料上就有 {plain:.3f}，本次訓練只有 {score:.3f}
formats: 假設格式錯誤的 {share:.1%} 輸出，正確率與其餘輸出同為 {others:.0%}
