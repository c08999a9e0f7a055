"""`accuracy.invariants`: one model, held to itself.

`rules` turns each rule into claims that two runs agree, `claims` judges one, and `locating` finds
the module and the line that break it.
"""
