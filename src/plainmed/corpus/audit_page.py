"""An audit as tables of text, and as one HTML page with plots and the worst pairs."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

Rows = list[list[str]]


def _percent(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:.1%}"


def _spread(summary: dict[str, Any] | None) -> str:
    return f"{summary['mean']:.2f} (SD {summary['deviation']:.2f}, SE {summary['error']:.3f})" if summary else "-"


def _label(name: str) -> str:
    return {"fkgl": "FKGL", "ari": "ARI", "pico": "PICO element"}.get(name, name.replace("_", " ").capitalize())


def tables(report: dict[str, Any]) -> dict[str, Rows]:
    """Each table's first row is its header."""
    overview = [
        ["Rows", f"{report['rows']:,}"],
        ["Pairs", f"{report['pairs']:,}"],
        ["Rows that the models saw", f"{report['sampled']:,}"],
    ]
    overview += [[_label(name), _percent(report[name])] for name in ("exact_copies", "classifiability", "elaboration")]
    overview += [[f"Acceptable grammar, {side}", _percent(share)] for side, share in report["acceptability"].items()]
    readability = [
        [_label(name), _spread(row["source"]), _spread(row["plain"]), "-" if row["p"] is None else f"{row['p']:.2g}"]
        for name, row in report["readability"].items()
    ]
    problems = [[_label(name), f"{row['count']:,} of {row['of']:,}"] for name, row in report["problems"].items()]
    leaks = [[name, f"{row['exact']:,}", f"{row['loose']:,}"] for name, row in report["leaks"].items()]
    found = {
        "Overview": [["Measure", "Value"], *overview],
        "Readability": [["Measure", "Source", "Plain", "Paired t-test p"], *readability],
        "Diversity": [
            ["Measure", "Mean"],
            *([_label(name), _spread(row)] for name, row in report["diversity"].items()),
        ],
        "Problems": [["Problem", "Rows"], *problems],
        "Leaked sources": [["Where", "Exact", "Ignoring case and marks"], *leaks],
    }
    for facet, shares in report["coverage"].items():
        ranked = sorted(shares.items(), key=lambda item: -item[1])
        found[f"Coverage by {_label(facet)}"] = [
            [_label(facet), "Rows"],
            *([name, _percent(share)] for name, share in ranked),
        ]
    return {title: rows for title, rows in found.items() if rows[1:]}


def audit_page(report: dict[str, Any], title: str) -> str:
    plots = {
        f"{_label(name)}, {side}": row[side]
        for name, row in report["readability"].items()
        for side in ("source", "plain")
    }
    plots |= {_label(name): summary for name, summary in report["diversity"].items()}
    template = Environment(loader=FileSystemLoader(Path(__file__).parent / "data"), autoescape=True).get_template(
        "audit.html"
    )
    worst = {_label(name): rows for name, rows in report["worst"].items()}
    return template.render(
        title=title,
        tables=tables(report),
        plots={k: v for k, v in plots.items() if v},
        worst=worst,
        notes=report["notes"],
    )
