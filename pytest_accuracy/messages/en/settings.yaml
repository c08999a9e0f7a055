cannot_import: "Cannot import {value!r}: {error}. Write it as 'package.module:name', and check that
  the module and the framework that it needs are installed."
tolerance_fields: Tolerance takes both rtol and atol, or floors alone, or output alone.
tolerance_value: Tolerance's {name} is {value!r}; give a finite number >= 0.
not_a_choice: "{name}={value!r} is not one of {allowed}."
weights_pair: weights= is one setting for both sides, not a Pair. Give 'check', 'copy' or 'random'.
bad_tolerance: tolerance={tolerance!r} is not 'auto', 'exact', Tolerance(rtol=..., atol=...),
  Tolerance(floors=...) or Tolerance(output=...).
bad_ignore: ignore={ignore!r} must be a list, such as ['pooler*'].
bad_mapping: "mapping={mapping!r} must map paths, such as {{'blocks.*': 'body.*'}}."
bad_accept: "accept={accept!r} must give the largest error allowed, such as {{'tanh': 3e-5}}."
bad_padding: padding={padding!r} must be 'auto', None, or the name of the input that is the mask.
not_a_switch: "{name}={value!r} must be True or False."
did_you_mean: Did you mean {near!r}?
use_one_of: Use {keywords}.
unknown_keyword: "{name!r} is not an accuracy keyword. {advice}"
bad_count: "{name}={value!r} must be a whole number, {least} or more."
bad_rules: "rules={rules!r} must be a list with some of {known}."
