"""Create, serve, report and export a rating study."""

import argparse
from collections import defaultdict
from collections.abc import Hashable
from pathlib import Path
from typing import Any

from plainmed.cli.console import add_format, positive, show, show_json, show_report, show_tables, tell
from plainmed.corpus.reading import read_corpus
from plainmed.errors import InputError
from plainmed.study.agreement import agreement
from plainmed.study.design import Design, Item, create_study
from plainmed.study.export import export_study
from plainmed.study.report import study_report
from plainmed.study.store import Study
from plainmed.study.tasks import SCALES
from plainmed.text.tables import read_csv, stream_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    commands = {}
    for action in (_create, _serve, _report, _export, _agreement):
        name = action.__name__.removeprefix("_")
        commands[name] = actions.add_parser(name, help=action.__doc__)
        commands[name].add_argument("file", type=Path, metavar="RATINGS" if action is _agreement else "STUDY")
        commands[name].set_defaults(action=action)
        add_format(commands[name])
    create = commands["create"]
    create.add_argument(
        "pairs", type=Path, nargs="+", help="corpora; a `system` column, or else the file, names the system"
    )
    for role, default in (("experts", 2), ("lay", 2), ("older", 0)):
        create.add_argument(
            f"--{role}", type=int, choices=range(1001), default=default, metavar="N", help=f"default: {default}"
        )
    create.add_argument("--overlap", type=positive, default=2, metavar="N", help="raters of each role for one item")
    create.add_argument("--items", type=positive, metavar="N", help="a stratified sample of this many")
    create.add_argument("--seed", type=int, default=0)
    commands["serve"].add_argument("--host", default="127.0.0.1")
    commands["serve"].add_argument("--port", type=int, default=8001)
    commands["export"].add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    commands["agreement"].add_argument("--unit", nargs="+", default=["item"], metavar="COLUMN")
    for name in ("rater", "value"):
        commands["agreement"].add_argument(f"--{name}", default=name.replace("value", "rating"), metavar="COLUMN")
    commands["agreement"].add_argument("--by", metavar="COLUMN", help="report each of its values apart")
    commands["agreement"].add_argument("--level", choices=("nominal", "ordinal", "interval"), default="ordinal")


def _links(study: Study, address: str) -> dict[str, str]:
    return {f"{row['role']} {row['id']}": f"{address}/r/{row['token']}" for row in study.rows("SELECT * FROM raters")}


def _create(options: argparse.Namespace) -> None:
    """assign pairs to raters"""
    items = [
        Item(sample.source, sample.plain, str(sample.fields.get("system") or path.stem))
        for path in options.pairs
        for sample in read_corpus([path])
        if sample.source and sample.plain
    ]
    raters = {"expert": options.experts, "lay": options.lay, "older": options.older}
    study = create_study(options.file, items, Design(raters, options.overlap, options.items, options.seed))
    show_report(_links(study, "http://127.0.0.1:8001"), options.format)


def _serve(options: argparse.Namespace) -> None:
    """print the private links and serve them"""
    from plainmed.web.guard import LOOPBACK
    from plainmed.web.server import Server
    from plainmed.web.study import create_study_app

    study, server = Study(options.file), Server(options.host, options.port)
    show_report(_links(study, server.address), options.format)
    tell("Send each rater their own link.")
    server.run(create_study_app(study, any_host=options.host not in LOOPBACK))


def _agreement_rows(results: dict[str, Any]) -> list[list[str]]:
    def cell(found: dict[str, Any] | None) -> str:
        return "{:.3f} ({:.3f} to {:.3f})".format(found["value"], *found["interval"]) if found else "-"

    rows = [[name, str(row["units"]), cell(row["kappa"]), cell(row["alpha"])] for name, row in results.items()]
    return [["", "units", "Cohen's kappa", "Krippendorff's alpha"], *rows]


def _report(options: argparse.Namespace) -> None:
    """means, comprehension and agreement"""
    report = study_report(Study(options.file))
    if options.format == "json":
        return show_json(report)
    show(f"{report['done']} of {report['total']} tasks are done.")
    columns = ("ratings", *SCALES, "comprehension", "oversimplified")
    means = [
        [system, role, *("-" if row[name] is None else f"{round(row[name], 2):g}" for name in columns)]
        for system, groups in report["systems"].items()
        for role, row in groups.items()
    ]
    show_tables({"Means": [["system", "group", *columns], *means]})
    return show_tables({f"Agreement: {role}": _agreement_rows(rows) for role, rows in report["agreement"].items()})


def _export(options: argparse.Namespace) -> None:
    """references, preference pairs and a table of ratings"""
    show_report(export_study(Study(options.file), options.output), options.format)


def _agreement(options: argparse.Namespace) -> None:
    """agreement in any CSV file with one rating a row"""
    wanted = [name.lower() for name in (*options.unit, options.rater, options.value, *filter(None, [options.by]))]
    table = read_csv(
        stream_lines(options.file), lambda names: set(wanted) <= set(names), str(options.file), ", ".join(wanted)
    )
    groups: dict[str, dict[tuple[str, ...], dict[Hashable, float]]] = defaultdict(lambda: defaultdict(dict))
    for line, cells in table.rows:
        row = defaultdict(str, zip(map(str.lower, table.columns), map(str.strip, cells), strict=False))
        unit = groups[row[options.by.lower()] if options.by else "all"][
            tuple(row[name.lower()] for name in options.unit)
        ]
        rater, value = row[options.rater.lower()], row[options.value.lower()]
        if value and (rater in unit or not value.lstrip("-").replace(".", "", 1).isdecimal()):
            raise InputError(
                f"{options.file}, line {line}: a rater gives a unit one rating, as a number such as 4 or 3.5."
            )
        unit.update({rater: float(value)} if value else {})
    results = {name: agreement(list(units.values()), options.level) for name, units in groups.items()}
    if options.format == "json":
        show_json(results)
    else:
        show_tables({"Agreement": _agreement_rows(results)})


def run(options: argparse.Namespace) -> int:
    options.action(options)
    return 0
