Rule: 規則
Rules: 規則
"There is no baseline: the model was compared only with itself.": 沒有基準：模型只與自身比對。
