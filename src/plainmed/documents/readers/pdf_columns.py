"""Finds where a PDF page is set in two columns."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import fmean

from plainmed.documents.readers.pdf_lines import ITEM, Line

_PROSE_WORDS = 4


def _sides(lines: Sequence[Line], middle: float) -> tuple[list[Line], list[Line]]:
    left, right = (
        [Line(part, line.table) for line in lines if (part := [w for w in line.words if (w["x0"] < middle) == is_left])]
        for is_left in (True, False)
    )
    return left, right


def _are_columns(left: Sequence[Line], right: Sequence[Line]) -> bool:
    """Two columns run on by themselves. In a table without rules, each right cell belongs to the left one."""
    if len(left) < 3 or not right or any(fmean(len(line.cells()) for line in side) > 1.3 for side in (left, right)):
        return False
    level = sum(any(abs(line.edge("top") - other.edge("top")) < 2 for other in left) for line in right) / len(right)
    wordy = all(fmean(len(line.words) for line in side) >= _PROSE_WORDS for side in (left, right))
    has_lists = all(sum(bool(ITEM.match(line.text)) for line in side) > 1 for side in (left, right))
    # Prose wraps, so its lines open in lower case. The cells of a row open together, with capitals.
    openings = [[line.edge("top") for line in side if not line.text[0].islower()] for side in (left, right)]
    together = sum(any(abs(top - other) < 2 for other in openings[0]) for top in openings[1])
    is_prose = wordy and len(openings[0]) < 0.7 * len(left) and together <= len(openings[0]) / 2
    return (level < 0.6 and len(right) > 2) or has_lists or is_prose


def _crosses(line: Line, middle: float) -> bool:
    return any(cell.edge("x0") < middle < cell.edge("x1") for cell in line.cells())


def split_columns(lines: Sequence[Line], width: float) -> Iterator[list[Line]]:
    """Runs of lines in reading order."""
    gutters = [width * share / 100 for share in sorted(range(34, 67), key=lambda share: abs(share - 50))]
    middle = min(gutters, key=lambda x: sum(_crosses(line, x) for line in lines))
    pending: list[Line] = []
    for crosses, group in groupby(lines, lambda line: _crosses(line, middle)):
        run = list(group)
        if not crosses and _are_columns(*(sides := _sides(run, middle))):
            yield from filter(None, (pending, *sides))
            pending = []
        else:
            pending += run
    if pending:
        yield pending
