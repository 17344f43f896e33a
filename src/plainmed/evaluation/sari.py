"""SARI (Xu et al. 2016) in its two common definitions. Statistics are per sentence, so resampling is cheap."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

OPERATIONS = ("add", "keep", "delete")
_ORDERS = (1, 2, 3, 4)
_tokenize = Tokenizer13a()
Grams = Counter[tuple[str, ...]]


def _grams(text: str, order: int, times: int = 1) -> Grams:
    words = _tokenize(text.lower()).split()
    return Counter([tuple(words[start : start + order]) for start in range(len(words) - order + 1)] * times)


def _operations(source: str, output: str, references: Sequence[str], order: int) -> list[tuple[Grams, Grams]]:
    """For add, keep and delete: what the output did, and what the references did."""
    before, after = (_grams(text, order, len(references)) for text in (source, output))
    wanted: Grams = sum((_grams(reference, order) for reference in references), Counter())
    added = (Counter(after.keys() - before.keys()), Counter(wanted.keys() - before.keys()))
    return [added, (before & after, before & wanted), (before - after, before - wanted)]


def pooled_statistics(source: str, output: str, references: Sequence[str]) -> list[float]:
    """EASSE's definition: correct, made and wanted, for each order and operation."""
    return [
        grams.total()
        for order in _ORDERS
        for made, wanted in _operations(source, output, references, order)
        for grams in (made & wanted, made, wanted)
    ]


def pooled_scores(totals: np.ndarray) -> np.ndarray:
    """F1 of add, keep and delete, where 0/0 is 0."""
    correct, made, wanted = totals.reshape(len(_ORDERS), len(OPERATIONS), 3).T
    return np.asarray(100 * (2 * correct / np.maximum(made + wanted, 1)).mean(1))


def sentence_scores(source: str, output: str, references: Sequence[str]) -> list[float]:
    """Hugging Face's definition: F1 of add and keep, precision of delete, where 0/0 is 1."""
    scores = np.zeros(3)
    for order in _ORDERS:
        for index, (made, wanted) in enumerate(_operations(source, output, references, order)):
            good = made & wanted
            if OPERATIONS[index] == "delete":  # it subtracts the references' n-grams, not their deletions
                good = made - sum((_grams(reference, order) for reference in references), Counter())
            precision = sum(good[gram] / made[gram] for gram in good) / len(made) if made else 1.0
            recall = good.total() / wanted.total() if wanted else 1.0
            f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
            scores[index] += precision if OPERATIONS[index] == "delete" else f1
    return [float(score) for score in 100 * scores / len(_ORDERS)]
