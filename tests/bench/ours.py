"""Timed and checked requests to the real daemon."""

import json
import re
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from results import Gltf
from service import Daemon, multipart
from solids import Measure, Solid

VOLUME_TOLERANCE = 1e-5


@dataclass
class Run:
    """`cut` and `whole` are seconds, and `size` is the result's bytes."""
    cut: float
    whole: float
    size: int
    triangles: int
    sites: np.ndarray


@contextmanager
def running(workers=1):
    """A daemon with an empty cache, and room for the largest case."""
    with tempfile.TemporaryDirectory(prefix="fracture-bench-") as directory:
        daemon = Daemon(Path(directory), "--workers", workers, "--job-memory", "16G", "--total-job-memory", "16G")
        try:
            yield daemon.start()
        finally:
            daemon.stop()


def peak_memory(daemon):
    return int(re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{daemon.process.pid}/status").read_text())[1]) * 1024


def send(daemon, solid, reuse=False, **parameters):
    """The reply to a request that is computed, its `cut` seconds and its whole seconds."""
    fields = [(name, value if isinstance(value, str) else json.dumps(value)) for name, value in parameters.items()]
    is_file = isinstance(solid.request, bytes)
    fields.append(("mesh", (solid.name, solid.request)) if is_file else ("box", ",".join(map(str, solid.request))))
    body, headers = multipart([("format", "glb"), *fields])
    if not reuse:
        headers["Cache-Control"] = "no-cache"
    start = time.perf_counter()
    reply = daemon.fracture(body, headers)
    whole = time.perf_counter() - start
    assert reply.expect(200).headers["X-Cache"] == "miss"
    return reply, phase_seconds(reply, "cut"), whole


def phase_seconds(reply, name):
    return float(re.search(rf"\b{name};dur=([0-9.]+)", reply.headers["Server-Timing"])[1]) / 1000


def primitives(gltf):
    """The fragment's number, the node, the attributes, the positions and the triangles of each primitive."""
    for number, node in enumerate(gltf.nodes or [gltf.root]):
        for primitive in gltf.document["meshes"][node["mesh"]]["primitives"]:
            attributes = primitive["attributes"]
            triangles = gltf.array(primitive["indices"]).reshape(-1, 3)
            yield number, node, attributes, gltf.array(attributes["POSITION"]), triangles


def joined(parts):
    """One array each of positions, triangles and owners, from (owner, positions, triangles)."""
    owners, positions, triangles = zip(*parts)
    sizes = [len(part) for part in positions]
    firsts = np.repeat(np.cumsum(sizes) - sizes, [len(part) for part in triangles])
    return np.concatenate(positions), np.concatenate(triangles) + firsts[:, None], np.repeat(owners, sizes)


def measure(gltf):
    total = Measure(gltf.report["fragments"])
    if "pieces" not in gltf.report:
        return total.add(*joined((number, *arrays) for number, _, _, *arrays in primitives(gltf)))
    for _, _, attributes, positions, triangles in primitives(gltf):
        total.add(positions, triangles, gltf.array(attributes["_FRAGMENT"])[:, 0])
    return total


def checked(body, solid):
    """The result's number of triangles and its sites."""
    gltf = Gltf(body)
    total = measure(gltf)
    assert total.is_closed, f"{solid}: a fragment is open"
    assert total.volumes.min() > 0, f"{solid}: a fragment is empty or inside out"
    assert abs(total.volumes.sum() / solid.volume - 1) < VOLUME_TOLERANCE, f"{solid}: the volumes do not add up"
    return total.triangles, np.array(gltf.report["sites"])


def best(daemon, solid, runs, **parameters):
    """The least times of several runs, which must all give the same bytes."""
    first, cut, whole = send(daemon, solid, **parameters)
    for _ in range(runs - 1):
        reply, next_cut, next_whole = send(daemon, solid, **parameters)
        assert reply.body == first.body, f"{solid}: two runs differ"
        cut, whole = min(cut, next_cut), min(whole, next_whole)
    return Run(cut, whole, len(first.body), *checked(first.body, solid))


def load(daemon, path):
    """The solid in a file of any format that the daemon reads, as it stands in a result of one cell."""
    return repaired(daemon, path.name, path.read_bytes())


def repaired(daemon, name, content, **parameters):
    gltf = Gltf(send(daemon, Solid(name, content, None, None), count=1, **parameters)[0].body)
    corners, triangles, _ = joined((number, positions.astype(float) + node.get("translation", 0), triangles)
                                   for number, node, _, positions, triangles in primitives(gltf))
    positions, welded = np.unique(corners, axis=0, return_inverse=True)
    return Solid(name, content, positions, welded.ravel()[triangles])
