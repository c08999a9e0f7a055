# Optimizers, by framework family and class. Those that are not listed follow torch's of the same
# name: `mindspore.experimental.optim` and `mindspore.mint.optim` nearly always do.
#   rule:    torch's class for the same method, where the name differs
#   renames: torch's name for a setting -> the argument here. beta1 and beta2 are halves of `betas`
#   state:   torch's name for a piece of state -> the attribute here
#   implied: settings that it has no argument for
#   quirk:   how its update differs from torch's on equal settings
nn.SGD:
  state: {momentum_buffer: accum}
nn.Momentum:
  rule: SGD
  renames: {nesterov: use_nesterov}
  state: {momentum_buffer: moments}
  implied: {dampening: 0}
nn.Adam:
  renames: {amsgrad: use_amsgrad}
  state: {exp_avg: moment1, exp_avg_sq: moment2}
  quirk: adds eps before the bias correction, not after it
nn.AdamWeightDecay:
  rule: AdamW
  state: {exp_avg: moments1, exp_avg_sq: moments2}
  implied: {amsgrad: false}
  quirk: has no bias correction
nn.RMSProp:
  rule: RMSprop
  renames: {alpha: decay, eps: epsilon}
  quirk: starts its mean square accumulator at 1, not 0, and adds eps inside the root
nn.Adagrad:
  renames: {initial_accumulator_value: accum}
  quirk: has no eps, and an initial accumulator of 0.1 by default, not 0
nn.Adadelta:
  renames: {eps: epsilon}
nn.AdaMax:
  rule: Adamax
experimental.optim.SGD:
  state: {momentum_buffer: accum}
experimental.optim.Adam:
  quirk: adds eps before the bias correction, not after it
