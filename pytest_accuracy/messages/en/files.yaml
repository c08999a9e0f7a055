# atomic.py
path_leads_out: The path {name!r} leads out of {folder}. Use a path inside that folder.

# documents.py
not_utf8: "{path} is not UTF-8 text. Save it as UTF-8."
too_long: "{path} is longer than the limit of {most:,} characters. Split it."
line_too_long: "{path}, line {number} is longer than the limit of {most:,} characters. Write
  one record a line."
empty: "{path} is empty. Write it again."
fix_json: Correct it; JSON has no comments or trailing commas.
fix_json_lines: Write one JSON value a line.
at_column: line {line}, column {column}
bad_json: "{path}, {place} is not valid JSON: {reason}. {advice}"
huge_number: "{path} holds a number with thousands of digits. Quote it."
too_deep: "{path} nests deeper than the limit of {deepest} levels. Flatten it."
bad_yaml: "{path}, line {line} is not valid YAML: {problem}. Correct that line."
forbidden_in_yaml: "{path} holds a character or value that YAML forbids. Remove it."
too_many_values: "{path} expands to more than the limit of {most:,} values. Remove its
  nested aliases, or split it."
column_repeated: "{path} has two columns named {name!r}. Rename one."
cell_count: line {line} has {cells} cells under {columns} column names
bad_row: "{path}, {row}. Put quotes around a value that holds {separator!r}."
bad_csv: "{path} is not valid CSV: {error}. Check its quotes."
open_quote: a quote in line {line} is never closed
empty_csv: "{path} is empty. Write it again, with a row of column names first."
ambiguous_comma: "{place}: the comma in {text!r} may mark thousands or decimals. Write numbers with
  a decimal point and no grouping."
not_a_number: "{place}: {text!r} is not a number. Correct it."

# growing.py
replaced: "{path} was replaced by another process."

# plain_yaml.py
key_repeated: this key is given twice

# protobuf.py
no_such_field: no such field
field_too_long: a field is longer than its message
endless_number: a number does not end

# roles.py
bad_columns: "columns={given!r} must be a dictionary from a column's name to its role."
unknown_role: "The column {name} cannot have the role {role!r} here. Give one of {roles}."
unknown_column: "No column is named {name}. The names are {names}."
