"""Reading and writing files, within limits and without loss."""
