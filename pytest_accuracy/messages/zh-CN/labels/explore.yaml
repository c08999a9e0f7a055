What wakes the fault: 触发错误的条件
Derived inputs: 衍生的输入
Branches that no input reached: 没有任何输入执行到的分支
Condition: 条件
It was always: 其值始终为
"true": 真
"false": 假
dropped: 已舍弃
