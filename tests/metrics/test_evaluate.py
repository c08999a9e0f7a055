import mindspore
import numpy as np
import pytest
import torch
from sklearn import metrics as reference

from pytest_accuracy import Accuracy, Pair
from pytest_accuracy.checks.metrics import diagnosis
from pytest_accuracy.engine.lab import RAISE_BUGS
from tests.metrics.models import (
    VOCABULARY,
    LanguageModel,
    classifier,
    labelled_data,
    line_of,
)
from tests.metrics.outcomes import outcome, refusal

X, Y = labelled_data()


def evaluate_with(target=classifier, baseline=classifier, **keywords):
    return Accuracy(baseline=baseline, target=target, **keywords).evaluate


def logits_of(model, inputs):
    with torch.no_grad():
        return model(torch.from_numpy(inputs))


def test_the_class_metrics_are_scikit_learns():
    scores = logits_of(classifier(), X).double()
    guesses = scores.argmax(1)
    expected = {
        "accuracy": reference.accuracy_score(Y, guesses),
        "exact_match": reference.accuracy_score(Y, guesses),
        "top2": reference.top_k_accuracy_score(Y, scores, k=2),
        "cross_entropy": reference.log_loss(Y, scores.softmax(1)),
        "f1": reference.f1_score(Y, guesses, average="macro"),
        "weighted_precision": reference.precision_score(Y, guesses, average="weighted"),
        "macro_recall": reference.recall_score(Y, guesses, average="macro"),
        "micro_f1": reference.f1_score(Y, guesses, average="micro"),
    }
    result = evaluate_with()((X, Y), list(expected), batch_size=150)
    assert {score.name: score.target for score in result.scores} == pytest.approx(expected)
    assert result.confusion.target == reference.confusion_matrix(Y, guesses).tolist()


def test_f1_of_two_classes_is_that_of_class_1():
    guesses = logits_of(classifier(), X).argmax(1) == 2
    result = evaluate_with()((X, Y == 2), "f1", predict=lambda output: output.argmax(1) == 2)
    assert result.scores[0].target == pytest.approx(reference.f1_score(Y == 2, guesses))


def test_the_regression_metrics_are_scikit_learns():
    values = logits_of(classifier(), X).double().numpy()
    truth = values + np.random.default_rng(1).normal(0, 0.2, values.shape)
    functions = {
        "mae": reference.mean_absolute_error,
        "mse": reference.mean_squared_error,
        "rmse": lambda *both: reference.mean_squared_error(*both) ** 0.5,
        "r2": reference.r2_score,
    }
    result = evaluate_with()((X, truth), list(functions))
    expected = [function(truth, values) for function in functions.values()]
    assert [score.target for score in result.scores] == pytest.approx(expected)


def test_perplexity_scores_each_position_on_the_next_token():
    ids = np.random.default_rng(0).integers(0, VOCABULARY, (12, 9))
    labels = np.where(np.arange(9) < 3 + np.arange(12)[:, None] % 7, ids, -100)
    logits = logits_of(LanguageModel(), ids)[0][:, :-1].mT
    evaluate = evaluate_with(LanguageModel, LanguageModel)
    for dataset, given in (([ids[:5], ids[5:]], ids), ((ids, labels), labels)):
        loss = torch.nn.functional.cross_entropy(logits, torch.from_numpy(given[:, 1:]))
        assert evaluate(dataset, "perplexity").scores[0].target == pytest.approx(loss.exp().item())


@pytest.mark.parametrize(
    "dataset",
    [
        lambda: ((X[start : start + 90], Y[start : start + 90]) for start in range(0, 400, 90)),
        lambda: list(zip(X, Y, strict=True)),
        lambda: {"input": X, "labels": Y},
        lambda: [{"input": x, "label": int(y)} for x, y in zip(X, Y, strict=True)],
        lambda: [{"input": x, "label": y} for x, y in zip(X.tolist(), Y.tolist(), strict=True)],
        lambda: (X.tolist(), Y.tolist()),
        lambda: [[mindspore.Tensor(x), mindspore.Tensor(y)] for x, y in zip(X, Y, strict=True)],
        lambda: (X, Y[:, None]),
        lambda: torch.utils.data.TensorDataset(torch.from_numpy(X), torch.from_numpy(Y)),
        lambda: torch.utils.data.DataLoader(list(zip(X, Y, strict=True)), batch_size=133),
    ],
)
def test_every_form_of_dataset_gives_the_same_score(dataset):
    (score,) = evaluate_with()(dataset()).scores
    assert (score.samples, score.target, score.method) == (400, 0.9, "exact McNemar")


def test_a_port_to_mindspore_holds():
    def port():
        layers = mindspore.nn
        return layers.SequentialCell(
            layers.Dense(6, 32), layers.LeakyReLU(0.01), layers.Dense(32, 4, has_bias=False)
        )

    result = evaluate_with(port, weights="copy")((X, Y), ["accuracy", "cross_entropy"])
    assert (result.score("accuracy").target, result.score("cross_entropy").worse) == (0.9, 0)


def test_a_fallen_f1_ends_at_a_line_of_the_model():
    dataset = {"input": X, "labels": Y, "side": np.where(X[:, 0] > 0, "right", "left")}
    evaluate = evaluate_with(lambda: classifier(slope=0.6))  # slope
    result = outcome(evaluate, dataset, "f1", slices=["side"], classes=list("abcd"))
    assert result.headline.startswith("f1 fell from")
    cause = result.root_causes[0]
    assert (cause.status, cause.modules) == ("validated", ["1"])
    assert cause.source.endswith(line_of("slope", __file__))
    assert {group.by for group in result.scores[0].groups} == {"side", "class"}
    flip = result.flips[0]
    assert flip.label == flip.baseline == "abcd"[Y[flip.sample]] != flip.target


def normalise(raw):
    scaled = raw / 255
    centred = scaled - 0.5
    return (centred * 12).astype(np.float32)


def normalise_without_centring(raw):
    scaled = raw / 255
    centred = scaled - 0.05  # centre
    return (centred * 12).astype(np.float32)


RAW = (X / 12 + 0.5) * 255


def test_a_preprocessing_fault_ends_at_its_line():
    preprocess = Pair(normalise, normalise_without_centring)
    result = outcome(evaluate_with(), (RAW, Y), preprocess=preprocess)
    (cause,) = result.root_causes
    assert (cause.status, cause.domain, cause.stage) == ("validated", "data", "input")
    assert cause.source.endswith(line_of("centre", __file__))
    assert result.comparison.verdict == "pass"


def augment(raw):
    noisy = raw + np.random.normal(0, 1, raw.shape)
    return ((noisy / 255 - 0.5) * 12).astype(np.float32)


def augment_without_centring(raw):
    noisy = raw + np.random.normal(0, 1, raw.shape)
    return ((noisy / 255 - 0.05) * 12).astype(np.float32)  # after the noise


def test_random_augmentation_that_both_sides_share_is_not_blamed():
    preprocess = Pair(augment, augment_without_centring)
    (cause,) = outcome(evaluate_with(), (RAW, Y), preprocess=preprocess).root_causes
    assert cause.source.endswith(line_of("after the noise", __file__))


def test_a_preprocess_that_crashes_in_the_diagnosis_is_not_called_our_bug():
    calls = []

    def fragile(raw):
        calls.append(raw)
        if len(calls) > 2:  # One call pairs the weights, and one scores the batch.
            raise RuntimeError("closed")
        return normalise_without_centring(raw)

    preprocess = Pair(normalise, fragile)
    result = outcome(evaluate_with(), (RAW, Y), preprocess=preprocess, batch_size=400)
    assert result.verdict == "fail"
    assert "target's preprocess raised RuntimeError" in result.diagnosis_stopped


def test_a_lower_precision_is_not_suspected_beside_a_validated_stage():
    evaluate = evaluate_with(dtype=Pair(None, "float16"))
    result = outcome(evaluate, (RAW, Y), preprocess=Pair(normalise, normalise_without_centring))
    assert [(c.kind, c.status) for c in result.root_causes] == [("preprocessing", "validated")]


def test_a_nan_does_not_make_two_equal_definitions_differ():
    def with_nan(inputs):
        return np.where(inputs == X[7, 0], np.nan, inputs)

    metrics = {"loss": Pair("cross_entropy", "cross_entropy")}
    result = outcome(evaluate_with(), (X, Y), metrics, preprocess=Pair(None, with_nan))
    assert {symptom.kind for symptom in result.symptoms} == {"nan_inf"}
    assert "metric_definition" not in [cause.kind for cause in result.root_causes]


def test_a_bug_in_one_part_of_the_diagnosis_keeps_the_verdict_and_the_cause(monkeypatch):
    monkeypatch.delenv(RAISE_BUGS)
    monkeypatch.setattr(diagnosis, "Flip", None)
    result = outcome(evaluate_with(lambda: classifier(slope=0.6)), (X, Y))
    assert (result.verdict, result.root_causes[0].status) == ("fail", "validated")
    assert "a bug in pytest-accuracy" in result.diagnosis_stopped


def test_faults_in_preprocessing_and_in_the_model_are_both_found():
    evaluate = evaluate_with(lambda: classifier(slope=0.2))
    result = outcome(evaluate, (RAW, Y), preprocess=Pair(normalise, normalise_without_centring))
    found = [(cause.stage, cause.status) for cause in result.root_causes]
    assert found == [("input", "validated"), ("forward", "validated")]


def test_another_predict_is_a_cause():
    predict = Pair(lambda output: output.argmax(1), lambda output: output[:, ::-1].argmax(1))
    (cause,) = outcome(evaluate_with(), (X, Y), predict=predict).root_causes
    assert (cause.status, cause.kind) == ("validated", "predict")


def test_other_labels_are_a_cause():
    (cause,) = outcome(evaluate_with(), Pair((X, Y), (X, (Y + 1) % 4))).root_causes
    assert (cause.standing, cause.kind) == ("located", "labels")


def test_another_definition_fails_even_where_it_flatters_the_target():
    result = outcome(evaluate_with(), (X, Y), {"f1": Pair("macro_f1", "micro_f1")})
    (cause,) = result.root_causes
    assert (result.verdict, cause.standing, cause.stage) == ("fail", "located", "metric")
    assert evaluate_with()((X, Y), {"f1": Pair("accuracy", "micro_f1")}).verdict == "pass"


def test_the_users_metrics_of_each_sample_and_of_the_whole_set():
    def hit(labels, scores):
        return scores.argmax(1) == labels

    def squared_accuracy(labels, scores):
        return hit(labels, scores).mean() ** 2

    result = outcome(evaluate_with(lambda: classifier(0.9)), (X, Y), [hit, squared_accuracy])
    assert [(s.name, s.method, s.outcome) for s in result.scores] == [
        ("hit", "exact McNemar", "regressed"),
        ("squared_accuracy", "seeded bootstrap", "regressed"),
    ]


def test_equal_predictions_need_no_resampling_yet_still_limit_what_can_be_seen():
    calls = []

    def right(labels, guesses):
        calls.append(len(labels))
        return (labels == guesses).mean()

    result = evaluate_with()((X, Y), {"accuracy": right}, predict=lambda output: output.argmax(1))
    built_in = evaluate_with()((X, Y)).scores[0]
    assert result.scores[0].smallest_drop == pytest.approx(built_in.smallest_drop)
    assert len(calls) < 30


def test_a_drop_with_every_layer_within_a_coarser_rounding_is_put_down_to_it():
    values = logits_of(classifier(), X).numpy()
    result = outcome(evaluate_with(dtype=Pair(None, "bfloat16")), (X, values), "mae")
    assert [(cause.status, cause.domain) for cause in result.root_causes] == [
        ("suspected", "dtype")
    ]


def test_a_nan_on_one_sample_fails_though_the_score_holds():
    def spoil(inputs):
        return np.where(inputs == X[7, 0], np.nan, inputs)

    result = outcome(evaluate_with(), (X, Y), preprocess=Pair(None, spoil))
    assert (result.verdict, result.symptoms[0].kind) == ("fail", "nan_inf")


def test_one_model_is_held_against_a_goal_or_against_other_preprocessing():
    evaluate = Accuracy(target=classifier).evaluate
    assert evaluate((X, Y), goal=0.9).confusion.baseline is None
    assert outcome(evaluate, (X, Y), goal=0.95).verdict == "fail"
    result = outcome(evaluate, (RAW, Y), preprocess=Pair(normalise, normalise_without_centring))
    assert result.root_causes[0].status == "validated"


@pytest.mark.parametrize(
    ("dataset", "options", "words"),
    [
        ([], {}, "empty"),
        ([X], {}, "no labels"),
        ((X, Y[:9]), {}, "differ in length"),
        (([[0.5] * 6, [0.5]], [0, 1]), {}, "Pad them in preprocess="),
        ((X, Y + 1), {}, "labels from 0 to 3"),
        ((X, Y), {"metrics": "acuracy"}, "not a built-in metric"),
        ((X, Y), {"metrics": "top4"}, "every sample counts as right"),
        ((X, Y), {"metrics": "mse"}, "same shape as the labels"),
        ((X, Y), {"slices": ["language"]}, "nothing under 'language'"),
        ((X, Y), {"margin": 0.001}, "Too little data"),
        ((X, Y), {"predict": lambda output: np.full(len(output), 9)}, "no sample right"),
        ((X, Y), {"preprocess": lambda inputs: 1 / 0}, "preprocess raised ZeroDivisionError"),
        ((X[:, :2], Y), {}, "baseline crashed"),
        (Pair((X, Y), (X[:64], Y[:64])), {}, "ends after 2 batches"),
    ],
)
def test_misuse_is_an_error(dataset, options, words):
    assert words in refusal(evaluate_with(), dataset, **options)


def test_a_baseline_left_in_training_mode_cannot_hide_a_drop():
    def with_dropout():
        return torch.nn.Sequential(torch.nn.Dropout(0.5), *classifier())

    evaluate = evaluate_with(lambda: classifier(slope=0.6), with_dropout)
    assert "baseline is in training mode" in refusal(evaluate, (X, Y))
    assert evaluate_with(baseline=lambda: classifier().train())((X, Y)).verdict == "pass"


def test_one_object_on_both_sides_compares_nothing():
    model = classifier()
    assert "same" in refusal(evaluate_with(lambda: model, lambda: model), (X, Y))


def recall_of_those_present(labels, scores):
    present = np.unique(np.concatenate([labels, scores.argmax(1)]))
    return np.mean([(scores.argmax(1)[labels == each] == each).sum() / 100 for each in present])


def test_a_constant_that_fits_only_these_predictions_is_no_fix():
    def over_all(labels, scores):
        hits = np.bincount(labels[scores.argmax(1) == labels], minlength=8)
        return hits.sum() / 100 / 8

    def wider():
        return torch.nn.Sequential(classifier(), torch.nn.ConstantPad1d((0, 4), -99.0)).eval()

    metrics = {"recall": Pair(recall_of_those_present, over_all)}
    (cause,) = outcome(evaluate_with(wider, wider), (X, Y), metrics).root_causes
    assert cause.standing == "located" and not cause.fix.edits


def test_a_metric_function_gets_its_edit():
    def theirs(labels, scores):
        return scores.argmax(1) == labels

    def ours(labels, scores):
        return scores.argmin(1) == labels

    (cause,) = outcome(evaluate_with(), (X, Y), {"accuracy": Pair(theirs, ours)}).root_causes
    assert (cause.status, cause.fix.edits[0].new) == ("validated", "scores.argmax(1)")
