operand_shape: 形狀為{shape}的{name}
strided: （非連續）
cannot_change: "{side:label}來自檔案，因此無法修改。"
cannot_rerun: "{side:label}來自檔案，因此無法重新執行。"
cannot_cast: "{side:label}來自檔案，因此無法以{dtype}執行。"
