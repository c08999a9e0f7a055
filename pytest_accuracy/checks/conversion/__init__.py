"""`accuracy.convert`: the baseline's weights as a checkpoint of the target."""
