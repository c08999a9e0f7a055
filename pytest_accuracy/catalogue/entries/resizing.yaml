operators:
  interpolate_nearest:
    inputs: &image {x: "b c h+1 w+1"}
    torch: F.interpolate(x, size=(7, 10), mode="nearest")
    mindspore: ops.interpolate
    mint: mint.nn.functional.interpolate
  interpolate_linear:
    inputs: {x: "b c n+1"}
    torch: F.interpolate(x, size=7, mode="linear")
    mindspore: ops.interpolate
    mint: mint.nn.functional.interpolate
  interpolate_bilinear:
    inputs: *image
    torch: F.interpolate(x, size=(7, 10), mode="bilinear")
    mindspore: ops.interpolate
    mint: mint.nn.functional.interpolate
    unaligned: ops.ResizeBilinearV2()(x, (7, 10))
  interpolate_bilinear_corners:
    inputs: *image
    torch: F.interpolate(x, size=(7, 10), mode="bilinear", align_corners=True)
    mindspore: ops.interpolate
    mint: mint.nn.functional.interpolate
  interpolate_bicubic:
    inputs: *image
    torch: F.interpolate(x, size=(7, 10), mode="bicubic")
    mindspore: ops.interpolate
    mint: mint.nn.functional.interpolate
  interpolate_area:
    inputs: *image
    torch: F.interpolate(x, size=(2, 3), mode="area")
    mindspore: ops.interpolate
  grid_sample:
    inputs: {x: "b c h+1 w+1", grid: {shape: "b m n 2", low: -1, high: 1, without: [nan]}}
    torch: F.grid_sample(x, grid, align_corners=False)
    mindspore: ops.grid_sample
    mint: mint.nn.functional.grid_sample
  pixel_shuffle:
    inputs: {x: "b 4*c h w"}
    torch: F.pixel_shuffle(x, 2)
    mindspore: ops.pixel_shuffle
    mint: mint.nn.functional.pixel_shuffle
    unaligned: ops.DepthToSpace(2)(x)
  pixel_unshuffle:
    inputs: {x: "b c 2*h 2*w"}
    torch: F.pixel_unshuffle(x, 2)
    mindspore: ops.pixel_unshuffle
  pad:
    inputs: {x: "m n"}
    torch: F.pad(x, (1, 2, 0, 1))
    mindspore: ops.pad
    mint: mint.nn.functional.pad
    unaligned: nn.Pad(((1, 2), (0, 1)))(x)
  pad_reflect:
    inputs: *image
    torch: F.pad(x, (1, 1, 0, 1), mode="reflect")
    mindspore: ops.pad
    mint: mint.nn.functional.pad
  pad_replicate:
    inputs: *image
    torch: F.pad(x, (1, 2, 0, 1), mode="replicate")
    mindspore: ops.pad
    mint: mint.nn.functional.pad
