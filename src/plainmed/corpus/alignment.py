"""Finds the sentences that say the same in two comparable documents."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from plainmed.corpus.measures import sentences_of
from plainmed.corpus.preparation import repair

SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SURE, DOUBTFUL = 0.75, 0.55  # confidences
_NOT_MUTUAL = 0.85


class Aligned(NamedTuple):
    source: str
    plain: str
    confidence: float


def align_documents(source: str, plain: str, encode: Callable[[Sequence[str]], np.ndarray]) -> Iterator[Aligned]:
    """Each plain sentence goes to its most similar source sentence, and neighbours with the same one are joined.

    Confidence is their cosine, lowered if that source sentence has a better match elsewhere.
    """
    sources, plains = sentences_of(repair(source)), sentences_of(repair(plain))
    if not sources or not plains:
        return
    vectors = encode(sources + plains)
    ours, theirs = vectors[: len(sources)], vectors[len(sources) :]
    similarity = theirs @ ours.T
    origins = np.where(similarity.max(1) >= DOUBTFUL, similarity.argmax(1), -1)
    for origin, run in groupby(range(len(plains)), origins.__getitem__):
        members = list(run)
        if origin >= 0:
            joined = theirs[members].sum(0)
            cosine = float(joined @ ours[origin] / np.linalg.norm(joined))
            confidence = cosine * (1 if similarity[:, origin].argmax() in members else _NOT_MUTUAL)
            if confidence >= DOUBTFUL:
                yield Aligned(sources[origin], " ".join(plains[index] for index in members), round(confidence, 3))
