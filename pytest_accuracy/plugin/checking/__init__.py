"""In the process that runs a test: the marker, the fixture, and results on their way out."""
