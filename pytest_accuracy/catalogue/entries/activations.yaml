operators:
  relu:
    torch: F.relu(x)
    mindspore: ops.relu
    mint: mint.nn.functional.relu
    rewrite: ops.where(x <= 0, ops.zeros_like(x), x)
  relu6:
    torch: F.relu6(x)
    mindspore: ops.relu6
    mint: mint.nn.functional.relu6
    rewrite: ops.where((x <= 0) | (x >= 6), ops.stop_gradient(ops.relu6(x)), x)
  leaky_relu:
    torch: F.leaky_relu(x)
    mindspore: ops.leaky_relu(x, alpha=0.01)
    mint: mint.nn.functional.leaky_relu
    unaligned: ops.leaky_relu
    rewrite: ops.where(x > 0, x, x * 0.01)
  elu:
    torch: F.elu(x)
    mindspore: ops.elu
    mint: mint.nn.functional.elu
  selu:
    torch: F.selu(x)
    mindspore: ops.selu
    mint: mint.nn.functional.selu
    rewrite: 1.0507009873554805 * ops.where(x > 0, x, 1.6732632423543772 * ops.elu(x))
  celu:
    torch: F.celu(x)
    mindspore: ops.celu
  gelu:
    torch: F.gelu(x)
    mindspore: ops.gelu
    mint: mint.nn.functional.gelu
    unaligned: ops.GeLU()(x)
  gelu_tanh:
    torch: F.gelu(x, approximate="tanh")
    mindspore: ops.gelu
    mint: mint.nn.functional.gelu
  silu:
    torch: F.silu(x)
    mindspore: ops.silu
    mint: mint.nn.functional.silu
  mish:
    torch: F.mish(x)
    mindspore: ops.mish
    mint: mint.nn.functional.mish
    rewrite: x * ops.tanh(ops.softplus(x))
  sigmoid:
    torch: torch.sigmoid(x)
    mindspore: ops.sigmoid
    mint: mint.sigmoid
  logsigmoid:
    torch: F.logsigmoid(x)
    mindspore: ops.logsigmoid
    mint: mint.nn.functional.logsigmoid
    rewrite: -ops.softplus(-x)
  softplus:
    torch: F.softplus(x)
    mindspore: ops.softplus
    mint: mint.nn.functional.softplus
  hardsigmoid:
    torch: F.hardsigmoid(x)
    mindspore: ops.hardsigmoid
    mint: mint.nn.functional.hardsigmoid
  hardswish:
    torch: F.hardswish(x)
    mindspore: ops.hardswish
    mint: mint.nn.functional.hardswish
    rewrite: ops.where(x <= -3, 0 * x, ops.where(x >= 3, x, x * (x + 3) / 6))
  hardtanh:
    torch: F.hardtanh(x)
    mindspore: ops.hardtanh
    mint: mint.nn.functional.hardtanh
    rewrite: ops.where((x <= -1) | (x >= 1), ops.stop_gradient(ops.hardtanh(x)), x)
  hardshrink:
    torch: F.hardshrink(x)
    mindspore: ops.hardshrink
    mint: mint.nn.functional.hardshrink
  softshrink:
    torch: F.softshrink(x)
    mindspore: ops.softshrink
    mint: mint.nn.functional.softshrink
  softsign:
    torch: F.softsign(x)
    mindspore: ops.softsign
  tanhshrink:
    torch: F.tanhshrink(x)
    mindspore: ops.tanhshrink
  threshold:
    torch: F.threshold(x, 0.5, -1.0)
    mindspore: ops.threshold
    mint: mint.nn.functional.threshold
  glu:
    torch: F.glu(x)
    mindspore: ops.glu
    mint: mint.nn.functional.glu
    inputs: {x: "... 2*n"}
  prelu:
    torch: F.prelu(x, weight)
    mindspore: ops.prelu
    mint: mint.nn.functional.prelu
    inputs: {x: "b c n", weight: "c"}
  softmax:
    torch: F.softmax(x, dim=-1)
    mindspore: ops.softmax(x, axis=-1)
    mint: mint.nn.functional.softmax
    inputs: {x: "... n"}
    rewrite: ops.softmax(x, axis=-1) + 0 * ops.amax(x, -1, True)
  softmax_first_axis:
    torch: F.softmax(x, dim=0)
    mindspore: ops.softmax(x, axis=0)
    mint: mint.nn.functional.softmax
    inputs: {x: "n ..."}
  log_softmax:
    torch: F.log_softmax(x, dim=-1)
    mindspore: ops.log_softmax(x, axis=-1)
    mint: mint.nn.functional.log_softmax
    inputs: {x: "... n"}
  GELU:
    torch: nn.GELU()(x)
    mindspore: nn.GELU(approximate=False)(x)
    unaligned: nn.GELU
  LeakyReLU:
    torch: nn.LeakyReLU()(x)
    mindspore: nn.LeakyReLU(alpha=0.01)(x)
    unaligned: nn.LeakyReLU
    rewrite: ops.where(x > 0, x, x * 0.01)
  PReLU:
    inputs: {x: "b 3 n"}
    torch: nn.PReLU(3)(x)
    mindspore: nn.PReLU
  Dropout:
    torch: nn.Dropout(p=0.1)(x)
    mindspore: nn.Dropout
