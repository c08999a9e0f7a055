"""Each module here is registered as a pytest plugin, and adds one feature to the run."""
