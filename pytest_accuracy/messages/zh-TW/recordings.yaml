needs_fixture: 錄製檔按測試名稱儲存，因此必須在測試中進行。請使用 `accuracy` fixture。
missing: 缺少錄製檔{name}。請在能執行基準的環境中執行 pytest --accuracy-record，再把該資料夾複製到這裡。
stale: 錄製檔{name}已過期：{reason}。請復原對測試的這項改動，或在能執行基準的環境中執行 pytest --accuracy-record。
old_one_unreadable: 無法讀取舊的錄製檔：{error}。
older_format: 舊的錄製檔為格式{number}，儲存的內容較少。
last_bits_differ: 錄製的數值只在最低幾個位元不同。
in_two_shards: "{name}同時出現在{path}的兩個分片中。請先合併分片。"
listed_in_no_shard: "{path}的索引列出了{name}，但沒有分片包含它。請重新儲存檢查點。"
training_state: 以下內容是訓練狀態而不是權重，因此未比對：{names}。
no_tensor: "{path}不含任何張量，因此無法比對。請確認它就是檢查點。"
needs_torch: 只有 torch 能讀取{path}。{error}
archive_too_large: "{path}解壓縮後超過自身大小的{times}倍。請使用 numpy.savez。"
bad_archive: "{path}不完整，或含有普通陣列之外的內容（{error!s:.100}）。請重新儲存。"
unsaved_type: "{name}的型別不是 NumPy 能儲存的型別；bfloat16 需要使用 safetensors"
no_checkpoint: "{path}中沒有檢查點：找不到{suffixes}檔案。請檢查路徑。"
several_checkpoints: "{path}中有多個檢查點（{files}）。請指定其中一個。"
shards_missing: "{path}只有{total}個分片中的{found}個。請複製其餘分片。"
no_weight_map: "{index}中沒有把張量對應到檔案的 weight_map。請重新儲存。"
shard_outside: "{file}中的{name!r}指向它所在的資料夾之外。"
bad_ckpt: "{path}不完整、已加密，或不是 MindSpore 的檢查點（{error}）。請重新儲存。"
wrong_checksum: 檢查碼不正確
number_for_message: 應為 protobuf 訊息的位置是一個數字
unread_type: "{name}的型別為{dtype:.20}，不支援讀取"
wrong_size: "{name}的形狀為{shape}，卻有{size}個位元組"
dumps_of_one_step: "{first}和{second}屬於同一步。請指定其中一個。"
bad_dump: "{path}不符合 msProbe 寫出的格式（{error!r:.100}）。"
no_module_call: "{path}中沒有任何模組的前向呼叫。請以 level L0 或 mix 進行 dump，並確認執行沒有崩潰。"
no_construct: "{path}旁邊的 construct.json 不存在，或缺少{missing}。請複製整個資料夾。"
calls_too_deep: 呼叫巢狀層數過多
no_such_tensor: 不存在型別為{dtype}、形狀為{shape}的張量
other_tensor: "{file}不是{dump}所描述的張量。請重新 dump。"
name_too_deep: 名稱{path:.60}... 的巢狀層數超過{deepest}層。
calls_not_a_tree: 各呼叫不構成一棵樹
no_call: 沒有任何呼叫
nothing: 無
other_input_names: 錄製時的輸入為{before}，而測試給出的是{now}
the_input: 輸入{name}{change}
input_changed: 原為{before}，現為{now}
input_moved: 的值已改變（相對誤差{error}）
input_value_changed: 的值已改變：{index}處由{old:.6g}變為{new:.6g}
restore: 請從版本控制中恢復，或在能執行基準的環境中執行 pytest --accuracy-record。
newer_format: "{path}為格式{number}，比目前 pytest-accuracy 能讀取的格式{format}更新。請升級 pytest-accuracy。"
damaged_because: "{path}不完整或已損壞：{error}。{advice}"
damaged: "{path}不完整或已損壞。{advice}"
manifest_too_long: "{test}的清單過長。請拆分該測試。"
floor_not_recorded: 量測基準在{modules}處的捨入誤差，目標在該處的分工不同。已根據錄製的捨入誤差估算。
index_damaged: "{path}的索引已損壞（{error!r:.150}）。{advice}"
file_missing: 缺少{name}所需的{path}。{advice}
truncated: "{path}不完整：應有{total:,}個位元組，只有{size:,}個。{advice}"
wrong_hash: "{path}已損壞：它的 SHA-256 與錄製時不符。{advice}"
cannot_write: 無法在{root}下寫入錄製檔：{reason}。請釋放空間，或用 --accuracy-recordings=DIR 選擇其他資料夾。
too_many_calls: 模型的呼叫次數太多，無法錄製。請加上 --accuracy-compact。
modules_not_a_tree: 各模組不構成一棵樹
lfs_pointer: "{path}是 Git LFS 指標檔，而不是檔案本身。請執行 `git lfs pull`。"
empty_file: "{path}是空的。請重新複製。"
cannot_read: 無法讀取{path}：{reason}。
bad_safetensors: "{path}不完整，或不是 safetensors 檔案（{error}）。請重新複製。"
unsupported_dtype: "{path}以{dtype}儲存了{name}。請以更高的精度儲存。"
impossible_shape: "{path}中{name}的形狀不是任何陣列可能具有的。"
later_pass_not_recorded: 對第一次之後的前向計算做逐層比對；這些計算只錄制了輸出。
gradient_floors_scaled: 量測梯度在{dtype}下的捨入誤差。已根據錄製的值按比例換算。
