"""Gives each fuzz target its number of inputs and prints a table: proof.py BUILD [TARGET...].

Targets take turns, and each turn is recorded in BUILD/proof, so the proof resumes. After Ctrl-C it prints the table so
far. The first finding stops it.
"""
import contextlib
import os
import re
import subprocess
import sys
from pathlib import Path

import seeds

FINDINGS = Path("tests/fuzz/findings")
TURN_SECONDS = 600  # A turn first replays its corpus, which takes `geometry` long.

# For each target: its program, its number of inputs and the size of the longest.
TARGETS = {
    "numbers": ("numbers", 70_000_000, 64),
    "json": ("json", 10_000_000, 128),
    "obj": ("read", 600_000, 1024),
    "mtl": ("mtl", 600_000, 512),
    "gltf": ("read", 600_000, 2048),
    "stl": ("read", 600_000, 512),
    "ply": ("read", 600_000, 1024),
    "arrays": ("read", 600_000, 512),
    "fbx": ("fbx", 800_000, 512),
    "png": ("png", 600_000, 1024),
    "stencil": ("stencil", 4_000, 1024),
    "points": ("points", 150_000, 512),
    "parameters": ("parameters", 150_000, 512),
    "multipart": ("multipart", 600_000, 512),
    "bundle": ("bundle", 500_000, 128),
    "urls": ("urls", 1_500_000, 128),
    "mesh": ("mesh", 100_000, 2048),
    "geometry": ("geometry", 11_150, 224),
    "headers": ("headers", 14_500_000, 64),
}

# Stack traces of allocations and a long quarantine cost more than most parsers. Replaying a finding gives the traces.
SANITIZER_OPTIONS = "malloc_context_size=0:quarantine_size_mb=4"


def progress(build: Path, target: str) -> tuple[int, float, int]:
    """The inputs and CPU seconds of all turns, and the edges covered after the last."""
    record = build / "proof" / f"{target}.txt"
    turns = [line.split() for line in record.read_text().splitlines()] if record.exists() else [["0", "0", "0"]]
    return sum(int(turn[0]) for turn in turns), sum(float(turn[1]) for turn in turns), int(turns[-1][2])


def inputs_left(build: Path, target: str) -> int:
    return TARGETS[target][1] - progress(build, target)[0]


def take_turn(build: Path, target: str) -> None:
    program, _, longest = TARGETS[target]
    record = build / "proof" / f"{target}.txt"
    corpus, log = record.with_suffix(".corpus"), record.with_suffix(".log")
    seeds.write(target, corpus)
    began = os.times()
    with log.open("w") as output:
        # Leaks are still found, when the program ends. The entropic schedule would take a third of the time.
        status = subprocess.call(
            [str(build / f"fuzz_{program}"), f"-runs={inputs_left(build, target)}", f"-max_len={longest}",
             f"-max_total_time={TURN_SECONDS}", "-timeout=300", "-detect_leaks=0", "-reload=0", "-entropic=0",
             f"-artifact_prefix={FINDINGS}/{target}-", str(corpus)],
            stderr=output, env=os.environ | {"ASAN_OPTIONS": SANITIZER_OPTIONS})
    ended = os.times()
    done = re.search(r"^#(\d+)\s+DONE\s+cov: (\d+)", log.read_text(errors="replace"), re.MULTILINE)
    if status or not done:
        sys.exit(f"The target {target} failed. See the end of {log}.")
    seconds = ended.children_user + ended.children_system - began.children_user - began.children_system
    with record.open("a") as output:
        print(done[1], f"{seconds:.2f}", done[2], file=output)


def print_table(build: Path) -> None:
    rows = [(f"`{target}`", *progress(build, target), len(list(FINDINGS.glob(f"{target}-*")))) for target in TARGETS]
    print("| Target | Inputs | CPU seconds | Edges covered | Findings kept |\n| --- | ---: | ---: | ---: | ---: |")
    for row in rows:
        print("| {} | {:,} | {:,.0f} | {:,} | {} |".format(*row))
    print("| All | {:,} | {:,.0f} | | {} |".format(*(sum(row[column] for row in rows) for column in (1, 2, 4))))


def main() -> None:
    build, targets = Path(sys.argv[1]), sys.argv[2:] or list(TARGETS)
    with contextlib.suppress(KeyboardInterrupt):
        while targets := [target for target in targets if inputs_left(build, target) > 0]:
            for target in targets:
                print(f"{target}: {inputs_left(build, target):,} inputs to go", file=sys.stderr)
                take_turn(build, target)
    print_table(build)


if __name__ == "__main__":
    main()
