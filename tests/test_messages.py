"""The code and the catalogue of messages fit each other."""

import ast
import pickle
import re
import string

import msgspec
import pytest
import torch
import yaml

from pytest_accuracy import Accuracy, AccuracyError
from pytest_accuracy.catalogue import devices
from pytest_accuracy.messages import FOLDER, say, sentences, templates

SOURCES = {path: ast.parse(path.read_bytes()) for path in FOLDER.parent.rglob("*.py")}
NODES = [node for tree in SOURCES.values() for node in ast.walk(tree)]


def catalogue(lang):
    paths = (path for path in (FOLDER / lang).rglob("*.yaml") if path.parent.name != "labels")
    files = (".".join(path.relative_to(FOLDER / lang).with_suffix("").parts) for path in paths)
    return {
        f"{file}.{name}": text for file in files for name, text in templates(lang, file).items()
    }


def fields(template):
    if isinstance(template, list):
        return {"number"}.union(*map(fields, template))
    return {name for _, name, _, _ in string.Formatter().parse(template) if name is not None}


def texts_in(node):
    found = (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))
    return [each for each in found if isinstance(each, str)]


def test_each_message_is_given_the_fields_of_its_template():
    english, checked = catalogue("en"), 0
    for call in NODES:
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "say":
            first = call.args[0]
            kinds = [first.body, first.orelse] if isinstance(first, ast.IfExp) else [first]
            for kind in (each.value for each in kinds if isinstance(each, ast.Constant)):
                assert fields(english[kind]) == {each.arg for each in call.keywords}, kind
                checked += 1
    assert checked > 1000


def test_each_noun_that_is_counted_has_its_templates():
    calls = (n for n in NODES if isinstance(n, ast.Call) and getattr(n.func, "id", "") == "count")
    nouns = {re.sub("[ -]", "_", call.args[1].value) for call in calls if call.args[1:]}
    assert nouns == templates("en", "counts").keys()


def test_no_template_is_unused():
    named = {text for tree in SOURCES.values() for text in texts_in(tree)}
    named |= {f"counts.{re.sub('[ -]', '_', text)}" for text in named}
    named |= {each.say for device in devices.entries().values() for each in device.kernels.values()}
    # The kinds in finetuning's own folder are put together from the names of its symptoms.
    kinds = [kind for kind in catalogue("en") if kind.count(".") == 1]
    assert [kind for kind in kinds if kind not in named] == []


def test_no_name_is_given_twice():
    for path in (FOLDER / "en").rglob("*.yaml"):
        names = [name.value for name, _ in yaml.compose(path.read_bytes()).value]
        assert len(names) == len(set(names)), path


def test_a_translation_has_the_fields_of_the_english():
    english, chinese = catalogue("en"), catalogue("zh-TW")
    assert {kind for kind in english if kind.count(".") == 2} <= chinese.keys()
    for kind, template in chinese.items():
        assert fields(template) == fields(english[kind]), kind


def test_a_message_is_translated_with_those_inside_it():
    step = say("finetuning.common.step", number=3)
    message = sentences("1.", say("finetuning.common.with_epoch", place=step, epoch=2)) + "!"
    assert message == "1. step 3 (epoch 2)!"
    assert message.to("zh-TW") == "1. 第 3 步（第 2 輪）!"


def test_a_users_text_is_never_read_as_a_template():
    assert say("common.full_stop", text="{0} {name!r}") == "{0} {name!r}."


def test_a_result_holds_plain_text():
    accuracy = Accuracy(baseline=torch.nn.ELU, target=lambda: torch.nn.ELU(2.0))
    with pytest.raises(AccuracyError) as failure:
        accuracy.compare(torch.tensor([-1.0, 1.0]))
    result = failure.value.result
    assert "alpha" in yaml.safe_dump(msgspec.to_builtins(result))
    assert pickle.loads(pickle.dumps(result)) == result
