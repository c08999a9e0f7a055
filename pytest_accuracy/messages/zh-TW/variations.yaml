no_array: 範例中沒有陣列，因此無法衍生出其他輸入。請傳入陣列、張量或 Spec。
unrelated_pair: "{name}的 Pair 中的兩個值無法一起變化。它們必須含有相同的數值，只是資料型別或軸的順序不同，或互為取反的遮罩。請在封裝目標的模組內部轉換該輸入，或使用 compare。"
vague_spec: "{name}的 Spec 必須給出每個軸，且 high 必須是數值，例如 Spec('batch length 16') 或 Spec('batch length', high=99, dtype='int64')。"
table: "{path}的表長"
length: 長度
decoder_length: 解碼器長度
height: 高度
width: 寬度
side: 高度和寬度
axis: "{name}.shape[{axis}]"
left: 左側填充
right: 右側填充
times: 數值乘以{factor:g}
negative: 全為負值
zeros: 全為零
other: 其他數值
example: 範例
twice: 第二次使用「{inputs}」
after: 先以「{earlier}」呼叫，再使用「{inputs}」
