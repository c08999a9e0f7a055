"""Parity tests of single operators.

`subjects` gives two implementations and `inputs` their cases. `examining` leads them through
`comparing` to a verdict, and through `explaining` to the cause of each gap.
"""
