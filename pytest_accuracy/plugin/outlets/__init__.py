"""Where findings show besides the output folder: the terminal, and what CI systems read."""
