accumulation-averages-the-means: fail suspected accumulation - port.py:124
activation-before-the-sum: fail validated code_order blocks.0 port.py:28
adam-betas: fail validated optimizer_argument - port.py:117
adam-eps: fail validated optimizer_argument - port.py:117
adam-for-adamw: fail validated optimizer_rule - port.py:117
adam-without-bias-correction: fail validated optimizer_rule - port.py:117
attention-scaled-by-width: fail validated code_branch layers.1.attention port.py:28
average-pool-for-max-pool: fail validated other_layer pool port.py:48
batchnorm-eps: fail validated argument bn port.py:11
batchnorm-left-training: fail validated mode blocks.2.bn1 -
batchnorm-momentum-read-the-other-way: fail validated argument bn port.py:11
bias-never-loaded: fail validated weight_not_loaded layers.2.up port.py:41
causal-mask-leaks-one-token: fail validated function_argument layers.0.attn port.py:59
causal-padding-on-the-right: fail validated code_swap blocks.0.convolution port.py:28
channels-reversed: fail validated code_removal - port.py:54
clipped-to-another-norm: fail validated function_argument - port.py:93
coarse-tanh-kernel: fail validated coarse_kernel layers.0.act port.py:42
conv-default-has-no-bias: fail validated argument head.conv port.py:34
conv-default-padding: fail validated argument conv port.py:45
convnet-right-padding-as-a-step: pass
convnet-right-same-padding-at-stride-1: pass
convnet-right-training: pass
convnet-right: pass
decoder-right-large-activations: pass
decoder-right-other-arithmetic: pass
decoder-right-other-call-order: pass
decoder-right-training: pass
decoder-right: pass
dropout-given-the-share-to-keep: fail validated argument layers.0.drop port.py:44
dropout-left-in-eval-mode: fail validated mode layers.0.drop -
dropout-left-on: fail validated mode layers.0.drop -
embedding-frozen: fail validated trained_parameters positions port.py:85
encoder-right-deep-and-wide: pass
encoder-right-dropout-rate-unused-in-eval: pass
encoder-right-gelu-spelled-out: pass
encoder-right-other-arithmetic: pass
encoder-right-training: pass
encoder-right: pass
final-norm-never-called: fail validated code_derived blocks.0 port.py:59
first-draft-with-every-default: fail validated argument conv port.py:45
forward-right-gradient-wrong: fail validated hand_written_backward act port.py:36
gate-and-value-swapped: fail validated code_swap blocks.0.convolution port.py:26
gelu-default-is-tanh: fail validated argument layers.0.act port.py:42
gelu-for-silu: fail validated code_function layers.0.mlp port.py:73
gradient-not-stopped: fail validated code_no_stop layers.0.mlp port.py:73
gradient-stopped: fail validated code_stop layers.1 port.py:50
gradients-not-clipped: fail validated gradient_handling - port.py:93
group-norm-with-one-group: fail validated argument blocks.0.convolution.norm port.py:22
half-step-residual-taken-whole: fail validated code_factor blocks.0 port.py:55
hand-written-loss-summed: fail validated code_removal - port.py:94
head-not-tied: fail validated weight_untied lm_head port.py:97
heads-merged-without-transpose: fail validated code_transpose layers.0.attention port.py:32
interpolate-corners: fail validated function_argument head port.py:38
kernel-height-and-width-swapped: fail validated weight_transposed blocks.1.conv2 port.py:84
key-and-value-split-the-other-way: fail validated weight_swapped blocks.0.attention port.py:119
label-smoothing-left-out: fail validated function_argument - port.py:90
labels-and-logits-both-uncut: fail suspected labels - port.py:123
labels-not-shifted: fail validated labels - port.py:123
large-fault-hides-two-small: fail validated code_branch layers.0.attention port.py:28
layernorm-eps-default: fail validated argument norm port.py:58
layernorm-eps-in-one-layer: fail validated argument layers.1.norm1 port.py:40
layers-run-in-reverse: fail validated code_loop - port.py:80
leaky-relu-default-slope: fail validated argument act port.py:47
learning-rate-a-tenth: fail validated learning_rate - port.py:87
logarithm-in-base-ten: fail validated code_function - port.py:75
loss-scale-never-undone: fail validated gradient_handling - port.py:127
loss-summed: fail validated function_argument - port.py:90
lstm-gates-in-another-order: fail validated weight_reordered_0 lstm port.py:120
mask-ignored-in-one-layer: fail validated code_branch layers.2.attention port.py:29
mask-one-frame-too-long: fail validated code_comparison blocks.0.attention port.py:78
nan-from-a-root-at-zero: fail validated code_guard - port.py:55
nesterov-left-out: fail validated optimizer_argument - port.py:84
padding-not-ignored: fail suspected labels - port.py:123
padding-row-gets-a-gradient: fail validated padding_row words port.py:56
parameters-left-out-of-the-optimizer: fail validated trained_parameters head.conv port.py:87
pool-stride-default-changes-the-shape: fail validated argument subsample.1 port.py:66
pooling-counts-the-padding: fail validated code_derived - port.py:83
positions-start-at-one: fail validated code_derived - port.py:63
product-overflows-float16: fail validated narrowing_cast layers.1.mlp port.py:74
residual-dropped: fail validated code_branch layers.1 port.py:50
residual-taken-after-the-norm: fail validated code_variable blocks.0 port.py:57
right-accumulation-in-micro-batches: pass
right-adam-on-gradients-that-are-all-noise: pass
right-decay-added-by-hand: pass
right-dropout-in-training: pass
right-loss-scale: pass
right-schedule: pass
right-train-one-step-cell: pass
rmsnorm-eps: fail validated attribute layers.0.attn_norm port.py:17
rmsprop-starts-at-one: fail validated optimizer_rule - port.py:87
rotary-angles-in-float16: fail validated narrowing_cast rotary port.py:32
rotary-base: fail validated weight_computed rotary port.py:28
rotary-interleaved: fail validated code_derived layers.0.attn port.py:37
running-statistics-never-loaded: fail validated weight_not_loaded bn port.py:11
schedule-never-stepped: fail suspected schedule - port.py:117
schedule-parts-late: fail validated function_argument - port.py:118
sgd-does-not-decay-norms: fail validated optimizer_argument norm port.py:84
shared-heads-tiled: fail validated code_derived layers.0.attn port.py:42
sinusoids-joined-not-interleaved: fail validated weight_computed - port.py:68
softmax-axis: fail validated function_argument layers.0.attention port.py:30
speech-right-padded-inside-then-cut: pass
speech-right: pass
square-weight-transposed: fail validated weight_transposed layers.1.attention.out port.py:80
standard-deviation-over-n: fail validated function_argument - port.py:84
three-faults-in-one-step: fail validated function_argument - port.py:90
weights-saved-as-float16: fail validated weight_rounded_float16 words port.py:78
weights-swapped: fail validated weight_swapped layers.0.norm1 port.py:79
zero-times-infinity: fail validated code_constant layers.0.attention port.py:29
