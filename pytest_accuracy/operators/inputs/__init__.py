"""The cases that an operator is run on."""
