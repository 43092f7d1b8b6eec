"""Fails each allocation of a request in turn, in the daemon that tests/faults/allocation.c makes."""

import ctypes
import gzip
import hashlib
import itertools
import mmap
from concurrent.futures import ThreadPoolExecutor

import pytest

import service
from meshes import TETRAHEDRON, U
from service import multipart

SEEDS = itertools.count()
LANES = 12


class Refused(Exception):
    """The daemon said that it lacked memory."""


@pytest.fixture
def start_failing(tmp_path_factory, monkeypatch, start_daemon):
    """Gives a daemon with one finished job, and the count of allocations until one fails."""
    def start():
        path = tmp_path_factory.mktemp("failing") / "countdown"
        path.write_bytes(bytes(ctypes.sizeof(ctypes.c_int)))
        with monkeypatch.context() as patch, path.open("r+b") as file:
            patch.setenv("FRACTURE_TEST_COUNTDOWN", str(path))
            patch.setattr(service, "PROGRAM", service.PROGRAM.parent / "tests" / "fractured-failing")
            failing = start_daemon("--workers", 1, "--prepared-memory", 0)
            failing.await_job(failing.post("/v1/jobs", box="1,2,3", count=2).json())
            return failing, ctypes.c_int.from_buffer(mmap.mmap(file.fileno(), 0))

    return start


def answered(reply, *statuses):
    if reply.status >= 500:
        assert reply.headers["Content-Type"] == "application/problem+json"
        assert "memory" in reply.json()["detail"]
        raise Refused
    assert reply.status in statuses, reply.body
    return reply


# Each of these makes one kind of request, and returns what must be the same whenever it is asked with that seed.

def form(daemon, seed):
    fields = [("mesh", ("u.obj", U)), ("file", ("u.mtl", b"newmtl a\n")), ("count", 2), ("seed", seed)]
    reply = answered(daemon.post("/v1/fracture", *multipart(fields)), 200)
    return reply.key, reply.headers["Content-Type"], reply.body


def part_of_a_hit(daemon, seed):
    key = answered(daemon.fracture(box="1,1,1", count=2), 200).key
    reply = answered(daemon.get(f"/v1/results/{key}", {"Range": "bytes=5-50"}), 206)
    return reply.headers["Content-Range"], reply.body


def compressed(daemon, seed):
    """An answer that is not compressed is right too."""
    reply = answered(daemon.fracture(b"", {"Accept-Encoding": "gzip"}, box="1,1,1", count=2, format="json"), 200)
    return gzip.decompress(reply.body) if reply.headers["Content-Encoding"] == "gzip" else reply.body


def stored_mesh(daemon, seed):
    mesh = U + b"# %d\n" % seed
    stored = answered(daemon.post("/v1/meshes", mesh), 200, 201)
    return stored.body, answered(daemon.get(f"/v1/meshes/{hashlib.sha256(mesh).hexdigest()}"), 200).body


def job(daemon, seed):
    made = answered(daemon.post_json("/v1/jobs", {"mesh": TETRAHEDRON, "count": 2, "seed": seed}), 200, 202)
    ended = answered(daemon.get(made.headers["Location"], wait=20), 200).json()
    assert ended["status"] in ("succeeded", "failed")
    return answered(daemon.get(f"/v1/jobs/{ended['id']}/result"), 200).body, ended["report"]


def mistake(daemon, seed):
    return answered(daemon.fracture(box="1,1,1", count=-1), 400).body


def listing(daemon, seed):
    return answered(daemon.get("/v1/jobs"), 200).body


def sweep(ask, reference, failing, countdown, turns):
    """Fails the allocation of each turn until the request has no more. Returns how many failures were refusals."""
    refusals = 0
    for doomed in turns:
        seed = next(SEEDS)
        right = ask(reference, seed)
        countdown.value = doomed
        try:
            assert ask(failing, seed) == right, f"allocation {doomed}"
        except (Refused, ConnectionError):
            assert countdown.value == 0
            refusals += 1
        reached, countdown.value = countdown.value == 0, 0
        assert ask(failing, seed) == right, f"after allocation {doomed}"
        if not reached:
            break
    return refusals


@pytest.mark.parametrize("ask", [form, part_of_a_hit, compressed, stored_mesh, mistake])
def test_a_failed_allocation_harms_only_its_request(daemon, start_failing, ask):
    assert sweep(ask, daemon, *start_failing(), itertools.count(1))


def test_a_failed_allocation_gives_no_partial_list(start_failing):
    failing, countdown = start_failing()
    assert sweep(listing, failing, failing, countdown, itertools.count(1))


def test_a_failed_allocation_leaves_no_job_hanging(daemon, start_failing):
    """A change that cannot be recorded is tried again a second later, so several daemons share the turns."""
    lanes = [start_failing() for _ in range(LANES)]
    with ThreadPoolExecutor(LANES) as pool:
        assert sum(pool.map(lambda lane, first: sweep(job, daemon, *lane, itertools.count(first, LANES)),
                            lanes, itertools.count(1)))
