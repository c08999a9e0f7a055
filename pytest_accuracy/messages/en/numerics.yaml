# relations.py
rounded_through: the baseline's rounded to {name}
function_missing: missing the {name} that the baseline applies
apply_function: apply {name} to it
scaled_by_row: the baseline's scaled by a different factor in each row
scaled: "scaled: {factor} times the baseline's"
subtract_number: subtract {size:.6g}
add_number: add {size:.6g}
multiply_by: multiply it by {scale:.6g}
shifted: "shifted: the baseline's plus an offset of {shift:+.4g}"
scaled_and_shifted: "scaled and shifted: {slope:.4g} times the baseline's {offset:+.4g}"
subtract_and_divide: subtract {offset:.6g} and divide by {slope:.6g}
not_clipped: not clipped (clamped) as the baseline's is, to {bounds}
clip: clip it to {bounds}
shifted_later: the baseline's shifted {step} later along axis {axis} (an offset)
shifted_earlier: the baseline's shifted {step} earlier along axis {axis} (an offset)
flipped: the baseline's reversed (flipped) along axis {axis}
flipped_like_bgr: the baseline's reversed (flipped) along axis {axis}, as BGR is to RGB
do_not_flip: do not reverse axis {axis}
rolled: the baseline's shifted (rolled) by {shift} along axis {axis}
roll: roll it by {back}
flipped_twice: the baseline's reversed (flipped) along axes {pair}
flip_axes: flip axes {pair}
rolled_twice: the baseline's shifted (rolled) by {shift} along axes {pair}
axes_swapped: the baseline's transposed (axes {first} and {second} swapped)
transposed: the baseline's transposed (axes {axes})
transpose: transpose it to axes {axes}
permuted_along: "the baseline's permuted: in another order along axis {axis}"
permuted: "permuted: the baseline's in another order or layout, as from a missed transpose"
term_missing: "missing a term: the baseline adds {name} (a residual, skip or bias)"
term_extra: the baseline's with {name} added once too often
factor_missing: "missing a factor: the baseline multiplies (scales) by {name}"
channels_scaled: scaled by a different factor in each channel of axis {axis}
channels_shifted: shifted by a different offset in each channel of axis {axis}
channels_scaled_and_shifted: scaled and shifted by a different amount in each channel of axis {axis}

# permutations.py
rows: rows
columns: columns
halves_interleaved: "the baseline's permuted: in each of {groups} groups of {size} {rows}, the two
  halves are interleaved"
pairs_separated: "the baseline's permuted: in each of {groups} groups of {size} {rows}, the even ones
  come first and then the odd ones"
regroup: reshape its {rows} to {shape}, and swap the last two of those axes
blocks_permuted: "the baseline's permuted: its {blocks} blocks of {rows} are in the order {order}"
reorder_blocks: split its {rows} into {blocks} blocks, and join those in the order {order}
parts_by_group: "the baseline's permuted: the {rows} of its {parts} parts alternate, in {groups}
  groups"
groups_by_part: "the baseline's permuted: each of its {parts} parts is contiguous, where the
  baseline's {rows} alternate in {groups} groups"
regroup_parts: reshape its {rows} to {shape}, and swap the first two of those axes

# values.py
cannot_spill: "Cannot write captured tensors to {folder}: {reason}. Free some space, set TMPDIR,
  raise accuracy_memory_mb, or use smaller inputs."
