"""How many errors the fact check catches, beside rules alone, the untuned entailment model and embedding cosine."""

import json

import numpy as np
import torch
from common import options, read_jsonl, show_table, wilson
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from plainmed import check
from plainmed.facts.documents import check_document
from plainmed.facts.verdict import Judge, Strictness
from plainmed.simplify.simplifier import shipped_verifier
from plainmed.text.glossary import Glossary
from plainmed.training.labels import passage_of

ENTAILMENT, EMBEDDING = "cross-encoder/nli-deberta-v3-small", "sentence-transformers/all-MiniLM-L6-v2"
FALSE_ALARMS = 0.1
SETS = ("fresh-checks", "fresh-candidates", "fresh-trap-candidates", "infolossqa")


@torch.no_grad()
def batched(name, model_class, score, *columns):
    tokenizer, model = AutoTokenizer.from_pretrained(name), model_class.from_pretrained(name)
    parts = []
    for start in range(0, len(columns[0]), 16):
        inputs = tokenizer(*(column[start : start + 16] for column in columns), padding=True, return_tensors="pt")
        parts.append(score(model(**inputs), inputs.attention_mask))
    return torch.cat(parts)


def baselines(cases):
    """Each one's threshold is set on these very cases, at 10% false alarms, which favours it."""
    sources, rewrites = ([case[key] for case in cases] for key in ("source", "rewrite"))
    entailed = [
        batched(ENTAILMENT, AutoModelForSequenceClassification, lambda out, _: out.logits.log_softmax(-1)[:, 1], *pair)
        for pair in ((sources, rewrites), (rewrites, sources))
    ]
    vectors = [
        batched(EMBEDDING, AutoModel, lambda out, mask: (out.last_hidden_state * mask[..., None]).sum(1), texts)
        for texts in (sources, rewrites)
    ]
    good = np.array([case["faithful"] for case in cases])
    scores = (torch.minimum(*entailed).numpy(), torch.cosine_similarity(*vectors).numpy())
    return [score < np.quantile(score[good], FALSE_ALARMS) for score in scores]


def by_kind(name, cases, ours, rules):
    columns = [np.array(flags) for flags in (ours, rules, *baselines(cases))]
    kinds = np.array([case["kind"] for case in cases])
    groups = {kind: kinds == kind for kind in sorted(set(kinds) - {"ok"})}
    rows = [
        (f"{kind} ({chosen.sum()})", *(column[chosen].sum() for column in columns)) for kind, chosen in groups.items()
    ]
    for label, chosen in (("**all errors**", kinds != "ok"), ("**false alarms**", kinds == "ok")):
        first, *others = (column[chosen] for column in columns)
        rows.append(
            (f"{label} ({chosen.sum()})", wilson(first.sum(), len(first)), *(f"{c.mean():.1%}" for c in others))
        )
    show_table((name, "plainmed", "rules alone", "untuned entailment", "embedding cosine"), rows)


def infolossqa(folder):
    """An omission counts as found if a finding's source span overlaps the marked one."""
    documents, questions = (json.loads((folder / f"{name}.json").read_bytes()) for name in ("documents", "questions"))
    found = total = covered = length = 0
    for document in documents:
        findings = check(document["abstract"], document["simplification"]).findings
        flagged = {place for finding in findings if finding.change != "added" for place in range(*finding.source_span)}
        covered, length = covered + len(flagged), length + len(document["abstract"])
        for question in questions:
            if question["PMCID"] == document["PMCID"] and question["category"] == "omission":
                found += any(place in flagged for span in question["input_idx"] for place in range(*span))
                total += 1
    print(
        f"\nInfoLossQA: {wilson(found, total)} of {total} omissions; findings cover {covered / length:.0%} of the text."
    )


def main():
    parser = options(__doc__)
    parser.add_argument("--sets", nargs="+", default=SETS)
    arguments, rules = parser.parse_args(), Judge(Glossary())
    for name in arguments.sets:
        if name == "infolossqa":
            infolossqa(arguments.corpora / name)
            continue
        cases = read_jsonl(f"tests/cases/{name}.jsonl")
        passages = list(map(passage_of, cases))
        if name.endswith("candidates"):
            judges = (Judge(rules.glossary, shipped_verifier()), rules)
            flags = [list(map(bool, judge.judge(passages, Strictness.GATE))) for judge in judges]
        else:
            flags = [
                [not check(*p[:2]).faithful for p in passages],
                [not check_document(*p[:2], rules).faithful for p in passages],
            ]
        by_kind(name, cases, *flags)


main()
