"""Task folders for the tests: a healthy sentiment task in Chinese, to be spoiled in one way."""

import json
import math
import random

import yaml

from pytest_accuracy import Accuracy, AccuracyError

WORDS = {
    "正面": ["大漲", "獲利", "看好", "成長", "創高", "亮眼"],
    "負面": ["重挫", "虧損", "衰退", "裁員", "違約", "疲弱"],
    "中立": ["持平", "公告", "例行", "召開", "觀望", "說明"],
}
FILLER = ["公司", "今日", "市場", "本季", "股價", "法人", "產業", "營運", "台灣", "電子", "銀行"]
LABELS = list(WORDS)
CONFIG = {
    "base_model": "Qwen/Qwen3-4B",
    "epochs": 3,
    "learning_rate": 2e-4,
    "batch_size": 16,
    "lora": {"r": 16, "alpha": 32, "dropout": 0.05},
}


def rows(sizes, seed, filler=FILLER, telling=2, stray=0):
    """Each has `telling` words of its own class, and `stray` words of any class."""
    rng = random.Random(seed)

    def text(label):
        words = rng.sample(filler, 4) + rng.sample(WORDS[label], telling)
        return "".join(words + [rng.choice(WORDS[rng.choice(LABELS)]) for _ in range(stray)])

    made = [
        {"text": text(label), "label": label}
        for label, size in zip(LABELS, sizes, strict=True)
        for _ in range(size)
    ]
    rng.shuffle(made)
    return made


def healthy_loss(time):
    return 0.25 + 0.85 * math.exp(-6 * time)


def history(train=healthy_loss, evaluation=None, epochs=3, metric=None):
    """300 steps, as the Trainer logs them."""
    rng = random.Random(0)
    logged = []
    for step in range(10, 301, 10):
        time = step / 300
        place = {"step": step, "epoch": epochs * time}
        logged.append(place | {"loss": train(time) * rng.gauss(1, 0.02), "grad_norm": 1.0})
        if step % 30 == 0:
            logged.append(place | {"eval_loss": (evaluation or train)(time) + 0.03})
            if metric:
                logged[-1]["eval_macro_f1"] = metric(time)
    return {"log_history": logged}


def results(*class_f1):
    per_class = {k: {"f1": f1, "support": 200} for k, f1 in zip(LABELS, class_f1, strict=True)}
    return {"macro_f1": sum(class_f1) / 3, "accuracy": sum(class_f1) / 3, "per_class": per_class}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".yaml" and not isinstance(content, str):
        content = yaml.safe_dump(content, allow_unicode=True)
    elif path.suffix == ".jsonl" and not isinstance(content, str):
        content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in content)
    elif not isinstance(content, str):
        content = json.dumps(content, ensure_ascii=False)
    path.write_text(content, encoding="utf-8")
    return path


def task_folder(folder, *, config=None, scores=None, log=None, train=None, test=None):
    """Data files are left out unless `train` is given, since reading them is the slow part."""
    task = {
        "task_name": "新聞情緒",
        "version": "v1",
        "task_type": "classification",
        "output_format": {"type": "json", "schema": {"sentiment": {"enum": LABELS}}},
        "success_criteria": {"primary_metric": "macro_f1", "threshold": 0.8},
    }
    write(folder / "task.yaml", task)
    write(folder / "versions/v1/lineage.yaml", {"version": "v1", "config": CONFIG | (config or {})})
    write(folder / "benchmarks/results/v1_results.json", scores or results(0.88, 0.86, 0.83))
    write(folder / "models/adapter/v1/checkpoint-300/trainer_state.json", log or history())
    if train:
        write(folder / "data/train.jsonl", train)
        write(folder / "data/test.jsonl", test or rows([40, 40, 40], seed=2))
    return folder


def diagnosed(path, **keywords):
    try:
        return Accuracy().finetune(path, **keywords)
    except AccuracyError as error:
        return error.result


def kinds(found):
    return [item.kind for item in found]
