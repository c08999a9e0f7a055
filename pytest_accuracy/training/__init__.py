"""Measures two sides' training. diagnosis/training explains what is found here.

One side:   a `recipe` is run by a `trainer`; `watch` and `uses` note each `step` as plain data.
            `replay` repeats a step's passes, and `restoring` undoes it all.
Baseline:   a `course` is its run, live or `recorded`.
Both sides: in `lockstep` the target follows the course, whose weights `counterparts` translates.
            `rungs` judges one step, the `ladder` all of them, and `layerwise` opens one pass.
"""
