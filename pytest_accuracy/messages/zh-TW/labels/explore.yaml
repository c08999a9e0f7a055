What wakes the fault: 觸發錯誤的條件
Derived inputs: 衍生的輸入
Branches that no input reached: 沒有任何輸入執行到的分支
Condition: 條件
It was always: 其值始終為
"true": 真
"false": 假
dropped: 已捨棄
