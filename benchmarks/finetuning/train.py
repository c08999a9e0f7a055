"""Trains one version of a task folder with LoRA and the Hugging Face Trainer, and scores it."""

import json

import peft
import torch
import transformers
import yaml
from sklearn import metrics
from tasks import write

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


def build_model(config, classes):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        config["base_model"], num_labels=classes
    )
    lora = config["lora"]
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


def train(folder, version, seed):
    lineage = (folder / f"versions/{version}/lineage.yaml").read_text(encoding="utf-8")
    config = yaml.safe_load(lineage)["config"]
    rows = {split: read_rows(folder, split, config) for split in ("train", "valid", "test")}
    labels = sorted({row["label"] for row in rows["test"]})
    tokenizer = transformers.AutoTokenizer.from_pretrained(config["base_model"])
    encoded = {
        split: [
            tokenizer(row["text"], truncation=True, max_length=LONGEST_TEXT)
            | {"labels": labels.index(row["label"])}
            for row in rows[split]
        ]
        for split in rows
    }

    transformers.set_seed(seed)
    output = folder / f"models/adapter/{version}"
    trainer = WeightedTrainer(
        build_model(config, len(labels)),
        transformers.TrainingArguments(
            output,
            num_train_epochs=config["epochs"],
            learning_rate=config["learning_rate"],
            per_device_train_batch_size=config["batch_size"],
            per_device_eval_batch_size=64,
            logging_steps=4,
            eval_strategy="epoch",
            save_strategy="no",
            label_names=["labels"],
            seed=seed,
            use_cpu=True,
            report_to=[],
            disable_tqdm=True,
        ),
        data_collator=transformers.DataCollatorWithPadding(tokenizer),
        train_dataset=encoded["train"],
        eval_dataset=encoded["valid"],
        compute_metrics=macro_f1,
    )
    if weights := config.get("class_weights"):
        trainer.class_weights = torch.tensor([float(weights[label]) for label in labels])
    trainer.train()
    trainer.save_model()
    trainer.save_state()

    predicted = [labels[i] for i in trainer.predict(encoded["test"]).predictions.argmax(-1)]
    expected = [row["label"] for row in rows["test"]]
    report = metrics.classification_report(expected, predicted, output_dict=True, zero_division=0)
    results = {
        "macro_f1": report["macro avg"]["f1-score"],
        "accuracy": report["accuracy"],
        "per_class": {label: report[label] for label in labels},
        "confusion_matrix": metrics.confusion_matrix(expected, predicted, labels=labels).tolist(),
    }
    write(folder / f"benchmarks/results/{version}_results.json", json.dumps(results, indent=1))
