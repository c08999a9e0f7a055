operators:
  sort:
    inputs: &rows {x: "... n"}
    torch: torch.sort(x, dim=-1, stable=True)
    mindspore: ops.sort(x, -1)
    mint: mint.sort
    integers: true
  argsort:
    inputs: *rows
    torch: torch.argsort(x, dim=-1, stable=True)
    mindspore: ops.argsort(x, -1).astype(ms.int64)
    mint: mint.argsort
    unaligned: ops.argsort(x, -1)
  topk:
    # Neither framework says which of two equal values comes first, so indices are left out.
    inputs: {x: {shape: "... n+1", gradient: false}}
    torch: torch.topk(x, 2)[0]
    mindspore: ops.topk
    mint: mint.topk
  median:
    inputs: {x: {shape: "... n", gradient: false}}
    torch: torch.median(x, -1)[0]
    mindspore: ops.median
    mint: mint.median
  cummax:
    inputs: *rows
    torch: torch.cummax(x, -1)
    mindspore: ops.cummax
    mint: mint.cummax
  unique:
    inputs: {x: {shape: n, dtype: int64}}
    torch: torch.unique(x)
    mindspore: ops.sort(ops.unique(x)[0])[0]
    mint: mint.unique
    unaligned: ops.unique(x)[0]
