Rule: 规则
Rules: 规则
"There is no baseline: the model was compared only with itself.": 没有标杆：模型只与自身比对。
