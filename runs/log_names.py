"""One name for each logged curve, however a program spells it."""

import re
import unicodedata
from functools import lru_cache

VALIDATION = ("val", "valid", "validation", "eval", "dev")
SPLIT_WORDS: dict[str, str] = dict.fromkeys(("train", "training", "tr", "trn"), "train")
SPLIT_WORDS.update(dict.fromkeys(("test", "testing", "te", *VALIDATION), "test"))
MEASURE_WORDS = {"loss": "loss", "losses": "loss"}
MEASURE_WORDS |= dict.fromkeys(("acc", "accs", "accuracy", "accuracies"), "accuracy")
FILLERS = ("metrics", "epoch", "percent", "pct")


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """In small letters with underscores: Train/Loss and trainLoss give train_loss."""
    # Weights & Biases puts the run's name before each column's.
    name = unicodedata.normalize("NFKC", name).rpartition(" - ")[2]
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    return "_".join(words).lower()


def is_validation(name: str) -> bool:
    """Most programs have just two parts, and so mean the test by validation. A few have all three."""
    return not set(plain_name(name).split("_")).isdisjoint(VALIDATION)


@lru_cache(maxsize=4096)
def standard_name(name: str) -> str:
    """val_acc gives test_accuracy, and loss gives train_loss. Any other curve keeps its plain name."""
    words = [word for word in plain_name(name).split("_") if word not in FILLERS]
    parts = [SPLIT_WORDS[word] for word in words if word in SPLIT_WORDS]
    measures = [MEASURE_WORDS[word] for word in words if word in MEASURE_WORDS]
    if len(measures) == 1 and len(set(parts)) <= 1 and len(words) == len(parts) + 1:
        return f"{parts[0] if parts else 'train'}_{measures[0]}"
    return plain_name(name)
