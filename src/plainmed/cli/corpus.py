"""Audit, prepare or align a simplification corpus."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tqdm import tqdm

from plainmed.cli.console import add_format, positive, show_json, show_report, show_tables, tell
from plainmed.corpus.reading import Columns, Sample, read_aligned, read_corpus
from plainmed.documents.formats import replacing, require_other_file
from plainmed.errors import InputError


def _add_corpus(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", type=Path, nargs="+", metavar="FILE", help="CSV, TSV, JSON Lines, xlsx, text, or a folder"
    )
    parser.add_argument(
        "--target", type=Path, nargs="+", metavar="FILE", help="the plain side, aligned with FILE by line"
    )
    parser.add_argument("--source-column", metavar="NAME")
    parser.add_argument("--plain-column", metavar="NAME")
    add_format(parser)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    _add_corpus(audit := actions.add_parser("audit", help="measure quality, diversity, coverage and faults"))
    audit.add_argument("-o", "--output", type=Path, metavar="OUT", help="a .json or .html report")
    audit.add_argument(
        "--against", type=Path, nargs="+", default=[], metavar="CORPUS", help="look for its sources in this one"
    )
    audit.add_argument(
        "--sample", type=positive, default=10_000, metavar="N", help="rows for the models (default: 10,000)"
    )
    audit.add_argument(
        "--fact-sample", type=positive, default=2000, metavar="N", help="pairs to fact-check (default: 2,000)"
    )
    audit.add_argument("--cola-model", default="textattack/roberta-base-CoLA", metavar="NAME")
    audit.add_argument("--no-models", action="store_true", help="only what can be measured from the words")
    audit.set_defaults(action=_audit)
    _add_corpus(prepare := actions.add_parser("prepare", help="repair, normalise, de-duplicate, label and split"))
    prepare.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    prepare.add_argument(
        "--umls", type=Path, metavar="MRCONSO.RRF", help="take synonyms from UMLS, not from the glossary"
    )
    prepare.add_argument(
        "--held-out", type=float, default=0.1, metavar="SHARE", help="for each of val and test (default: 0.1)"
    )
    prepare.set_defaults(action=_prepare)
    _add_corpus(align := actions.add_parser("align", help="turn pairs of comparable documents into pairs of sentences"))
    align.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help="JSON Lines")
    align.add_argument("--study", type=Path, metavar="FILE", help="make a study of the doubtful pairs")
    align.set_defaults(action=_align)


def _read(options: argparse.Namespace) -> Iterator[Sample]:
    if options.target:
        return (sample for path in options.files for sample in read_aligned(path, options.target))
    return read_corpus(options.files, Columns(options.source_column, options.plain_column))


def _audit(options: argparse.Namespace) -> None:
    from plainmed.corpus.audit import Models, audit
    from plainmed.corpus.audit_page import audit_page, tables

    if output := options.output:
        require_other_file(output, *options.files)
        if output.suffix.lower() not in (".json", ".html"):
            raise InputError(f"A report ends in .json or .html, not {output.suffix!r}.")
    models = Models(None, None, None, facts=False) if options.no_models else Models(acceptability=options.cola_model)
    report = audit(
        _read(options),
        models,
        {path.name: read_corpus([path]) for path in options.against},
        options.sample,
        options.fact_sample,
    )
    for note in report["notes"]:
        tell(note)
    if output:
        is_json = output.suffix.lower() == ".json"
        with replacing(output) as partial:
            partial.write_text(
                json.dumps(report, indent=2) if is_json else audit_page(report, options.files[0].name), "utf-8"
            )
    if options.format == "json":
        show_json(report)
    else:
        show_tables(tables(report))


def _prepare(options: argparse.Namespace) -> None:
    from plainmed.corpus.preparation import SPLITS, prepare

    if not 0 <= options.held_out < 0.5:
        raise InputError(f"--held-out is at least 0 and below 0.5, not {options.held_out}.")
    for split in SPLITS if options.output.is_dir() else ():
        require_other_file(options.output, *options.files)
        require_other_file(options.output / f"{split}.jsonl", *options.files)
    counts = prepare(
        lambda: tqdm(_read(options), unit=" rows", leave=False, disable=None),
        options.output,
        options.umls,
        options.held_out,
    )
    show_report(counts, options.format)


def _align(options: argparse.Namespace) -> None:
    from plainmed.corpus.alignment import SENTENCE_MODEL, SURE, align_documents
    from plainmed.corpus.encoders import SentenceEncoder
    from plainmed.study.design import Design, Item, create_study, require_new

    require_other_file(options.output, *options.files, *(options.target or ()))
    if options.study:
        require_new(options.study)
    encode, doubtful = SentenceEncoder(SENTENCE_MODEL), []
    counts: dict[str, Any] = {"documents": 0, "sure": 0, "doubtful": 0}
    with replacing(options.output) as partial, partial.open("w", encoding="utf-8") as output:
        for document in tqdm(_read(options), unit=" documents", leave=False, disable=None):
            counts["documents"] += 1
            for pair in align_documents(document.source, document.plain, encode):
                counts["sure" if pair.confidence >= SURE else "doubtful"] += 1
                if pair.confidence >= SURE:
                    output.write(json.dumps(pair._asdict() | {"document": document.place}, ensure_ascii=False) + "\n")
                elif options.study:
                    doubtful.append(Item(pair.source, pair.plain, "aligner"))
    if doubtful:
        create_study(options.study, doubtful, Design({"expert": 2}))
        tell(f"The doubtful pairs are in {options.study}. Start it with `plainmed study serve`.")
    show_report(counts, options.format)


def run(options: argparse.Namespace) -> int:
    options.action(options)
    return 0
