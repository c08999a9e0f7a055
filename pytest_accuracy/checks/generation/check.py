"""`accuracy.generate`."""

from __future__ import annotations

from typing import Any

from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.generation import live, recorded
from pytest_accuracy.checks.generation.arguments import Arguments
from pytest_accuracy.checks.recorded_passes import uses_recording
from pytest_accuracy.results.generation import Generation
from pytest_accuracy.settings import require_count


def generate(
    context: Context,
    /,
    prompts: Any,
    *,
    tokenizer: Any = None,
    decode: Any = None,
    max_new_tokens: int = 20,
    **settings: Any,
) -> Generation:
    """Decodes the prompts on both sides, and says which stage makes the first token differ.

    `decode(model, ids, **settings)` is a side's own loop; by default it is the model's `generate`.
    Other keywords are decoding settings. All but `max_new_tokens` may be a Pair.
    """
    require_count("max_new_tokens", max_new_tokens)
    arguments = Arguments(prompts, tokenizer, decode, max_new_tokens, settings)
    if uses_recording(context, "generate", arguments.has_pairs):
        return recorded.generate(context, arguments)
    return live.generate(context, arguments)
