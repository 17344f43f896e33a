"""Speed beside CTranslate2 and transformers, and through each interface, in one run on real notes.

Needs the train extra and `pip install ctranslate2`.
"""

import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles

import ctranslate2
import httpx
from common import options, read_notes, show_table

from plainmed import Simplifier
from plainmed.model import storage
from plainmed.model.generation import TorchGenerator
from plainmed.runtime.folder import GENERATOR
from plainmed.runtime.generator import OnnxGenerator, Request
from plainmed.simplify.jobs import Job
from plainmed.simplify.simplifier import read_document

SENTENCE = "The patient denies dyspnea but endorses intermittent palpitations."
PEAK = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]))\n"
PROGRAMS = {
    "command line": PEAK + "import sys; from plainmed.cli.main import main; main(['simplify', sys.argv[1]])",
    "Python": PEAK + "import sys, plainmed; plainmed.Simplifier().simplify(open(sys.argv[1]).read())",
}


def timed(work, repeats=1):
    """The median time, and the last result."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return median(times), result


def peer(folder):
    """CTranslate2 has no second encoder, so it gets the backbone with our preference and decoder adapters merged."""
    model = storage.load(GENERATOR)
    for name, module in list(model.backbone.named_modules()):
        if hasattr(module, "lora_A"):
            module.merge()
            model.backbone.set_submodule(name, module.get_base_layer())
    model.backbone.save_pretrained(folder / "merged")
    model.tokenizer.save_pretrained(folder / "merged")
    ctranslate2.converters.TransformersConverter(str(folder / "merged")).convert(
        str(folder / "int8"), quantization="int8"
    )
    return ctranslate2.Translator(str(folder / "int8"), compute_type="int8")


def generation(notes, folder):
    simplifier, ours, theirs = Simplifier(), OnnxGenerator(GENERATOR), peer(folder)
    jobs = [Job(s.text, s.context, simplifier.glossary, s.role) for note in notes for s in read_document(note).segments]
    requests = list(dict.fromkeys(Request(job.prompt, job.personas) for job in jobs if job.needs_model))

    def run_ours(batch):
        # As written, with placeholders, so that both sides count the same kind of token.
        texts = [r.prompt.shield(text or "") for r, text in zip(batch, ours.generate(batch), strict=True)]
        return sum(len(ours.tokenizer.encode(text).ids) for text in texts)

    def run_theirs(batch):
        tokens = [ours.tokenizer.encode(request.prompt.text).tokens for request in batch]
        results = theirs.translate_batch(tokens, beam_size=1, max_batch_size=32, max_decoding_length=160)
        return sum(len(result.hypotheses[0]) + 1 for result in results)

    rows = []
    for name, batches in (("one sentence at a time", [[r] for r in requests[::4]]), ("batched", [requests])):
        rates = []
        for run in (run_ours, run_theirs):
            run(requests[:2])
            seconds, tokens = timed(lambda run=run, batches=batches: sum(map(run, batches)), 3)
            rates.append(tokens / seconds)
        rows.append((name, *map(round, rates), f"{rates[0] / rates[1]:.2f}x"))
    show_table(("generation, tokens a second", "plainmed", "CTranslate2 int8", "ratio"), rows)
    simplifier.simplify(SENTENCE)
    reference = TorchGenerator(storage.load(GENERATOR))
    checked, unchecked = (
        timed(lambda: simplifier.simplify_many(notes))[0],
        timed(lambda: reference.generate(requests))[0],
    )
    header = (f"{len(notes)} notes, seconds", "plainmed, checked", "transformers, unchecked", "ratio")
    show_table(header, [(f"{len(requests)} hard sentences", checked, unchecked, f"{unchecked / checked:.2f}x")])


def interfaces(inputs, folder):
    for name, text in inputs.items():
        (path := folder / "input.txt").write_text(text, "utf-8")
        row = [f"{name} ({len(text.split()):,} words)"]
        for program in PROGRAMS.values():
            command = [sys.executable, "-c", program, path]
            seconds, done = timed(
                lambda c=command: subprocess.run(c, capture_output=True, text=True, check=True),
                1 if len(text) > 9999 else 3,
            )
            row.append(f"{seconds:.1f} s, {int(done.stdout.split()[-1]) / 2**20:.2f} GB")
        yield row


def api(note, seconds):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen([sys.executable, "-m", "plainmed", "serve", "--port", str(port)], stderr=subprocess.PIPE)
    try:
        server.stderr.readline()
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=300, trust_env=False)

        def post(text):
            return client.post("/api/simplify", json={"text": text})

        def visitor(number):
            answers, until = [], time.monotonic() + seconds
            while time.monotonic() < until:
                wait, reply = timed(lambda: post(f"He has had dyspnea for {number} days."))
                answers.append((wait, reply.is_success and f" {number} days" in reply.json()["text"]))
            return answers

        rows = [
            (name, f"{timed(lambda t=text: post(t), 3)[0]:.2f} s")
            for name, text in (("a sentence", SENTENCE), ("a note", note))
        ]
        with ThreadPoolExecutor(20) as pool:
            waits, right = zip(
                *(answer for answers in pool.map(visitor, range(100, 120)) for answer in answers), strict=True
            )
        load = f"median {median(waits):.1f} s, 95th percentile {quantiles(waits, n=20)[-1]:.1f} s; "
        load += f"{right.count(False)} of {len(right)} wrong or failed"
        show_table(("HTTP API", "latency"), [*rows, (f"20 clients for {seconds} s", load)])
    finally:
        server.terminate()


def main():
    parser = options(__doc__)
    parser.add_argument("--parts", nargs="+", default=["generation", "interfaces", "api"])
    parser.add_argument("--notes", type=int, default=100, help="how many notes make the long document")
    arguments = parser.parse_args()
    notes = read_notes(arguments.corpora, "valid")
    note = min(notes, key=lambda text: abs(len(text.split()) - 430))
    every = notes + read_notes(arguments.corpora, "train")
    # Different notes, since a repeated sentence costs nothing. There are too few, so some come again, altered.
    words, parts = 0, []
    while words < arguments.notes * len(note.split()):
        text = every[len(parts) % len(every)]
        parts.append(text.replace(" the ", " that ") if len(parts) >= len(every) else text)
        words += len(text.split())
    with tempfile.TemporaryDirectory() as name:
        if "generation" in arguments.parts:
            generation(notes[:4], Path(name))
        if "interfaces" in arguments.parts:
            inputs = {"a sentence": SENTENCE, "a note": note, f"{arguments.notes} notes": "\n\n".join(parts)}
            show_table(("from a cold start", *PROGRAMS), interfaces(inputs, Path(name)))
    if "api" in arguments.parts:
        api(note, 120)


main()
