"""A pass on thin evidence says so, and the checks leave the models as they were."""

import numpy as np
import pytest
import torch

from pytest_accuracy import Accuracy, Pair
from tests.metrics.models import LanguageModel, cached_loop, classifier, labelled_data
from tests.metrics.outcomes import flips, outcome

PROMPT = [1, 5, 9, 2]


def generate(decode, baseline=LanguageModel, target=LanguageModel, **settings):
    check = Accuracy(baseline=baseline, target=target).generate
    return outcome(check, PROMPT, decode=decode, max_new_tokens=4, **settings)


def masking(value):
    model = LanguageModel()
    model.head.register_forward_hook(lambda _, __, y: y.index_fill(-1, torch.tensor(0), value))
    return model


def test_masked_logits_do_not_make_every_other_token_a_near_tie():
    banned = cached_loop(masking(-1e9), torch.tensor([PROMPT]), 1)
    loops = Pair(
        cached_loop, lambda *args, **settings: cached_loop(*args, **settings, banned=banned)
    )
    assert generate(loops, masking(-1e9), masking(-1e30)).verdict == "fail"
    assert generate(cached_loop, masking(-1e9), masking(-1e30)).verdict == "pass"


def test_a_text_that_ends_at_once_has_tried_no_cache():
    (first,) = cached_loop(LanguageModel(), torch.tensor([PROMPT]), 1)
    result = generate(cached_loop, target=lambda: LanguageModel(remembers=1), eos_token_id=first)
    assert (result.verdict, "first token" in result.warnings[0]) == ("pass", True)
    assert generate(cached_loop).warnings == []


def test_steps_that_cannot_be_seen_are_a_warning():
    def twice(*args, **settings):
        cached_loop(*args, **settings)
        return cached_loop(*args, **settings)

    assert "not checked" in generate(Pair(cached_loop, twice)).warnings[0]


@pytest.mark.parametrize(
    ("scores", "words"), [(flips(0, 0, 3), "too few"), (flips(6, 1, 20), "chance")]
)
def test_a_score_that_held_on_thin_evidence_is_a_warning(scores, words):
    result = Accuracy().metric("accuracy", scores)
    assert [words in each for each in result.warnings] == [True]


def test_a_score_that_held_on_enough_samples_has_no_warning():
    assert Accuracy().metric("accuracy", flips(3, 2, 400)).warnings == []
    check = Accuracy(baseline=classifier, target=classifier).evaluate
    assert check([labelled_data()]).warnings == []


def test_a_wrong_model_on_three_samples_is_no_quiet_pass():
    check = Accuracy(baseline=classifier, target=lambda: classifier(0.05)).evaluate
    result = outcome(check, [labelled_data(3)])
    assert result.verdict != "pass" or result.warnings


@pytest.mark.parametrize("crashes", [False, True])
def test_nothing_is_left_behind(crashes):
    def predict(output):
        return output.missing if crashes else output

    def loop(model, ids, **settings):
        torch.rand(1), np.random.rand()
        return predict(cached_loop(model.train(), ids, **settings))

    def normed():
        return torch.nn.Sequential(torch.nn.BatchNorm1d(6), classifier())

    models, data = [normed(), normed(), LanguageModel(), LanguageModel()], [labelled_data()]
    before = torch.get_rng_state().tolist(), np.random.get_state()[2]
    outcome(Accuracy(baseline=models[0], target=models[1]).evaluate, data, predict=predict)
    generate(loop, *models[2:])
    assert (torch.get_rng_state().tolist(), np.random.get_state()[2]) == before
    assert not models[1][0].running_mean.any() and not models[3].attention.training
