"""Goes down to the line of a fault in the code between layers."""
