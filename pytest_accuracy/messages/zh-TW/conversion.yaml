bad_path: convert 的第一個參數是新的 .safetensors 或 .ckpt 檔案的路徑，其後是模型的輸入。實際得到的是{path}。
other_suffix: 目標的框架只能載入{suffixes}檔案。請讓{path}使用該副檔名。
weights_built_in: 目標是函式、匯出的圖或量化模型，不載入檢查點。請為生成它的原模型轉換權重。
exists: "{path}已存在，而 convert 不會覆寫檔案。請刪除它，或給出其他路徑。"
only_recorded: 已錄製基準；由於沒有執行目標，未寫入{path}。
not_written: 未寫入{path}。
wrote: 已把{tensors}寫入{path}。載入該檔案後，目標通過：{how}
no_weights: 目標沒有可放入基準權重的位置，因此沒有可寫的檢查點。
no_source: '基準中沒有與目標的{weights}對應的權重，檢查點在這些位置只會儲存目標的初始值。請用 mapping={{"baseline path": "target path"}} 配對，或用 ignore=["{one}"] 保留目標自己的值。'
not_restored: 框架的載入函式不會恢復目標的{weights}，因此檢查點無法包含它們。請把它們註冊到模型中，例如放入 ModuleList 或 CellList，而不是普通串列。
not_run: 檢查點包含{weights}，但這組輸入沒有執行到這些層，因此它們的轉換未經證實。請給出能執行到它們的輸入。
own_buffers: 基準中沒有與目標的{weights}對應的內容，因此檢查點在這些位置儲存的是目標自己的值。
left_behind: 目標中沒有位置可放基準的{weights}，因此檢查點不含它們。
folded: 已融合 BatchNorm
fused: 已合併
split: "{parts}部分中的第{part}部分"
transposed: 已轉置
reshaped: 已改變形狀
cast: 已轉換為{dtype}
cannot_write: 無法寫入檢查點{path}：{reason}。請釋放空間，或選擇其他資料夾。
while_loading: 在框架載入新檢查點時
same_name: 目標的{first}和{second}都名為{name}，而 MindSpore 按名稱載入參數。請為它們指定不同的名稱。
or_convert: 也可以讓 `accuracy.convert(path, *inputs)` 為你寫出目標的檢查點。
converted: 已轉換：{path}。請用 `{loading}` 載入。
use_copy: 請讓目標載入更正後的檢查點{path}。
fix_written: 已寫入更正後的檢查點
verifying: 正在用{tests}驗證{path}
copy_corrects: 該副本含有目標的權重，其中以下權重已更正：{weights}。
load_copy: 請把它移到存放檢查點的位置，並在目標的工廠函式中最後載入它，例如 `{loading}`。
fix_converter: 生成舊權重的程式碼仍有該問題。{hint}
copy_deleted: 更正後的副本沒有通過驗證，因此已刪除。
