# checks/conversion/
bad_path: convert takes the path of a new .safetensors or .ckpt file first, and then the model's
  inputs. It was given {path}.
other_suffix: The target's framework loads only {suffixes} files. Give {path} that suffix.
weights_built_in: The target is a function, an exported graph or a quantised model, which loads no
  checkpoint. Convert the weights for the model that it is made from.
exists: "{path} exists already, and convert never writes over a file. Delete it, or give another path."
only_recorded: The baseline was recorded, and {path} was not written, since no target was run.
not_written: "{path} was not written."
wrote: "Wrote {tensors} to {path}. With that file loaded, the target passes: {how}"
no_weights: The target has no weight that the baseline's could go into, so there is no checkpoint to
  write.
no_source: 'The baseline has no weight for the target''s {weights}, so the checkpoint would hold
  whatever the target starts with there. Pair them with mapping={{"baseline path": "target path"}},
  or keep the target''s own values with ignore=["{one}"].'
not_restored: The framework's loader does not restore the target's {weights}, so no checkpoint can hold
  them. Register them with the model, for example in a ModuleList or a CellList and not a plain list.
not_run: The checkpoint holds {weights}, but these inputs did not run those layers, so their conversion
  is unproven. Give inputs that reach them.
own_buffers: The baseline has nothing for the target's {weights}, so the checkpoint holds the target's
  own values there.
left_behind: The target has no place for the baseline's {weights}, so the checkpoint leaves them out.
folded: with the batch norm folded in
fused: fused
split: part {part} of {parts}
transposed: transposed
reshaped: reshaped
cast: cast to {dtype}

# runtimes/
cannot_write: "The checkpoint {path} cannot be written: {reason}. Free some space, or choose another
  folder."
while_loading: while its framework loaded the new checkpoint
same_name: The target's {first} and {second} both have the name {name}, by which MindSpore loads a
  parameter. Give each a name of its own.

# causes/weights.py
or_convert: Or let `accuracy.convert(path, *inputs)` write the target's checkpoint for you.

# plugin/outlets/terminal.py
converted: "converted: {path}. Load it with `{loading}`."

# plugin/fix_mode/
use_copy: Load the corrected checkpoint {path} in the target.
fix_written: corrected checkpoint written
verifying: verifying {path} on {tests}
copy_corrects: "The copy has the target's weights with these corrected: {weights}."
load_copy: Move it to where you keep checkpoints, and load it last in the target's factory, as in
  `{loading}`.
fix_converter: "Whatever made the old weights still has the fault. {hint}"
copy_deleted: The corrected copy did not pass its verification, so it was deleted.
