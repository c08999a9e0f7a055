"""From a gap to a small example, a script, and the change that closes it."""
