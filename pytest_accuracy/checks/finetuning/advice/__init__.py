"""What to change, what that would gain, and the next version that has the change."""
