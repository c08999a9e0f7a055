"""Writes the `compare` calls that repeat a derived input."""

from __future__ import annotations

from pytest_accuracy.checks.variations import drawing
from pytest_accuracy.checks.variations.example import Example
from pytest_accuracy.checks.variations.variation import Variation, arrays_of, texts_of
from pytest_accuracy.messages import say

WIDEST = 88


def source_of(example: Example, case: Variation, padding: str | None) -> str:
    """`padding` is the mask's name, where `compare` would not know it."""
    keywords = [f"padding={padding!r}"] * bool(padding) + ["stateful=True"] * bool(case.earlier)
    lines = [f"accuracy = accuracy.using({', '.join(keywords)})"] * bool(keywords)
    lines += [_call(example, each) for each in (case.earlier, case) if each]
    text = "\n".join(lines).replace("'", '"') if '"' not in "".join(lines) else "\n".join(lines)
    own = (each for each in example.inputs if drawing.variable(each) in text)
    hints = [
        say("exploration.set_variable", variable=drawing.variable(e), name=e.name) for e in own
    ]
    return "\n".join([*hints, text])


def _call(example: Example, variation: Variation) -> str:
    arrays = arrays_of(example, variation)
    texts = {n: drawing.shortest(t, arrays[n]) for n, t in texts_of(example, variation).items()}
    arguments = example.as_source(texts)
    if len(line := f"accuracy.compare({', '.join(arguments)})") <= WIDEST:
        return line
    return "\n".join(["accuracy.compare(", *(f"    {each}," for each in arguments), ")"])
