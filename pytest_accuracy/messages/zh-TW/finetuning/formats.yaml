stated_format: 評估結果中的 {name} 為 {value:.4g}。
lost: "{of} 筆預測中有 {count} 筆不在混淆矩陣內，表示輸出不屬於任何標籤。"
malformed: 列出的 {of} 筆輸出中有 {count} 筆不符合任務格式，例如「{text}」。
mixed: "{file} 的 {of} 筆中有 {count} 筆是{form}，多數則是{usual}（例如第 {lines} 行）。"
form: " {layout} 欄位中的{shape}"
shape_json: JSON 答案
shape_other_json: 缺少標籤欄位的 JSON
shape_broken_json: 無效的 JSON
shape_plain: 純文字
shape_unlisted: 非標籤文字
shape_empty: 空白答案
shape_respelled: 大小寫或標點不同的標籤
