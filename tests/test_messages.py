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
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.messages.wording import FOLDER, LANGUAGES, labels, templates
from pytest_accuracy.plugin import options


@pytest.fixture(scope="module")
def sources():
    """Not a constant: a million live objects would slow each scan of the heap in other tests."""
    trees = [ast.parse(path.read_bytes()) for path in FOLDER.parent.rglob("*.py")]
    yield trees
    trees.clear()


def calls_in(trees):
    return (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call))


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


def test_each_message_is_given_the_fields_of_its_template(sources):
    english, checked = catalogue("en"), 0
    for call in calls_in(sources):
        if getattr(call.func, "id", "") == "say":
            if any(each.arg is None for each in call.keywords):
                continue  # With `**fields`, the names are known only when it runs.
            first = call.args[0]
            kinds = [first.body, first.orelse] if isinstance(first, ast.IfExp) else [first]
            for kind in (each.value for each in kinds if isinstance(each, ast.Constant)):
                assert fields(english[kind]) == {each.arg for each in call.keywords}, kind
                checked += 1
    assert checked > 1000


def test_each_noun_that_is_counted_has_its_templates(sources):
    calls = (n for n in calls_in(sources) if getattr(n.func, "id", "") == "count")
    given = (noun for call in calls for noun in call.args[1:] if isinstance(noun, ast.Constant))
    nouns = {re.sub("[ -]", "_", noun.value) for noun in given}
    assert nouns == templates("en", "counts").keys()


def test_no_template_is_unused(sources):
    named = {text for tree in sources for text in texts_in(tree)}
    for data in (FOLDER.parent / "catalogue").glob("*.yaml"):
        named |= set(re.findall(r"catalogue\.\w+", data.read_text(encoding="utf-8")))
    named |= {f"counts.{re.sub('[ -]', '_', text)}" for text in named}
    named |= {each.say for device in devices.entries().values() for each in device.kernels.values()}
    # The kinds in finetuning's own folder are put together from the names of its symptoms.
    kinds = [kind for kind in catalogue("en") if kind.count(".") == 1]
    assert [kind for kind in kinds if kind not in named] == []


def test_no_name_is_given_twice():
    for path in FOLDER.rglob("*.yaml"):
        names = [name.value for name, _ in yaml.compose(path.read_bytes(), yaml.CLoader).value]
        assert len(names) == len(set(names)), path


def formats(template):
    """Each field with its format, such as `!r` or `:.3g`."""
    texts = template if isinstance(template, list) else [template]
    parts = (part for text in texts for part in string.Formatter().parse(text))
    return {(name, spec.replace("label", ""), how) for _, name, spec, how in parts if name}


@pytest.mark.parametrize("lang", LANGUAGES[1:])
def test_a_translation_has_the_keys_and_fields_of_the_english(lang):
    english, chinese = catalogue("en"), catalogue(lang)
    assert sorted(english.keys() ^ chinese.keys()) == []
    assert [kind for kind in english if formats(chinese[kind]) != formats(english[kind])] == []
    # Chinese has no spaces between its words, so a folded line would put one into a sentence.
    assert [kind for kind in english if re.search("[一-鿿] [一-鿿]", chinese[kind])] == []


def test_both_translations_have_the_same_labels():
    assert sorted(labels("zh-TW").keys() ^ labels("zh-CN").keys()) == []


def test_the_plugin_offers_every_language():
    assert options.LANGUAGES == LANGUAGES


def test_a_space_stands_between_chinese_and_latin_only():
    message = say("runtimes.raised", subject=say("common.the_model"), type="KeyError", error="x")
    assert message.to("zh-CN") == "整个模型抛出了 KeyError: x"


def test_only_a_field_that_holds_our_own_word_is_translated():
    message = say("warnings.one_sided_weights", side="target", weights="target")
    assert message.to("zh-CN") == "只有目标有权重 target。"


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
