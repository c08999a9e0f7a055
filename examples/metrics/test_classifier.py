"""A pretrained sentiment classifier whose target no longer lower-cases its text.

The test fails. Its 240 sentences come from templates written by a model.
"""

import itertools

import pytest
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from pytest_accuracy import Pair

NAME = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
WORDS = [
    ["dull", "awful", "clumsy", "tedious", "bland"],
    ["superb", "moving", "witty", "fine", "fun"],
]
THINGS = ["film", "plot", "cast", "script", "score", "ending", "sequel", "story"]
STYLES = {"plain": str, "headline": str.title, "sentence": str.capitalize}


def reviews():
    for thing, (style, spell), label in itertools.product(THINGS, STYLES.items(), (0, 1)):
        for word in WORDS[label]:
            yield {"text": spell(f"the {thing} is {word}"), "style": style, "label": label}


def build():
    return AutoModelForSequenceClassification.from_pretrained(NAME).eval()


def preprocessing(**options):
    tokenizer = AutoTokenizer.from_pretrained(NAME, **options)
    return lambda batch: tokenizer(batch["text"], padding=True, return_tensors="np")


@pytest.mark.accuracy(baseline=build, target=build)
def test_sentiment(accuracy):
    accuracy.evaluate(
        reviews(),
        ["accuracy", "f1"],
        preprocess=Pair(preprocessing(), preprocessing(do_lower_case=False)),
        slices=["style"],
        classes=["negative", "positive"],
    )
