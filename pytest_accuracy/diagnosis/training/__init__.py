"""The causes of a training run that parts from the baseline's."""
