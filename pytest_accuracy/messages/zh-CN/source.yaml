expression_not_found: 在{path}中找不到要修改的表达式。
call_unpacks: 该调用使用了参数解包，`{name}` 可能就在其中。
would_lose_comment: 替换{path}:{line}处的表达式会丢失一条注释。
edits_overlap: 对{path}的两处修改相互重叠。
invalid_python: 修改后{name}将不是有效的 Python 代码：{error}。
changed_since_import: "{path}在导入之后有改动。"
name_hidden: "{path}中已有名为 `{name}` 的对象，`{statement}` 会遮蔽它。"
