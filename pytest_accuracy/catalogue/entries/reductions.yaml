operators:
  sum:
    inputs: &rows {x: "... n"}
    torch: torch.sum(x, -1)
    mindspore: ops.sum
    mint: mint.sum
    integers: true
  sum_first_axis:
    inputs: {x: "n ..."}
    torch: torch.sum(x, 0, True)
    mindspore: ops.sum
    mint: mint.sum
  sum_all:
    torch: torch.sum(x)
    mindspore: ops.sum
    mint: mint.sum
  nansum:
    inputs: *rows
    torch: torch.nansum(x, -1)
    mindspore: ops.nansum
    mint: mint.nansum
  mean:
    inputs: *rows
    torch: torch.mean(x, -1)
    mindspore: ops.mean
    mint: mint.mean
  mean_all:
    torch: torch.mean(x)
    mindspore: ops.mean
    mint: mint.mean
  prod:
    inputs: *rows
    torch: torch.prod(x, -1)
    mindspore: ops.prod
    mint: mint.prod
  amax:
    inputs: *rows
    torch: torch.amax(x, -1)
    mindspore: ops.amax
    mint: mint.amax
    integers: true
  amin:
    inputs: *rows
    torch: torch.amin(x, -1)
    mindspore: ops.amin
    mint: mint.amin
  max:
    inputs: *rows
    torch: torch.max(x, -1)
    mindspore: ops.max
    mint: mint.max
  max_all:
    torch: torch.max(x)
    mindspore: ops.max(x)[0]
    mint: mint.max
    unaligned: ops.max
  min:
    inputs: *rows
    torch: torch.min(x, -1)
    mindspore: ops.min
    mint: mint.min
  argmax:
    inputs: *rows
    torch: torch.argmax(x, -1)
    mindspore: ops.argmax
    mint: mint.argmax
    integers: true
  argmin:
    inputs: *rows
    torch: torch.argmin(x, -1)
    mindspore: ops.argmin(x, -1).astype(ms.int64)
    mint: mint.argmin
    unaligned: ops.argmin
  var:
    inputs: *rows
    torch: torch.var(x, -1)
    mindspore: ops.var(x, -1, ddof=1)
    mint: mint.var
    unaligned: ops.var
    rewrite: ops.square(x - ops.mean(x, -1, True)).sum(-1) / (x.shape[-1] - 1)
  std:
    inputs: *rows
    torch: torch.std(x, -1)
    mindspore: ops.std(x, -1, ddof=1)
    mint: mint.std
    unaligned: ops.std
  logsumexp:
    inputs: *rows
    torch: torch.logsumexp(x, -1)
    mindspore: ops.logsumexp
    mint: mint.logsumexp
  norm:
    inputs: *rows
    torch: torch.norm(x, 2, -1)
    mindspore: ops.norm
    mint: mint.norm
  norm_of_matrix:
    inputs: {x: "m n"}
    torch: torch.norm(x, 2)
    mindspore: ops.norm(x, "fro")
    mint: mint.norm
    unaligned: ops.norm
  cumsum:
    inputs: *rows
    torch: torch.cumsum(x, -1)
    mindspore: ops.cumsum
    mint: mint.cumsum
    integers: true
  cumprod:
    inputs: *rows
    torch: torch.cumprod(x, -1)
    mindspore: ops.cumprod
    mint: mint.cumprod
  all:
    inputs: &flags {x: {shape: "... n", dtype: bool}}
    torch: torch.all(x, -1)
    mindspore: ops.all
    mint: mint.all
  any:
    inputs: *flags
    torch: torch.any(x, -1)
    mindspore: ops.any
    mint: mint.any
