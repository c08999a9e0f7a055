"""`pytest-accuracy compare`: one module for each kind of file."""
