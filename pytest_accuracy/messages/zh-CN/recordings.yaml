needs_fixture: 录制数据按测试名称保存，因此必须在测试中进行。请使用 `accuracy` fixture。
missing: 缺少录制数据{name}。请在能运行标杆的环境中运行 pytest --accuracy-record，再把该目录复制到这里。
stale: 录制数据{name}已过期：{reason}。请撤销对测试的这项改动，或在能运行标杆的环境中运行 pytest --accuracy-record。
old_one_unreadable: 无法读取旧的录制数据：{error}。
older_format: 旧的录制数据为格式{number}，保存的内容较少。
last_bits_differ: 录制的数值只在最低几位上不同。
in_two_shards: "{name}同时出现在{path}的两个分片中。请先合并分片。"
listed_in_no_shard: "{path}的索引列出了{name}，但没有分片包含它。请重新保存检查点。"
training_state: 以下内容是训练状态而不是权重，因此未比对：{names}。
no_tensor: "{path}不含任何张量，因此无法比对。请确认它就是检查点。"
needs_torch: 只有 torch 能读取{path}。{error}
archive_too_large: "{path}解压后超过自身大小的{times}倍。请使用 numpy.savez。"
bad_archive: "{path}不完整，或含有普通数组之外的内容（{error!s:.100}）。请重新保存。"
unsaved_type: "{name}的类型不是 NumPy 能保存的类型；bfloat16 需要使用 safetensors"
no_checkpoint: "{path}中没有检查点：找不到{suffixes}文件。请检查路径。"
several_checkpoints: "{path}中有多个检查点（{files}）。请指定其中一个。"
shards_missing: "{path}只有{total}个分片中的{found}个。请复制其余分片。"
no_weight_map: "{index}中没有把张量映射到文件的 weight_map。请重新保存。"
shard_outside: "{file}中的{name!r}指向它所在的目录之外。"
bad_ckpt: "{path}不完整、已加密，或不是 MindSpore 的检查点（{error}）。请重新保存。"
wrong_checksum: 校验和不正确
number_for_message: 应为 protobuf 消息的位置是一个数字
unread_type: "{name}的类型为{dtype:.20}，不支持读取"
wrong_size: "{name}的形状为{shape}，却有{size}个字节"
dumps_of_one_step: "{first}和{second}属于同一步。请指定其中一个。"
bad_dump: "{path}不符合 msProbe 写出的格式（{error!r:.100}）。"
no_module_call: "{path}中没有任何模块的正向调用。请以 level L0 或 mix 进行 dump，并确认运行没有崩溃。"
no_construct: "{path}旁边的 construct.json 不存在，或缺少{missing}。请复制整个目录。"
calls_too_deep: 调用嵌套过深
no_such_tensor: 不存在类型为{dtype}、形状为{shape}的张量
other_tensor: "{file}不是{dump}所描述的张量。请重新 dump。"
name_too_deep: 名称{path:.60}... 的嵌套超过{deepest}层。
calls_not_a_tree: 各调用不构成一棵树
no_call: 没有任何调用
nothing: 无
other_input_names: 录制时的输入为{before}，而测试给出的是{now}
the_input: 输入{name}{change}
input_changed: 原为{before}，现为{now}
input_moved: 的值已改变（相对误差{error}）
input_value_changed: 的值已改变：{index}处由{old:.6g}变为{new:.6g}
restore: 请从版本控制中恢复，或在能运行标杆的环境中运行 pytest --accuracy-record。
newer_format: "{path}为格式{number}，比当前 pytest-accuracy 能读取的格式{format}更新。请升级 pytest-accuracy。"
damaged_because: "{path}不完整或已损坏：{error}。{advice}"
damaged: "{path}不完整或已损坏。{advice}"
manifest_too_long: "{test}的清单过长。请拆分该测试。"
floor_not_recorded: 测量标杆在{modules}处的舍入误差，目标在该处的分工不同。已根据录制的舍入误差估算。
index_damaged: "{path}的索引已损坏（{error!r:.150}）。{advice}"
file_missing: 缺少{name}所需的{path}。{advice}
truncated: "{path}不完整：应有{total:,}个字节，只有{size:,}个。{advice}"
wrong_hash: "{path}已损坏：它的 SHA-256 与录制时不符。{advice}"
cannot_write: 无法在{root}下写入录制数据：{reason}。请释放空间，或用 --accuracy-recordings=DIR 选择其他目录。
too_many_calls: 模型的调用次数太多，无法录制。请加上 --accuracy-compact。
modules_not_a_tree: 各模块不构成一棵树
lfs_pointer: "{path}是 Git LFS 指针，而不是文件本身。请运行 `git lfs pull`。"
empty_file: "{path}是空的。请重新复制。"
cannot_read: 无法读取{path}：{reason}。
bad_safetensors: "{path}不完整，或不是 safetensors 文件（{error}）。请重新复制。"
unsupported_dtype: "{path}以{dtype}保存了{name}。请以更高的精度保存。"
impossible_shape: "{path}中{name}的形状不是任何数组可能具有的。"
later_pass_not_recorded: 对第一次之后的正向计算做逐层比对；这些计算只录制了输出。
gradient_floors_scaled: 测量梯度在{dtype}下的舍入误差。已根据录制的值按比例换算。
