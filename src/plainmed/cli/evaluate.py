"""Score any system's output against references, beside the copy baseline."""

import argparse
from pathlib import Path
from typing import Any

from plainmed.cli.console import add_format, show, show_json
from plainmed.text.reading import read_lines_of

_COLUMN = 22


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--source", type=Path, required=True, help="one sentence a line")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--reference", type=Path, nargs="+", action="extend", required=True)
    parser.add_argument("--baseline", type=Path, help="another system's output, for a paired test")
    parser.add_argument("--metrics", default="sari,fkgl,bleu,facts", help="also sari_hf and bertscore")
    add_format(parser)


def _show_table(report: dict[str, Any]) -> None:
    systems = {"output": report} | {name: report[name] for name in ("copy", "baseline") if name in report}
    others = list(systems)[1:]

    def row(label: str, cells: list[str]) -> None:
        show(label.ljust(16) + "".join(cell.ljust(_COLUMN) for cell in cells).rstrip())

    show(f"All {report['sentences']} sentences, with 95% intervals")
    row("", [*systems, *(f"p against {name}" for name in others)])
    for key in report["intervals"]:
        form = ".3f" if key == "bertscore" else ".2f"
        cells = [
            f"{s[key]:{form}} ({s['intervals'][key][0]:{form}}-{s['intervals'][key][1]:{form}})"
            for s in systems.values()
        ]
        row(key, cells + [f"{report[name]['p'][key]:.3f}" for name in others])
    show(f"\nThe {report['edited_sentences']} whose reference differs from the source")
    for key in report["edited"]:
        row(key, [f"{system['edited'][key]:.{3 if key == 'bertscore' else 2}f}" for system in systems.values()])
    show("\n" + "\n".join(f"{name}: {signature}" for name, signature in report["signatures"].items()))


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
        _show_table(report)
    return 0
