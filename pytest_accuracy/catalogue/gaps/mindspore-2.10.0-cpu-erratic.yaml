# What the float32 softmax kernel gives for a row whose maximum is not finite varies between runs.
gaps:
- framework: mindspore
  version: 2.10.0
  device: CPU
  erratic:
    softmax-mindspore-float32: [nan, inf]
    softmax-mint-float32: [nan, inf]
    softmax_first_axis-mindspore-float32: [nan, inf]
    softmax_first_axis-mint-float32: [nan, inf]
    scaled_dot_product_attention-mindspore-float32: [nan, inf]
    MultiheadAttention-mindspore-float32: [nan, inf]
    TransformerEncoderLayer-mindspore-float32: [nan, inf]
    masked_attention-mindspore-float32: [ordinary, scalar, long, nan, inf]
