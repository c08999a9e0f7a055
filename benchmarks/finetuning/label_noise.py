"""How often wrong labels are found, and right ones are not, in tasks drawn from WordNet.

python benchmarks/finetuning/label_noise.py WORDNET_FOLDER
"""

import json
import random
import statistics
import sys
import tempfile
from pathlib import Path

from tasks import read_glosses, write

from pytest_accuracy import Accuracy, AccuracyError

SEEDS = range(1000, 1030)
LARGE_CATEGORY = 1500


def at_random(share):
    return lambda label, labels, rng: (
        rng.choice([other for other in labels if other != label]) if rng.random() < share else label
    )


def first_for_second(share):
    return lambda label, labels, rng: (
        labels[1] if label == labels[0] and rng.random() < share else label
    )


# How labels are spoiled, in which splits, and how many of a gloss's last words are kept.
PLANTINGS = {
    "Right labels": (at_random(0), (), None),
    "Right labels, two words of each gloss": (at_random(0), (), 2),
    "25% of training labels at random": (at_random(0.25), ("train",), None),
    "40% of one training class as another": (first_for_second(0.4), ("train",), None),
    "25% at random in every split": (at_random(0.25), ("train", "valid", "test"), None),
}


def trial(folder, glosses, planting, seed):
    """The share of the suspects that were flipped, or None where no noise is reported."""
    spoil, spoiled, words = planting
    rng = random.Random(seed)
    labels, size = rng.sample(sorted(glosses), rng.choice([2, 3, 5])), rng.choice([100, 250, 600])
    texts = {label: rng.sample(glosses[label], 2 * size) for label in labels}
    flipped = set()
    for split, count in (("train", size), ("valid", size // 5), ("test", size // 5)):
        lines = []
        for label in labels * count:
            given = spoil(label, labels, rng) if split in spoiled else label
            text = " ".join(texts[label].pop().split()[-(words or 0) :])
            lines.append(json.dumps({"text": text, "label": given}) + "\n")
            if split == "train" and given != label:
                flipped.add(len(lines))
        write(folder / f"data/{split}.jsonl", "".join(lines))
    write(folder / "task.yaml", "task_type: classification\n")
    try:
        result = Accuracy().finetune(folder)
    except AccuracyError as error:
        result = error.result
    suspects = {row.line for row in result.suspect_rows}
    return len(suspects & flipped) / len(suspects) if suspects else None


def main():
    everything = read_glosses(Path(sys.argv[1]), {f"{n:02}": f"file {n}" for n in range(29)})
    glosses = {label: texts for label, texts in everything.items() if len(texts) > LARGE_CATEGORY}
    with tempfile.TemporaryDirectory() as folder:
        for name, planting in PLANTINGS.items():
            trials = [trial(Path(folder), glosses, planting, seed) for seed in SEEDS]
            found = [share for share in trials if share is not None]
            right = f"{statistics.fmean(found):.0%}" if found else ""
            print(f"| {name} | {len(found)} of {len(SEEDS)} | {right} |", flush=True)


if __name__ == "__main__":
    main()
