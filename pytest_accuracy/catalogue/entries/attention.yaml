operators:
  scaled_dot_product_attention:
    inputs: {q: "b h m 4", k: "b h n 4", v: "b h n 4"}
    torch: F.scaled_dot_product_attention(q, k, v)
    mindspore: ops.matmul(ops.softmax(ops.matmul(q, k.swapaxes(-1, -2)) / 2), v)
  masked_attention:
    inputs: {q: "b m 4", k: "b n 4", v: "b n 4", mask: {shape: "m n", dtype: bool}}
    torch: F.scaled_dot_product_attention(q, k, v, mask)
    mindspore: ops.matmul(ops.softmax((ops.matmul(q, k.swapaxes(-1, -2)) / 2).masked_fill(~mask, -inf)), v)
    rewrite: ops.matmul(ops.softmax((ops.matmul(q, k.swapaxes(-1, -2)) / 2).masked_fill(~mask, -6e4)) * mask, v)
  MultiheadAttention:
    inputs: {q: "m b 8", k: "n b 8"}
    torch: nn.MultiheadAttention(8, 2)(q, k, k)
    mindspore: nn.MultiheadAttention
  TransformerEncoderLayer:
    inputs: {x: "n b 8"}
    torch: nn.TransformerEncoderLayer(8, 2, 16)(x)
    mindspore: nn.TransformerEncoderLayer
