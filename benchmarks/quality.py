"""How the default pipeline does on test sentences and on real notes. It can also draw a sample for blind review."""

import json
import random
import re
import time
from collections import Counter
from pathlib import Path

from common import Silent, options, read_jsonl, read_notes, show_table

from plainmed import Simplifier
from plainmed.evaluation.report import evaluate
from plainmed.runtime.folder import GENERATOR
from plainmed.runtime.generator import OnnxGenerator, Request
from plainmed.simplify.jobs import Job
from plainmed.text.medicines import canonical_name, find_medicines
from plainmed.text.readability import count
from plainmed.text.words import keys


def sentence_row(name, cases, outputs, rewritten="-"):
    sources, references = ([case[key] for case in cases] for key in ("source", "plain"))
    scores = evaluate(sources, outputs, [references], ["sari", "fkgl"])
    kept = [all(re.search(p, text, re.I) for p in c.get("must", [])) for c, text in zip(cases, outputs, strict=True)]
    must = f"{sum(kept) / len(kept):.1%}" if "must" in cases[0] else "-"
    return name, rewritten, must, scores["sari"], scores["fkgl"], scores["smog"], f"{scores['rare_words']:.1f}%"


def sentence_rows(cases, simplifier, precisions):
    sources = [case["source"] for case in cases]
    yield sentence_row("copy", cases, sources)
    yield sentence_row(
        "rules alone", cases, [result.text for result in Simplifier(model=Silent()).simplify_many(sources)]
    )
    jobs = [Job(source, (), simplifier.glossary) for source in sources]
    for precision in precisions:
        raw = OnnxGenerator(GENERATOR, precision).generate([Request(job.prompt, job.personas) for job in jobs])
        yield sentence_row(f"model, unchecked, {precision}", cases, [text or "" for text in raw])
    results = simplifier.simplify_many(sources)
    hard = [s for result in results for s in result.segments if s.status == "rewritten" or s.rejected]
    share = f"{sum(s.status == 'rewritten' for s in hard) / len(hard):.1%}"
    yield sentence_row("plainmed", cases, [result.text for result in results], share)


def lost(source, output):
    """Numbers and medicines that the output lacks, found without the fact check."""

    def named(text):
        words = keys(text)
        numbers = {
            number.replace(",", "") for number in re.findall(r"\d+(?:[.,]\d+)*", re.sub(r"\b2/2\b|/52\b", "", text))
        }
        return numbers | {canonical_name(words[start:end]) for start, end in find_medicines(words)}

    return named(source) - named(output)


def document_row(name, texts, simplifier, delivered):
    started = time.perf_counter()
    results = [simplifier.simplify(text) for text in texts]
    seconds = (time.perf_counter() - started) / len(texts)
    segments = [s for result in results for s in result.segments if s.role in ("sentence", "item")]
    delivered[name] = segments
    statuses = Counter(segment.status for segment in segments)
    shares = [f"{statuses[status] / len(segments):.0%}" for status in ("rewritten", "explained", "unchanged")]
    grades = [count("\n\n".join(side)).grade for side in (texts, [result.text for result in results])]
    losses = [(s.source, s.text, found) for s in segments if (found := lost(s.source, s.text))]
    delivered.setdefault("losses", []).extend(losses)
    return name, len(segments), *shares, *grades, len(losses), f"{seconds:.2f}"


def main():
    parser = options(__doc__)
    parser.add_argument("--fp32", action="store_true", help="also score the unquantised model")
    parser.add_argument("--sample", type=Path, help="write delivered sentences here, shuffled, for review")
    arguments, simplifier, delivered = parser.parse_args(), Simplifier(), {}
    for name in ("sentences", "fresh-sentences"):
        cases = read_jsonl(f"tests/cases/{name}.jsonl")
        header = (name, "hard sentences rewritten", "`must` patterns", "SARI", "grade", "SMOG", "rare words")
        show_table(header, sentence_rows(cases, simplifier, ["int8", *["fp32"] * arguments.fp32]))
    sets = {
        "ACI-Bench train, first 20 notes": read_notes(arguments.corpora, "train")[:20],
        "ACI-Bench valid, 20 notes": read_notes(arguments.corpora, "valid"),
        "12 fresh discharge documents": [case["input"] for case in read_jsonl("tests/cases/fresh-documents.jsonl")],
        "250 pharmacy directions": (arguments.corpora / "sigs/input.csv").read_text("utf-8").splitlines(),
    }
    header = ("input", "sentences", "rewritten", "explained", "unchanged", "grade before", "after", "losses", "s each")
    show_table(header, (document_row(name, texts, simplifier, delivered) for name, texts in sets.items()))
    print(*delivered.pop("losses"), sep="\n")
    if arguments.sample:
        rows = [
            {"set": name, "context": " / ".join(s.context), "source": s.source, "text": s.text, "status": s.status}
            for name, segments in delivered.items()
            for s in segments
        ]
        random.Random(0).shuffle(rows)
        arguments.sample.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")


main()
