#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Says what each clip in a folder shows, on a Ray cluster with a worker for each GPU.

Writes one line of JSON for each clip, and fails at the end if any could not be read. A clip whose
worker dies is tried again. Workers only return results, so each is written exactly once.

Every node needs the plugin, this module, torch, timm and the folder at the same path. A cluster
without GPUs gets a worker for each CPU.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ray

Result = dict[str, Any]

# Only a few, since the clip itself may be what kills its worker.
ATTEMPTS = 3

TENSOR = """cudatensor name=tensor width=224 height=224 fit=crop margin=-0.0234 method=catrom
    mean=0.485,0.456,0.406 std=0.229,0.224,0.225"""


class Worker:
    """Imports what it needs itself, so the machine that hands out the clips needs only Ray."""

    def __init__(self) -> None:
        import timm
        import torch

        # Ray shows each worker its own GPU alone, to PyTorch and to the elements alike.
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        if self.device == "cuda":  # On the default stream, the model would hold up the decoder.
            torch.cuda.set_stream(torch.cuda.Stream())
        self.model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval().to(self.device)
        self.name_of = timm.data.ImageNetInfo().index_to_description

    def describe(self, clip: Path) -> Result:
        import cudafilters
        import torch

        frames, votes = 0, torch.zeros(1000, device=self.device)
        description = f"{TENSOR} {clip.as_uri()} ! decodebin ! tensor."
        try:
            with torch.inference_mode():
                for batch in cudafilters.batches(description):
                    frames += batch.shape[0]
                    votes += self.model(torch.from_dlpack(batch).to(self.device)).softmax(-1).sum(0)
        except cudafilters.PipelineError as error:
            return {"error": str(error)}
        if not frames:
            return {"error": "no frame could be decoded"}
        return {"frames": frames, "shows": self.name_of(int(votes.argmax()))}


def describe_all(clips: list[Path]) -> Iterator[tuple[Path, Result]]:
    """A worker gets its next clip when it is done, so long clips hold up no others."""
    resources = ray.cluster_resources()
    gpus = int(resources.get("GPU", 0))
    actor = ray.remote(num_cpus=1, num_gpus=min(gpus, 1))(Worker)
    waiting, unfinished, deaths = clips[::-1], len(clips), dict.fromkeys(clips, 0)
    idle: list[Any] = []
    busy: dict[Any, tuple[Any, Path | None]] = {}

    def start_worker() -> None:
        """It gets no clip until it runs, which is never if its machine is gone for good."""
        worker = actor.remote()
        busy[worker.__ray_ready__.remote()] = worker, None

    workers, failed_starts = gpus or int(resources["CPU"]), 0
    for _ in range(workers):
        start_worker()
    while unfinished:
        while waiting and idle:
            worker, next_clip = idle.pop(), waiting.pop()
            busy[worker.describe.remote(next_clip)] = worker, next_clip
        (task,), _ = ray.wait(list(busy))
        worker, clip = busy.pop(task)
        try:
            result = ray.get(task)
            idle.append(worker)
            failed_starts = failed_starts if clip else 0
        except ray.exceptions.RayError as error:
            if getattr(error, "actor_init_failed", False):
                raise
            ray.kill(worker)
            failed_starts += not clip
            if failed_starts < ATTEMPTS * workers:
                start_worker()
            elif not (busy or idle):
                raise SystemExit(f"workers keep dying as they start: {error}") from None
            result = {"error": str(error)}
            if clip:
                deaths[clip] += 1
                if deaths[clip] < ATTEMPTS:
                    waiting.append(clip)
                    continue
        if clip:
            unfinished -= 1
            yield clip, result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("results", type=Path, help="the file to write")
    parser.add_argument("--address", default="auto", help="of the cluster, as ray.init takes it")
    arguments = parser.parse_args()
    paths = set(arguments.folder.resolve().iterdir()) - {arguments.results.resolve()}
    clips = sorted(path for path in paths if not path.is_dir())

    ray.init(arguments.address)
    failures = 0
    with arguments.results.open("w") as results:
        for clip, result in describe_all(clips):
            print(json.dumps({"clip": clip.name, **result}), file=results, flush=True)
            failures += "error" in result
    if failures:
        raise SystemExit(f"{failures} of {len(clips)} clips failed")


if __name__ == "__main__":
    main()
