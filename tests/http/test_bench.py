"""The benchmark's checks, and its groups that need no other tool. No time is judged."""

import importlib
import os
import subprocess
import sys

import numpy as np
import pytest

from service import ROOT

BENCH = ROOT / "tests" / "bench"


@pytest.fixture
def solids(monkeypatch):
    monkeypatch.syspath_prepend(BENCH)
    return importlib.import_module("solids")


def bench(*arguments):
    return subprocess.run([sys.executable, "-B", BENCH / "bench.py", "--quick", *arguments], capture_output=True,
                          text=True, env=os.environ | {"PYTHONPATH": str(ROOT / "tests" / "http")})


def test_measure_finds_volumes_and_faults(solids):
    box = solids.box("box", 1, 2, 3)
    positions, triangles = np.vstack([box.positions] * 2), np.vstack([box.triangles, box.triangles + 8])

    def measure(triangles):
        return solids.Measure(2).add(positions, triangles, np.repeat([0, 1], 8))

    assert measure(triangles).is_closed and measure(triangles).volumes == pytest.approx([6, 6])
    assert not measure(triangles[1:]).is_closed
    assert not measure(np.vstack([triangles[0, ::-1], triangles[1:]])).is_closed
    assert not measure(np.vstack([triangles[0] + 8, triangles[1:]])).is_closed, "a face moved to the other fragment"


def test_measure_spans_chunks(solids):
    pipe = solids.pipe(3 * solids.CHUNK)
    measure = solids.Measure().add(pipe.positions, pipe.triangles)
    assert measure.is_closed and measure.volumes[0] == pytest.approx(4 * np.pi * (0.5**2 - 0.2**2))


def test_chosen_tables_are_replaced(solids, tmp_path):
    groups = ["growth", "threads", "reseed", "phases", "props", "colliders", "cliffs"]
    page, mesh = tmp_path / "page.md", tmp_path / "ring.obj"
    contents = {"hardware": "", "voro": "stale\n"} | dict.fromkeys(groups, "stale\n")
    page.write_text("".join(f"Text\n<!-- bench {name} -->\n{text}<!-- end -->\n" for name, text in contents.items()))
    mesh.write_bytes(solids.torus(500).request)
    done = bench("--groups", *groups, "--meshes", f"{mesh}:7", "--write", page)
    assert done.returncode == 0, done.stderr
    text = page.read_text()
    assert (text.count("Text"), text.count("stale"), text.count("\n| --- |")) == (9, 1, 7)
    assert "| ring.obj, 500 triangles | 7 |" in text


@pytest.mark.parametrize("arguments, cause", [(["--write"], "--quick"), (["--meshes", "none.obj:5"], "none.obj"),
                                              (["--props", "nowhere"], "nowhere")])
def test_bad_arguments_are_named(arguments, cause):
    done = bench(*arguments)
    assert done.returncode == 2 and cause in done.stderr.splitlines()[-1]
