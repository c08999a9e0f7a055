operators:
  conv1d:
    inputs: {x: "b c n+2", weight: "o c 3"}
    torch: F.conv1d(x, weight, padding=1)
    mindspore: ops.conv1d(x, weight, pad_mode="pad", padding=1)
    mint: mint.nn.functional.conv1d
  conv2d:
    inputs: {x: "b c h+2 w+2", weight: "o c 3 3", bias: "o"}
    torch: F.conv2d(x, weight, bias, stride=2, padding=1)
    mindspore: ops.conv2d(x, weight, bias, stride=2, pad_mode="pad", padding=1)
    mint: mint.nn.functional.conv2d
    unaligned: ops.conv2d(x, weight, bias, stride=2, pad_mode="same")
  conv2d_dilated:
    inputs: {x: "b c h+4 w+4", weight: "o c 3 3"}
    torch: F.conv2d(x, weight, dilation=2)
    mindspore: ops.conv2d
    mint: mint.nn.functional.conv2d
  conv2d_depthwise:
    inputs: {x: "b 4 h+2 w+2", weight: "4 1 3 3"}
    torch: F.conv2d(x, weight, groups=4)
    mindspore: ops.conv2d
    mint: mint.nn.functional.conv2d
  conv3d:
    inputs: {x: "b c d+1 h+1 w+1", weight: "o c 2 2 2"}
    torch: F.conv3d(x, weight)
    mindspore: ops.conv3d
    mint: mint.nn.functional.conv3d
  unfold:
    inputs: {x: "b c h+1 w+1"}
    torch: F.unfold(x, 2)
    mindspore: ops.unfold
    mint: mint.nn.functional.unfold
  Conv1d:
    inputs: {x: "b 3 n+2"}
    torch: nn.Conv1d(3, 4, 3)(x)
    mindspore: nn.Conv1d(3, 4, 3, pad_mode="valid", has_bias=True)(x)
  Conv2d:
    inputs: &image {x: "b 3 h+2 w+2"}
    torch: nn.Conv2d(3, 4, 3, bias=False)(x)
    mindspore: nn.Conv2d(3, 4, 3, pad_mode="valid")(x)
    unaligned: nn.Conv2d(3, 4, 3)(x)
  ConvTranspose2d:
    inputs: *image
    torch: nn.ConvTranspose2d(3, 4, 3, stride=2, bias=False)(x)
    mindspore: nn.Conv2dTranspose(3, 4, 3, stride=2, pad_mode="pad")(x)
    unaligned: nn.Conv2dTranspose(3, 4, 3, stride=2)(x)
