operand_shape: 形状为{shape}的{name}
strided: （非连续）
cannot_change: "{side:label}来自文件，因此无法修改。"
cannot_rerun: "{side:label}来自文件，因此无法重新运行。"
cannot_cast: "{side:label}来自文件，因此无法以{dtype}运行。"
