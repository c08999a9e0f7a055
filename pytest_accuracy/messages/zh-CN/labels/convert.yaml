Converted checkpoint: 转换后的检查点
Tensors of the checkpoint: 检查点中的张量
Name in the checkpoint: 检查点中的名称
Made from: 来源
Conversion: 转换方式
the target's own values: 目标自身的数值
corrected checkpoint written: 已写入更正后的检查点
