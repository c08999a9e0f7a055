"""Which way is better, as far as a metric's name tells."""

from __future__ import annotations

import re
from functools import lru_cache

_HIGHER = re.compile(
    r"acc|accuracy|(micro|macro)?f\d|fbeta|precision|recall|sensitivity|specificity|(pr|roc)?auc|"
    r"auroc|auprc|m?ap|m?iou|dice|jaccard|mcc|matthews|kappa|pearsonr?|spearmanr?|corr|r2|top|"
    r"correlation|(sacre)?bleu|rouge\w*|meteor|chrf|cider|bertscore|em|match|pass|passed|correct|"
    r"success|win|hits?|mrr|ndcg|psnr|ssim|reward|similarity|likelihood|loglik|tpr|mc\d"
)
_LOWER = re.compile(
    r"loss|err|errors?|ppl|perplexity|nll|entropy|logloss|r?msl?e|mae|s?mape|wer|cer|ter|eer|fid|"
    r"lpips|ece|brier|bpb|bpc|bits|kl|divergence|distance|regret|fpr|fnr|latency|toxicity|"
    r"hallucinations?|failures?|wrong|mismatch|incorrect|violations?"
)
# These say little, so "brier_score" goes by its other word.
_VAGUELY_HIGHER = re.compile(r"scores?|quality")
# Words that say on what data, in what unit or how a metric was averaged, and never turn it round.
_QUALIFIER = re.compile(
    r"eval|val|valid|validation|dev|test|train|training|macro|micro|weighted|mean|avg|average|"
    r"overall|total|best|final|balanced|norm|normalized|rate|count|num|n|is|at|k|l|lsum|m?s|"
    r"per|word|byte|char|character|token|exact|cross|log|root|squared|absolute|roc|pr|cosine|"
    r"binary|categorical|sparse|pct|percent|fmeasure"
)
_LIKELIHOODS = {"likelihood", "loglik"}


def name_words(name: str) -> list[str]:
    """Splits "valLoss" and "top5_error" alike."""
    return re.findall(r"[^\W\d_]+\d*", re.sub(r"([a-z])([A-Z][a-z])", r"\1_\2", name).lower())


def _parts(name: str) -> list[str]:
    """The last first. The dot in "mAP@0.5" parts nothing."""
    return re.split(r"/|\.(?!\d)", name)[::-1]


def _is(kind: re.Pattern[str], word: str) -> bool:
    return bool(kind.fullmatch(word) or kind.fullmatch(word.rstrip("0123456789")))


def _is_negated_likelihood(words: list[str]) -> bool:
    return bool(_LIKELIHOODS.intersection(words) and {"neg", "negative"}.intersection(words))


@lru_cache(maxsize=4096)
def higher_is_better(name: str) -> bool | None:
    """None where the name says nothing, or both. In "task/metric" the metric decides."""
    for part in _parts(name):
        words = name_words(part)
        higher, lower, vague = (
            any(_is(kind, word) for word in words) for kind in (_HIGHER, _LOWER, _VAGUELY_HIGHER)
        )
        if _is_negated_likelihood(words):
            return False
        if lower and {"err", "error", "loss"} & set(words):  # As in "top5_error".
            higher = False
        if higher and lower:
            return None
        if higher or lower or vague:
            # scikit-learn's scorers negate a loss, as in "test_neg_log_loss".
            return not lower or "neg" in words[:2]
    return None


@lru_cache(maxsize=4096)
def is_known(name: str) -> bool:
    """Whether the whole name is a metric's. In "accuracy_drop" one word turns the rest round."""
    # lm-evaluation-harness puts its filter after a comma.
    words = name_words(_parts(name.partition(",")[0])[0])
    kinds = (_HIGHER, _LOWER, _VAGUELY_HIGHER)
    rest = [word for word in words if not any(_is(kind, word) for kind in kinds)]
    if len(rest) == len(words) or higher_is_better(name) is None:
        return False
    if _is_negated_likelihood(words):
        rest = [word for word in rest if word not in ("neg", "negative")]
    elif "neg" in words[:2] and any(_is(_LOWER, word) for word in words):
        rest.remove("neg")
    # Whatever a loss is of, it is minimised.
    is_loss = words[-1] == "loss" and not {"negative", "minus", "inverse"}.intersection(words)
    # In "top1_match_error" the last word rules, and in "error_match" nothing does.
    is_mixed = _is(_HIGHER, words[-1]) and any(_is(_LOWER, word) for word in words)
    return is_loss or (not is_mixed and all(_is(_QUALIFIER, word) for word in rest))


def is_vague(name: str) -> bool:
    """A "score" may as well be the model's confidence."""
    return not any(_is(kind, word) for word in name_words(name) for kind in (_HIGHER, _LOWER))
