True class: 真實類別
Predicted class: 預測類別
Confusion matrices: 混淆矩陣
Sample: 樣本
Label: 標籤
Input: 輸入
Worst samples: 退步最多的樣本
