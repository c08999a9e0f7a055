"""Explains a fault in the user's code by the difference of the two sides' computations.

1. `difference` walks back from the wrong value and the right one, to the last values that agree.
2. `cuts` finds the earliest expressions that close the gap once they have the baseline's values.
3. `proposals` writes edits there: from `spelling`, `constants`, `shortcuts`, `rearranging` and
   `conditions`, and last the blind `repairs`.
4. `search` makes hypotheses of them, with the words of `rendering`, `wording` and `attention`.

`layers` brings a layer's fault to that search, and `matching` compares the frameworks' operations.
"""
