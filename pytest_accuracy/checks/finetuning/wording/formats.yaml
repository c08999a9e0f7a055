stated_format: ["The results give {name} as {value:.4g}.", "評估結果中的 {name} 為 {value:.4g}。"]
lost:
  - "{count} of {of} predictions are missing from the confusion matrix, so they were not one of the labels."
  - "{of} 筆預測中有 {count} 筆不在混淆矩陣內，表示輸出不屬於任何標籤。"
malformed:
  - "{count} of the {of} listed outputs are not in the task's format, such as “{text}”."
  - "列出的 {of} 筆輸出中有 {count} 筆不符合任務格式，例如「{text}」。"
mixed:
  - "{count} of {of} rows in {file} have {form}, where most have {usual} (such as lines {lines})."
  - "{file} 的 {of} 筆中有 {count} 筆是{form}，多數則是{usual}（例如第 {lines} 行）。"
form: ["{shape} under `{layout}`", " {layout} 欄位中的{shape}"]
shape_json: [JSON, JSON 答案]
shape_other_json: [JSON without the label's key, 缺少標籤欄位的 JSON]
shape_broken_json: [invalid JSON, 無效的 JSON]
shape_plain: [plain text, 純文字]
shape_unlisted: [text that is not one of the labels, 非標籤文字]
shape_empty: [no answer, 空白答案]
