"""`accuracy.generate` with both models at hand."""

from __future__ import annotations

from pytest_accuracy.checks.around_models import noted, ready
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.generation.arguments import Arguments
from pytest_accuracy.checks.generation.prompt_run import run_prompts
from pytest_accuracy.checks.generation.verdict import Judge
from pytest_accuracy.results.generation import Generation
from pytest_accuracy.settings import SIDES


def generate(context: Context, arguments: Arguments) -> Generation:
    vocabularies = arguments.vocabulary("baseline"), arguments.vocabulary("target")
    encoded = arguments.encoded("baseline"), arguments.encoded("target")
    # The last id only stands in for a generated token, which a pass does not read.
    first = encoded[0][0]
    baseline, target = (
        arguments.decoder(context.model(side)).forcing(first, first[-1:]) for side in SIDES
    )
    with ready(context, (baseline, target), arguments.has_pairs) as models:
        decoders = arguments.decoder(models[0]), arguments.decoder(models[1])
        runs = run_prompts(decoders, vocabularies, encoded, context.settings.progress)
        result = Judge(runs, decoders, vocabularies, context).judge()
        result.baseline = arguments.environment(models[0], result.baseline)
        result.target = arguments.environment(models[1], result.target)
        return noted(result, context)
