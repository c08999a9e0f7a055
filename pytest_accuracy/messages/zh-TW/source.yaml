expression_not_found: 在{path}中找不到要修改的運算式。
call_unpacks: 該呼叫使用了參數解包，`{name}` 可能就在其中。
would_lose_comment: 替換{path}:{line}處的運算式會丟失一則註解。
edits_overlap: 對{path}的兩處修改相互重疊。
invalid_python: 修改後{name}將不是有效的 Python 程式碼：{error}。
changed_since_import: "{path}在匯入之後有改動。"
name_hidden: "{path}中已有名為 `{name}` 的物件，`{statement}` 會遮蔽它。"
