Converted checkpoint: 轉換後的檢查點
Tensors of the checkpoint: 檢查點中的張量
Name in the checkpoint: 檢查點中的名稱
Made from: 來源
Conversion: 轉換方式
the target's own values: 目標模型自身的數值
corrected checkpoint written: 已寫入修正後的檢查點
