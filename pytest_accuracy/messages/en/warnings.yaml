# engine/qualified.py. A name that starts with "allowed_" does not fail under --accuracy-strict.
allowed_gap: "accept={{{pattern!r}: {allowed}}} allows an error of {error} in {modules}."
strict: "Failed under --accuracy-strict: {first}"
