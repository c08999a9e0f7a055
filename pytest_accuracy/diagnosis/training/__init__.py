"""Explains a failing training check.

`search` takes the lowest failing rung to its module: `batch`, `dropout`, `loss`, `members`,
`backward` or `handling` (before and after the gradients leave backward), `update`, `buffers`.
Each offers suspects to an `inquiry`, which tries them; `conclusion` words the result.
"""
