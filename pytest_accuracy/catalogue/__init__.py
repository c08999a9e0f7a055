"""What is known about the frameworks, as data. Finding a fault never depends on it."""
