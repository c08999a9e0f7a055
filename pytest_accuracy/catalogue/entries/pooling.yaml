operators:
  max_pool2d:
    inputs: &image {x: "b c h+2 w+2"}
    torch: F.max_pool2d(x, 2)
    mindspore: ops.max_pool2d
    mint: mint.nn.functional.max_pool2d
  avg_pool1d:
    inputs: &line {x: "b c n+2"}
    torch: F.avg_pool1d(x, 2)
    mindspore: ops.avg_pool1d(x, 2, stride=2)
    mint: mint.nn.functional.avg_pool1d
    unaligned: ops.avg_pool1d
  avg_pool2d:
    inputs: *image
    torch: F.avg_pool2d(x, 2)
    mindspore: ops.avg_pool2d(x, 2, stride=2)
    mint: mint.nn.functional.avg_pool2d
    unaligned: ops.avg_pool2d
  adaptive_avg_pool2d:
    inputs: *image
    torch: F.adaptive_avg_pool2d(x, (2, 3))
    mindspore: ops.adaptive_avg_pool2d
    mint: mint.nn.functional.adaptive_avg_pool2d
  adaptive_max_pool2d:
    inputs: *image
    torch: F.adaptive_max_pool2d(x, (2, 3))
    mindspore: ops.adaptive_max_pool2d
  MaxPool1d:
    inputs: *line
    torch: nn.MaxPool1d(2)(x)
    mindspore: nn.MaxPool1d(2, stride=2)(x)
    unaligned: nn.MaxPool1d
  MaxPool2d:
    inputs: *image
    torch: nn.MaxPool2d(3, stride=2, padding=1)(x)
    mindspore: nn.MaxPool2d(3, stride=2, pad_mode="pad", padding=1)(x)
    unaligned: nn.MaxPool2d(3, stride=2, pad_mode="same")(x)
  AvgPool2d:
    inputs: *image
    torch: nn.AvgPool2d(3, stride=2, padding=1)(x)
    mindspore: nn.AvgPool2d(3, stride=2, pad_mode="pad", padding=1)(x)
    unaligned: nn.AvgPool2d(3, stride=2, pad_mode="same")(x)
