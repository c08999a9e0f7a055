"""`accuracy.train`: a short run of both sides' own training steps, judged stage by stage.

In `lockstep` the target follows the baseline, whose `weights` are translated for it. `stages`
judges one step and `run` all of them. `diagnosis` takes the first stage that fails to its `causes`.
A stage is what the result calls a rung: forward, loss, gradients, update and so on.
"""
