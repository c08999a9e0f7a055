nan_loss: The training loss is NaN or Inf at {count} of the logged points, first at {when}.
nan_masked: The loss drops to exactly 0 at {when}, {count} times in all. That is how the Trainer
  logs a NaN loss.
nan_evaluation: The evaluation loss is NaN or Inf at {count} of the evaluations, first at {when}.
nan_reported: The trainer reports a NaN or Inf loss at {when}.
nan_gradient: The gradient is not finite at {count} logged points from {when} on, and does not
  recover.
rare_overflow: The gradient overflowed at {count} of {of} logged points and recovered, as it does
  under loss scaling.
diverged: The training loss rose from {start:.4g} to {end:.4g}.
spikes: "Spikes in the training loss: {count}. The highest is {peak:.4g} at {when}, against a median
  of {median:.4g}."
norms: The gradient norm peaks at {peak:.3g}, against a median of {median:.3g}.
swings: Late in the run the loss swings by ±{swing:.3g} around {mean:.3g}; it started at
  {start:.3g}.
jumps: The evaluation loss jumps up and back at {places}.
loss_rose: The training loss was lowest, {lowest:.4g}, at {when}, and then rose to {end:.4g}.
evaluation_rose: The evaluation loss was lowest, {lowest:.4g}, at {when}, and then rose to
  {end:.4g}.
kept_falling: Meanwhile the training loss went from {then:.3g} to {end:.3g}.
metric_improved: "Yet {metric} improved from {then:.4g} to {end:.4g} while the evaluation loss rose:
  the model grew overconfident, not less accurate, so choose the checkpoint by {metric}."
metric_fell: Over the same steps {metric} went from {then:.4g} to {end:.4g}.
gap: The training loss fell from {start:.3g} to {train:.3g}, but the evaluation loss stays at
  {held_out:.3g}.
score_gap: "{metric} is {train:.3g} on the training rows and {held_out:.3g} on held-out rows."
flat: The training loss went from {start:.4g} to {end:.4g} over {count} logged points.
chance: Guessing among {classes} classes gives a loss of {chance:.4g}.
high: "The model does not fit its own training rows: the loss went from {start:.4g} to {end:.4g}, a
  drop of {share:.1%}."
still_falling: "It has not levelled off: it fell by {first:.3g} in the first half of training and
  {second:.3g} in the second."
evaluation_ends: The evaluation loss ends at {end:.4g}.
at_chance: The evaluation loss ends at {end:.4g}, and was never better than guessing.
