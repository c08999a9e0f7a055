"""Which way is better, as far as a metric's name tells."""

from __future__ import annotations

import re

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


def higher_is_better(name: str) -> bool | None:
    """None where the name says nothing, or both. In "task/metric" the metric decides."""
    for part in reversed(re.split(r"[/.]", name)):
        words = re.findall(r"[a-z]+\d*", re.sub(r"([a-z])([A-Z][a-z])", r"\1_\2", part).lower())
        words += [word.rstrip("0123456789") for word in words]
        higher, lower, vague = (
            any(map(kind.fullmatch, words)) for kind in (_HIGHER, _LOWER, _VAGUELY_HIGHER)
        )
        if lower and {"err", "error", "loss"} & set(words):  # As in "top5_error".
            higher = False
        if higher and lower:
            return None
        if higher or lower or vague:
            # scikit-learn's scorers negate a loss, as in "neg_log_loss".
            return not lower or words[0] == "neg"
    return None
