"""Score any system's output against references, beside the copy baseline."""

import argparse
from pathlib import Path
from typing import Any

from plainmed.cli.console import add_format, show_json, show_tables
from plainmed.text.reading import read_lines_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--source", type=Path, required=True, help="one sentence a line")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--reference", type=Path, nargs="+", action="extend", required=True)
    parser.add_argument("--baseline", type=Path, help="another system's output, for a paired test")
    parser.add_argument("--metrics", default="sari,fkgl,bleu,facts", help="also sari_hf and bertscore")
    add_format(parser)


def _tables(report: dict[str, Any]) -> dict[str, list[list[str]]]:
    others = {name: report[name] for name in ("copy", "baseline") if name in report}
    systems = {"output": report} | others
    whole, edited = [["", *systems, *(f"p against {name}" for name in others)]], [["", *systems]]
    for key in report["intervals"]:
        number = ("{:.3f}" if key == "bertscore" else "{:.2f}").format
        cells = ["{} ({} to {})".format(*map(number, (s[key], *s["intervals"][key]))) for s in systems.values()]
        whole.append([key, *cells, *(f"{other['p'][key]:.3f}" for other in others.values())])
        edited += [[key, *(number(s["edited"][key]) for s in systems.values())]] if report["edited"] else []
    return {
        f"All {report['sentences']} sentences, with 95% intervals": whole,
        f"The {report['edited_sentences']} whose reference differs from the source": edited,
        "Signatures": [list(item) for item in report["signatures"].items()],
    }


def run(options: argparse.Namespace) -> int:
    from plainmed.evaluation.report import evaluate

    report = evaluate(
        read_lines_of(options.source),
        read_lines_of(options.output),
        [read_lines_of(path) for path in options.reference],
        [name.strip().lower() for name in options.metrics.split(",")],
        read_lines_of(options.baseline) if options.baseline else None,
    )
    if options.format == "json":
        show_json(report)
    else:
        show_tables(_tables(report))
    return 0
