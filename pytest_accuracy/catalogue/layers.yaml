# Built-in layers, under torch's class name. `mindspore.mint.nn` uses torch's names and meanings.
#   mindspore: the class in `mindspore.nn`, where its name differs
#   renames:   torch's argument -> MindSpore's, where the names differ
#   meanings:  arguments whose values must be converted too; layers.py defines each
#   say:       the message that says what the layer is
Linear:
  mindspore: Dense
  renames: {in_features: in_channels, out_features: out_channels, bias: has_bias}
Embedding:
  renames: {num_embeddings: vocab_size, embedding_dim: embedding_size}
Conv1d: &conv
  renames: {groups: group, bias: has_bias}
  meanings: [padding_by_edge]
Conv2d: *conv
Conv3d: *conv
ConvTranspose1d: {<<: *conv, mindspore: Conv1dTranspose}
ConvTranspose2d: {<<: *conv, mindspore: Conv2dTranspose}
ConvTranspose3d: {<<: *conv, mindspore: Conv3dTranspose}
MaxPool1d: &max_pool {meanings: [padding_by_axis], say: catalogue.max_pooling}
MaxPool2d: *max_pool
MaxPool3d: *max_pool
AvgPool1d: &average_pool {meanings: [padding_by_axis], say: catalogue.average_pooling}
AvgPool2d: *average_pool
AvgPool3d: *average_pool
LayerNorm:
  renames: {eps: epsilon}
BatchNorm1d: &batch_norm {meanings: [momentum_of_the_old_value]}
BatchNorm2d: *batch_norm
BatchNorm3d: *batch_norm
GroupNorm: {}
GELU:
  meanings: [tanh_form]
LeakyReLU:
  renames: {negative_slope: alpha}
Softmax: &over_axis
  renames: {dim: axis}
LogSoftmax: *over_axis
Softmin: *over_axis
GLU: *over_axis
Hardswish: {mindspore: HSwish}
Hardsigmoid: {mindspore: HSigmoid}
Hardshrink: {mindspore: HShrink}
Softshrink: {mindspore: SoftShrink}
Dropout:
  meanings: [keep_probability]
MultiheadAttention:
  renames: {bias: has_bias}
LSTM: &recurrent
  renames: {bias: has_bias}
GRU: *recurrent
RNN: *recurrent
SmoothL1Loss: {}
CrossEntropyLoss: {}
