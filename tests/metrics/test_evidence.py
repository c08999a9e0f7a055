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
    ("scores", "words"), [(flips(0, 0, 3), "too few"), (flips(3, 1, 20), "chance")]
)
def test_a_score_that_held_on_thin_evidence_is_a_warning(scores, words):
    result = Accuracy().metric("accuracy", scores)
    assert [words in each for each in result.warnings] == [True]


LOSSES = np.linspace(1, 2.6, 500)


@pytest.mark.parametrize(
    ("name", "scores"),
    [
        ("accuracy", flips(4, 0, 8)),
        ("accuracy", flips(6, 1, 20)),
        ("magic", flips(4, 0, 8)),
        ("loss", Pair(LOSSES, np.where(np.arange(500) < 3, 1e6, LOSSES))),
        ("loss", Pair(LOSSES / 100, np.where(np.arange(500) < 1, 20, LOSSES / 100))),
    ],
)
def test_a_large_drop_that_the_test_cannot_confirm_is_an_error(name, scores):
    result = outcome(Accuracy().metric, name, scores)
    assert (result.verdict, result.scores[0].outcome) == ("error", "too_few_samples")
    assert "samples whose score fell most: 0" in result.next_actions[0]


def test_one_more_error_in_a_hundred_is_no_large_drop():
    errors = Pair(np.arange(100) < 2, np.arange(100) < 3)
    assert Accuracy().metric("error_rate", errors).verdict == "pass"


@pytest.mark.parametrize(
    ("name", "target", "verdict", "is_warned"),
    [
        ("negative_log_likelihood", 5.0, "fail", False),
        ("test_neg_log_loss", 5.0, "pass", False),
        ("eval_macro_f1", 5.0, "pass", False),
        ("reconstruction_loss", 0.1, "pass", False),
        ("neg_reward", 5.0, "error", False),
        ("accuracy_drop", 5.0, "error", False),
        ("error_free_share", 0.2, "error", False),
        ("accuracy_drop", 1.2, "pass", True),
        ("accuracy_drop", 1.0, "pass", False),
        ("f1_per_label", 0.1, "fail", True),
    ],
)
def test_a_direction_from_part_of_a_name_is_a_guess(name, target, verdict, is_warned):
    result = outcome(Accuracy().metric, name, Pair(1.0, target))
    assert (result.verdict, bool(result.warnings)) == (verdict, is_warned)


def test_a_stated_direction_is_no_guess():
    assert Accuracy().metric("accuracy_drop", Pair(5, 1), higher_is_better=False).warnings == []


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
