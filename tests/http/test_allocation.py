"""Fails each allocation of a request in turn, in the daemon that tests/faults/allocation.c makes."""

import ctypes
import hashlib
import itertools
import mmap

import pytest

import service
from meshes import TETRAHEDRON, U
from service import multipart

SEEDS = itertools.count()


class Refused(Exception):
    """The daemon said that it lacked memory."""


@pytest.fixture
def countdown(tmp_path, monkeypatch):
    path = tmp_path / "countdown"
    path.write_bytes(bytes(ctypes.sizeof(ctypes.c_int)))
    monkeypatch.setenv("FRACTURE_TEST_COUNTDOWN", str(path))
    monkeypatch.setattr(service, "PROGRAM", service.PROGRAM.parent / "tests" / "fractured-failing")
    with path.open("r+b") as file:
        return ctypes.c_int.from_buffer(mmap.mmap(file.fileno(), 0))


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


@pytest.mark.parametrize("ask", [form, part_of_a_hit, stored_mesh, job, mistake, listing])
def test_a_failed_allocation_harms_only_its_request(daemon, countdown, start_daemon, ask):
    failing = start_daemon("--workers", 1)
    failing.await_job(failing.post("/v1/jobs", box="1,2,3", count=2).json())
    # Jobs have ids of their own, so a list can only be compared with the same daemon's.
    reference = failing if ask is listing else daemon
    refusals = 0
    for doomed in itertools.count(1):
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
    print(f"{doomed - 1} allocations, {refusals} refusals")
    assert refusals
