"""`accuracy.compare`: one forward pass of both sides, layer by layer.

`check` sets the sides up, `judging` reaches the verdict, and `diagnosis` finds the causes. Other
checks call `judging` too, and so does the command line for dumps and recordings.
"""
