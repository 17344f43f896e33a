"""Reads a corpus in any of its usual forms, one pair at a time."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from plainmed.corpus.public import SENIOR_ARTICLES, read_plaba, read_senior_articles
from plainmed.errors import InputError
from plainmed.text.sentences import split_sentences
from plainmed.text.tables import read_csv, stream_lines
from plainmed.text.vocabulary import split_list

# In order of preference: beside "Expert", a column "source" says where the text is from.
_SOURCES = split_list("expert,complex,original,technical,source,src,input,abstract,text,note,sentence")
_TARGETS = split_list("plain,simple,simplification,simplified,layman,lay,rewrite,target,tgt,reference,output")
_FILES = (".csv", ".tsv", ".jsonl", ".xlsx", ".txt", ".source", ".orig")
_TITLE_ROWS = 20


@dataclass(frozen=True)
class Sample:
    """A pair, or in a corpus that is not parallel, a text on one side alone."""

    source: str
    plain: str
    split: str
    place: str
    fields: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Columns:
    """The user's own names, where the usual ones do not fit."""

    source: str | None = None
    plain: str | None = None

    def among(self, names: Iterable[str]) -> tuple[str | None, str | None]:
        by_word = {
            re.sub(r"[ _-]?(?:text|sentence)$", "", name.strip().lower()) or name.strip().lower(): name
            for name in names
        }
        by_word |= {name.strip().lower(): name for name in by_word.values()}
        source, plain = (
            next((by_word[word] for word in ((own.lower(),) if own else usual) if word in by_word), None)
            for own, usual in ((self.source, _SOURCES), (self.plain, _TARGETS))
        )
        return source, plain

    def fit(self, names: Iterable[str]) -> bool:
        source, plain = self.among(names)
        return source is not None and (plain is not None or self.plain is None)


def _split_of(path: Path) -> str:
    found = re.search(r"(?<![a-z])(train|val|dev|test)", path.name.lower())
    return {"dev": "val"}.get(found[1], found[1]) if found else "all"


def _samples(records: Iterable[tuple[int, dict[str, Any]]], path: Path, columns: Columns) -> Iterator[Sample]:
    for line, record in records:
        place = f"{path.name}:{line}"
        if not columns.fit(record):
            raise InputError(f"{place} has no source column of a usual name. Give --source-column and --plain-column.")
        source, plain = (
            "" if record.get(name or "") is None else str(record[name or ""]).strip() for name in columns.among(record)
        )
        if source or plain:
            yield Sample(source, plain, str(record.get("split") or _split_of(path)), place, record)


def _json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(stream_lines(path), 1):
        try:
            record = json.loads(line) if line.strip() else {}
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(f"{path}, line {number}: not a JSON object.")
        yield from [(number, record)] * bool(record)


def _msd(path: Path) -> Iterator[Sample]:
    """MSD has a text a line, labelled 0 (expert) or 1 (layman). Outside its training file, neighbours are pairs."""
    split, expert = _split_of(path), None
    for line, record in _json_lines(path):
        text, place = str(record.get("text", "")), f"{path.name}:{line}"
        if str(record.get("label")) == "1":
            yield Sample(expert.source if expert else "", text, split, place)
            expert = None
            continue
        yield from [expert] if expert else []
        expert = Sample(text, "", split, place)
        if split == "train":
            yield expert
            expert = None
    yield from [expert] if expert else []


def _sheet(path: Path, columns: Columns) -> Iterator[tuple[int, dict[str, Any]]]:
    import openpyxl

    try:
        book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    except Exception as error:  # zip and XML fail in their own ways
        raise InputError(f"{path} is not a readable .xlsx file.") from error
    rows = enumerate(book.worksheets[0].iter_rows(values_only=True), 1)
    for _, cells in islice(rows, _TITLE_ROWS):
        if columns.fit(names := [str(cell or "") for cell in cells]):
            yield from ((line, dict(zip(names, row, strict=False))) for line, row in rows if any(row))
            return book.close()
    raise InputError(f"{path} has no source column of a usual name. Give --source-column and --plain-column.")


def _table(path: Path, columns: Columns) -> Iterator[tuple[int, dict[str, Any]]]:
    table = read_csv(stream_lines(path), columns.fit, str(path), "a source column (or give --source-column)")
    for line, cells in table.rows:
        if any(cells[len(table.columns) :]):
            raise InputError(
                f"{path}, line {line}: more cells than columns. Quote a text that holds {table.separator!r}."
            )
        yield line, dict(zip_longest(table.columns, cells[: len(table.columns)]))


def read_aligned(source: Path, targets: Sequence[Path]) -> Iterator[Sample]:
    for target in targets:
        for number, (ours, theirs) in enumerate(zip_longest(stream_lines(source), stream_lines(target)), 1):
            if (ours is None and theirs.strip()) or (theirs is None and ours.strip()):
                raise InputError(f"{source} and {target} differ in length, from line {number}.")
            if (ours or "").strip() or (theirs or "").strip():
                yield Sample(ours.strip(), theirs.strip(), _split_of(source), f"{target.name}:{number}")


def _text_lines(path: Path) -> Iterator[Sample]:
    """A text a line, or as in SIMPWIKI, two with a tab between."""
    for number, line in enumerate(stream_lines(path), 1):
        source, plain, *_ = [*line.split("\t"), ""]
        if line.strip():
            yield Sample(source.strip(), plain.strip(), _split_of(path), f"{path.name}:{number}")


def _suffix(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).suffix.lower()


def _file(path: Path, columns: Columns) -> Iterator[Sample]:
    suffix = _suffix(path)
    if suffix == ".xlsx":
        return _samples(_sheet(path, columns), path, columns)
    if suffix in (".source", ".orig") and (
        targets := sorted(chain(*(path.parent.glob(f"{path.stem}.{end}") for end in ("target", "simp*"))))
    ):
        return read_aligned(path, targets)
    first = next((line for line in stream_lines(path) if line.strip()), "")
    if first.lstrip().startswith("{") or suffix == ".jsonl":
        is_msd = {"text", "label"} <= next(_json_lines(path), (0, {}))[1].keys() and columns == Columns()
        return _msd(path) if is_msd else _samples(_json_lines(path), path, columns)
    if suffix == ".csv" or (
        suffix == ".tsv" and any(columns.fit(line.split("\t")) for line in islice(stream_lines(path), _TITLE_ROWS))
    ):
        return _samples(_table(path, columns), path, columns)
    return _text_lines(path)


def _folder(folder: Path, columns: Columns) -> Iterator[Sample]:
    if (folder / "data.json").exists():
        for split in ("train", "val", "test"):
            for number, (source, versions) in enumerate(read_plaba(folder, split), 1):
                yield from (Sample(source, plain, split, f"{split}:{number}") for plain in versions)
    elif (folder / SENIOR_ARTICLES[0]).exists():
        for number, article in enumerate(read_senior_articles(folder), 1):
            yield from (
                Sample("", article[start:end], "all", f"article {number}") for start, end in split_sentences(article)
            )
    else:
        for path in sorted(folder.iterdir()):
            if _suffix(path) in _FILES and not re.match(r"licen[cs]e|readme|[.~]", path.name, re.I):
                yield from _file(path, columns)


def read_corpus(paths: Sequence[Path], columns: Columns | None = None) -> Iterator[Sample]:
    for path in paths:
        for sample in (_folder if path.is_dir() else _file)(path, columns or Columns()):
            if re.search(r"[\0\ud800-\udfff]", sample.source + sample.plain):
                raise InputError(f"{sample.place} holds bytes that are not text. Save the file as UTF-8.")
            yield sample


def read_simpledc(folder: Path, split: str) -> Iterator[tuple[str, list[str]]]:
    """SimpleDC (Rahman et al. 2024), in the shape that `read_plaba` gives. The splits are train, val and test."""
    for sample in read_corpus([folder / f"{split}.csv"], Columns("Expert", "Simple")):
        yield sample.source, [sample.plain]
