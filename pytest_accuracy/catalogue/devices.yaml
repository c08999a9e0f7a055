# What is known about each kind of device, from the frameworks' sources. `npu` is Ascend through
# torch_npu, and `Ascend` the same card through MindSpore.
#
# A fact is a version or a switch, under the name that reports and recordings give it. A condition
# lists, for each fact, the values that meet it; "<8" is met by any smaller number.
#   variables: environment variables that are recorded
#   switches:  settings that make float32 kernels drop digits
#     name, values: the fact, and the values at which it is on
#     word:         what `accept` calls it
#     kernels:      matmul, convolution or both
#     unless:       it has no effect if any of these conditions is met
#     statement:    switches it off; without one, the card has no exact kernel
#   kernels:   operations that compute something else than on the host; `say` is a message's name
#   lacks:     types that it does not compute in, always or `when` one of these conditions is met
cpu:
  switches:
    - name: torch.backends.mkldnn.matmul.fp32_precision
      values: [bf16]
      word: bf32
      kernels: [matmul]
      statement: &highest torch.set_float32_matmul_precision('highest')

cuda:
  variables: [CUBLAS_WORKSPACE_CONFIG, NVIDIA_TF32_OVERRIDE]
  switches:
    - name: torch.backends.cuda.matmul.allow_tf32
      values: ["True"]
      word: tf32
      kernels: [matmul]
      unless: &without_tf32 {cuda capability: ["<8"], NVIDIA_TF32_OVERRIDE: ["0"]}
      statement: *highest
    - name: torch.backends.cudnn.allow_tf32
      values: ["True"]
      word: tf32
      kernels: [convolution]
      unless: *without_tf32
      statement: torch.backends.cudnn.allow_tf32 = False
    # torch refuses to tell the flags above once these newer settings disagree with them.
    - name: torch.backends.cuda.matmul.fp32_precision
      values: [tf32]
      word: tf32
      kernels: [matmul]
      unless: *without_tf32
      statement: torch.backends.cuda.matmul.fp32_precision = 'ieee'
    - name: torch.backends.cudnn.conv.fp32_precision
      values: [tf32]
      word: tf32
      kernels: [convolution]
      unless: *without_tf32
      statement: torch.backends.cudnn.conv.fp32_precision = 'ieee'

# SoC versions: below 220 are the first 910s and the 310P, 220 is the 910B1, and 260 the 950.
npu:
  variables:
    [HCCL_DETERMINISTIC, LCCL_DETERMINISTIC, CLOSE_MATMUL_K_SHIFT, INF_NAN_MODE_ENABLE,
    INF_NAN_MODE_FORCE_DISABLE, TORCH_NPU_USE_COMPATIBLE_IMPL]
  switches:
    - name: npu soc_version
      values: &before_910b ["<220"]
      word: fp16
      kernels: [matmul, convolution]
    - name: torch.npu.conv.allow_hf32
      values: ["True"]
      word: hf32
      kernels: [convolution]
      unless: {npu soc_version: *before_910b}
      statement: torch.npu.conv.allow_hf32 = False
    - name: torch.npu.matmul.allow_hf32
      values: ["True"]
      word: hf32
      kernels: [matmul]
      # Once `cube_math_type` is set, it alone decides.
      unless: &overridden
        npu soc_version: *before_910b
        torch.npu.matmul.cube_math_type:
          [KEEP_DTYPE, ALLOW_FP32_DOWN_PRECISION, USE_FP16, USE_HF32, FORCE_GRP_ACC_FOR_FP32,
          USE_FP32_ADD]
      statement: torch.npu.matmul.allow_hf32 = False
    - name: torch.npu.matmul.cube_math_type
      values: [USE_HF32, ALLOW_FP32_DOWN_PRECISION]
      word: hf32
      kernels: [matmul]
      unless: {npu soc_version: *before_910b}
      statement: &keep torch.npu.matmul.cube_math_type = torch.npu.CubeMathType.KEEP_DTYPE
    - name: torch.npu.matmul.cube_math_type
      values: [USE_FP16]
      word: fp16
      kernels: [matmul]
      unless: {npu soc_version: *before_910b}
      statement: *keep
    - name: ACL_PRECISION_MODE
      values: [allow_fp32_to_fp16]
      word: fp16
      kernels: [matmul]
      unless: *overridden
      statement: &origin "torch.npu.set_option({'ACL_PRECISION_MODE': 'must_keep_origin_dtype'})"
    - name: ACL_PRECISION_MODE
      values: [allow_fp32_to_fp16]
      word: fp16
      kernels: [convolution]
      unless: {npu soc_version: *before_910b}
      statement: *origin
  kernels:
    gelu:
      say: devices.gelu_is_tanh
      unless: {TORCH_NPU_USE_COMPATIBLE_IMPL: ["1"], npu soc_version: ["260"]}
  lacks:
    - dtype: float64
    - {dtype: bfloat16, when: {npu soc_version: *before_910b}}

Ascend:
  variables: [HCCL_DETERMINISTIC, LCCL_DETERMINISTIC, CLOSE_MATMUL_K_SHIFT, INF_NAN_MODE_ENABLE]
  switches:
    - name: Ascend soc_version
      values: &older [ascend910, ascend310p]
      word: fp16
      kernels: [matmul, convolution]
    - name: mindspore.device_context.ascend.op_precision.conv_allow_hf32
      values: ["True"]
      word: hf32
      kernels: [convolution]
      # Once `precision_mode` is set to anything but force_fp32, it alone decides.
      unless: &decided
        Ascend soc_version: *older
        mindspore.device_context.ascend.op_precision.precision_mode:
          [must_keep_origin_dtype, force_fp16, allow_fp32_to_fp16, allow_fp32_to_bf16,
          allow_mix_precision, allow_mix_precision_fp16, allow_mix_precision_bf16]
      statement: mindspore.device_context.ascend.op_precision.conv_allow_hf32(False)
    - name: mindspore.device_context.ascend.op_precision.matmul_allow_hf32
      values: ["True"]
      word: hf32
      kernels: [matmul]
      unless: *decided
      statement: mindspore.device_context.ascend.op_precision.matmul_allow_hf32(False)
    - name: mindspore.device_context.ascend.op_precision.precision_mode
      values: [force_fp16, allow_fp32_to_fp16, allow_mix_precision, allow_mix_precision_fp16]
      word: fp16
      kernels: [matmul, convolution]
      unless: {Ascend soc_version: *older}
      statement: &mode
        mindspore.device_context.ascend.op_precision.precision_mode('must_keep_origin_dtype')
    - name: mindspore.device_context.ascend.op_precision.precision_mode
      values: [allow_fp32_to_bf16, allow_mix_precision_bf16]
      word: bf16
      kernels: [matmul, convolution]
      unless: {Ascend soc_version: *older}
      statement: *mode
  lacks:
    - dtype: float64
    - {dtype: bfloat16, when: {Ascend soc_version: *older}}
