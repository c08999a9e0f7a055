"""Follows a fallen score to the stage and the line that cost it."""
