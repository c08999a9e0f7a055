nothing_ran: 本次运行在检查任何内容之前就结束了，原因见它的输出。上一次的结果（如有）在 previous/ 中。
introduction: |
  # {target}与{baseline}的差异

  `pytest --accuracy-catalogue` 会把本页写到 `out/operators/differences.md`。它用{cases:,}组生成的输入运行了{operators}个算子和层，{target}运行在{device}上。按写法和数据类型统计，{agree}项一致，{differ}项不同，{skipped}项没有算子实现。

  对于数值差异，“大小”是最大相对误差，否则是不同元素的比例。每个修复都实际运行过，并在出现差异的输入上消除了差距。短横线表示尝试过的方法都无效：`mint` 写法、已知的改写、更高精度、连续的输入、恢复 NaN。

  `pytest --accuracy-catalogue` 会把本页写到 `out/operators/differences.md`。它用{cases:,}组生成的输入运行了{operators}个算子和层，{target}运行在{device}上。按写法和数据类型统计，{agree}项一致，{differ}项不同，{skipped}项没有算子实现。

  对于数值差异，“大小”是最大相对误差，否则是不同元素的比例。每个修复都实际运行过，并在出现差异的输入上消除了差距。短横线表示尝试过的方法都无效：`mint` 写法、已知的改写、更高精度、连续的输入、恢复 NaN。
tally: "{agree}项一致，{known}项有已知差异，{differ}项不同，{skipped}项跳过"
arguments_title: 参数与默认值
arguments_text: 迁移时最先想到的写法，含义其实不同。
plain_title: 普通输入上的结果
plain_text: 这些算子在标准正态分布的 float32 或整数输入上就有差异。
edges_title: float32 下的边界情况
edges_text: 普通输入上一致，但在极端数值、不可导点、相等的值或不同的内存排布上不一致。
special_title: NaN 和 Inf
special_text: 这些算子只在输入为 NaN 或无穷大时有差异。
dtypes_title: 其他数据类型
dtypes_text: 这些差异在 float32 下不会出现。
differs_in: 差异所在
empty_text: 对于以下算子，请在调用之前判断张量是否为空。
empty_title: 空张量
missing_text: 以下算子无法比对。请改用其他写法、数据类型或设备。
missing_title: 缺少的算子实现
against: ，对比{code}
gap_on_inputs: "{inputs}类输入上的{parts}；{dtypes}"
every_dtype: 所有数据类型
form_in: "{form}写法（{dtypes}）"
form_gradient: "{form}写法在某些数据类型下的梯度"
cannot_write: 无法把报告写入{out}：{reason}。不要把那里已有的报告当作本次运行的结果。请释放空间，或选择可写的目录。
shard_problem: 分片{number}：{problem}
not_a_report: "{path}不是 pytest-accuracy 的报告。请提供某次运行写出的 report.json。"
other_format: "{path}为格式{found}，而当前版本读取的是格式{format}。请升级 pytest-accuracy。"
damaged: "{path}已损坏：{error}。请重新运行它的测试。"
cannot_update: 无法更新{out}中的报告：{error}
