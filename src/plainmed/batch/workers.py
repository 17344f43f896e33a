"""Simplifies chunks of texts, in this process or on Ray Data."""

import json
import logging
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from typing import Any

from plainmed.simplify.results import Result, Status
from plainmed.simplify.simplifier import Simplifier

Chunk = tuple[int, list[str]]  # its number, and its texts
Done = tuple[int, list[dict[str, Any]]]
_CHUNKS_A_DATASET = 2048
_CORES_A_WORKER = 2


def _columns(result: Result) -> dict[str, Any]:
    counts = Counter(segment.status for segment in result.segments)
    flags = dict.fromkeys(finding.message for segment in result.segments for finding in segment.findings)
    statuses = {str(status): counts[status] for status in (Status.REWRITTEN, Status.EXPLAINED, Status.UNCHANGED)}
    return {"simplified": result.text.strip(), **statuses, "flags": " ".join(flags)}


@dataclass
class Worker:
    make_simplifier: Callable[[], Simplifier]
    personas: Sequence[str]

    def __post_init__(self) -> None:
        self._simplifier = self.make_simplifier()

    def work(self, chunk: Chunk) -> Done:
        return chunk[0], [_columns(result) for result in self._simplifier.simplify_many(chunk[1], self.personas)]

    def __call__(self, row: dict[str, str]) -> dict[str, str]:
        return {"json": json.dumps(self.work(json.loads(row["json"])))}


def on_ray(
    chunks: Iterator[Chunk], make_simplifier: Callable[[], Simplifier], personas: Sequence[str], address: str
) -> Iterator[Done]:
    """`address` is a cluster's, or "local" for one that lives as long as the job."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray
    import ray.data

    with ExitStack() as stack:
        local: dict[str, Any] = {}
        if address == "local":  # texts pass through its files, and nothing should reach it from outside
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True))
            local = {"_temp_dir": folder, "_node_ip_address": "127.0.0.1", "include_dashboard": False}
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **local)
        stack.callback(ray.shutdown)
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        ray.data.DataContext.get_current().enable_progress_bars = False
        cores = int(ray.cluster_resources().get("CPU", 1))
        pool = ray.data.ActorPoolStrategy(size=max(1, cores // _CORES_A_WORKER))
        while window := [{"json": json.dumps(chunk)} for chunk in islice(chunks, _CHUNKS_A_DATASET)]:
            dataset = ray.data.from_items(window, override_num_blocks=len(window))
            arguments = (make_simplifier, personas)
            for row in dataset.map(
                Worker, fn_constructor_args=arguments, compute=pool, num_cpus=min(cores, _CORES_A_WORKER)
            ).iter_rows():
                number, results = json.loads(row["json"])
                yield number, results
