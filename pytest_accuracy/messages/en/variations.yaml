# example.py, drawing.py
no_array: The example holds no array, so no other input can be derived from it. Pass an array, a
  tensor or a Spec.
unrelated_pair: The two values of the Pair for {name} cannot be varied together. They must hold the
  same values, in another dtype or order of axes, or as an inverted mask. Convert the input inside a
  module that wraps the target, or use compare.
vague_spec: "The Spec for {name} must give every axis, and a number as its high, such as
  Spec('batch length 16') or Spec('batch length', high=99, dtype='int64')."
table: "{path} table"

# sizes.py
length: length
decoder_length: decoder length
height: height
width: width
side: height and width
axis: "{name}.shape[{axis}]"

# variation.py
left: left padding
right: right padding
times: values times {factor:g}
negative: only negative values
zeros: only zeros
other: other values
example: the example
twice: "{inputs} a second time"
after: "{inputs} after a call with {earlier}"
