"""The checks when they write a recording, or have one for their baseline."""
