Converted checkpoint: 轉換後的權重檔
Tensors of the checkpoint: 權重檔中的張量
Name in the checkpoint: 權重檔中的名稱
Made from: 來源
Conversion: 轉換方式
the target's own values: 目標模型自身的數值
corrected checkpoint written: 已寫入修正後的權重檔
