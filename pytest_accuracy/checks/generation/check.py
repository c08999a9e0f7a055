"""`accuracy.generate`."""

from __future__ import annotations

from typing import Any

from pytest_accuracy.checks.around_models import noted, ready
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.generation.prompt_run import run_prompt
from pytest_accuracy.checks.generation.prompts import Vocabulary, as_list
from pytest_accuracy.checks.generation.verdict import Judge
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.generation import Generation
from pytest_accuracy.runtimes.decoding.decoder import Decoder
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.settings import SIDES, Pair, pick, require_count, resolve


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
    before, after = (Vocabulary(resolve(pick(tokenizer, side)), side) for side in SIDES)
    encoded = [
        [vocabulary.encode(prompt) for prompt in as_list(pick(prompts, vocabulary.side))]
        for vocabulary in (before, after)
    ]
    if len(encoded[0]) != len(encoded[1]):
        raise CannotCheck(say("generation.prompt_counts_differ"))

    def decoder(model: Model) -> Decoder:
        given = {name: pick(value, model.side) for name, value in settings.items()}
        return Decoder(model, resolve(pick(decode, model.side)), given, max_new_tokens)

    # The last id only stands in for a generated token, which a pass does not read.
    first = encoded[0][0]
    baseline, target = (decoder(context.model(side)).forcing(first, first[-1:]) for side in SIDES)
    parts = (prompts, tokenizer, decode, *settings.values())
    with ready(context, (baseline, target), any(isinstance(p, Pair) for p in parts)) as models:
        decoders, runs = (decoder(models[0]), decoder(models[1])), []
        for number, both in enumerate(zip(encoded[0], encoded[1], strict=True)):
            context.settings.progress(say("generation.decoding_prompt", number=number))
            runs.append(run_prompt(decoders, (before, after), both))
        judge = Judge(runs, decoders, (before, after), context)
        result = judge.judge()
        result.baseline = result.baseline or models[0].environment()
        result.target = result.target or models[1].environment()
        return noted(result, context)
