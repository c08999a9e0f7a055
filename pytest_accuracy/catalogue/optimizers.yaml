# Optimizers, by framework family and class. Those that are not listed follow torch's of the same
# name: `mindspore.experimental.optim` and `mindspore.mint.optim` nearly always do.
#   rule:    torch's class for the same method, where the name differs
#   renames: torch's name for a setting -> the argument here. beta1 and beta2 are halves of `betas`
#   state:   torch's name for a piece of state -> the attribute here
#   implied: settings that it has no argument for
#   quirk:   the message that says how its update differs from torch's on equal settings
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
  quirk: catalogue.eps_before_correction
nn.AdamWeightDecay:
  rule: AdamW
  state: {exp_avg: moments1, exp_avg_sq: moments2}
  implied: {amsgrad: false}
  quirk: catalogue.no_bias_correction
nn.RMSProp:
  rule: RMSprop
  renames: {alpha: decay, eps: epsilon}
  quirk: catalogue.accumulator_starts_at_one
nn.Adagrad:
  renames: {initial_accumulator_value: accum}
  quirk: catalogue.no_eps
nn.Adadelta:
  renames: {eps: epsilon}
nn.AdaMax:
  rule: Adamax
experimental.optim.SGD:
  state: {momentum_buffer: accum}
experimental.optim.Adam:
  quirk: catalogue.eps_before_correction
