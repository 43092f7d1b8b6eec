"""Cancelling, limits, eviction, damage and start-up refusals."""

import sqlite3
import subprocess
from contextlib import closing

import pytest

from meshes import U
from service import PATIENCE_SECONDS, PROGRAM

# Far more than any test waits for: these jobs are always cancelled or stopped.
LONG = {"box": [1, 1, 1], "count": 1000000}


def submit(daemon, **changes):
    return daemon.post_json("/v1/jobs", LONG | changes).expect(202).json()["id"]


def cancel(daemon, job_id):
    return daemon.request("DELETE", f"/v1/jobs/{job_id}").expect(200).json()["status"]


def refusal(*flags):
    ended = subprocess.run([PROGRAM, "--listen", "127.0.0.1:0", *flags], capture_output=True, text=True,
                           timeout=PATIENCE_SECONDS)
    assert ended.returncode > 0
    return ended.stderr


def test_cancelling_one_of_two_equal_jobs_leaves_the_other(start_daemon):
    daemon = start_daemon("--workers", 1)
    blocker, first, second = submit(daemon), submit(daemon, count=5), submit(daemon, count=5)
    assert daemon.get(f"/v1/jobs/{second}", wait=0.05).json()["status"] == "queued"
    assert [cancel(daemon, first), cancel(daemon, blocker)] == ["cancelled"] * 2
    assert daemon.await_job({"id": second})["status"] == cancel(daemon, second) == "succeeded"
    assert daemon.get(f"/v1/jobs/{first}/result").expect(409).json()["code"] == "job_cancelled"


def test_a_full_queue_refuses_work_but_not_hits(start_daemon):
    daemon = start_daemon("--workers", 1, "--max-queue", 1)
    daemon.fracture(box="1,1,1").expect(200)
    submit(daemon, seed=1)
    submit(daemon, seed=2)
    assert daemon.post_json("/v1/jobs", LONG).expect(429).headers["Retry-After"]
    daemon.fracture(box="1,1,2").expect(429)
    assert daemon.fracture(box="1,1,1").expect(200).headers["X-Cache"] == "hit"


def test_jobs_are_listed_in_pages_newest_first(start_daemon):
    daemon = start_daemon("--workers", 1)
    ids = [submit(daemon, seed=seed) for seed in range(3)]
    cancel(daemon, ids[1])
    first = daemon.get("/v1/jobs", limit=2).json()
    second = daemon.get("/v1/jobs", limit=2, cursor=first["next"]).json()
    assert [job["id"] for job in first["jobs"] + second["jobs"]] == ids[::-1] and second["next"] is None
    assert [job["id"] for job in daemon.get("/v1/jobs", status="cancelled").json()["jobs"]] == [ids[1]]
    assert daemon.get("/v1/jobs", limit=0).expect(400).json()["parameter"] == "limit"


def test_a_job_is_stopped_at_its_timeout(start_daemon):
    daemon = start_daemon("--job-timeout", 0.05)
    assert daemon.post_json("/v1/fracture", LONG).expect(422).json()["code"] == "job_timeout"


def test_the_least_recently_used_result_is_evicted(start_daemon):
    size = len(start_daemon().fracture(box="1,1,1").expect(200).body)
    daemon = start_daemon("--cache-size", size * 5 // 2)
    old, idle = (daemon.fracture(box="1,1,1", seed=seed).key for seed in (1, 2))
    daemon.get(f"/v1/results/{old}").expect(200)
    new = daemon.fracture(box="1,1,1", seed=3).key
    assert [daemon.get(f"/v1/results/{key}").status for key in (old, idle, new)] == [200, 404, 200]


@pytest.mark.parametrize("damage", ["flipped", "cut", "gone"])
def test_a_damaged_result_is_computed_again(start_daemon, damage):
    daemon = start_daemon()
    good = daemon.fracture(box="1,1,1").expect(200)
    daemon.stop()
    path = daemon.data / "results" / good.key
    stored = path.read_bytes()
    path.unlink()
    if damage != "gone":
        path.write_bytes(stored[:-1] if damage == "cut" else bytes([stored[0] ^ 1]) + stored[1:])
    daemon.start().get(f"/v1/results/{good.key}").expect(404)
    again = daemon.fracture(box="1,1,1")
    assert (again.headers["X-Cache"], again.body) == ("miss", good.body)


def test_a_folder_in_use_or_of_a_newer_format_is_refused(start_daemon):
    daemon = start_daemon()
    assert "Another fractured" in refusal("--data", daemon.data)
    daemon.stop()
    with closing(sqlite3.connect(daemon.data / "jobs.db")) as database:
        database.execute("PRAGMA user_version = 1000")
    assert "format 1000" in refusal("--data", daemon.data)


@pytest.mark.parametrize("flag, value, hint", [
    ("--listen", "0.0.0.0:0", "--no-auth"), ("--max-body", "5X", "512M"), ("--wrokers", "2", "--help")])
def test_a_wrong_flag_says_what_to_change(tmp_path, flag, value, hint):
    assert hint in refusal("--data", tmp_path, flag, value)


@pytest.mark.parametrize("damage", [
    lambda old: b"no database " * 500, lambda old: old[:5000], lambda old: old[:4096] + b"\xff" * (len(old) - 4096),
    lambda old: old.replace(b"mesh_hash", b"mesh_hush"), lambda old: old[:61] + b"\x40" + old[62:],
    lambda old: old[:63] + b"\0" + old[64:]], ids=["replaced", "cut", "pages", "schema", "version", "no version"])
def test_the_cure_for_a_damaged_database_keeps_results_and_meshes(start_daemon, tmp_path, damage):
    daemon = start_daemon()
    mesh = daemon.post("/v1/meshes", U).expect(201).headers["Location"]
    job = daemon.post("/v1/jobs", U, {"Prefer": "wait=60"}, count=5).expect(200).json()
    result = daemon.get(job["result"]).expect(200).body
    daemon.stop()
    database = daemon.data / "jobs.db"
    database.write_bytes(damage(database.read_bytes()))
    message = refusal("--data", daemon.data)
    assert "is damaged" in message and "move jobs.db and any jobs.db-wal and jobs.db-shm out" in message
    for path in daemon.data.glob("jobs.db*"):
        path.rename(tmp_path / path.name)
    daemon.start()
    assert daemon.get(f"/v1/results/{job['key']}").expect(200).body == result
    daemon.get(mesh).expect(200)
    assert daemon.post("/v1/jobs", U, count=5).expect(200).json()["cached"]
