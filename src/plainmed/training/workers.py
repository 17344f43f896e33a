"""Spreads the work that is pure Python over processes, so that a GPU does not wait for it."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from joblib import Parallel, delayed

T = TypeVar("T")
R = TypeVar("R")


def spread(work: Callable[[T], R], items: Sequence[T], workers: int) -> list[R]:
    size = max(1, len(items) // (4 * workers))
    return Parallel(workers, batch_size=size)(delayed(work)(item) for item in items)
