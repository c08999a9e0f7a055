operators:
  gather:
    inputs: {x: "m n", index: {shape: "m k", dtype: int64, low: 0, high: n}}
    torch: torch.gather(x, 1, index)
    mindspore: ops.gather_elements
    mint: mint.gather
    unaligned: ops.gather(x, index, 1)
  index_select:
    inputs: &picks {x: "n ...", index: {shape: k, dtype: int64, low: 0, high: n}}
    torch: torch.index_select(x, 0, index)
    mindspore: ops.index_select
    mint: mint.index_select
  index:
    inputs: *picks
    torch: x[index]
    mindspore: x[index]
  slice:
    inputs: &matrix {x: "m n"}
    torch: x[1:, ::2]
    mindspore: x[1:, ::2]
  scatter:
    inputs: {x: "m n", index: {shape: "m 1", dtype: int64, low: 0, high: n}, source: "m 1"}
    torch: torch.scatter(x, 1, index, source)
    mindspore: ops.scatter
    mint: mint.scatter
  scatter_add:
    inputs: {x: "m n", index: {shape: "m k", dtype: int64, low: 0, high: n}, source: "m k"}
    torch: torch.scatter_add(x, 1, index, source)
    mindspore: ops.tensor_scatter_elements(x, index, source, 1, "add")
    mint: mint.scatter_add
  masked_fill:
    inputs: &masked {x: "...", mask: {dtype: bool}}
    torch: torch.masked_fill(x, mask, -2.0)
    mindspore: ops.masked_fill
  masked_select:
    inputs: *masked
    torch: torch.masked_select(x, mask)
    mindspore: ops.masked_select
    mint: mint.masked_select
  nonzero:
    inputs: *matrix
    torch: torch.nonzero(x)
    mindspore: ops.nonzero
    mint: mint.nonzero
    rewrite: ops.nonzero(x != 0)
  one_hot:
    inputs: {x: {shape: "n ...", dtype: int64, low: 0, high: 5}}
    torch: F.one_hot(x, 5)
    mindspore: ops.one_hot
    mint: mint.nn.functional.one_hot
  tril:
    inputs: *matrix
    torch: torch.tril(x, -1)
    mindspore: ops.tril
    mint: mint.tril
  triu:
    inputs: *matrix
    torch: torch.triu(x, 1)
    mindspore: ops.triu
    mint: mint.triu
  flip:
    inputs: *matrix
    torch: torch.flip(x, (1,))
    mindspore: ops.flip
    mint: mint.flip
  roll:
    inputs: *matrix
    torch: torch.roll(x, 1, 1)
    mindspore: ops.roll
    mint: mint.roll
  cat:
    inputs: {x: "m n", y: "m k"}
    torch: torch.cat((x, y), 1)
    mindspore: ops.cat
    mint: mint.cat
  stack:
    inputs: {x: "m n", y: "m n"}
    torch: torch.stack((x, y), 1)
    mindspore: ops.stack
    mint: mint.stack
  split:
    inputs: {x: {shape: "m n", without: [long]}}
    torch: torch.split(x, 2, 1)
    mindspore: ops.split
    mint: mint.split
  chunk:
    inputs: *matrix
    torch: torch.chunk(x, 3, 1)
    mindspore: ops.chunk
    mint: mint.chunk
  tile:
    inputs: *matrix
    torch: torch.tile(x, (2, 1, 2))
    mindspore: ops.tile
    mint: mint.tile
  repeat_interleave:
    inputs: *matrix
    torch: torch.repeat_interleave(x, 2, 1)
    mindspore: ops.repeat_interleave
    mint: mint.repeat_interleave
  transpose:
    inputs: *matrix
    torch: torch.transpose(x, 0, 1)
    mindspore: ops.swapaxes
    mint: mint.transpose
    unaligned: ops.transpose(x, (0, 1))
  flatten:
    inputs: {x: "b m n"}
    torch: torch.flatten(x)
    mindspore: ops.flatten(x, start_dim=0)
    mint: mint.flatten
    unaligned: ops.flatten
  meshgrid:
    inputs: {x: m, y: n}
    torch: torch.meshgrid(x, y, indexing="ij")
    mindspore: ops.meshgrid
    mint: mint.meshgrid
    unaligned: ops.meshgrid(x, y)
  Embedding:
    inputs: &ids {x: {shape: "b n", dtype: int64, low: 0, high: 7}}
    torch: nn.Embedding(7, 4)(x)
    mindspore: nn.Embedding
  Embedding_padded:
    inputs: *ids
    torch: nn.Embedding(7, 4, padding_idx=0)(x)
    mindspore: nn.Embedding
