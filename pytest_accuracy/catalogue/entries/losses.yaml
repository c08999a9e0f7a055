operators:
  mse_loss:
    inputs: &two {x: "n ...", y: "n ..."}
    torch: F.mse_loss(x, y)
    mindspore: ops.mse_loss
    mint: mint.nn.functional.mse_loss
  l1_loss:
    inputs: *two
    torch: F.l1_loss(x, y)
    mindspore: ops.l1_loss
    mint: mint.nn.functional.l1_loss
  smooth_l1_loss:
    inputs: *two
    torch: F.smooth_l1_loss(x, y)
    mindspore: ops.smooth_l1_loss(x, y, reduction="mean")
    mint: mint.nn.functional.smooth_l1_loss
    unaligned: ops.smooth_l1_loss
  huber_loss:
    inputs: *two
    torch: F.huber_loss(x, y)
    mindspore: ops.huber_loss
  cross_entropy:
    inputs: &classes {x: "b n", labels: {shape: b, dtype: int64, low: 0, high: n}}
    torch: F.cross_entropy(x, labels)
    mindspore: ops.cross_entropy
    mint: mint.nn.functional.cross_entropy
  cross_entropy_smoothed:
    inputs: *classes
    torch: F.cross_entropy(x, labels, ignore_index=0, label_smoothing=0.1)
    mindspore: ops.cross_entropy
    mint: mint.nn.functional.cross_entropy
  nll_loss:
    inputs: *classes
    torch: F.nll_loss(x, labels)
    mindspore: ops.nll_loss
    mint: mint.nn.functional.nll_loss
  binary_cross_entropy:
    inputs:
      x: {shape: "n ...", low: 0, high: 1}
      y: &share {shape: "n ...", low: 0, high: 1, gradient: false}
    torch: F.binary_cross_entropy(x, y)
    mindspore: ops.binary_cross_entropy
    mint: mint.nn.functional.binary_cross_entropy
    rewrite: -ops.mean(y * ops.log(x).clamp(-100) + (1 - y) * ops.log1p(-x).clamp(-100))
  binary_cross_entropy_with_logits:
    inputs: &logits {x: "n ...", y: *share}
    torch: F.binary_cross_entropy_with_logits(x, y)
    mindspore: ops.binary_cross_entropy_with_logits
    mint: mint.nn.functional.binary_cross_entropy_with_logits
  kl_div:
    inputs: *logits
    torch: F.kl_div(x, y, reduction="batchmean")
    mindspore: ops.kl_div
    mint: mint.nn.functional.kl_div
  CrossEntropyLoss:
    inputs: *classes
    torch: nn.CrossEntropyLoss()(x, labels)
    mindspore: nn.CrossEntropyLoss()(x, labels.astype(ms.int32))
    unaligned: nn.CrossEntropyLoss
  SoftmaxCrossEntropyWithLogits:
    inputs: *classes
    torch: F.cross_entropy(x, labels)
    mindspore: nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")(x, labels)
    unaligned: nn.SoftmaxCrossEntropyWithLogits(sparse=True)(x, labels)
    rewrite: ops.cross_entropy(x, labels)
