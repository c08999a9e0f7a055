"""The typed result model: all that reports and fixes work from. It needs no framework."""
