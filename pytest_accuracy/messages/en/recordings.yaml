# folder.py
needs_fixture: A recording is stored under its test's name, so it needs a test. Use the `accuracy`
  fixture.
missing: The recording {name} is missing. Run pytest --accuracy-record where the baseline runs, and
  bring that folder here.
stale: "The recording {name} is stale: {reason}. Undo that change to the test, or run pytest
  --accuracy-record where the baseline runs."
old_one_unreadable: "The old recording could not be read: {error}."
older_format: The old recording had format {number}, which holds less.
last_bits_differ: The recorded values differ only in their last bits.

# foreign/checkpoints.py
in_two_shards: "{name} is in two shards of {path}. Merge the shards first."
listed_in_no_shard: The index of {path} lists {name}, which no shard holds. Save the checkpoint
  again.
training_state: "Not compared, since it is training state and not a weight: {names}."
no_tensor: "{path} holds no tensor, so nothing can be compared. Check that it is the checkpoint."
needs_torch: Only torch reads {path}. {error}
archive_too_large: "{path} unpacks to over {times} times its size. Use numpy.savez."
bad_archive: "{path} is truncated, or holds more than plain arrays ({error!s:.100}). Save it again."
unsaved_type: "{name} has no type that NumPy saves; bfloat16 needs safetensors"
no_checkpoint: "{path} holds no checkpoint: no {suffixes} file. Check the path."
several_checkpoints: "{path} holds several checkpoints ({files}). Name one."
shards_missing: "{path} has {found} of {total} shards. Copy the rest."
no_weight_map: "{index} has no weight_map from tensors to files. Save it again."
shard_outside: "{file} names {name!r}, which leads out of its folder."

# foreign/ckpt.py
bad_ckpt: "{path} is truncated, encrypted, or no MindSpore checkpoint ({error}). Save it again."
wrong_checksum: its checksum is wrong
number_for_message: it has a number where a protobuf message belongs
unread_type: "{name} has the type {dtype:.20}, which is not read"
wrong_size: "{name} has {size} bytes for the shape {shape}"

# foreign/msprobe.py
dumps_of_one_step: "{first} and {second} are of one step. Name one of them."
bad_dump: "{path} is not as msProbe writes it ({error!r:.100})."
no_module_call: "{path} holds no forward call of a module. Dump with level L0 or mix, and check that
  the run did not crash."
no_construct: construct.json beside {path} is missing, or lacks {missing}. Copy the whole folder.
calls_too_deep: the calls nest too deeply
no_such_tensor: no tensor is {dtype} of shape {shape}
other_tensor: "{file} is not the tensor that {dump} describes. Dump again."

# foreign/outline.py
name_too_deep: The name {path:.60}... nests deeper than {deepest} levels.

# forward.py
calls_not_a_tree: the calls are not one tree
no_call: there is no call

# inputs.py
nothing: nothing
other_input_names: it was made with the inputs {before}, and the test gives {now}
the_input: the input {name} {change}
input_changed: was {before} and is now {now}
input_moved: has other values (relative error {error})
input_value_changed: "has other values: {new:.6g} in place of {old:.6g} at {index}"

# manifest.py
restore: Restore it from version control, or run pytest --accuracy-record where the baseline runs.
newer_format: "{path} has format {number}, which is newer than the format {format} that this
  pytest-accuracy reads. Upgrade pytest-accuracy."
damaged_because: "{path} is truncated or damaged: {error}. {advice}"
damaged: "{path} is truncated or damaged. {advice}"
manifest_too_long: The manifest of {test} is too long. Split the test.

# runner.py
floor_not_recorded: Measuring the baseline's rounding error at {modules}, where the target divides
  the work differently. It was estimated from the recorded rounding errors.

# storage.py
index_damaged: The index of {path} is damaged ({error!r:.150}). {advice}
file_missing: "{path} is missing, and {name} needs it. {advice}"
truncated: "{path} is truncated: it has {size:,} of {total:,} bytes. {advice}"
wrong_hash: "{path} is damaged: its SHA-256 is not the recorded one. {advice}"
cannot_write: "Cannot write a recording under {root}: {reason}. Free some space, or choose another
  folder with --accuracy-recordings=DIR."
too_many_calls: The model makes too many calls to record. Add --accuracy-compact.

# structure.py
modules_not_a_tree: the modules are not one tree

# tensor_files.py
lfs_pointer: "{path} is a Git LFS pointer, not the file. Run `git lfs pull`."
empty_file: "{path} is empty. Copy it again."
cannot_read: "Cannot read {path}: {reason}."
bad_safetensors: "{path} is truncated, or is no safetensors file ({error}). Copy it again."
unsupported_dtype: "{path} holds {name} as {dtype}. Save it in a higher precision."
impossible_shape: "{path} gives {name} a shape that no array can have."

# training.py
later_pass_not_recorded: Comparing layer by layer in a forward pass after the first, of which only
  the outputs are recorded.
gradient_floors_scaled: Measuring the gradients' rounding error in {dtype}. It was scaled from the
  recorded one.
