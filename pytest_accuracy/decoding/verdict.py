"""Judges the trials stage by stage: ids, logits under teacher forcing, caches, choices."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pytest_accuracy.decoding import choices
from pytest_accuracy.decoding.cache import WrongStep
from pytest_accuracy.decoding.decoder import Decoder, shape_of_tokens
from pytest_accuracy.decoding.prompts import Vocabulary
from pytest_accuracy.decoding.steps import Step
from pytest_accuracy.decoding.trial import Trial, worst
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.metrics.tracing.findings import Diagnoser, adopt, set_causes
from pytest_accuracy.numerics.dtypes import narrowest
from pytest_accuracy.results.causes import RootCause
from pytest_accuracy.results.check import Symptom
from pytest_accuracy.results.generation import Fork, Generation
from pytest_accuracy.results.text import count, figure
from pytest_accuracy.settings import Settings

# A cached step sums in another order than a full pass, so the two never agree to the bit.
# distilgpt2's right cache reaches 3e-5 in float32, since its logits share a large offset.
LEAST_CACHE_LIMIT = {"bfloat16": 5e-2, "float16": 1e-2}
LEAST_CACHE_LIMIT_IN_FLOAT32 = 3e-4
TIMES_THE_FORCED_ERROR = 10
TIMES_THE_BASELINES_OWN = 3


@dataclass
class Judge:
    trials: Sequence[Trial]
    decoders: tuple[Decoder, Decoder]
    vocabularies: tuple[Vocabulary, Vocabulary]
    diagnoser: Diagnoser
    settings: Settings

    def judge(self) -> Generation:
        differences = choices.setting_differences(*self.decoders)
        result = Generation(
            verdict="pass",
            continuations=[trial.shown for trial in self.trials],
            settings=choices.as_values(differences),
        )
        found = [choices.prompt_cause(self.trials, self.decoders, self.vocabularies)]
        found += self._teacher_forcing(result)
        logits_agree = result.comparison is None or result.comparison.verdict == "pass"
        result.cache_limit = limit = self._cache_limit(logits_agree)
        cached = self._caches(result, limit, logits_agree)
        found += cached
        found += self._forks(limit, logits_agree and not cached)
        if not any(cause and cause.kind == "decoding_setting" for cause in found):
            found.append(choices.sampling_cause(*self.decoders))
        set_causes(result, [cause for cause in found if cause])
        standing = [cause for cause in result.root_causes if cause.status != "refuted"]
        self._conclude(result, len(standing), fails=bool(standing) or not logits_agree)
        return result

    def _teacher_forcing(self, result: Generation) -> list[RootCause]:
        """The layer-wise comparison is the judge, on the prompt whose logits differ most."""
        if all(trial.is_bit_exact for trial in self.trials):
            return []
        trial = max(self.trials, key=lambda each: each.forced_error)
        inputs = (side.forcing(trial.prompt, trial.tokens) for side in self.decoders)
        result.comparison = self.diagnoser.compare(*inputs)
        return adopt(result, result.comparison)

    def _cache_limit(self, logits_agree: bool) -> float:
        dtypes = (side.model.structure.main_dtype() or "float32" for side in self.decoders)
        least = LEAST_CACHE_LIMIT.get(narrowest(*dtypes), LEAST_CACHE_LIMIT_IN_FLOAT32)
        rounding = max(trial.forced_error for trial in self.trials) if logits_agree else 0.0
        return max(least, TIMES_THE_FORCED_ERROR * rounding)

    def _caches(self, result: Generation, limit: float, logits_agree: bool) -> list[RootCause]:
        own = max(worst(trial.shown.baseline_cache_errors) for trial in self.trials)
        if own > limit:
            result.notes.append(
                f"The baseline's own cached steps are up to {figure(own)} from its uncached ones, "
                "so its cache may be wrong."
            )
        if not any(trial.shown.target_cache_errors for trial in self.trials):
            result.notes.append(
                "The target's loop does not call the model once for each token, as with beam "
                "search, so its cached steps were not checked."
            )
        wrong = [
            (number, prompt)
            for prompt, trial in enumerate(self.trials)
            for number, error in enumerate(trial.shown.target_cache_errors)
            if worst([error]) > max(limit, TIMES_THE_BASELINES_OWN * own)
        ]
        if not wrong:
            return []
        number, prompt = min(wrong)
        return self._cache_causes(result, self.trials[prompt], number, limit, logits_agree)

    def _cache_causes(
        self, result: Generation, trial: Trial, number: int, limit: float, logits_agree: bool
    ) -> list[RootCause]:
        baseline, target = self.decoders
        if (step := Step.of(target, trial.prompt, number)) is None:
            raise CannotCheck("The target decodes in another way each time. Make it repeatable.")
        suspect = WrongStep(step, trial, limit, self.diagnoser)
        same_so_far = trial.tokens[:number] == trial.target_tokens[:number]
        twin = Step.of(baseline, trial.prompt, number) if same_so_far else None
        if argument := suspect.wrong_argument(twin):
            return [argument]
        if not logits_agree:  # A wrong mask, say, makes the two passes differ as well.
            return []
        if twin and _are_comparable(twin, step, limit):
            comparison = self.diagnoser.compare(twin.call, step.call)
            # The caches that go in and come out differ because of the fault, and are not its cause.
            comparison.root_causes = [
                cause
                for cause in comparison.root_causes
                if cause.stage != "input" and cause.status == "validated"
            ]
            if comparison.root_causes:
                result.comparison = comparison
                return adopt(result, comparison)
        return [suspect.wrong_layer()]

    def _forks(self, limit: float, logits_agree: bool) -> list[RootCause]:
        faults = []
        for trial in self.trials:
            if (fork := trial.fork) is None:
                continue
            is_close = _is_near_tie(fork) and trial.fork_error <= limit
            if logits_agree and is_close and self.settings.tolerance != "exact":
                fork.kind = "near_tie"
            else:
                faults.append((trial, fork))
        if not faults:
            return []
        if setting := choices.setting_cause(*faults[0], *self.decoders):
            return [setting]
        if not logits_agree:
            return []
        trial, fork = faults[0]
        if (own := worst(trial.shown.baseline_cache_errors[: fork.step + 1])) > limit:
            raise CannotCheck(
                f"The texts part at token {fork.step}, where the baseline's cached logits are "
                f"{figure(own)} from its own uncached ones. Mend its cache, or decode without it."
            )
        return [choices.choice_cause(trial, fork)]

    def _conclude(self, result: Generation, causes: int, fails: bool) -> None:
        forks = [each.fork for each in result.continuations if each.fork]
        prompts = count(len(self.trials), "prompt")
        if fails:
            parted = f"the text differs for {len(forks)} of {prompts}"
            said = parted if forks else f"the text is still the same for {prompts}"
            result.verdict = "fail"
            result.headline = f"{count(causes, 'cause')}; {said}"
            evidence = [fork.describe() for fork in forks[:5]] or [said]
            result.symptoms = result.symptoms or [Symptom(kind="wrong_output", evidence=evidence)]
            return
        tokens = count(sum(len(trial.tokens) for trial in self.trials), "token")
        ties = f", but for {count(len(forks), 'near-tie')}" if forks else ""
        result.headline = f"{tokens} of {prompts} agree{ties}"
        result.notes += [f"Within rounding, {fork.describe()}." for fork in forks[:5]]
        result.notes += [
            f"{each.name} is {each.target} for the baseline's {each.baseline}, with no effect here."
            for each in result.settings
        ]
        if any(side.settings().get("do_sample") for side in self.decoders):
            result.notes.append("Sampling was turned off, since random draws cannot be compared.")


def _are_comparable(baseline: Step, target: Step, limit: float) -> bool:
    """Two models, each fed as many tokens: a baseline with no cache is fed them all."""
    steps = (baseline, target)
    return (
        baseline.decoder.model.native is not target.decoder.model.native
        and len({shape_of_tokens(step.call.args, step.call.kwargs) for step in steps}) == 1
        and all(step.runs_alone(limit) for step in steps)
    )


def _is_near_tie(fork: Fork) -> bool:
    """Noise on both logits can close a lead of twice its size."""
    # There is no lead over a token that the baseline's vocabulary lacks.
    return fork.lead is not None and fork.noise is not None and abs(fork.lead) <= 2 * fork.noise
