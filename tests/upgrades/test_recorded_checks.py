"""`generate` and `evaluate` against recordings give what they give against a live baseline."""

import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch

from pytest_accuracy import Accuracy, Pair
from pytest_accuracy.checks.context import Context
from pytest_accuracy.cli import main
from pytest_accuracy.recordings.folder import RecordingFolder
from pytest_accuracy.runtimes.packages import versions_of_files
from pytest_accuracy.settings import Settings
from tests.metrics import port
from tests.metrics.models import (
    LanguageModel,
    cached_loop,
    classifier,
    labelled_data,
    loop_without_start,
)
from tests.metrics.outcomes import outcome, refusal

PROMPTS = [[1, 5], [1, 7, 7, 30, 4, 9, 9]]


def absent():
    raise AssertionError("The baseline was built.")


def recording(folder, baseline, target="not_installed:build", **keywords):
    recordings = RecordingFolder(folder, "test_it.py::test_it", is_recording=True)
    settings = Settings(baseline=baseline, target=target, **keywords)
    return Accuracy._within(Context(settings, recordings=recordings))


def recorded(folder, target, **keywords):
    settings = Settings(baseline=absent, target=target, baseline_runtime="recorded", **keywords)
    recordings = RecordingFolder(folder, "test_it.py::test_it")
    return Accuracy._within(Context(settings, recordings=recordings))


def generate(accuracy, loop=cached_loop, prompts=PROMPTS, **settings):
    decode = Pair(cached_loop, loop)
    return outcome(accuracy.generate, prompts, decode=decode, **{"max_new_tokens": 4} | settings)


def findings(result):
    return result.verdict, [(c.standing, c.kind, c.modules) for c in result.root_causes]


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    assert generate(recording(folder, LanguageModel)).verdict == "pass"
    return folder


@pytest.mark.parametrize(
    ("target", "loop", "banned", "verdict"),
    [
        (LanguageModel, cached_loop, None, "pass"),
        (partial(LanguageModel, eps=0.1), cached_loop, None, "fail"),
        (LanguageModel, lambda m, ids, max_new_tokens: loop_without_start(m, ids, 4), None, "fail"),
        (LanguageModel, cached_loop, list(range(30)), "fail"),
    ],
    ids=["right", "layer", "cache", "setting"],
)
def test_generate(text, target, loop, banned, verdict):
    run = partial(generate, loop=loop, banned=Pair(None, banned))
    result = run(recorded(text, target))
    assert findings(result) == findings(run(Accuracy(baseline=LanguageModel, target=target)))
    assert (result.verdict, result.recording.action) == (verdict, "compared")


class WrongWhenLong(LanguageModel):
    def forward(self, ids, cache=None, start=0):
        logits, cache = super().forward(ids, cache, start)
        return logits * (1.01 if start + ids.shape[1] > 6 else 1), cache


def test_a_fault_that_only_a_later_prompt_shows_in_no_token(text):
    result = generate(recorded(text, WrongWhenLong))
    assert (result.verdict, result.comparison.verdict) == ("fail", "fail")


def test_a_port_on_copied_weights(text):
    result = generate(recorded(text, port.Port, weights="copy"), port.loop)
    assert result.headline == "8 tokens of 2 prompts agree"


def test_stale_and_missing_recordings_of_generate(text, tmp_path):
    for change in ({"prompts": PROMPTS[:1]}, {"max_new_tokens": 3}, {"eos_token_id": 2}):
        result = generate(recorded(text, LanguageModel), **change)
        assert (result.verdict, "is stale" in result.headline) == ("error", True)
    assert "is missing" in generate(recorded(tmp_path, LanguageModel)).headline
    shutil.copytree(Path(__file__).parents[1] / "recordings/format_1", tmp_path / "released")
    assert generate(recorded(tmp_path / "released", LanguageModel)).verdict == "skip"


def test_recording_again_with_fewer_prompts_and_comparing_the_files(text, tmp_path):
    folder, out = shutil.copytree(text, tmp_path / "new"), f"--out={tmp_path / 'out'}"
    assert main(["compare", str(text), str(folder), out]) == 0
    result = generate(recording(folder, LanguageModel, LanguageModel), prompts=PROMPTS[:1])
    assert (result.verdict, result.recording.action) == ("pass", "replaced")
    assert len(list(folder.rglob("*.yaml"))) == 2
    manifests = (str(each / "test_it/test_it.generate.yaml") for each in (text, folder))
    assert main(["compare", *manifests, out]) == 1


def same(x):
    return x


def evaluate(accuracy, preprocess=same, data=None, **keywords):
    keywords = {"metrics": ["accuracy", "macro_f1"], "batch_size": 100} | keywords
    pair = Pair(
        "not_installed:prepare" if accuracy._context.settings.baseline is absent else same,
        preprocess,
    )
    return outcome(accuracy.evaluate, data or labelled_data(), preprocess=pair, **keywords)


@pytest.fixture(scope="module")
def scores(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scores")
    assert evaluate(recording(folder, classifier), goal=0.999).verdict == "pass"
    return folder


@pytest.mark.parametrize(
    ("target", "preprocess", "causes"),
    [
        (classifier, same, []),
        (partial(classifier, 0.9), same, [("validated", "argument", ["1"])]),
        (classifier, lambda x: x[:, ::-1].copy(), [("located", "preprocessing", [])]),
    ],
    ids=["right", "layer", "preprocess"],
)
def test_evaluate(scores, target, preprocess, causes):
    result = evaluate(recorded(scores, target), preprocess)
    live = evaluate(Accuracy(baseline=classifier, target=target), preprocess)
    assert (result.scores, result.flips) == (live.scores, live.flips)
    assert findings(result) == ("fail" if causes else "pass", causes)


def test_a_predict_of_the_targets_own_is_suspected(scores):
    result = evaluate(recorded(scores, classifier), predict=Pair(None, np.negative))
    assert findings(result) == ("fail", [("suspected", "predict", [])])
    assert "predict" in result.recording.needed_live[-1]


def test_a_changed_dataset_is_stale(scores):
    x, y = labelled_data()
    changed = x.copy()
    changed[250, 0] += 1
    for data, words in (
        ((changed, y), "batch 3"),
        ((x, y[::-1]), "batch 1"),
        ((x[:300], y[:300]), "now gives 3"),
        (labelled_data(500), "now gives more"),
    ):
        assert words in evaluate(recorded(scores, classifier), data=data).headline


def test_a_generator_serves_both_the_recording_and_a_live_target(tmp_path):
    samples = zip(*labelled_data(), strict=True)
    result = evaluate(recording(tmp_path, classifier, partial(classifier, 0.9)), data=samples)
    assert (result.verdict, result.recording.action) == ("fail", "recorded")


def wide_model():
    torch.manual_seed(0)
    return torch.nn.Sequential(torch.nn.Embedding(3000, 2), torch.nn.Linear(2, 3000))


def test_a_language_models_logits_are_stored_small_and_score_the_same(tmp_path):
    data = {"input": np.random.default_rng(0).integers(0, 3000, (100, 16))}
    metrics = ["perplexity", "top20"]
    recording(tmp_path, wide_model).evaluate(data, metrics)
    assert sum(each.stat().st_size for each in tmp_path.rglob("*.*")) < 100 * 16 * 3000 * 4 / 8
    for score in recorded(tmp_path, wide_model).evaluate(data, metrics).scores:
        assert score.baseline == pytest.approx(score.target, rel=1e-7)
    assert "32 best scores" in refusal(recorded(tmp_path, wide_model).evaluate, data, "top50")


def test_text_for_inputs_and_labels(tmp_path):
    names = np.array(["a", "b", "c", "d"])
    x, y = labelled_data(100)
    data = {"text": [str(n) for n in range(100)], "labels": names[y].tolist()}
    stages = {
        "preprocess": lambda batch: x[list(map(int, batch["text"]))],
        "predict": lambda output: names[output.argmax(1)],
    }
    recording(tmp_path, classifier).evaluate(data, **stages)
    assert recorded(tmp_path, classifier).evaluate(data, **stages).scores[0].baseline == 0.9
    data["text"][7] = "8"
    assert "batch 1" in refusal(recorded(tmp_path, classifier).evaluate, data, **stages)


def test_a_package_without_a_version_of_its_own_has_the_installed_one(tmp_path, monkeypatch):
    (tmp_path / "plain.py").touch()
    (tmp_path / "local.py").touch()
    (info := tmp_path / "other_name-3.1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: other-name\nVersion: 3.1\n")
    (info / "RECORD").write_text("plain.py,,\n")
    monkeypatch.syspath_prepend(tmp_path)
    files = [__import__(name).__file__ for name in ("plain", "local")]
    assert versions_of_files(files) == {"plain": "3.1"}


ONE_MODEL = """
import pytest
from tests.metrics.models import LanguageModel

@pytest.mark.accuracy(target=LanguageModel)
def test_it(accuracy):
    accuracy.generate([[1, 2], [3]], max_new_tokens=2)
    accuracy.evaluate({"ids": [[1, 2, 3]] * 4}, "perplexity")
"""


def test_one_model_is_held_to_its_past_and_no_part_is_called_unused(project):
    project.write("test_it.py", ONE_MODEL)
    assert project.run("--accuracy-record")["verdict"] == "pass"
    for flags in ([], ["--accuracy-baseline=recorded"]):
        checks = project.run(*flags)["checks"]
        assert [(c["verdict"], c["recording"]["action"]) for c in checks] == [
            ("pass", "compared")
        ] * 2
        assert "unused recording" not in project.output
    copy = shutil.copytree(project.path / "baselines", project.path / "copy")
    assert project.compare("baselines", copy)["verdict"] == "pass"
