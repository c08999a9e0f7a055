"""Each module here adds one feature to the run, through its `pytest_` hook functions."""
