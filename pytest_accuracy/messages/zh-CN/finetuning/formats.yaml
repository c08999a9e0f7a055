stated_format: 评估结果中的 {name} 为 {value:.4g}。
lost: "{of} 条预测中有 {count} 条不在混淆矩阵内，表示输出不属于任何标签。"
malformed: 列出的 {of} 条输出中有 {count} 条不符合任务格式，例如“{text}”。
mixed: "{file} 的 {of} 条中有 {count} 条是{form}，多数则是{usual}（例如第 {lines} 行）。"
form: " {layout} 字段中的{shape}"
shape_json: JSON 答案
shape_other_json: 缺少标签字段的 JSON
shape_broken_json: 无效的 JSON
shape_plain: 纯文本
shape_unlisted: 非标签文本
shape_empty: 空白答案
shape_respelled: 大小写或标点不同的标签
