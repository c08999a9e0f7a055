True class: 真实类别
Predicted class: 预测类别
Confusion matrices: 混淆矩阵
Sample: 样本
Label: 标签
Input: 输入
Worst samples: 退步最多的样本
