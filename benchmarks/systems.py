"""The test sets of the paper's tables, and a model's unchecked output on them."""

import json
import tomllib

import torch
from common import ROOT, read_jsonl

from plainmed.corpus.public import read_plaba
from plainmed.corpus.reading import read_simpledc
from plainmed.model import storage
from plainmed.model.generation import TorchGenerator
from plainmed.runtime.folder import ModelFolder
from plainmed.runtime.generator import Request
from plainmed.runtime.prompt import build_prompt
from plainmed.simplify.jobs import Job
from plainmed.text.glossary import Glossary

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
BATCH = 512 if DEVICE.type == "cuda" else 32


def test_sets(corpora):
    """For each set, its sources with their references."""
    senior = read_jsonl("tests/cases/sentences.jsonl") + read_jsonl("tests/cases/more-sentences.jsonl")
    return {
        "SimpleDC": list(read_simpledc(corpora / "simpledc", "test")),
        "PLABA": list(read_plaba(corpora / "plaba", "test")),
        "senior": [(case["source"], [case["plain"]]) for case in senior],
    }


def remembered(path, compute):
    """Keeps a slow result in a file, so that a stopped benchmark goes on where it was."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(compute()))
    return json.loads(path.read_bytes())


def merged(table, changes):
    nested = {key: merged(table.get(key, {}), value) for key, value in changes.items() if isinstance(value, dict)}
    return table | changes | nested


def trained(kind, train, file, changes):
    recipe = kind.model_validate(merged(tomllib.loads((ROOT / "recipes" / file).read_text()), changes))
    if not (recipe.output / "adapters.safetensors").exists():
        train(recipe)
    return recipe.output


def torch_generator(folder):
    return TorchGenerator(storage.load(ModelFolder(folder)).to(DEVICE), BATCH)


def unchecked(generator, rows, hints=True):
    """Greedy output. Where the model gives none, the source stands."""
    jobs = [Job(source, (), Glossary()) for source, _ in rows]
    requests = [Request(job.prompt if hints else build_prompt(job.written.text, []), job.personas) for job in jobs]
    with torch.autocast(DEVICE.type, torch.bfloat16):
        texts = generator.generate(requests)
    return [text or job.source for text, job in zip(texts, jobs, strict=True)]
