# arrays.py
no_array: The model returned {output}, which holds no array. Make it return a tensor.

# base.py
no_autograd: The adapter for {framework} cannot take gradients, which this check needs. Use compare.

# crashes.py
in_module: " in {module}"
crashed: The {side} crashed{place} {doing}. {reason}
not_installed: "{name} is not installed. Install it, or this plugin's `{name}` extra."
raised: "{subject} raised {type}: {error}"

# decoding/decoder.py
no_generate: The {side} has no generate method to take {unknown!r}. Pass its decoding loop as
  decode=.
sides_decoding: The {side}'s decoding
bad_logits: Given token ids alone, the {side} returns the shape {shape}. generate needs logits of
  the shape (batch, position, vocabulary).
bad_ids: "{what} gave {value}. Give one sequence of token ids."

# decoding/steps.py
input_of: the input of {path}
output_of: the output of {path}

# live/changing.py
switch_is_fixed: "{name} cannot be changed in a running process."
determinism_is_fixed: "{framework} cannot switch to deterministic kernels in a running process."
built_otherwise: "{type} comes out with other layers when it is built again."
build_writes_files: "{name} may write a file, so it is not run again."
when_built: when a {type} was built
other_size: With these arguments, {path} has another size.

# live/compiled.py
under_compiler: under {compiler}, though it runs eagerly

# live/describing.py
lazy_weight: "{path} has no shape yet: it is a lazy layer's. Run the model once in its factory."
meta_weight: "{path} is on the meta device, so it has no values. Load the model onto a real device
  in its factory, or call model.to_empty(device=...) and copy weights."

# live/editing.py
cannot_edit: "{name} cannot be edited in memory."
closure_changed: The edit changes which variables {name} closes over.

# live/model.py
on_these_inputs: on these inputs
numpy_code: NumPy code

# live/observed.py

# mindspore/devices.py
mindspore_device: "MindSpore cannot use the device {device}: {reason} Run where it exists, or ask
  for mindspore:{present}."

# mindspore/runtime.py
mindspore_numpy: "MindSpore {mindspore} breaks at run time under NumPy {numpy}, although it
  allows it. Run: pip install 'numpy<2'"
mindspore_kernel: MindSpore {version} has no {device} kernel for this ({text}). To check the
  rest of the model here, run with --accuracy-missing-kernels=borrow. Or use the `ops` or `nn` form,
  another dtype, or Ascend.
no_stand_in: MindSpore {version} has no {device} kernel for this ({text}), and there is no stand-in
  to borrow. Use the `mint` form outside compiled code, another dtype, or Ascend.
stand_in_refuses: "{name} was given arguments that torch, which stands in for its kernel, refuses:
  {reason}"
borrowing_needs_torch: "--accuracy-missing-kernels=borrow takes its stand-ins from torch, which is not
  installed. Run: pip install torch"

# operators/expressions.py
cannot_build: "Cannot build `{form}`: {first_line}"

# operators/implementation.py
no_result: It returned no tensor or number.
dtype_refused: "{framework} does not take this dtype here: {first_line}"

# operators/weights.py
weights_do_not_pair: The layers' weights do not pair up. The baseline has {baseline}; the target has {target}.
  Align their arguments, or let accuracy.compare find the cause.
weights_differ: The layers' {path} differ, so their outputs say nothing of the operator. Lend both
  the same with accuracy.using(weights='copy'), or weights='random'.

# registry.py
unknown_runtime: "There is no runtime {framework!r}. Use one of: {known}."
cannot_import: "{framework} is installed but cannot be imported: {error}{cause}. Repair the install
  until `python -c 'import {framework}'` works."

# torch/collectives.py
new_collective: The model calls {method} here, and did not in its first run.

# torch/devices.py
torch_npu_missing: "torch_npu cannot be imported: {error}. Install it, and source CANN's
  set_env.sh."
no_device: "The device {device} is absent: torch {version} sees {present}. Ask for one of those,
  or run where {device} exists."
spread_model: The model is spread over {devices}, so it cannot be moved to {device} and back. Leave
  the runtime's device out to run it where it is.

# torch/files.py
old_torch: torch {version} cannot load {path} safely. Use torch {safe} or newer, or save
  the weights as safetensors.
bad_torch_file: "{path} is truncated, or holds more than weights, such as a whole model, and is not
  unpickled ({type}). Save model.state_dict(), best as safetensors."
too_many_values: "{path} holds over {most:,} values. Save only the weights."
meta_tensors: "{path} holds meta tensors, which have no values. Load, then save it."

# torch/runtime.py
torch_kernel: "torch {version} has no kernel for this on this device: {text}. Use another dtype,
  operator or device."

# training/calls.py
not_called_by_name: "{type} is not called through that name, so its call cannot be changed."

# training/recipe.py
bad_batches: The batches are a {type}. Give a list, a generator or a data loader with one batch for
  each step, such as [batch] * 5.
no_batch: There is no batch. A generator that was read before is empty now.
too_many_batches: "There are over {most_steps} batches. Say how many to use: steps=20."

# training/replay.py
in_repeated_pass: in a repeated pass

# training/trainer.py
model_never_called: "The {side}'s step never called the model that it was given, or any layer of it.
  Use its first argument: step(model, optimizer, batch)."
while_optimizer_built: while its optimizer was built
in_step: in step {number}
loss_not_in_dict: The {side}'s step returned a dict with the keys {result!r:.100}. Name the loss
  'loss', or return it alone.
no_loss: The {side}'s step returned {type}. It must return the loss.
