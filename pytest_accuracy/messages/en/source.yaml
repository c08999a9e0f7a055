# arguments.py
expression_not_found: The expression to change was not found in {path}.
call_unpacks: The call unpacks its arguments, and `{name}` may be among them.

# expressions.py
would_lose_comment: Replacing the expression at {path}:{line} would lose a comment.

# files.py
edits_overlap: Two edits of {path} overlap.

# rewriting.py
invalid_python: "With the edit, {name} would not be valid Python: {error}."
changed_since_import: "{path} has changed since it was imported."
name_hidden: "{path} has a `{name}` of its own, which `{statement}` would hide."
