operators:
  layer_norm:
    inputs: {x: "b ... 8", weight: "8", bias: "8"}
    torch: F.layer_norm(x, (8,), weight, bias)
    mindspore: ops.layer_norm
    mint: mint.nn.functional.layer_norm
  rms_norm:
    inputs: {x: "b ... 8", weight: "8"}
    torch: F.rms_norm(x, (8,), weight, 1e-6)
    mindspore: ops.rms_norm(x, weight, 1e-6)[0]
  group_norm:
    inputs: {x: "b 4 h+1 w", weight: "4", bias: "4"}
    torch: F.group_norm(x, 2, weight, bias)
    mindspore: ops.group_norm
    mint: mint.nn.functional.group_norm
  normalize:
    inputs: {x: "b n+1"}
    torch: F.normalize(x)
    mindspore: ops.L2Normalize(axis=1, epsilon=1e-24)(x)
    mint: mint.nn.functional.normalize
    unaligned: ops.L2Normalize()(x)
  cosine_similarity:
    inputs: {x: "b n+1", y: "b n+1"}
    torch: F.cosine_similarity(x, y)
    mindspore: ops.cosine_similarity
    rewrite: >-
      ops.sum(x / ops.norm(x, 2, 1, True).clamp(1e-8) * (y / ops.norm(y, 2, 1, True).clamp(1e-8)), 1)
  LayerNorm:
    inputs: {x: "b ... 8"}
    torch: nn.LayerNorm(8)(x)
    mindspore: nn.LayerNorm((8,), epsilon=1e-5)(x)
    unaligned: nn.LayerNorm((8,))(x)
  GroupNorm:
    inputs: &image {x: "b 4 h+1 w+1"}
    torch: nn.GroupNorm(2, 4)(x)
    mindspore: nn.GroupNorm
  BatchNorm1d:
    inputs: {x: "b+2 4"}
    torch: nn.BatchNorm1d(4)(x)
    mindspore: nn.BatchNorm1d
  BatchNorm2d:
    inputs: *image
    torch: nn.BatchNorm2d(4)(x)
    mindspore: nn.BatchNorm2d
  BatchNorm2d_training:
    inputs: *image
    torch: nn.BatchNorm2d(4)(x)
    mindspore: nn.BatchNorm2d
    training: true
  InstanceNorm2d:
    inputs: *image
    torch: nn.InstanceNorm2d(4, affine=True, track_running_stats=True)(x)
    mindspore: nn.InstanceNorm2d(4)(x)
    training: true
