"""The parts of `accuracy.train` that a live and a recorded baseline share."""
