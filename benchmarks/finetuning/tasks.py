"""Task folders with one planted fault each. The task: which kind of noun does a gloss define?

The glosses and their categories are from WordNet 3.0, Copyright 2006 by Princeton University.
"""

import json
import random
from collections import Counter
from dataclasses import dataclass, field

import yaml

# WordNet's lexicographer files, by number.
CATEGORIES = {"05": "animal", "13": "food", "20": "plant", "27": "substance"}
LABELS = sorted(CATEGORIES.values())
ROWS_PER_CLASS = {"train": 100, "valid": 40, "test": 500}
HEALTHY = {
    "base_model": "sentence-transformers/all-MiniLM-L6-v2",
    "method": "sft",
    "epochs": 4,
    "learning_rate": 2e-3,
    "batch_size": 16,
    "lora": {"r": 8, "alpha": 16, "dropout": 0.05},
}


@dataclass
class Case:
    cause: str | None
    """The kind of cause that should come first."""
    config: dict = field(default_factory=dict)
    train_rows: dict = field(default_factory=dict)
    """By label, where it is not the usual number."""
    flipped: float = 0.0
    """The share of training rows that get a wrong label, at random."""
    mistaken_for: dict = field(default_factory=dict)
    """With this, only rows of these labels are flipped, and always the same way."""


CASES = {
    "healthy": Case(None),
    "imbalance": Case("imbalance", train_rows={"food": 8}),
    "noisy-labels": Case(
        "noisy_labels",
        {"epochs": 6},
        flipped=0.2,
        mistaken_for={"animal": "plant", "food": "substance"},
    ),
    "many-epochs": Case("too_many_epochs", {"epochs": 24}, dict.fromkeys(LABELS, 50), flipped=0.1),
    "low-rate": Case("low_learning_rate", {"learning_rate": 1e-5}),
    "high-rate": Case("high_learning_rate", {"learning_rate": 5e-2}),
    # These two are faults by the book that cost this model little.
    "random-noise": Case("noisy_labels", flipped=0.3),
    "many-epochs-clean": Case("too_many_epochs", {"epochs": 16}),
}


def read_glosses(wordnet, categories=CATEGORIES):
    glosses = {label: set() for label in categories.values()}
    for line in (wordnet / "data.noun").read_text(encoding="utf-8").splitlines():
        if " | " in line and (label := categories.get(line.split()[1])):
            glosses[label].add(line.partition(" | ")[2].partition(";")[0].strip())
    seen = Counter(text for texts in glosses.values() for text in texts)
    return {label: sorted(t for t in texts if seen[t] == 1) for label, texts in glosses.items()}


def flip_labels(rows, case, rng):
    """Returns the indices of the flipped rows."""
    at_risk = [i for i, row in enumerate(rows) if row["label"] in (case.mistaken_for or LABELS)]
    flipped = rng.sample(at_risk, round(case.flipped * len(rows)))
    for row in (rows[index] for index in flipped):
        others = [label for label in LABELS if label != row["label"]]
        row["label"] = case.mistaken_for.get(row["label"]) or rng.choice(others)
    return flipped


def write_task(folder, case, wordnet, seed):
    rng = random.Random(seed)
    splits = {split: [] for split in ROWS_PER_CLASS}
    for label, texts in read_glosses(wordnet).items():
        rng.shuffle(texts)
        for split, size in ROWS_PER_CLASS.items():
            taken = [texts.pop() for _ in range(size)]
            if split == "train":
                taken = taken[: case.train_rows.get(label)]
            splits[split] += [{"text": text, "label": label} for text in taken]
    rng.shuffle(splits["train"])
    flipped = flip_labels(splits["train"], case, rng)

    for split, rows in splits.items():
        write(folder / f"data/{split}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    task = {
        "task_name": "noun-category",
        "version": "v1",
        "task_type": "classification",
        "output_format": {"schema": {"label": {"type": "string", "enum": LABELS}}},
        "success_criteria": {"primary_metric": "macro_f1", "threshold": 0.8},
    }
    write(folder / "task.yaml", yaml.safe_dump(task))
    lineage = {"version": "v1", "config": HEALTHY | case.config}
    write(folder / "versions/v1/lineage.yaml", yaml.safe_dump(lineage))
    # Beside the folder, where the diagnosis can't see it.
    write(folder.with_suffix(".flipped.json"), json.dumps(sorted(index + 1 for index in flipped)))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
