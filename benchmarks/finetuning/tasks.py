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
ROWS_PER_CLASS = {"train": 100, "valid": 40, "test": 100}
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
    food_rows: int = ROWS_PER_CLASS["train"]
    flipped: float = 0.0


CASES = {
    "healthy": Case(None),
    "imbalance": Case("imbalance", food_rows=8),
    "noisy-labels": Case("noisy_labels", flipped=0.3),
    "noisy-labels-8-epochs": Case("noisy_labels", {"epochs": 8}, flipped=0.3),
    "many-epochs": Case("too_many_epochs", {"epochs": 16}),
    "low-rate": Case("low_learning_rate", {"learning_rate": 1e-5}),
    "high-rate": Case("high_learning_rate", {"learning_rate": 5e-2}),
}


def read_glosses(wordnet):
    glosses = {label: set() for label in CATEGORIES.values()}
    for line in (wordnet / "data.noun").read_text(encoding="utf-8").splitlines():
        if " | " in line and (label := CATEGORIES.get(line.split()[1])):
            glosses[label].add(line.partition(" | ")[2].partition(";")[0].strip())
    seen = Counter(text for texts in glosses.values() for text in texts)
    return {label: sorted(t for t in texts if seen[t] == 1) for label, texts in glosses.items()}


def write_task(folder, case, wordnet, seed):
    rng = random.Random(seed)
    splits = {split: [] for split in ROWS_PER_CLASS}
    for label, texts in read_glosses(wordnet).items():
        rng.shuffle(texts)
        for split, size in ROWS_PER_CLASS.items():
            taken = [texts.pop() for _ in range(size)]
            if (split, label) == ("train", "food"):
                taken = taken[: case.food_rows]
            splits[split] += [{"text": text, "label": label} for text in taken]
    rng.shuffle(splits["train"])
    labels = sorted(CATEGORIES.values())
    flipped = rng.sample(range(len(splits["train"])), round(case.flipped * len(splits["train"])))
    for index in flipped:
        row = splits["train"][index]
        row["label"] = rng.choice([label for label in labels if label != row["label"]])

    for split, rows in splits.items():
        write(folder / f"data/{split}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    task = {
        "task_name": "noun-category",
        "version": "v1",
        "task_type": "classification",
        "output_format": {"schema": {"label": {"type": "string", "enum": labels}}},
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
