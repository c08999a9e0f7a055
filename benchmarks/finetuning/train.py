"""Trains one version of a task folder with LoRA and the Hugging Face Trainer, and scores it."""

import json

import peft
import torch
import transformers
import yaml
from sklearn import metrics
from tasks import LABELS, write

LONGEST_TEXT = 16


class WeightedTrainer(transformers.Trainer):
    class_weights = None

    def compute_loss(self, model, inputs, return_outputs=False, num_items_in_batch=None):
        labels = inputs.pop("labels")
        outputs = model(**inputs)
        weights = self.class_weights if model.training else None
        loss = torch.nn.functional.cross_entropy(outputs.logits, labels, weights)
        return (loss, outputs) if return_outputs else loss


def macro_f1(prediction):
    predicted = prediction.predictions.argmax(-1)
    return {"macro_f1": metrics.f1_score(prediction.label_ids, predicted, average="macro")}


def base_model(config):
    return transformers.AutoModelForSequenceClassification.from_pretrained(
        config["base_model"], num_labels=len(LABELS)
    )


def add_adapter(model, lora):
    adapter = peft.LoraConfig(
        task_type="SEQ_CLS", r=lora["r"], lora_alpha=lora["alpha"], lora_dropout=lora["dropout"]
    )
    return peft.get_peft_model(model, adapter)


def read_rows(folder, split, config):
    lines = (folder / f"data/{split}.jsonl").read_text(encoding="utf-8").splitlines()
    if split != "train":
        return [json.loads(line) for line in lines]
    excluded = set(config.get("exclude_rows", []))
    rows = [json.loads(line) for number, line in enumerate(lines, 1) if number not in excluded]
    repeats = config.get("oversample", {})
    return [row for row in rows for _ in range(repeats.get(row["label"], 1))]


def read_config(folder, version):
    lineage = (folder / f"versions/{version}/lineage.yaml").read_text(encoding="utf-8")
    return yaml.safe_load(lineage)["config"]


def encode(rows, tokenizer):
    return [
        tokenizer(row["text"], truncation=True, max_length=LONGEST_TEXT)
        | {"labels": LABELS.index(row["label"])}
        for row in rows
    ]


def train(folder, version, seed):
    config = read_config(folder, version)
    tokenizer = transformers.AutoTokenizer.from_pretrained(config["base_model"])
    patience = config.get("early_stopping_patience")
    transformers.set_seed(seed)
    trainer = WeightedTrainer(
        add_adapter(base_model(config), config["lora"]),
        transformers.TrainingArguments(
            folder / f"models/adapter/{version}",
            num_train_epochs=config["epochs"],
            learning_rate=config["learning_rate"],
            per_device_train_batch_size=config["batch_size"],
            per_device_eval_batch_size=64,
            logging_steps=4,
            eval_strategy="epoch",
            save_strategy="epoch" if patience else "no",
            save_total_limit=1,
            load_best_model_at_end=bool(patience),
            metric_for_best_model="eval_macro_f1" if patience else None,
            label_names=["labels"],
            seed=seed,
            use_cpu=True,
            report_to=[],
            disable_tqdm=True,
        ),
        data_collator=transformers.DataCollatorWithPadding(tokenizer),
        train_dataset=encode(read_rows(folder, "train", config), tokenizer),
        eval_dataset=encode(read_rows(folder, "valid", config), tokenizer),
        compute_metrics=macro_f1,
        callbacks=[transformers.EarlyStoppingCallback(patience)] if patience else [],
    )
    if weights := config.get("class_weights"):
        trainer.class_weights = torch.tensor([float(weights[label]) for label in LABELS])
    trainer.train()
    trainer.save_state()
    trainer.save_model()


@torch.no_grad()
def evaluate(folder, version):
    """Writes the saved adapter's results on the test rows."""
    config = read_config(folder, version)
    tokenizer = transformers.AutoTokenizer.from_pretrained(config["base_model"])
    model = peft.PeftModel.from_pretrained(base_model(config), folder / f"models/adapter/{version}")
    rows = read_rows(folder, "test", config)
    batches = torch.utils.data.DataLoader(
        encode(rows, tokenizer), 64, collate_fn=transformers.DataCollatorWithPadding(tokenizer)
    )
    predicted = [LABELS[i] for batch in batches for i in model.eval()(**batch).logits.argmax(-1)]
    expected = [row["label"] for row in rows]
    report = metrics.classification_report(expected, predicted, output_dict=True, zero_division=0)
    results = {
        "macro_f1": report["macro avg"]["f1-score"],
        "accuracy": report["accuracy"],
        "per_class": {label: report[label] for label in LABELS},
        "confusion_matrix": metrics.confusion_matrix(expected, predicted, labels=LABELS).tolist(),
        "predictions": [
            {"input": row["text"], "expected": row["label"], "prediction": label}
            for row, label in zip(rows, predicted, strict=True)
        ],
    }
    write(folder / f"benchmarks/results/{version}_results.json", json.dumps(results, indent=1))
