"""One module for each kind of cause. Each yields hypotheses about a case."""
