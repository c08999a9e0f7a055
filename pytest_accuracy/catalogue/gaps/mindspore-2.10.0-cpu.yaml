gaps:
- framework: mindspore
  version: 2.10.0
  device: CPU
  baseline: torch 2.13.0+cpu cpu
  crashes:
    Linear-mindspore-float16: [empty]
    Linear-mindspore-float32: [empty]
    Linear-mindspore-float64: [empty]
    Linear-mint-float16: [empty]
    Linear-mint-float32: [empty]
    Linear-mint-float64: [empty]
    PReLU-mindspore-float16: [empty]
    PReLU-mindspore-float32: [empty]
    PReLU-mint-float16: [empty]
    PReLU-mint-float32: [empty]
    flip-mindspore-float16: [empty]
    flip-mindspore-float32: [empty]
    flip-mindspore-float64: [empty]
    flip-mint-float16: [empty]
    flip-mint-float32: [empty]
    flip-mint-float64: [empty]
    linear-mint-float16: [empty]
    linear-mint-float32: [empty]
    linear-mint-float64: [empty]
    median-mindspore-float32: [tiny]
    prelu-mindspore-float16: [empty]
    prelu-mindspore-float32: [empty]
    prelu-mint-float16: [empty]
    prelu-mint-float32: [empty]
  sizes:
    AvgPool2d-mindspore-float16: {empty: 1.0}
    AvgPool2d-mindspore-float32: {empty: 1.0}
    AvgPool2d-mindspore-float64: {ordinary/output/values: 6.3e-08, scalar/output/values: 3.9e-08, empty: 1.0,
      long/output/values: 6.6e-08, strided/output/values: 7.6e-08, tiny/output/values: 6.6e-08, wide/output/values: 6.9e-08,
      large/output/values: 6.2e-08, offset/output/values: 5.0e-08, ties/output/values: 2.4e-08, kinks/output/values: 2.9e-08,
      zeros/output/values: 6.1e-08, nan/output/values: 6.7e-08, inf/output/values: 6.6e-08}
    AvgPool2d-unaligned-float32: {ordinary/output/values: 1.0, ordinary/gradient/values: 1.0}
    BatchNorm2d_training-mindspore-float16: {large/gradient/values: 1.0}
    Conv2d-unaligned-float32: {ordinary/output/shape: 1.0}
    ConvTranspose2d-unaligned-float32: {ordinary/output/shape: 1.0}
    CrossEntropyLoss-mindspore-float16: {large/output/nan_inf: 0.5, inf/output/nan_inf: 0.33}
    CrossEntropyLoss-mindspore-float32: {inf/output/nan_inf: 0.33}
    Embedding-mindspore-float16: {empty: 1.0}
    Embedding-mindspore-float32: {empty: 1.0}
    Embedding-mindspore-float64: {empty: 1.0}
    Embedding_padded-mindspore-float16: {ordinary/gradient/values: 0.59, empty: 1.0, long/gradient/values: 0.6,
      strided/gradient/values: 0.64}
    Embedding_padded-mindspore-float32: {ordinary/gradient/values: 0.59, empty: 1.0, long/gradient/values: 0.6,
      strided/gradient/values: 0.64}
    Embedding_padded-mindspore-float64: {ordinary/gradient/values: 0.59, empty: 1.0, long/gradient/values: 0.6,
      strided/gradient/values: 0.64}
    GELU-unaligned-float32: {ordinary/output/values: 0.00021, ordinary/gradient/values: 0.00046}
    GRU-mindspore-float16: {empty: 1.0}
    GRU-mindspore-float32: {ordinary/gradient/values: 0.0001, empty: 1.0, long/gradient/values: 0.00017,
      strided/gradient/values: 6.8e-05, wide/output/values: 2.2e-05, wide/gradient/values: 0.00015,
      large/output/values: 9.7e-06, large/gradient/values: 0.00022, offset/output/values: 3.5e-05, offset/gradient/values: 1.0,
      ties/gradient/values: 1.0e-05, kinks/output/values: 2.1e-05, kinks/gradient/values: 0.00014, nan/gradient/values: 5.6e-05,
      inf/gradient/values: 0.00024, inf/output/values: 4.1e-05, zeros/gradient/values: 5.1e-05}
    GRU-mindspore-float64: {empty: 1.0}
    GroupNorm-mindspore-float64: {ordinary/output/values: 1.1e-13, ordinary/gradient/values: 1.5e-13,
      scalar/output/values: 1.2e-13, scalar/gradient/values: 2.0e-13, empty: 1.0, long/output/values: 9.6e-14,
      long/gradient/values: 1.3e-13, strided/output/values: 1.0e-13, strided/gradient/values: 1.4e-13,
      tiny/output/values: 3.9e-09, tiny/gradient/values: 1.3e-08, wide/output/values: 6.1e-15, wide/gradient/values: 8.1e-15,
      offset/gradient/values: 1.3e-13, ties/output/values: 6.3e-14, ties/gradient/values: 8.5e-14, zeros/gradient/values: 1.3e-08,
      zeros/output/values: 2.1e-13, inf/output/values: 9.7e-14, inf/gradient/values: 1.3e-13}
    GroupNorm-mint-float64: {ordinary/output/values: 1.1e-13, ordinary/gradient/values: 1.5e-13, scalar/output/values: 1.2e-13,
      scalar/gradient/values: 2.0e-13, empty: 1.0, long/output/values: 9.6e-14, long/gradient/values: 1.3e-13,
      strided/output/values: 1.0e-13, strided/gradient/values: 1.4e-13, tiny/output/values: 3.9e-09,
      tiny/gradient/values: 1.3e-08, wide/output/values: 6.1e-15, wide/gradient/values: 8.1e-15, offset/gradient/values: 1.3e-13,
      ties/output/values: 6.3e-14, ties/gradient/values: 8.5e-14, zeros/gradient/values: 1.3e-08, zeros/output/values: 2.1e-13,
      inf/output/values: 9.7e-14, inf/gradient/values: 1.3e-13}
    LSTM-mindspore-float16: {empty: 1.0, ordinary/gradient/varies: 1.0, scalar/gradient/varies: 1.0,
      long/gradient/varies: 1.0, strided/gradient/varies: 1.0, tiny/gradient/varies: 1.0, wide/gradient/varies: 1.0,
      large/gradient/varies: 1.0, offset/gradient/varies: 1.0, ties/gradient/varies: 1.0, kinks/gradient/varies: 1.0,
      zeros/gradient/varies: 1.0, nan/gradient/varies: 1.0, inf/gradient/varies: 1.0}
    LSTM-mindspore-float32: {empty: 1.0}
    LSTM-mindspore-float64: {ordinary/output/values: 6.7e-08, scalar/output/values: 5.3e-08, empty: 1.0,
      long/output/values: 6.2e-08, strided/output/values: 6.4e-08, tiny/output/values: 6.5e-08, wide/output/values: 1.0e-07,
      large/output/values: 1.5e-07, offset/output/values: 5.4e-06, ties/output/values: 5.9e-08, kinks/output/values: 7.8e-08,
      zeros/output/values: 6.2e-08, nan/output/values: 6.2e-08, inf/output/values: 6.2e-08, ordinary/gradient/varies: 1.0,
      scalar/gradient/varies: 1.0, long/gradient/varies: 1.0, strided/gradient/varies: 1.0, tiny/gradient/varies: 1.0,
      wide/gradient/varies: 1.0, large/gradient/varies: 1.0, offset/gradient/varies: 1.0, ties/gradient/varies: 1.0,
      kinks/gradient/varies: 1.0, zeros/gradient/varies: 1.0, nan/gradient/varies: 1.0, inf/gradient/varies: 1.0}
    LayerNorm-mindspore-float16: {empty: 1.0}
    LayerNorm-mindspore-float32: {empty: 1.0}
    LayerNorm-mindspore-float64: {ordinary/output/values: 3.7e-08, ordinary/gradient/values: 1.8e-06,
      scalar/output/values: 9.6e-09, scalar/gradient/values: 9.9e-08, empty: 1.0, long/output/values: 2.3e-08,
      long/gradient/values: 1.5e-06, strided/output/values: 2.3e-08, strided/gradient/values: 2.3e-07,
      tiny/output/values: 8.0e-09, tiny/gradient/values: 3.3e-07, wide/output/values: 2.6e-08, wide/gradient/values: 3.7e-07,
      large/output/values: 2.3e-08, large/gradient/values: 3.6e-07, offset/output/values: 2.3e-08, offset/gradient/values: 6.1e-06,
      ties/output/values: 1.7e-08, ties/gradient/values: 2.9e-07, kinks/output/values: 2.1e-08, kinks/gradient/values: 3.8e-07,
      zeros/gradient/values: 3.3e-07, zeros/output/values: 2.4e-08, nan/output/values: 2.4e-08, nan/gradient/values: 8.2e-08,
      inf/output/values: 2.3e-08, inf/gradient/values: 8.7e-08}
    LayerNorm-unaligned-float32: {ordinary/output/values: 7.7e-06, ordinary/gradient/values: 2.0e-05}
    LeakyReLU-mindspore-float16: {kinks/gradient/values: 0.25, zeros/gradient/values: 1.0}
    LeakyReLU-mindspore-float32: {kinks/gradient/values: 0.25, zeros/gradient/values: 1.0}
    LeakyReLU-mindspore-float64: {ordinary/output/values: 2.4e-10, ordinary/gradient/values: 2.4e-10,
      long/output/values: 2.2e-10, long/gradient/values: 2.2e-10, strided/output/values: 2.4e-10, strided/gradient/values: 2.3e-10,
      tiny/output/values: 2.1e-10, tiny/gradient/values: 2.2e-10, wide/output/values: 2.2e-10, wide/gradient/values: 2.1e-10,
      large/output/values: 2.2e-10, large/gradient/values: 2.3e-10, ties/output/values: 1.5e-10, ties/gradient/values: 1.6e-10,
      kinks/output/values: 2.2e-10, kinks/gradient/values: 0.25, zeros/gradient/values: 1.0, zeros/output/values: 1.9e-10,
      nan/output/values: 2.3e-10, nan/gradient/values: 2.1e-10, inf/output/values: 2.1e-10, inf/gradient/values: 2.7e-10}
    LeakyReLU-unaligned-float32: {ordinary/output/values: 0.2, ordinary/gradient/values: 0.21}
    MaxPool1d-mindspore-float16: {empty: 1.0, nan/output/nan_inf: 0.03}
    MaxPool1d-mindspore-float32: {empty: 1.0, nan/output/nan_inf: 0.03, inf/output/nan_inf: 0.013}
    MaxPool1d-mindspore-float64: {empty: 1.0, nan/output/nan_inf: 0.03, inf/output/nan_inf: 0.013}
    MaxPool1d-unaligned-float32: {ordinary/output/shape: 1.0}
    MaxPool2d-unaligned-float32: {ordinary/output/values: 0.46, ordinary/gradient/values: 1.0}
    MultiheadAttention-mindspore-float16: {scalar/gradient/shape: 1.0, empty: 1.0, kinks/gradient/values: 0.062}
    MultiheadAttention-mindspore-float32: {scalar/gradient/shape: 1.0, empty: 1.0, nan/output/nan_inf: 0.28,
      inf/output/nan_inf: 0.069}
    MultiheadAttention-mindspore-float64: {ordinary/output/values: 2.5e-08, ordinary/gradient/values: 4.3e-08,
      scalar/gradient/shape: 1.0, empty: 1.0, long/output/values: 6.8e-09, long/gradient/values: 2.7e-08,
      strided/output/values: 2.3e-08, strided/gradient/values: 3.8e-08, tiny/output/values: 2.6e-08,
      tiny/gradient/values: 5.6e-08, wide/output/values: 1.8e-08, wide/gradient/values: 3.8e-08, large/output/values: 2.8e-09,
      large/gradient/values: 2.7e-08, offset/output/values: 2.0e-09, offset/gradient/values: 3.6e-08,
      ties/output/values: 2.4e-08, ties/gradient/values: 3.7e-08, kinks/output/values: 1.5e-08, kinks/gradient/values: 3.7e-08,
      zeros/output/values: 2.2e-08, zeros/gradient/values: 4.8e-08, nan/output/values: 2.3e-08, nan/gradient/values: 4.1e-08,
      inf/output/values: 2.4e-08, inf/gradient/values: 3.9e-08}
    RNN-mindspore-float16: {empty: 1.0}
    RNN-mindspore-float32: {ordinary/output/values: 2.0e-05, ordinary/gradient/values: 0.00022, scalar/gradient/values: 2.0e-05,
      empty: 1.0, long/output/values: 1.8e-05, long/gradient/values: 0.00043, strided/output/values: 1.8e-05,
      strided/gradient/values: 0.0004, tiny/output/values: 2.9e-06, tiny/gradient/values: 0.00019, wide/output/values: 2.4e-05,
      wide/gradient/values: 0.00024, large/output/values: 7.3e-05, large/gradient/values: 0.55, ties/output/values: 1.9e-05,
      ties/gradient/values: 0.0002, kinks/output/values: 2.2e-05, kinks/gradient/values: 0.00015, zeros/output/values: 1.3e-05,
      zeros/gradient/values: 0.0012, nan/output/values: 1.9e-05, nan/gradient/values: 0.00016, inf/output/values: 1.7e-05,
      inf/gradient/values: 0.00015}
    RNN-mindspore-float64: {empty: 1.0, large/gradient/values: 6.8e-12}
    SoftmaxCrossEntropyWithLogits-mindspore-float16: {empty: 1.0, large/output/nan_inf: 1.0, nan/output/nan_inf: 0.5,
      inf/output/varies: 1.0}
    SoftmaxCrossEntropyWithLogits-mindspore-float32: {empty: 1.0, large/output/nan_inf: 1.0, nan/output/nan_inf: 0.5,
      inf/output/varies: 1.0}
    SoftmaxCrossEntropyWithLogits-unaligned-float32: {ordinary/output/shape: 1.0}
    TransformerEncoderLayer-mindspore-float16: {ordinary/gradient/values: 0.13, scalar/gradient/shape: 1.0,
      empty: 1.0, long/gradient/values: 0.091, large/output/nan_inf: 0.5, offset/gradient/values: 0.44,
      ties/gradient/values: 0.068, inf/gradient/values: 0.27, wide/gradient/values: 0.61}
    TransformerEncoderLayer-mindspore-float32: {scalar/gradient/shape: 1.0, empty: 1.0}
    TransformerEncoderLayer-mindspore-float64: {ordinary/output/values: 2.0e-08, ordinary/gradient/values: 4.9e-07,
      scalar/output/values: 1.2e-08, scalar/gradient/shape: 1.0, scalar/gradient/values: 1.5e-07, empty: 1.0,
      long/output/values: 1.9e-08, long/gradient/values: 2.3e-06, strided/output/values: 1.9e-08, strided/gradient/values: 5.0e-07,
      tiny/output/values: 2.7e-08, tiny/gradient/values: 5.5e-07, wide/output/values: 2.3e-08, wide/gradient/values: 3.8e-07,
      large/output/values: 2.3e-08, large/gradient/values: 5.8e-07, offset/output/values: 2.1e-08, offset/gradient/values: 5.2e-07,
      ties/output/values: 2.0e-08, ties/gradient/values: 4.7e-07, kinks/output/values: 2.2e-08, kinks/gradient/values: 6.5e-07,
      zeros/output/values: 1.9e-08, zeros/gradient/values: 5.5e-07, nan/gradient/values: 3.5e-08, inf/gradient/values: 1.0e-07,
      inf/output/values: 1.9e-08}
    acosh-mindspore-float16: {ordinary/gradient/nan_inf: 0.12, long/gradient/nan_inf: 0.16, strided/gradient/nan_inf: 0.16,
      wide/gradient/nan_inf: 0.43, large/gradient/nan_inf: 0.49, ties/gradient/nan_inf: 0.32, kinks/gradient/nan_inf: 0.39,
      zeros/gradient/nan_inf: 0.036, nan/gradient/nan_inf: 0.13, inf/gradient/nan_inf: 0.13}
    acosh-mindspore-float32: {ordinary/gradient/nan_inf: 0.12, long/gradient/nan_inf: 0.16, strided/gradient/nan_inf: 0.16,
      wide/gradient/nan_inf: 0.43, large/gradient/nan_inf: 0.49, ties/gradient/nan_inf: 0.32, kinks/gradient/nan_inf: 0.39,
      zeros/gradient/nan_inf: 0.036, nan/gradient/nan_inf: 0.13, inf/gradient/nan_inf: 0.13}
    acosh-mindspore-float64: {ordinary/gradient/nan_inf: 0.12, long/gradient/nan_inf: 0.16, strided/gradient/nan_inf: 0.16,
      wide/gradient/nan_inf: 0.43, large/gradient/nan_inf: 0.49, ties/gradient/nan_inf: 0.32, kinks/gradient/nan_inf: 0.39,
      zeros/gradient/nan_inf: 0.036, nan/gradient/nan_inf: 0.13, inf/gradient/nan_inf: 0.13}
    adaptive_avg_pool2d-mindspore-float16: {empty: 1.0}
    adaptive_avg_pool2d-mindspore-float32: {empty: 1.0}
    adaptive_avg_pool2d-mindspore-float64: {empty: 1.0}
    adaptive_max_pool2d-mindspore-float16: {nan/output/nan_inf: 0.25}
    adaptive_max_pool2d-mindspore-float32: {nan/output/nan_inf: 0.25}
    adaptive_max_pool2d-mindspore-float64: {nan/output/nan_inf: 0.25}
    addmm-mindspore-float16: {empty: 1.0}
    addmm-mindspore-float32: {empty: 1.0}
    addmm-mindspore-float64: {empty: 1.0}
    amax-mindspore-float16: {nan/output/nan_inf: 0.17}
    amax-mindspore-float32: {nan/output/nan_inf: 0.17}
    amax-mindspore-float64: {nan/output/nan_inf: 0.17}
    amax-mint-float16: {nan/output/nan_inf: 0.17}
    amax-mint-float32: {nan/output/nan_inf: 0.17}
    amax-mint-float64: {nan/output/nan_inf: 0.17}
    amin-mindspore-float16: {nan/output/nan_inf: 0.17}
    amin-mindspore-float32: {nan/output/nan_inf: 0.17}
    amin-mindspore-float64: {nan/output/nan_inf: 0.17}
    amin-mint-float16: {nan/output/nan_inf: 0.17}
    amin-mint-float32: {nan/output/nan_inf: 0.17}
    amin-mint-float64: {nan/output/nan_inf: 0.17}
    any-mindspore-bool: {empty: 1.0}
    any-mint-bool: {empty: 1.0}
    argmax-mindspore-float16: {empty: 1.0, nan/output/values: 0.21}
    argmax-mindspore-float32: {empty: 1.0, nan/output/values: 0.21}
    argmax-mindspore-float64: {empty: 1.0, nan/output/values: 0.21}
    argmax-mindspore-int32: {empty: 1.0}
    argmin-mindspore-float16: {empty: 1.0, nan/output/values: 0.21}
    argmin-mindspore-float32: {empty: 1.0, nan/output/values: 0.21}
    argmin-mindspore-float64: {empty: 1.0, nan/output/values: 0.21}
    argmin-unaligned-float32: {ordinary/output/dtype: 1.0}
    argsort-mindspore-float16: {nan/output/values: 0.13}
    argsort-mindspore-float32: {nan/output/values: 0.13}
    argsort-mindspore-float64: {nan/output/values: 0.13}
    argsort-unaligned-float32: {ordinary/output/dtype: 1.0}
    atan2-mindspore-float16: {tiny/gradient/nan_inf: 0.19, kinks/gradient/nan_inf: 0.0035, zeros/gradient/nan_inf: 0.12}
    atan2-mindspore-float32: {kinks/gradient/nan_inf: 0.0035, zeros/gradient/nan_inf: 0.12}
    atan2-mindspore-float64: {kinks/gradient/nan_inf: 0.0035, zeros/gradient/nan_inf: 0.12}
    avg_pool1d-mindspore-float16: {empty: 1.0}
    avg_pool1d-mindspore-float32: {empty: 1.0}
    avg_pool1d-mindspore-float64: {ordinary/output/values: 4.3e-08, scalar/output/values: 7.7e-09, empty: 1.0,
      long/output/values: 3.8e-08, strided/output/values: 4.1e-08, tiny/output/values: 4.1e-08, wide/output/values: 4.1e-08,
      large/output/values: 3.5e-08, offset/output/values: 3.1e-08, zeros/output/values: 3.4e-08, nan/output/values: 4.0e-08,
      inf/output/values: 3.9e-08}
    avg_pool1d-unaligned-float32: {ordinary/output/shape: 1.0}
    avg_pool2d-mindspore-float16: {empty: 1.0}
    avg_pool2d-mindspore-float32: {empty: 1.0}
    avg_pool2d-mindspore-float64: {ordinary/output/values: 5.0e-08, scalar/output/values: 6.6e-08, empty: 1.0,
      long/output/values: 4.8e-08, strided/output/values: 4.8e-08, tiny/output/values: 5.3e-08, wide/output/values: 4.7e-08,
      large/output/values: 4.5e-08, offset/output/values: 3.5e-08, zeros/output/values: 4.3e-08, nan/output/values: 5.4e-08,
      inf/output/values: 4.6e-08}
    avg_pool2d-unaligned-float32: {ordinary/output/shape: 1.0}
    baddbmm-mindspore-float16: {empty: 1.0}
    baddbmm-mindspore-float32: {empty: 1.0}
    baddbmm-mindspore-float64: {empty: 1.0}
    binary_cross_entropy-mindspore-float16: {scalar/output/values: 1.0, empty: 1.0, tiny/output/values: 0.033,
      kinks/output/nan_inf: 1.0, zeros/output/nan_inf: 1.0}
    binary_cross_entropy-mindspore-float32: {scalar/output/values: 1.0, empty: 1.0, tiny/output/values: 0.00047,
      kinks/output/values: 0.72, zeros/output/values: 0.72}
    binary_cross_entropy-mint-float16: {scalar/output/values: 1.0, empty: 1.0, tiny/output/values: 0.033,
      kinks/output/nan_inf: 1.0, zeros/output/nan_inf: 1.0}
    binary_cross_entropy-mint-float32: {scalar/output/values: 1.0, empty: 1.0, tiny/output/values: 0.00047,
      kinks/output/values: 0.72, zeros/output/values: 0.72}
    binary_cross_entropy_with_logits-mindspore-float16: {strided/gradient/values: 0.37}
    binary_cross_entropy_with_logits-mindspore-float32: {strided/gradient/values: 0.37}
    binary_cross_entropy_with_logits-mint-float16: {strided/gradient/values: 0.37}
    binary_cross_entropy_with_logits-mint-float32: {strided/gradient/values: 0.37}
    bmm-mindspore-float16: {empty: 1.0}
    bmm-mindspore-float32: {empty: 1.0}
    bmm-mindspore-float64: {empty: 1.0}
    bmm-mint-float16: {empty: 1.0}
    bmm-mint-float32: {empty: 1.0}
    bmm-mint-float64: {empty: 1.0}
    celu-mindspore-float64: {ordinary/output/values: 2.7e-08, ordinary/gradient/values: 1.5e-08, scalar/output/values: 4.7e-08,
      long/output/values: 2.6e-08, long/gradient/values: 1.3e-08, strided/output/values: 2.6e-08, strided/gradient/values: 1.5e-08,
      tiny/output/values: 3.2e-08, tiny/gradient/values: 2.4e-11, wide/output/values: 2.5e-08, wide/gradient/values: 1.6e-08,
      large/output/values: 2.4e-08, large/gradient/values: 6.3e-09, offset/output/values: 2.2e-08, ties/output/values: 4.1e-09,
      ties/gradient/values: 5.8e-09, kinks/output/values: 2.0e-09, kinks/gradient/values: 1.3e-08, zeros/output/values: 2.6e-08,
      zeros/gradient/values: 6.3e-09, nan/output/values: 2.8e-08, nan/gradient/values: 1.2e-08, inf/output/values: 2.6e-08,
      inf/gradient/values: 1.5e-08}
    chunk-mindspore-bfloat16: {empty: 1.0}
    chunk-mindspore-float16: {empty: 1.0}
    chunk-mindspore-float32: {empty: 1.0}
    chunk-mindspore-float64: {empty: 1.0}
    clamp-mindspore-float16: {nan/output/nan_inf: 0.031}
    clamp-mindspore-float32: {nan/output/nan_inf: 0.031}
    clamp-mindspore-float64: {nan/output/nan_inf: 0.031}
    clamp-mint-float16: {nan/output/nan_inf: 0.031}
    clamp-mint-float32: {nan/output/nan_inf: 0.031}
    clamp-mint-float64: {nan/output/nan_inf: 0.031}
    conv1d-mindspore-float32: {nan/output/nan_inf: 0.0068, inf/output/nan_inf: 0.028}
    conv2d-mindspore-float32: {nan/output/nan_inf: 0.032, inf/output/nan_inf: 0.047}
    conv2d-unaligned-float32: {ordinary/output/values: 1.0, ordinary/gradient/values: 1.0}
    copysign-mindspore-float16: {zeros/output/values: 1.0, zeros/gradient/values: 0.95}
    copysign-mindspore-float32: {zeros/output/values: 1.0, zeros/gradient/values: 0.95}
    copysign-mindspore-float64: {zeros/output/values: 1.0, zeros/gradient/values: 0.95}
    cosine_similarity-mindspore-float16: {empty: 1.0, tiny/output/values: 0.35, tiny/gradient/nan_inf: 0.5,
      large/gradient/values: 0.0054, large/output/nan_inf: 0.5, nan/output/nan_inf: 0.63, offset/gradient/values: 0.0045}
    cosine_similarity-mindspore-float32: {empty: 1.0, tiny/output/values: 1.0, tiny/gradient/values: 1.0,
      zeros/gradient/values: 1.0}
    cross_entropy-mindspore-float16: {large/output/nan_inf: 0.5, inf/output/nan_inf: 0.33}
    cross_entropy-mindspore-float32: {inf/output/nan_inf: 0.33}
    cross_entropy-mindspore-float64: {empty: 1.0, long/gradient/values: 3.6e-15, inf/output/nan_inf: 0.33}
    cross_entropy_smoothed-mindspore-float16: {empty: 1.0}
    cross_entropy_smoothed-mindspore-float32: {empty: 1.0}
    cross_entropy_smoothed-mindspore-float64: {ordinary/output/values: 2.3e-08, ordinary/gradient/values: 2.6e-08,
      empty: 1.0, long/output/values: 2.2e-08, long/gradient/values: 2.6e-08, strided/output/values: 2.2e-08,
      strided/gradient/values: 2.6e-08, tiny/output/values: 2.2e-08, tiny/gradient/values: 2.6e-08,
      wide/output/values: 2.2e-08, wide/gradient/values: 2.5e-08, large/output/values: 2.2e-08, large/gradient/values: 2.4e-08,
      offset/output/values: 2.0e-08, offset/gradient/values: 2.6e-08, ties/output/values: 2.2e-08, ties/gradient/values: 2.6e-08,
      kinks/output/values: 2.3e-08, kinks/gradient/values: 2.5e-08, zeros/output/values: 2.2e-08, zeros/gradient/values: 2.6e-08,
      nan/gradient/values: 2.6e-08, inf/gradient/values: 2.6e-08}
    cumprod-mindspore-float16: {empty: 1.0, kinks/gradient/nan_inf: 0.11, zeros/gradient/nan_inf: 0.75}
    cumprod-mindspore-float32: {empty: 1.0, kinks/gradient/nan_inf: 0.11, zeros/gradient/nan_inf: 0.75}
    cumprod-mindspore-float64: {empty: 1.0, kinks/gradient/nan_inf: 0.11, zeros/gradient/nan_inf: 0.75}
    cumprod-mint-float16: {empty: 1.0, kinks/gradient/nan_inf: 0.11, zeros/gradient/nan_inf: 0.75}
    cumprod-mint-float32: {empty: 1.0, kinks/gradient/nan_inf: 0.11, zeros/gradient/nan_inf: 0.75}
    cumprod-mint-float64: {empty: 1.0, kinks/gradient/nan_inf: 0.11, zeros/gradient/nan_inf: 0.75}
    cumsum-mindspore-float16: {empty: 1.0, long/output/values: 0.0032, long/gradient/values: 0.012}
    cumsum-mindspore-float32: {empty: 1.0}
    cumsum-mindspore-float64: {empty: 1.0}
    cumsum-mindspore-int32: {ordinary/output/dtype: 1.0, empty: 1.0}
    div-mindspore-bfloat16: {zeros/output/nan_inf: 0.064}
    div-mindspore-float16: {zeros/output/nan_inf: 0.064}
    div-mindspore-float32: {zeros/output/nan_inf: 0.064}
    div-mindspore-float64: {zeros/output/nan_inf: 0.064}
    div-mint-bfloat16: {zeros/output/nan_inf: 0.064}
    div-mint-float16: {zeros/output/nan_inf: 0.064}
    div-mint-float32: {zeros/output/nan_inf: 0.064}
    div-mint-float64: {zeros/output/nan_inf: 0.064}
    elu-mindspore-float32: {tiny/output/values: 0.13}
    erfinv-mindspore-float16: {ordinary/output/values: 0.0041, ordinary/gradient/values: 0.17, long/output/values: 0.0073,
      long/gradient/values: 0.4, tiny/output/values: 0.045, tiny/gradient/values: 0.42, wide/gradient/values: 0.0081,
      large/output/values: 0.0098, large/gradient/values: 0.28, zeros/gradient/values: 0.05, nan/gradient/values: 0.024}
    erfinv-mindspore-float32: {ordinary/output/values: 0.0041, ordinary/gradient/values: 0.17, long/output/values: 0.013,
      long/gradient/values: 0.74, strided/output/values: 0.00018, strided/gradient/values: 0.0066, tiny/output/values: 0.35,
      tiny/gradient/values: 1.0, wide/output/values: 0.0012, wide/gradient/values: 0.0069, large/output/values: 0.011,
      large/gradient/values: 0.32, offset/output/values: 6.1e-06, offset/gradient/values: 0.00016, zeros/output/values: 0.002,
      zeros/gradient/values: 0.061, nan/output/values: 0.00084, nan/gradient/values: 0.033, inf/output/values: 0.0001,
      inf/gradient/values: 0.0023}
    erfinv-mindspore-float64: {ordinary/output/values: 0.0041, ordinary/gradient/values: 0.17, long/output/values: 0.013,
      long/gradient/values: 0.74, strided/output/values: 0.00018, strided/gradient/values: 0.0066, tiny/output/values: 0.36,
      tiny/gradient/values: 1.0, wide/output/values: 0.0012, wide/gradient/values: 0.0069, large/output/values: 0.011,
      large/gradient/values: 0.32, offset/output/values: 6.1e-06, offset/gradient/values: 0.00016, zeros/output/values: 0.002,
      zeros/gradient/values: 0.061, nan/output/values: 0.00084, nan/gradient/values: 0.033, inf/output/values: 0.0001,
      inf/gradient/values: 0.0023}
    erfinv-mint-float16: {ordinary/output/values: 0.0041, ordinary/gradient/values: 0.17, long/output/values: 0.0073,
      long/gradient/values: 0.4, tiny/output/values: 0.045, tiny/gradient/values: 0.42, wide/gradient/values: 0.0081,
      large/output/values: 0.0098, large/gradient/values: 0.28, zeros/gradient/values: 0.05, nan/gradient/values: 0.024}
    erfinv-mint-float32: {ordinary/output/values: 0.0041, ordinary/gradient/values: 0.17, long/output/values: 0.013,
      long/gradient/values: 0.74, strided/output/values: 0.00018, strided/gradient/values: 0.0066, tiny/output/values: 0.35,
      tiny/gradient/values: 1.0, wide/output/values: 0.0012, wide/gradient/values: 0.0069, large/output/values: 0.011,
      large/gradient/values: 0.32, offset/output/values: 6.1e-06, offset/gradient/values: 0.00016, zeros/output/values: 0.002,
      zeros/gradient/values: 0.061, nan/output/values: 0.00084, nan/gradient/values: 0.033, inf/output/values: 0.0001,
      inf/gradient/values: 0.0023}
    erfinv-mint-float64: {ordinary/output/values: 0.0041, ordinary/gradient/values: 0.17, long/output/values: 0.013,
      long/gradient/values: 0.74, strided/output/values: 0.00018, strided/gradient/values: 0.0066, tiny/output/values: 0.36,
      tiny/gradient/values: 1.0, wide/output/values: 0.0012, wide/gradient/values: 0.0069, large/output/values: 0.011,
      large/gradient/values: 0.32, offset/output/values: 6.1e-06, offset/gradient/values: 0.00016, zeros/output/values: 0.002,
      zeros/gradient/values: 0.061, nan/output/values: 0.00084, nan/gradient/values: 0.033, inf/output/values: 0.0001,
      inf/gradient/values: 0.0023}
    exp-mindspore-float32: {wide/output/values: 7.3e-06, wide/gradient/values: 7.2e-06, large/output/values: 2.2e-05,
      large/gradient/values: 2.2e-05, kinks/output/values: 5.1e-06, kinks/gradient/values: 5.2e-06}
    exp-mint-float32: {wide/output/values: 7.3e-06, wide/gradient/values: 7.2e-06, large/output/values: 2.2e-05,
      large/gradient/values: 2.2e-05, kinks/output/values: 5.1e-06, kinks/gradient/values: 5.2e-06}
    exp2-mindspore-bfloat16: {ordinary/output/dtype: 1.0}
    expm1-mindspore-float16: {tiny/output/values: 0.87}
    expm1-mindspore-float32: {tiny/output/values: 0.28}
    expm1-mindspore-float64: {tiny/output/values: 5.4e-10}
    expm1-mint-float16: {tiny/output/values: 0.87}
    expm1-mint-float32: {tiny/output/values: 0.28}
    expm1-mint-float64: {tiny/output/values: 5.4e-10}
    flatten-unaligned-float32: {ordinary/output/shape: 1.0}
    floor_divide-mindspore-bfloat16: {zeros/output/nan_inf: 0.064, inf/output/nan_inf: 0.063, inf/output/values: 0.024}
    floor_divide-mindspore-float16: {zeros/output/nan_inf: 0.064, inf/output/nan_inf: 0.063, inf/output/values: 0.024}
    floor_divide-mindspore-float32: {zeros/output/nan_inf: 0.064, inf/output/nan_inf: 0.063, inf/output/values: 0.024}
    floor_divide-mindspore-float64: {zeros/output/nan_inf: 0.064, inf/output/nan_inf: 0.063, inf/output/values: 0.024}
    floor_divide-mint-bfloat16: {zeros/output/nan_inf: 0.064, inf/output/nan_inf: 0.063, inf/output/values: 0.024}
    floor_divide-mint-float16: {zeros/output/nan_inf: 0.064, inf/output/nan_inf: 0.063, inf/output/values: 0.024}
    floor_divide-mint-float32: {zeros/output/nan_inf: 0.064, inf/output/nan_inf: 0.063, inf/output/values: 0.024}
    floor_divide-mint-float64: {zeros/output/nan_inf: 0.064, inf/output/nan_inf: 0.063, inf/output/values: 0.024}
    fmod-mindspore-bfloat16: {broadcast/output/values: 0.84, zeros/gradient/nan_inf: 0.064, nan/output/values: 0.61,
      inf/output/nan_inf: 0.03}
    fmod-mindspore-float16: {broadcast/output/values: 0.35, long/output/values: 0.1, wide/output/values: 0.046,
      large/output/values: 0.038, offset/output/nan_inf: 0.0028, kinks/output/values: 0.13, zeros/gradient/nan_inf: 0.064,
      inf/output/nan_inf: 0.03}
    fmod-mindspore-float32: {zeros/gradient/nan_inf: 0.064, inf/output/nan_inf: 0.03}
    fmod-mindspore-float64: {zeros/gradient/nan_inf: 0.064, inf/output/nan_inf: 0.03}
    fmod-mint-bfloat16: {broadcast/output/values: 0.84, zeros/gradient/nan_inf: 0.064, nan/output/values: 0.61,
      inf/output/nan_inf: 0.03}
    fmod-mint-float16: {broadcast/output/values: 0.35, long/output/values: 0.1, wide/output/values: 0.046,
      large/output/values: 0.038, offset/output/nan_inf: 0.0028, kinks/output/values: 0.13, zeros/gradient/nan_inf: 0.064,
      inf/output/nan_inf: 0.03}
    fmod-mint-float32: {zeros/gradient/nan_inf: 0.064, inf/output/nan_inf: 0.03}
    fmod-mint-float64: {zeros/gradient/nan_inf: 0.064, inf/output/nan_inf: 0.03}
    gather-unaligned-float32: {ordinary/output/shape: 1.0}
    gelu-unaligned-float32: {ordinary/output/values: 0.00021, ordinary/gradient/values: 0.00046}
    gelu_tanh-mindspore-float64: {ordinary/output/values: 9.3e-13, ordinary/gradient/values: 6.8e-08,
      scalar/output/values: 9.7e-13, scalar/gradient/values: 1.9e-08, long/output/values: 8.5e-13, long/gradient/values: 5.3e-08,
      strided/output/values: 9.1e-13, strided/gradient/values: 5.3e-08, tiny/output/values: 4.7e-15,
      tiny/gradient/values: 6.0e-08, wide/output/values: 1.7e-13, wide/gradient/values: 1.4e-07, large/output/values: 8.1e-13,
      large/gradient/values: 1.9e-08, ties/output/values: 7.6e-13, ties/gradient/values: 5.3e-08, kinks/output/values: 9.3e-14,
      kinks/gradient/values: 8.1e-08, zeros/output/values: 7.6e-13, zeros/gradient/values: 3.9e-08,
      nan/output/values: 9.1e-13, nan/gradient/values: 5.1e-08, inf/output/values: 8.4e-13, inf/gradient/values: 5.5e-08}
    grid_sample-mindspore-float64: {ordinary/output/values: 3.0e-07, scalar/output/values: 4.4e-08,
      empty: 1.0, long/output/values: 5.9e-05, strided/output/values: 2.8e-07, tiny/output/values: 2.9e-07,
      wide/output/values: 3.7e-07, large/output/values: 3.7e-07, offset/output/values: 9.6e-08, ties/output/values: 2.7e-07,
      kinks/output/values: 2.4e-07, zeros/output/values: 1.6e-07, nan/output/values: 2.8e-07, inf/output/values: 3.4e-07}
    grid_sample-mint-float64: {ordinary/output/values: 3.0e-07, scalar/output/values: 4.4e-08, empty: 1.0,
      long/output/values: 5.9e-05, strided/output/values: 2.8e-07, tiny/output/values: 2.9e-07, wide/output/values: 3.7e-07,
      large/output/values: 3.7e-07, offset/output/values: 9.6e-08, ties/output/values: 2.7e-07, kinks/output/values: 2.4e-07,
      zeros/output/values: 1.6e-07, nan/output/values: 2.8e-07, inf/output/values: 3.4e-07}
    group_norm-mindspore-float16: {empty: 1.0, inf/gradient/nan_inf: 0.0049}
    group_norm-mindspore-float32: {empty: 1.0, inf/gradient/nan_inf: 0.0049}
    group_norm-mindspore-float64: {ordinary/output/values: 1.3e-13, ordinary/gradient/values: 1.9e-13,
      scalar/output/values: 2.6e-13, scalar/gradient/values: 1.4e-12, empty: 1.0, long/output/values: 1.2e-13,
      long/gradient/values: 1.3e-13, strided/output/values: 1.1e-13, strided/gradient/values: 1.5e-13,
      tiny/output/values: 6.2e-09, tiny/gradient/values: 1.3e-08, wide/output/values: 6.7e-15, wide/gradient/values: 8.1e-15,
      offset/gradient/values: 1.4e-13, ties/output/values: 6.5e-14, ties/gradient/values: 8.6e-14, zeros/gradient/values: 1.3e-08,
      zeros/output/values: 2.4e-13, inf/gradient/nan_inf: 0.0049}
    group_norm-mint-float16: {empty: 1.0, inf/gradient/nan_inf: 0.0049}
    group_norm-mint-float32: {empty: 1.0, inf/gradient/nan_inf: 0.0049}
    group_norm-mint-float64: {ordinary/output/values: 1.3e-13, ordinary/gradient/values: 1.9e-13, scalar/output/values: 2.6e-13,
      scalar/gradient/values: 1.4e-12, empty: 1.0, long/output/values: 1.2e-13, long/gradient/values: 1.3e-13,
      strided/output/values: 1.1e-13, strided/gradient/values: 1.5e-13, tiny/output/values: 6.2e-09,
      tiny/gradient/values: 1.3e-08, wide/output/values: 6.7e-15, wide/gradient/values: 8.1e-15, offset/gradient/values: 1.4e-13,
      ties/output/values: 6.5e-14, ties/gradient/values: 8.6e-14, zeros/gradient/values: 1.3e-08, zeros/output/values: 2.4e-13,
      inf/gradient/nan_inf: 0.0049}
    hardshrink-mindspore-float16: {nan/output/nan_inf: 0.031}
    hardshrink-mindspore-float32: {nan/output/nan_inf: 0.031}
    hardshrink-mint-float16: {nan/output/nan_inf: 0.031}
    hardshrink-mint-float32: {nan/output/nan_inf: 0.031}
    hardsigmoid-mindspore-float64: {ordinary/gradient/values: 3.0e-08, scalar/gradient/values: 3.0e-08,
      long/gradient/values: 3.0e-08, strided/gradient/values: 3.0e-08, tiny/gradient/values: 3.0e-08,
      wide/gradient/values: 3.0e-08, large/gradient/values: 3.0e-08, ties/gradient/values: 3.0e-08,
      kinks/gradient/values: 3.0e-08, zeros/gradient/values: 3.0e-08, nan/gradient/values: 3.0e-08,
      inf/gradient/values: 3.0e-08}
    hardsigmoid-mint-float64: {ordinary/gradient/values: 3.0e-08, scalar/gradient/values: 3.0e-08, long/gradient/values: 3.0e-08,
      strided/gradient/values: 3.0e-08, tiny/gradient/values: 3.0e-08, wide/gradient/values: 3.0e-08,
      large/gradient/values: 3.0e-08, ties/gradient/values: 3.0e-08, kinks/gradient/values: 3.0e-08,
      zeros/gradient/values: 3.0e-08, nan/gradient/values: 3.0e-08, inf/gradient/values: 3.0e-08}
    hardswish-mindspore-float16: {kinks/gradient/values: 0.25, inf/output/nan_inf: 0.07}
    hardswish-mindspore-float32: {kinks/gradient/values: 0.25, inf/output/nan_inf: 0.07}
    hardswish-mindspore-float64: {kinks/gradient/values: 0.25, inf/output/nan_inf: 0.07}
    hardswish-mint-float16: {kinks/gradient/values: 0.25, inf/output/nan_inf: 0.07}
    hardswish-mint-float32: {kinks/gradient/values: 0.25, inf/output/nan_inf: 0.07}
    hardswish-mint-float64: {kinks/gradient/values: 0.25, inf/output/nan_inf: 0.07}
    hardtanh-mindspore-float16: {long/gradient/values: 0.027, kinks/gradient/values: 0.46, nan/output/nan_inf: 0.031}
    hardtanh-mindspore-float32: {kinks/gradient/values: 0.46, nan/output/nan_inf: 0.031}
    hardtanh-mindspore-float64: {kinks/gradient/values: 0.46, nan/output/nan_inf: 0.031}
    huber_loss-mindspore-float16: {empty: 1.0, inf/gradient/nan_inf: 0.063}
    huber_loss-mindspore-float32: {empty: 1.0, inf/gradient/nan_inf: 0.063}
    huber_loss-mindspore-float64: {ordinary/output/values: 1.2e-08, ordinary/gradient/values: 4.3e-08,
      scalar/output/values: 2.7e-08, empty: 1.0, long/output/values: 7.0e-08, long/gradient/values: 3.1e-09,
      strided/output/values: 7.0e-08, strided/gradient/values: 3.7e-08, tiny/output/values: 3.3e-08,
      tiny/gradient/values: 7.5e-09, wide/output/values: 4.5e-08, wide/gradient/values: 3.0e-08, large/output/values: 1.7e-08,
      large/gradient/values: 1.4e-08, offset/output/values: 1.9e-08, offset/gradient/values: 3.0e-08,
      ties/output/values: 4.1e-08, ties/gradient/values: 3.7e-08, kinks/output/values: 2.7e-08, kinks/gradient/values: 7.5e-09,
      zeros/output/values: 2.3e-08, zeros/gradient/values: 3.7e-08, nan/gradient/values: 3.0e-08, inf/gradient/values: 3.7e-08,
      inf/gradient/nan_inf: 0.063}
    hypot-mindspore-float64: {ordinary/gradient/values: 5.2e-08, broadcast/gradient/values: 4.6e-06,
      scalar/gradient/values: 4.2e-08, long/gradient/values: 4.7e-08, strided/gradient/values: 4.9e-08,
      tiny/gradient/values: 4.8e-08, wide/gradient/values: 4.8e-08, large/gradient/values: 4.5e-08,
      offset/gradient/values: 4.9e-08, ties/gradient/values: 4.8e-08, kinks/gradient/values: 3.8e-08,
      zeros/gradient/values: 2.7e-08, nan/gradient/values: 4.5e-08, inf/gradient/values: 5.1e-08}
    index-mindspore-float16: {empty: 1.0}
    index-mindspore-float32: {empty: 1.0}
    index-mindspore-float64: {empty: 1.0}
    index_select-mindspore-float16: {empty: 1.0}
    index_select-mindspore-float32: {empty: 1.0}
    index_select-mindspore-float64: {empty: 1.0}
    interpolate_area-mindspore-float16: {empty: 1.0}
    interpolate_area-mindspore-float32: {empty: 1.0}
    interpolate_area-mindspore-float64: {empty: 1.0}
    interpolate_bicubic-mindspore-float16: {ordinary/output/values: 0.084, ordinary/gradient/values: 0.086,
      scalar/output/values: 0.039, scalar/gradient/values: 0.013, empty: 1.0, long/output/values: 0.075,
      long/gradient/values: 0.072, strided/output/values: 0.084, strided/gradient/values: 0.087, tiny/output/values: 0.083,
      tiny/gradient/values: 0.083, wide/output/values: 0.083, wide/gradient/values: 0.084, large/output/values: 0.078,
      large/gradient/values: 0.079, offset/gradient/values: 0.08, ties/output/values: 0.079, ties/gradient/values: 0.083,
      kinks/output/values: 0.09, kinks/gradient/values: 0.083, zeros/gradient/values: 0.083, zeros/output/values: 0.084,
      nan/output/values: 0.085, nan/gradient/values: 0.086, inf/output/values: 0.08, inf/gradient/values: 0.087}
    interpolate_bicubic-mindspore-float32: {ordinary/output/values: 0.084, ordinary/gradient/values: 0.086,
      scalar/output/values: 0.039, scalar/gradient/values: 0.013, empty: 1.0, long/output/values: 0.075,
      long/gradient/values: 0.072, strided/output/values: 0.084, strided/gradient/values: 0.087, tiny/output/values: 0.084,
      tiny/gradient/values: 0.083, wide/output/values: 0.083, wide/gradient/values: 0.084, large/output/values: 0.078,
      large/gradient/values: 0.079, offset/output/values: 0.00071, offset/gradient/values: 0.08, ties/output/values: 0.079,
      ties/gradient/values: 0.083, kinks/output/values: 0.09, kinks/gradient/values: 0.083, zeros/gradient/values: 0.083,
      zeros/output/values: 0.084, nan/output/values: 0.085, nan/gradient/values: 0.086, inf/output/values: 0.08,
      inf/gradient/values: 0.087}
    interpolate_bicubic-mindspore-float64: {ordinary/output/values: 0.084, ordinary/gradient/values: 0.086,
      scalar/output/values: 0.039, scalar/gradient/values: 0.013, empty: 1.0, long/output/values: 0.075,
      long/gradient/values: 0.072, strided/output/values: 0.084, strided/gradient/values: 0.087, tiny/output/values: 0.084,
      tiny/gradient/values: 0.083, wide/output/values: 0.083, wide/gradient/values: 0.084, large/output/values: 0.078,
      large/gradient/values: 0.079, offset/output/values: 0.00071, offset/gradient/values: 0.08, ties/output/values: 0.079,
      ties/gradient/values: 0.083, kinks/output/values: 0.09, kinks/gradient/values: 0.083, zeros/gradient/values: 0.083,
      zeros/output/values: 0.084, nan/output/values: 0.085, nan/gradient/values: 0.086, inf/output/values: 0.08,
      inf/gradient/values: 0.087}
    interpolate_bilinear-mindspore-float16: {nan/output/nan_inf: 0.013, inf/output/nan_inf: 0.18}
    interpolate_bilinear-mindspore-float32: {nan/output/nan_inf: 0.013, inf/output/nan_inf: 0.18}
    interpolate_bilinear-mindspore-float64: {ordinary/output/values: 2.4e-07, ordinary/gradient/values: 2.3e-07,
      scalar/output/values: 1.1e-07, scalar/gradient/values: 4.5e-08, empty: 1.0, long/output/values: 6.0e-05,
      long/gradient/values: 5.4e-05, strided/output/values: 2.5e-07, strided/gradient/values: 2.7e-07,
      tiny/output/values: 4.8e-07, tiny/gradient/values: 4.9e-07, wide/output/values: 4.4e-07, wide/gradient/values: 4.5e-07,
      large/output/values: 2.5e-07, large/gradient/values: 2.7e-07, offset/output/values: 1.9e-09, offset/gradient/values: 2.7e-07,
      ties/output/values: 2.4e-07, ties/gradient/values: 2.7e-07, kinks/output/values: 4.6e-07, kinks/gradient/values: 4.6e-07,
      zeros/gradient/values: 2.7e-07, zeros/output/values: 2.4e-07, nan/output/nan_inf: 0.013, nan/output/values: 2.4e-07,
      inf/output/nan_inf: 0.18, inf/output/values: 2.6e-07}
    interpolate_bilinear-unaligned-float32: {ordinary/output/values: 0.54, ordinary/gradient/values: 0.53}
    interpolate_bilinear_corners-mindspore-float16: {nan/output/nan_inf: 0.019, inf/output/nan_inf: 0.16}
    interpolate_bilinear_corners-mindspore-float32: {nan/output/nan_inf: 0.019, inf/output/nan_inf: 0.16}
    interpolate_bilinear_corners-mindspore-float64: {ordinary/output/values: 2.6e-07, ordinary/gradient/values: 1.4e-07,
      scalar/output/values: 5.9e-08, scalar/gradient/values: 2.5e-08, long/output/values: 6.8e-05, long/gradient/values: 2.6e-05,
      strided/output/values: 2.2e-07, strided/gradient/values: 2.3e-07, tiny/output/values: 3.1e-07,
      tiny/gradient/values: 2.8e-07, wide/output/values: 3.3e-07, wide/gradient/values: 2.2e-07, large/output/values: 2.2e-07,
      large/gradient/values: 2.3e-07, offset/output/values: 1.7e-09, offset/gradient/values: 2.3e-07,
      ties/output/values: 2.1e-07, ties/gradient/values: 2.3e-07, kinks/output/values: 3.3e-07, kinks/gradient/values: 2.2e-07,
      zeros/gradient/values: 2.3e-07, zeros/output/values: 2.4e-07, nan/output/nan_inf: 0.019, nan/output/values: 2.6e-07,
      inf/output/nan_inf: 0.16, inf/output/values: 2.7e-07}
    interpolate_linear-mindspore-float16: {inf/output/nan_inf: 0.074}
    interpolate_linear-mindspore-float32: {inf/output/nan_inf: 0.074}
    interpolate_linear-mindspore-float64: {long/output/values: 4.3e-13, long/gradient/values: 3.0e-13,
      inf/output/nan_inf: 0.074}
    interpolate_nearest-mint-float16: {empty: 1.0}
    interpolate_nearest-mint-float32: {empty: 1.0}
    interpolate_nearest-mint-float64: {empty: 1.0}
    kl_div-mindspore-float16: {nan/output/nan_inf: 1.0}
    kl_div-mindspore-float32: {nan/output/nan_inf: 1.0}
    kl_div-mindspore-float64: {nan/output/nan_inf: 1.0}
    l1_loss-mindspore-float16: {empty: 1.0}
    l1_loss-mindspore-float32: {empty: 1.0}
    l1_loss-mindspore-float64: {ordinary/output/values: 6.0e-08, ordinary/gradient/values: 4.3e-08,
      scalar/output/values: 2.8e-08, long/output/values: 6.0e-08, long/gradient/values: 3.1e-09, strided/output/values: 7.2e-08,
      strided/gradient/values: 3.7e-08, tiny/output/values: 7.5e-08, tiny/gradient/values: 7.5e-09,
      wide/output/values: 6.2e-08, wide/gradient/values: 3.0e-08, large/output/values: 3.3e-08, large/gradient/values: 1.4e-08,
      offset/output/values: 1.9e-08, offset/gradient/values: 3.0e-08, ties/output/values: 4.1e-08, ties/gradient/values: 3.7e-08,
      kinks/output/values: 2.5e-08, kinks/gradient/values: 7.5e-09, zeros/output/values: 4.6e-08, zeros/gradient/values: 3.7e-08,
      nan/gradient/values: 3.0e-08, inf/gradient/values: 3.7e-08, empty: 1.0}
    leaky_relu-mindspore-float16: {kinks/gradient/values: 0.25, zeros/gradient/values: 1.0}
    leaky_relu-mindspore-float32: {kinks/gradient/values: 0.25, zeros/gradient/values: 1.0}
    leaky_relu-mindspore-float64: {ordinary/output/values: 2.4e-10, ordinary/gradient/values: 2.4e-10,
      long/output/values: 2.2e-10, long/gradient/values: 2.2e-10, strided/output/values: 2.4e-10, strided/gradient/values: 2.3e-10,
      tiny/output/values: 2.1e-10, tiny/gradient/values: 2.2e-10, wide/output/values: 2.2e-10, wide/gradient/values: 2.1e-10,
      large/output/values: 2.2e-10, large/gradient/values: 2.3e-10, ties/output/values: 1.5e-10, ties/gradient/values: 1.6e-10,
      kinks/output/values: 2.2e-10, kinks/gradient/values: 0.25, zeros/gradient/values: 1.0, zeros/output/values: 1.9e-10,
      nan/output/values: 2.3e-10, nan/gradient/values: 2.1e-10, inf/output/values: 2.1e-10, inf/gradient/values: 2.7e-10}
    leaky_relu-unaligned-float32: {ordinary/output/values: 0.2, ordinary/gradient/values: 0.21}
    lerp-mindspore-float16: {ordinary/gradient/dtype: 1.0}
    lerp-mint-float16: {ordinary/gradient/dtype: 1.0}
    linear-mindspore-float16: {empty: 1.0}
    linear-mindspore-float32: {empty: 1.0}
    linear-mindspore-float64: {empty: 1.0}
    log-mindspore-float16: {zeros/gradient/nan_inf: 0.37}
    log-mindspore-float32: {zeros/gradient/nan_inf: 0.37}
    log-mindspore-float64: {zeros/gradient/nan_inf: 0.37}
    log-mint-float16: {zeros/gradient/nan_inf: 0.37}
    log-mint-float32: {zeros/gradient/nan_inf: 0.37}
    log-mint-float64: {zeros/gradient/nan_inf: 0.37}
    log10-mindspore-float16: {zeros/gradient/nan_inf: 0.37}
    log10-mindspore-float32: {zeros/gradient/nan_inf: 0.37}
    log10-mindspore-float64: {zeros/gradient/nan_inf: 0.37}
    log1p-mindspore-float16: {tiny/output/values: 0.87}
    log1p-mindspore-float32: {tiny/output/values: 0.28}
    log1p-mindspore-float64: {tiny/output/values: 5.0e-10}
    log1p-mint-float16: {tiny/output/values: 0.87}
    log1p-mint-float32: {tiny/output/values: 0.28}
    log1p-mint-float64: {tiny/output/values: 5.0e-10}
    log2-mindspore-float16: {zeros/gradient/nan_inf: 0.37}
    log2-mindspore-float32: {zeros/gradient/nan_inf: 0.37}
    log2-mindspore-float64: {zeros/gradient/nan_inf: 0.37}
    log_softmax-mindspore-float16: {nan/output/nan_inf: 0.15, inf/output/nan_inf: 0.076}
    log_softmax-mindspore-float32: {nan/output/nan_inf: 0.15, inf/output/nan_inf: 0.076}
    log_softmax-mindspore-float64: {ordinary/output/values: 8.7e-07, ordinary/gradient/values: 1.1e-06,
      long/output/values: 3.2e-07, long/gradient/values: 3.9e-08, strided/output/values: 8.5e-07, strided/gradient/values: 1.2e-06,
      tiny/output/values: 4.7e-07, tiny/gradient/values: 3.8e-07, wide/output/values: 2.7e-07, wide/gradient/values: 1.7e-06,
      large/output/values: 4.1e-08, large/gradient/values: 4.7e-07, offset/output/values: 1.2e-06, offset/gradient/values: 1.3e-06,
      ties/output/values: 7.7e-07, ties/gradient/values: 1.1e-06, kinks/output/values: 1.5e-07, kinks/gradient/values: 1.3e-06,
      zeros/output/values: 1.1e-06, zeros/gradient/values: 1.0e-06, nan/output/nan_inf: 0.15, nan/output/values: 8.7e-07,
      inf/output/values: 1.0e-06, inf/gradient/values: 1.3e-06, inf/output/nan_inf: 0.076}
    logaddexp-mindspore-float16: {inf/output/nan_inf: 0.022}
    logaddexp-mindspore-float32: {inf/output/nan_inf: 0.022}
    logaddexp-mindspore-float64: {inf/output/nan_inf: 0.022}
    logsigmoid-mindspore-float16: {wide/output/nan_inf: 0.063, large/output/nan_inf: 0.48, large/output/values: 0.12,
      kinks/output/nan_inf: 0.055}
    logsigmoid-mindspore-float32: {large/output/nan_inf: 0.36, large/output/values: 1.0}
    logsigmoid-mindspore-float64: {large/output/nan_inf: 0.25, offset/output/values: 1.0, offset/gradient/values: 1.0}
    logsumexp-mindspore-float16: {inf/output/nan_inf: 0.098, empty: 1.0}
    logsumexp-mindspore-float32: {empty: 1.0, inf/output/nan_inf: 0.098}
    logsumexp-mindspore-float64: {empty: 1.0, long/gradient/values: 1.2e-13, inf/output/nan_inf: 0.098}
    masked_attention-mindspore-float16: {ordinary/output/nan_inf: 0.19, scalar/output/nan_inf: 1.0,
      long/output/nan_inf: 0.17, wide/gradient/values: 0.051, large/output/nan_inf: 0.5, kinks/gradient/values: 0.051,
      nan/output/nan_inf: 0.051, inf/output/nan_inf: 0.011}
    masked_attention-mindspore-float32: {scalar/gradient/raises: 1.0, nan/output/nan_inf: 0.051, inf/output/nan_inf: 0.011,
      ordinary/output/varies: 1.0, long/output/varies: 1.0}
    masked_attention-mindspore-float64: {ordinary/output/nan_inf: 0.19, scalar/output/nan_inf: 1.0,
      long/output/nan_inf: 0.17, wide/gradient/values: 5.8e-14, kinks/gradient/values: 3.6e-14, nan/output/nan_inf: 0.051,
      inf/output/nan_inf: 0.011}
    masked_fill-mindspore-float64: {ordinary/output/values: 9.9e-09, long/output/values: 9.2e-09, strided/output/values: 9.5e-09,
      tiny/output/values: 1.1e-11, wide/output/values: 2.3e-08, large/output/values: 2.4e-08, offset/output/values: 2.1e-08,
      zeros/output/values: 7.7e-09, nan/output/values: 9.6e-09, inf/output/values: 1.0e-08}
    matmul-mindspore-float16: {empty: 1.0}
    matmul-mindspore-float32: {empty: 1.0}
    matmul-mindspore-float64: {empty: 1.0}
    matmul-mint-float16: {empty: 1.0}
    matmul-mint-float32: {empty: 1.0}
    matmul-mint-float64: {empty: 1.0}
    matmul_vector-mindspore-float16: {empty: 1.0}
    matmul_vector-mindspore-float32: {empty: 1.0}
    matmul_vector-mindspore-float64: {empty: 1.0}
    matmul_vector-mint-float16: {empty: 1.0}
    matmul_vector-mint-float32: {empty: 1.0}
    matmul_vector-mint-float64: {empty: 1.0}
    max-mindspore-float16: {empty: 1.0, nan/output/nan_inf: 0.17, nan/output/values: 0.21}
    max-mindspore-float32: {empty: 1.0, nan/output/nan_inf: 0.17, nan/output/values: 0.21}
    max-mindspore-float64: {empty: 1.0, nan/output/nan_inf: 0.17, nan/output/values: 0.21}
    max-mint-float16: {empty: 1.0, nan/output/nan_inf: 0.17, nan/output/values: 0.21}
    max-mint-float32: {empty: 1.0, nan/output/nan_inf: 0.17, nan/output/values: 0.21}
    max-mint-float64: {empty: 1.0, nan/output/nan_inf: 0.17, nan/output/values: 0.21}
    max_all-mindspore-float16: {nan/output/nan_inf: 1.0}
    max_all-mindspore-float32: {nan/output/nan_inf: 1.0}
    max_all-mindspore-float64: {nan/output/nan_inf: 1.0}
    max_all-mint-float16: {nan/output/nan_inf: 1.0}
    max_all-mint-float32: {nan/output/nan_inf: 1.0}
    max_all-mint-float64: {nan/output/nan_inf: 1.0}
    max_all-unaligned-float32: {ordinary/output/shape: 1.0}
    max_pool2d-mindspore-float16: {empty: 1.0, nan/output/nan_inf: 0.12}
    max_pool2d-mindspore-float32: {empty: 1.0, nan/output/nan_inf: 0.12}
    max_pool2d-mindspore-float64: {empty: 1.0, nan/output/nan_inf: 0.12}
    maximum-mindspore-float16: {nan/output/nan_inf: 0.031}
    maximum-mindspore-float32: {nan/output/nan_inf: 0.031}
    maximum-mindspore-float64: {nan/output/nan_inf: 0.031}
    maximum-mint-float16: {nan/output/nan_inf: 0.031}
    maximum-mint-float32: {nan/output/nan_inf: 0.031}
    maximum-mint-float64: {nan/output/nan_inf: 0.031}
    mean-mindspore-float16: {empty: 1.0}
    mean-mindspore-float32: {empty: 1.0}
    mean-mindspore-float64: {empty: 1.0}
    mean-mint-float16: {empty: 1.0}
    mean-mint-float32: {empty: 1.0}
    mean_all-mindspore-float16: {empty: 1.0}
    mean_all-mindspore-float32: {empty: 1.0}
    mean_all-mint-float16: {empty: 1.0}
    mean_all-mint-float32: {empty: 1.0}
    meshgrid-unaligned-float32: {ordinary/output/shape: 0.25, ordinary/output/values: 1.0, ordinary/gradient/values: 1.0}
    min-mindspore-float16: {empty: 1.0, nan/output/nan_inf: 0.17, nan/output/values: 0.21}
    min-mindspore-float32: {empty: 1.0, nan/output/nan_inf: 0.17, nan/output/values: 0.21}
    min-mindspore-float64: {empty: 1.0, nan/output/nan_inf: 0.17, nan/output/values: 0.21}
    min-mint-float16: {empty: 1.0, nan/output/nan_inf: 0.17, nan/output/values: 0.21}
    min-mint-float32: {empty: 1.0, nan/output/nan_inf: 0.17, nan/output/values: 0.21}
    min-mint-float64: {empty: 1.0, nan/output/nan_inf: 0.17, nan/output/values: 0.21}
    minimum-mindspore-float16: {nan/output/nan_inf: 0.031}
    minimum-mindspore-float32: {nan/output/nan_inf: 0.031}
    minimum-mindspore-float64: {nan/output/nan_inf: 0.031}
    minimum-mint-float16: {nan/output/nan_inf: 0.031}
    minimum-mint-float32: {nan/output/nan_inf: 0.031}
    minimum-mint-float64: {nan/output/nan_inf: 0.031}
    mish-mindspore-float16: {large/output/nan_inf: 0.4, offset/output/nan_inf: 1.0, inf/output/nan_inf: 0.017}
    mish-mindspore-float32: {long/gradient/values: 2.1e-06, wide/gradient/values: 0.00015, large/output/nan_inf: 0.41,
      offset/output/nan_inf: 1.0, kinks/gradient/values: 4.8e-05, inf/output/nan_inf: 0.017}
    mish-mindspore-float64: {ordinary/output/values: 2.3e-07, ordinary/gradient/values: 3.7e-07, scalar/output/values: 1.2e-07,
      scalar/gradient/values: 1.6e-08, long/output/values: 2.2e-07, long/gradient/values: 3.7e-07, strided/output/values: 2.3e-07,
      strided/gradient/values: 3.7e-07, tiny/output/values: 7.3e-08, tiny/gradient/values: 1.9e-07,
      wide/output/values: 6.2e-08, wide/gradient/values: 1.9e-07, large/output/nan_inf: 0.41, large/output/values: 1.0,
      offset/output/nan_inf: 1.0, ties/output/values: 1.7e-07, ties/gradient/values: 2.1e-07, kinks/output/values: 2.9e-08,
      kinks/gradient/values: 2.3e-07, zeros/gradient/values: 2.9e-07, zeros/output/values: 1.7e-07,
      nan/output/values: 1.9e-07, nan/gradient/values: 3.0e-07, inf/output/values: 2.0e-07, inf/gradient/values: 4.4e-07,
      inf/output/nan_inf: 0.017}
    mm-mindspore-float16: {empty: 1.0}
    mm-mindspore-float32: {empty: 1.0}
    mm-mindspore-float64: {empty: 1.0}
    mse_loss-mindspore-float16: {empty: 1.0}
    mse_loss-mindspore-float32: {empty: 1.0}
    mse_loss-mindspore-float64: {ordinary/output/values: 7.7e-08, ordinary/gradient/values: 4.3e-08,
      scalar/output/values: 1.2e-08, empty: 1.0, long/output/values: 4.6e-08, long/gradient/values: 3.1e-09,
      strided/output/values: 7.0e-08, strided/gradient/values: 3.7e-08, tiny/output/values: 4.2e-09,
      tiny/gradient/values: 7.5e-09, wide/output/values: 1.6e-08, wide/gradient/values: 3.0e-08, large/output/values: 4.6e-08,
      large/gradient/values: 1.4e-08, offset/output/values: 2.4e-08, offset/gradient/values: 3.0e-08,
      ties/output/values: 1.8e-08, ties/gradient/values: 3.7e-08, kinks/output/values: 3.6e-08, kinks/gradient/values: 7.5e-09,
      zeros/output/values: 7.9e-08, zeros/gradient/values: 3.7e-08, nan/gradient/values: 3.0e-08, inf/gradient/values: 3.7e-08}
    mul_scalar-mindspore-float16: {scalar/output/dtype: 1.0}
    mul_scalar-mindspore-float64: {ordinary/output/values: 1.5e-08, ordinary/gradient/values: 1.5e-08,
      scalar/output/values: 1.5e-08, scalar/gradient/values: 1.5e-08, long/output/values: 1.5e-08, long/gradient/values: 1.5e-08,
      strided/output/values: 1.5e-08, strided/gradient/values: 1.5e-08, tiny/output/values: 1.5e-08,
      tiny/gradient/values: 1.5e-08, wide/output/values: 1.5e-08, wide/gradient/values: 1.5e-08, large/output/values: 1.5e-08,
      large/gradient/values: 1.5e-08, offset/output/values: 1.5e-08, offset/gradient/values: 1.5e-08,
      ties/output/values: 1.5e-08, ties/gradient/values: 1.5e-08, kinks/output/values: 1.5e-08, kinks/gradient/values: 1.5e-08,
      zeros/gradient/values: 1.5e-08, zeros/output/values: 1.5e-08, nan/output/values: 1.5e-08, nan/gradient/values: 1.5e-08,
      inf/output/values: 1.5e-08, inf/gradient/values: 1.5e-08}
    mul_scalar-mint-float64: {ordinary/output/values: 1.5e-08, ordinary/gradient/values: 1.5e-08, scalar/output/values: 1.5e-08,
      scalar/gradient/values: 1.5e-08, long/output/values: 1.5e-08, long/gradient/values: 1.5e-08, strided/output/values: 1.5e-08,
      strided/gradient/values: 1.5e-08, tiny/output/values: 1.5e-08, tiny/gradient/values: 1.5e-08,
      wide/output/values: 1.5e-08, wide/gradient/values: 1.5e-08, large/output/values: 1.5e-08, large/gradient/values: 1.5e-08,
      offset/output/values: 1.5e-08, offset/gradient/values: 1.5e-08, ties/output/values: 1.5e-08, ties/gradient/values: 1.5e-08,
      kinks/output/values: 1.5e-08, kinks/gradient/values: 1.5e-08, zeros/gradient/values: 1.5e-08,
      zeros/output/values: 1.5e-08, nan/output/values: 1.5e-08, nan/gradient/values: 1.5e-08, inf/output/values: 1.5e-08,
      inf/gradient/values: 1.5e-08}
    nansum-mindspore-float16: {empty: 1.0}
    nansum-mindspore-float32: {empty: 1.0}
    nansum-mindspore-float64: {empty: 1.0}
    nansum-mint-float16: {empty: 1.0}
    nansum-mint-float32: {empty: 1.0}
    nansum-mint-float64: {empty: 1.0}
    nll_loss-mindspore-float16: {nan/output/nan_inf: 0.5, inf/output/nan_inf: 0.67}
    nll_loss-mindspore-float32: {nan/output/nan_inf: 0.5, inf/output/nan_inf: 0.67}
    nll_loss-mindspore-float64: {empty: 1.0, nan/output/nan_inf: 0.5, inf/output/nan_inf: 0.67}
    nll_loss-mint-float64: {ordinary/output/values: 3.5e-07, ordinary/gradient/values: 7.5e-09, scalar/output/values: 4.7e-08,
      long/output/values: 3.7e-08, strided/output/values: 1.9e-06, strided/gradient/values: 3.7e-09,
      tiny/output/values: 6.6e-08, tiny/gradient/values: 7.5e-09, wide/output/values: 1.4e-07, wide/gradient/values: 7.5e-09,
      large/output/values: 5.3e-08, large/gradient/values: 7.5e-09, offset/output/values: 6.5e-08, offset/gradient/values: 7.5e-09,
      ties/output/values: 3.3e-08, ties/gradient/values: 3.7e-09, kinks/output/values: 3.6e-08, kinks/gradient/values: 7.5e-09,
      zeros/gradient/values: 7.5e-09, zeros/output/values: 5.6e-08, nan/gradient/values: 7.5e-09, nan/output/values: 3.1e-07,
      inf/gradient/values: 3.7e-09}
    nonzero-mindspore-float32: {tiny/output/shape: 0.5}
    nonzero-mint-float32: {tiny/output/shape: 0.5}
    norm-mindspore-float16: {empty: 1.0, zeros/gradient/nan_inf: 0.52}
    norm-mindspore-float32: {empty: 1.0, zeros/output/values: 1.0}
    norm_of_matrix-mindspore-float16: {empty: 1.0, tiny/output/values: 0.043, tiny/gradient/values: 0.045,
      large/output/nan_inf: 1.0, offset/output/nan_inf: 1.0, zeros/gradient/nan_inf: 0.5}
    norm_of_matrix-mindspore-float32: {empty: 1.0, zeros/gradient/nan_inf: 0.5}
    norm_of_matrix-mindspore-float64: {empty: 1.0, zeros/gradient/nan_inf: 0.5}
    norm_of_matrix-unaligned-float32: {ordinary/output/values: 0.59, ordinary/gradient/values: 1.0}
    normalize-mindspore-float16: {ordinary/output/raises: 1.0}
    normalize-mindspore-float32: {empty: 1.0, zeros/gradient/values: 1.0, nan/output/nan_inf: 0.48}
    normalize-mindspore-float64: {empty: 1.0, zeros/gradient/values: 1.0, nan/output/nan_inf: 0.48}
    normalize-unaligned-float32: {ordinary/output/values: 0.41, ordinary/gradient/values: 0.62}
    one_hot-mindspore-int64: {empty: 1.0}
    outer-mindspore-float64: {empty: 1.0}
    pad-mindspore-float16: {empty: 1.0}
    pad-mindspore-float32: {empty: 1.0}
    pad-mindspore-float64: {empty: 1.0}
    pad-unaligned-float32: {ordinary/output/shape: 1.0}
    pad_reflect-mindspore-float16: {empty: 1.0}
    pad_reflect-mindspore-float32: {empty: 1.0}
    pad_reflect-mindspore-float64: {empty: 1.0}
    pad_replicate-mindspore-float16: {empty: 1.0}
    pad_replicate-mindspore-float32: {empty: 1.0}
    pad_replicate-mindspore-float64: {empty: 1.0}
    pixel_shuffle-unaligned-float32: {ordinary/output/values: 1.0, ordinary/gradient/values: 1.0}
    pixel_unshuffle-mindspore-bfloat16: {empty: 1.0}
    pixel_unshuffle-mindspore-float16: {empty: 1.0}
    pixel_unshuffle-mindspore-float32: {empty: 1.0}
    pixel_unshuffle-mindspore-float64: {empty: 1.0}
    pow-mindspore-float16: {kinks/gradient/nan_inf: 0.0035, zeros/gradient/nan_inf: 0.12}
    pow-mindspore-float32: {kinks/gradient/nan_inf: 0.0035, zeros/gradient/nan_inf: 0.12}
    pow-mindspore-float64: {kinks/gradient/nan_inf: 0.0035, zeros/gradient/nan_inf: 0.12}
    pow-mint-float16: {kinks/gradient/nan_inf: 0.0035, zeros/gradient/nan_inf: 0.12}
    pow-mint-float32: {kinks/gradient/nan_inf: 0.0035, zeros/gradient/nan_inf: 0.12}
    pow-mint-float64: {kinks/gradient/nan_inf: 0.0035, zeros/gradient/nan_inf: 0.12}
    prod-mindspore-float16: {empty: 1.0}
    prod-mindspore-float32: {empty: 1.0, tiny/gradient/values: 1.0}
    prod-mindspore-float64: {empty: 1.0}
    prod-mint-float16: {empty: 1.0}
    prod-mint-float32: {empty: 1.0, tiny/gradient/values: 1.0}
    prod-mint-float64: {empty: 1.0}
    relu-mindspore-float16: {nan/output/nan_inf: 0.031}
    relu-mindspore-float32: {nan/output/nan_inf: 0.031}
    relu-mindspore-float64: {nan/output/nan_inf: 0.031}
    relu-mint-float16: {nan/output/nan_inf: 0.031}
    relu-mint-float32: {nan/output/nan_inf: 0.031}
    relu-mint-float64: {nan/output/nan_inf: 0.031}
    relu6-mindspore-float16: {kinks/gradient/values: 0.44, nan/output/nan_inf: 0.031}
    relu6-mindspore-float32: {kinks/gradient/values: 0.44, nan/output/nan_inf: 0.031}
    remainder-mindspore-bfloat16: {zeros/gradient/nan_inf: 0.064, inf/output/nan_inf: 0.03}
    remainder-mindspore-float16: {offset/output/nan_inf: 0.0028, zeros/gradient/nan_inf: 0.064, inf/output/nan_inf: 0.03}
    remainder-mindspore-float32: {zeros/gradient/nan_inf: 0.064, inf/output/nan_inf: 0.03}
    remainder-mindspore-float64: {zeros/gradient/nan_inf: 0.064, inf/output/nan_inf: 0.03}
    remainder-mint-bfloat16: {zeros/gradient/nan_inf: 0.064, inf/output/nan_inf: 0.03}
    remainder-mint-float16: {offset/output/nan_inf: 0.0028, zeros/gradient/nan_inf: 0.064, inf/output/nan_inf: 0.03}
    remainder-mint-float32: {zeros/gradient/nan_inf: 0.064, inf/output/nan_inf: 0.03}
    remainder-mint-float64: {zeros/gradient/nan_inf: 0.064, inf/output/nan_inf: 0.03}
    remainder-unaligned-float32: {ordinary/output/values: 1.0}
    scaled_dot_product_attention-mindspore-float16: {scalar/gradient/raises: 1.0, large/output/nan_inf: 0.5,
      inf/output/nan_inf: 0.042}
    scaled_dot_product_attention-mindspore-float32: {scalar/gradient/raises: 1.0, inf/output/varies: 1.0}
    scaled_dot_product_attention-mindspore-float64: {scalar/gradient/raises: 1.0, wide/gradient/values: 1.0e-13,
      large/gradient/values: 1.0, offset/gradient/values: 6.4e-14, kinks/gradient/values: 1.1e-13, inf/output/nan_inf: 0.0015}
    scatter-mindspore-float16: {empty: 1.0}
    scatter-mindspore-float32: {empty: 1.0}
    scatter-mindspore-float64: {empty: 1.0}
    scatter-mint-float16: {empty: 1.0}
    scatter-mint-float32: {empty: 1.0}
    scatter-mint-float64: {empty: 1.0}
    selu-mindspore-float16: {ordinary/gradient/values: 0.53, long/gradient/values: 0.5, strided/gradient/values: 0.54,
      tiny/gradient/values: 0.34, wide/gradient/values: 0.68, large/gradient/values: 0.77, ties/gradient/values: 0.5,
      kinks/gradient/values: 0.59, zeros/gradient/values: 0.43, nan/gradient/values: 0.49, inf/gradient/values: 0.55}
    selu-mindspore-float32: {ordinary/gradient/values: 0.53, long/gradient/values: 0.5, strided/gradient/values: 0.54,
      tiny/gradient/values: 0.34, wide/gradient/values: 0.68, large/gradient/values: 0.77, ties/gradient/values: 0.5,
      kinks/gradient/values: 0.59, zeros/gradient/values: 0.43, nan/gradient/values: 0.49, inf/gradient/values: 0.55}
    selu-mindspore-float64: {ordinary/output/values: 2.3e-08, ordinary/gradient/values: 0.53, scalar/output/values: 7.0e-09,
      long/output/values: 2.1e-08, long/gradient/values: 0.5, strided/output/values: 2.1e-08, strided/gradient/values: 0.54,
      tiny/output/values: 3.4e-08, tiny/gradient/values: 0.34, wide/output/values: 9.9e-09, wide/gradient/values: 0.68,
      large/output/values: 7.0e-09, large/gradient/values: 0.77, offset/output/values: 7.0e-09, ties/output/values: 1.2e-08,
      ties/gradient/values: 0.5, kinks/output/values: 7.9e-09, kinks/gradient/values: 0.59, zeros/gradient/values: 0.43,
      zeros/output/values: 1.8e-08, nan/output/values: 2.3e-08, nan/gradient/values: 0.49, inf/output/values: 2.3e-08,
      inf/gradient/values: 0.55}
    sinc-mindspore-float16: {large/output/values: 0.097, large/gradient/values: 0.19, offset/output/values: 0.12}
    sinc-mindspore-float64: {ordinary/gradient/values: 5.6e-14, long/gradient/values: 4.7e-14, tiny/gradient/values: 0.008,
      nan/gradient/values: 6.6e-14}
    sinc-mint-float16: {large/output/values: 0.097, large/gradient/values: 0.19, offset/output/values: 0.12}
    sinc-mint-float64: {ordinary/gradient/values: 5.6e-14, long/gradient/values: 4.7e-14, tiny/gradient/values: 0.008,
      nan/gradient/values: 6.6e-14}
    slice-mindspore-float16: {empty: 1.0}
    slice-mindspore-float32: {empty: 1.0}
    slice-mindspore-float64: {empty: 1.0}
    smooth_l1_loss-unaligned-float32: {ordinary/output/shape: 1.0}
    softmax-mindspore-float32: {nan/output/nan_inf: 0.17, inf/output/nan_inf: 0.076, inf/output/varies: 1.0}
    softmax-mint-float32: {nan/output/nan_inf: 0.17, inf/output/nan_inf: 0.076, inf/output/varies: 1.0}
    softplus-mindspore-float16: {nan/output/nan_inf: 0.031}
    softplus-mindspore-float32: {nan/output/nan_inf: 0.031}
    softplus-mindspore-float64: {ordinary/output/values: 4.8e-07, ordinary/gradient/values: 2.9e-07,
      scalar/output/values: 6.1e-08, scalar/gradient/values: 5.3e-09, long/output/values: 4.7e-07, long/gradient/values: 3.2e-07,
      strided/output/values: 4.6e-07, strided/gradient/values: 3.0e-07, tiny/output/values: 2.6e-07,
      tiny/gradient/values: 3.9e-08, wide/output/values: 1.6e-07, wide/gradient/values: 1.4e-07, large/output/values: 2.7e-09,
      large/gradient/values: 4.2e-08, ties/output/values: 8.1e-07, ties/gradient/values: 2.0e-07, kinks/output/values: 5.4e-08,
      kinks/gradient/values: 1.8e-07, zeros/output/values: 4.2e-07, zeros/gradient/values: 1.8e-07,
      nan/output/nan_inf: 0.031, nan/output/values: 4.5e-07, inf/output/values: 4.7e-07, inf/gradient/values: 2.8e-07}
    softplus-mint-float16: {nan/output/nan_inf: 0.031}
    softplus-mint-float32: {nan/output/nan_inf: 0.031}
    softshrink-mindspore-float16: {nan/output/nan_inf: 0.031}
    softshrink-mindspore-float32: {nan/output/nan_inf: 0.031}
    softshrink-mint-float16: {nan/output/nan_inf: 0.031}
    softshrink-mint-float32: {nan/output/nan_inf: 0.031}
    softsign-mindspore-float64: {large/gradient/values: 1.1e-14, offset/gradient/values: 8.7e-15}
    sort-mindspore-float16: {ordinary/output/dtype: 1.0, empty: 1.0, nan/output/nan_inf: 0.049, nan/output/values: 0.34}
    sort-mindspore-float32: {ordinary/output/dtype: 1.0, empty: 1.0, nan/output/nan_inf: 0.049, nan/output/values: 0.34}
    sort-mindspore-float64: {ordinary/output/values: 3.7e-08, ordinary/output/dtype: 1.0, scalar/output/values: 4.7e-08,
      empty: 1.0, long/output/values: 2.5e-08, strided/output/values: 2.7e-08, tiny/output/values: 2.6e-08,
      wide/output/values: 2.4e-08, large/output/values: 2.3e-08, offset/output/values: 2.2e-08, zeros/output/values: 2.2e-08,
      nan/output/nan_inf: 0.049, nan/output/values: 0.34, inf/output/values: 2.7e-08}
    sort-mindspore-int32: {ordinary/output/dtype: 1.0}
    split-mint-bfloat16: {empty: 1.0}
    split-mint-float16: {empty: 1.0}
    split-mint-float32: {empty: 1.0}
    split-mint-float64: {empty: 1.0}
    stack-mindspore-float16: {empty: 1.0}
    stack-mindspore-float32: {empty: 1.0}
    stack-mindspore-float64: {empty: 1.0}
    std-mindspore-float16: {ties/gradient/nan_inf: 0.01, zeros/gradient/nan_inf: 0.52}
    std-mindspore-float32: {ties/gradient/nan_inf: 0.01, zeros/gradient/nan_inf: 0.52}
    std-mindspore-float64: {ordinary/output/values: 5.1e-08, ordinary/gradient/values: 5.6e-08, long/output/values: 2.5e-08,
      long/gradient/values: 3.1e-08, strided/output/values: 4.6e-08, strided/gradient/values: 6.0e-08,
      tiny/output/values: 5.4e-08, tiny/gradient/values: 6.0e-08, wide/output/values: 4.2e-08, wide/gradient/values: 4.7e-08,
      large/output/values: 4.2e-08, large/gradient/values: 5.8e-08, offset/output/values: 7.9e-07, offset/gradient/values: 6.6e-06,
      ties/output/values: 4.2e-08, ties/gradient/values: 4.7e-08, ties/gradient/nan_inf: 0.01, kinks/output/values: 4.3e-08,
      kinks/gradient/values: 4.3e-08, zeros/gradient/nan_inf: 0.52, zeros/output/values: 3.8e-08, zeros/gradient/values: 4.6e-08,
      nan/output/values: 4.2e-08, nan/gradient/values: 5.2e-08, inf/output/values: 4.8e-08, inf/gradient/values: 6.5e-08}
    std-unaligned-float32: {ordinary/output/values: 0.13, ordinary/gradient/values: 0.13}
    sum-mindspore-float16: {empty: 1.0}
    sum-mindspore-float32: {empty: 1.0}
    sum-mindspore-int32: {empty: 1.0}
    sum-mint-float16: {empty: 1.0}
    sum-mint-float32: {empty: 1.0}
    sum-mint-int32: {empty: 1.0}
    sum_all-mindspore-float16: {empty: 1.0}
    sum_all-mindspore-float32: {empty: 1.0}
    sum_all-mint-float16: {empty: 1.0}
    sum_all-mint-float32: {empty: 1.0}
    sum_first_axis-mindspore-float16: {empty: 1.0}
    sum_first_axis-mindspore-float32: {empty: 1.0}
    sum_first_axis-mindspore-float64: {empty: 1.0}
    sum_first_axis-mint-float16: {empty: 1.0}
    sum_first_axis-mint-float32: {empty: 1.0}
    sum_first_axis-mint-float64: {empty: 1.0}
    tanh-mindspore-float32: {long/gradient/values: 2.9e-05, wide/output/values: 1.9e-05, wide/gradient/values: 0.00015,
      large/output/values: 4.2e-06, large/gradient/values: 8.8e-05, kinks/output/values: 4.8e-06, kinks/gradient/values: 2.2e-05}
    tanh-mint-float32: {long/gradient/values: 2.9e-05, wide/output/values: 1.9e-05, wide/gradient/values: 0.00015,
      large/output/values: 4.2e-06, large/gradient/values: 8.8e-05, kinks/output/values: 4.8e-06, kinks/gradient/values: 2.2e-05}
    tanhshrink-mindspore-float32: {tiny/output/values: 1.0, wide/output/values: 5.5e-06, wide/gradient/values: 4.3e-05,
      large/gradient/values: 1.0e-05, kinks/gradient/values: 1.1e-05}
    tanhshrink-mindspore-float64: {tiny/output/values: 0.0073}
    threshold-mindspore-float16: {nan/output/nan_inf: 0.031}
    threshold-mindspore-float32: {nan/output/nan_inf: 0.031}
    threshold-mindspore-float64: {nan/output/nan_inf: 0.031}
    topk-mindspore-float16: {nan/output/nan_inf: 0.13, nan/output/values: 0.26}
    topk-mindspore-float32: {nan/output/nan_inf: 0.13, nan/output/values: 0.26}
    topk-mindspore-float64: {nan/output/nan_inf: 0.13, nan/output/values: 0.26}
    transpose-unaligned-float32: {ordinary/output/shape: 0.25, ordinary/output/values: 1.0, ordinary/gradient/values: 1.0}
    tril-mindspore-float16: {empty: 1.0}
    tril-mindspore-float32: {empty: 1.0}
    tril-mindspore-float64: {empty: 1.0}
    unfold-mindspore-float16: {empty: 1.0}
    unfold-mindspore-float32: {empty: 1.0}
    unfold-mindspore-float64: {empty: 1.0}
    unique-mindspore-int64: {empty: 1.0}
    unique-unaligned-int64: {ordinary/output/values: 1.0}
    var-mindspore-float16: {tiny/gradient/values: 0.38, large/gradient/nan_inf: 0.46, ties/gradient/nan_inf: 0.01,
      zeros/gradient/nan_inf: 0.52, inf/gradient/nan_inf: 0.28}
    var-mindspore-float32: {ties/gradient/nan_inf: 0.01, zeros/gradient/nan_inf: 0.52, inf/gradient/nan_inf: 0.28}
    var-mindspore-float64: {ordinary/output/values: 1.1e-07, ordinary/gradient/values: 3.6e-08, long/output/values: 5.1e-08,
      long/gradient/values: 6.4e-09, strided/output/values: 1.1e-07, strided/gradient/values: 4.2e-08,
      tiny/output/values: 1.1e-07, tiny/gradient/values: 2.2e-08, wide/output/values: 8.6e-08, wide/gradient/values: 1.8e-08,
      large/output/values: 9.0e-08, large/gradient/values: 3.1e-08, offset/output/values: 1.3e-06, offset/gradient/values: 5.1e-06,
      ties/output/values: 8.5e-08, ties/gradient/values: 1.0e-08, ties/gradient/nan_inf: 0.01, kinks/output/values: 8.4e-08,
      kinks/gradient/values: 1.1e-08, zeros/gradient/nan_inf: 0.52, zeros/output/values: 6.9e-08, zeros/gradient/values: 2.4e-08,
      nan/output/values: 9.0e-08, nan/gradient/values: 2.6e-08, inf/output/values: 9.6e-08, inf/gradient/nan_inf: 0.28,
      inf/gradient/values: 3.1e-08}
    var-unaligned-float32: {ordinary/output/values: 0.25, ordinary/gradient/values: 0.25}
    xlogy-mindspore-float16: {kinks/output/nan_inf: 0.037, zeros/output/nan_inf: 0.47}
    xlogy-mindspore-float32: {kinks/output/nan_inf: 0.037, zeros/output/nan_inf: 0.47}
    xlogy-mindspore-float64: {kinks/output/nan_inf: 0.037, zeros/output/nan_inf: 0.47}
    xlogy-mint-float16: {kinks/output/nan_inf: 0.037, zeros/output/nan_inf: 0.47}
    xlogy-mint-float32: {kinks/output/nan_inf: 0.037, zeros/output/nan_inf: 0.47}
    xlogy-mint-float64: {kinks/output/nan_inf: 0.037, zeros/output/nan_inf: 0.47}
