# Names that may mean the same in PyTorch, MindSpore and NumPy. Each is tried, and kept only if it
# gives the baseline's value.
functions:
  - [cat, concat, concatenate]
  - [unsqueeze, expand_dims]
  - [swapaxes, transpose, permute]
  - [reshape, view]
  - [clamp, clip]
  - [tile, repeat]
  - [repeat_interleave, repeat]
  - [broadcast_to, expand]
  - [gather, gather_elements, take_along_dim]
  - [astype, to, type]
  - [matmul, bmm, mm]
  - [linear, dense]
  - [max, amax]
  - [min, amin]
  - [neg, negative]
  - [pow, power]
  - [silu, swish]
  - [clone, copy]
keywords:
  - [dim, axis, dims]
  - [keepdim, keepdims, keep_dims]
  - [correction, ddof]
  - [eps, epsilon]
  - [descending, reverse]
# They change a tensor's shape, dtype or place in memory, and none of its values.
only_arrange: [
  reshape, view, view_as, swapaxes, transpose, permute, t, T, mT, unsqueeze, expand_dims, squeeze,
  flatten, unflatten, contiguous, clone, copy, detach, astype, to, type_as,
  float, to_copy, cast, unsafe_view, asarray, as_tensor, alias,
]
