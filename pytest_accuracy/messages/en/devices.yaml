# catalogue/devices.py
lacks_dtype: The device {device} does not compute in {dtype}. Use another dtype there.
gelu_is_tanh: torch_npu's gelu ignores its argument `approximate` and always computes the tanh form.
  Its documentation gives two ways to the exact form, which were not tried here. Call
  torch_npu.npu_gelu or, from its release 26.0 on, set TORCH_NPU_USE_COMPATIBLE_IMPL=1 before torch
  is imported.

# causes/coarse_kernels.py
on_the_host: "{operation} computed on the host"
host_error: "On the same inputs, {name} on {device} is {error} from the host's float64 result."
device_kernel:
  - "On {device}, {framework}'s {operation} gives another result than on the host, for the same
    inputs and arguments: {error} from the host's float64. The {side}'s code is right."
  - "On {device}, {framework}'s {operation} give other results than on the host, for the same inputs
    and arguments: up to {error} from the host's float64. The {side}'s code is right."

# causes/fused_attention.py
attention_in_steps: attention computed step by step
fused_attention_differs: On {device}, the fused kernel of scaled_dot_product_attention gives another
  result than its steps do one by one, for the same inputs and arguments. The target's code is right.
spell_out_attention: Compute the attention with matmul and softmax; in transformers, pass
  attn_implementation="eager".

# causes/switches.py
card_has_no_float32: "The {side}'s card computes a float32 {operation} in float16, whatever the
  switches say ({name} is {value}). The {side}'s code is right."
use_newer_card: Use an Atlas A2 (Ascend 910B1) or a later card, which keeps all the digits.
record_without: Record the {side} again, and set {statement} before it runs.
or_accept: 'Or, to allow the gap, add accept={{"{name}": {allowed}}} to the marker.'
make_deterministic: Call torch.use_deterministic_algorithms(True, warn_only=True) before the test.

# checks/forward/bit_equality.py
bit_equal: torch_npu and MindSpore agree in every bit. To keep it so, give tolerance="exact".
not_bit_equal: "torch_npu and MindSpore differ by rounding in {modules}. {advice}"
bias_is_apart: nn.{type} adds its bias in a second kernel, and torch_npu does not. With
  mint.nn.{kind} they should agree in every bit.
use_mint_layer: With mint.nn.{kind} in the place of nn.{type} they should agree in every bit.
no_mint_layer: mint.nn has no layer for nn.{type}. To agree in every bit, compute it with the
  functions of mint.nn.functional that the baseline calls in torch.
already_mint: The port uses MindSpore's own layer there already, so the two call different kernels.
use_mint_functions: To agree in every bit, call the mint functions that have the names of the
  baseline's torch functions, in the same order.

# checks/forward/judging.py
experiments_skipped: Some experiments were skipped, since they change what this rank sends to
  {names}, and only the other ranks could answer that.

# checks/forward/qualification.py
needs_accept: A right model needs accept={entries} here. {reasons}
step_left_out: This probe was left out. {reason}
no_inf: The card runs in saturation mode, where an overflow gives no Inf.

# checks/operators
switch_is_on: "{switch} is on for the target ({name} is {value})."
set_switches: Set {statements} before the target runs.

# checks/training/arguments.py
offloaded_cannot_train: The {side} has weights that accelerate has offloaded, and such a model cannot
  be trained. Load it without offloading, or use compare.

# runtimes/collectives.py
answer_unknown: This run sends other data to {name} than the first did, so the answer is unknown.

# runtimes/mindspore
private_name_missing: MindSpore {version} has no {name}, which pytest-accuracy needs for this. Upgrade
  pytest-accuracy, or use a version of MindSpore that it supports.
no_host_formula: MindSpore's {name} cannot be computed on the host.

# runtimes/registry.py
old_version: "{framework} {version} is not supported. pytest-accuracy needs {framework} {oldest} or
  later."
unknown_version: "{framework} {version} is not supported by this version of pytest-accuracy
  ({error}). Upgrade pytest-accuracy, or use an earlier version of {framework}."

# runtimes/torch/devices.py
offloaded_elsewhere: The model's weights are offloaded and its layers run on {homes}, so it cannot be
  moved to {device}. Name {device} in its device_map, or leave the runtime's device out.
