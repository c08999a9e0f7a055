# operands.py
operand_shape: "{name} of shape {shape}"
strided: " (strided)"

# runner.py
cannot_change: The {side} comes from a file, so it cannot be changed.
cannot_rerun: The {side} comes from a file, so it cannot run again.
cannot_cast: The {side} comes from a file, so it cannot run in {dtype}.
