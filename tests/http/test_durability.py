"""Nothing accepted is lost: crashes, failing disks, damage, eviction and expiry."""

import errno
import hashlib
import http.client
import os
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from faults import FOR_EVER, KILL, FaultyDaemon, build_shim
from meshes import U, U_OUTLINE, prism
from service import PATIENCE_SECONDS, PROGRAM

# Far more than any test waits for.
LONG = {"box": [1, 1, 1], "count": 1000000}
U_HASH = hashlib.sha256(U).hexdigest()


@pytest.fixture(scope="module")
def shim(tmp_path_factory):
    return build_shim(tmp_path_factory.mktemp("shim"))


@pytest.fixture(scope="module")
def expected(daemon):
    return daemon.fracture(U, count=3).expect(200).body


@pytest.fixture
def faulty(shim, tmp_path):
    running = FaultyDaemon(shim, tmp_path, "--workers", 1).start()
    yield running
    running.mend()
    running.stop()


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def submit_long(daemon, seed=0):
    return daemon.post_json("/v1/jobs", LONG | {"seed": seed}).expect(202).json()


def submit_small(daemon, mesh=U):
    reply = daemon.post("/v1/jobs", mesh, count=3)
    assert reply.status in (200, 202), reply.body
    return reply.json()


def status(daemon, job):
    return daemon.get(f"/v1/jobs/{job['id']}").expect(200).json()["status"]


def await_running(daemon, *jobs):
    until(lambda: all(status(daemon, job) == "running" for job in jobs))


def cancel(daemon, job):
    return daemon.request("DELETE", f"/v1/jobs/{job['id']}")


def result(daemon, job):
    daemon.await_job(job)
    return daemon.get(f"/v1/jobs/{job['id']}/result")


def crash(daemon):
    daemon.kill()
    daemon.start()


def temporary_files(daemon):
    return list(daemon.data.glob("*/draft-*"))


def flip_a_byte(path):
    """Leaves the size and the time of modification as they were."""
    before = path.stat()
    with path.open("r+b") as file:
        byte = os.pread(file.fileno(), 1, 40)[0]
        os.pwrite(file.fileno(), bytes([byte ^ 1]), 40)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_three_crashes_fail_a_job_but_not_its_bystander(start_daemon, expected):
    daemon = start_daemon("--workers", 2)
    culprit, bystander = submit_long(daemon, 1), submit_long(daemon, 2)
    await_running(daemon, culprit, bystander)
    for _ in range(2):
        crash(daemon)
        await_running(daemon, culprit)
        assert result(daemon, submit_small(daemon)).body == expected
        assert status(daemon, bystander) == "queued"
    crash(daemon)
    assert result(daemon, culprit).expect(500).json()["code"] == "job_crashed"
    await_running(daemon, bystander)


def test_suspects_take_turns_and_can_be_cancelled(start_daemon):
    daemon = start_daemon("--workers", 3)
    first, second, third = jobs = [submit_long(daemon, seed) for seed in range(3)]
    await_running(daemon, *jobs)
    crash(daemon)
    assert [cancel(daemon, job).json()["status"] for job in (second, first)] == ["cancelled"] * 2
    await_running(daemon, third)


def test_a_clean_stop_is_no_crash(start_daemon):
    daemon = start_daemon()
    job = submit_long(daemon)
    for _ in range(4):
        await_running(daemon, job)
        daemon.stop()
        daemon.start()
    await_running(daemon, job)


@pytest.mark.parametrize("end", ["crash", "stop"])
def test_results_stored_while_the_worker_goes_on_are_kept(daemon, start_daemon, end):
    busy = start_daemon("--workers", 1)
    blocker = submit_long(busy)
    jobs = [busy.post("/v1/jobs", U, count=3, seed=seed).expect(202).json() for seed in range(12)]
    cancel(busy, blocker)
    key = busy.await_job(jobs[3])["key"]
    if end == "crash":
        crash(busy)
    else:
        busy.stop()
        busy.start()
    busy.get(f"/v1/results/{key}").expect(200)
    for seed, job in enumerate(jobs):
        assert result(busy, job).body == daemon.fracture(U, count=3, seed=seed).expect(200).body
    assert not temporary_files(busy)


@pytest.mark.parametrize("is_whole", [True, False])
@pytest.mark.parametrize("replaces", [True, False])
def test_a_rename_that_a_power_cut_undid_is_repeated(start_daemon, expected, is_whole, replaces):
    """The draft's name and content were synced. A draft that is not whole was never promised, and replaces nothing."""
    daemon = start_daemon()
    job = submit_small(daemon)
    result(daemon, job).expect(200)
    daemon.kill()
    for path in daemon.data / "results" / job["key"], daemon.data / "meshes" / U_HASH:
        draft = path.with_name(f"draft-7-{path.name}")
        draft.write_bytes(path.read_bytes())
        if not replaces:
            path.unlink()
        elif is_whole:
            flip_a_byte(path)
        if not is_whole:
            flip_a_byte(draft)
    daemon.start()
    assert not temporary_files(daemon)
    replies = [result(daemon, job), daemon.post("/v1/fracture", mesh=U_HASH, count=4)]
    assert [reply.status for reply in replies] == ([200, 200] if is_whole or replaces else [410, 404])
    assert replies[0].status == 410 or replies[0].body == expected


def test_a_draft_bears_its_key_while_it_is_computed(start_daemon):
    daemon = start_daemon()
    job = submit_long(daemon)
    until(lambda: temporary_files(daemon))
    assert [path.name for path in temporary_files(daemon)] == [f"draft-0-{job['key']}"]
    cancel(daemon, job)
    until(lambda: not temporary_files(daemon))


def sweep(shim, directory, trial):
    """Calls `trial` with a new daemon for each write, sync and rename that a job takes."""
    def run(nth):
        (directory / str(nth)).mkdir()
        daemon = FaultyDaemon(shim, directory / str(nth), "--workers", 1).start()
        try:
            if nth:
                return trial(daemon, nth)
            before = daemon.calls
            result(daemon, submit_small(daemon)).expect(200)
            return daemon.calls - before
        finally:
            daemon.mend()
            daemon.stop()

    with ThreadPoolExecutor(8) as pool:
        return set(pool.map(run, range(1, run(0) + 1)))


@pytest.mark.parametrize("error, count, refusal", [(errno.ENOSPC, FOR_EVER, 507), (errno.EIO, 1, 503)])
def test_each_write_fails_in_turn(shim, tmp_path, expected, error, count, refusal):
    def trial(daemon, nth):
        earlier = daemon.fracture(box="1,1,1", count=2).expect(200)
        daemon.fail(error, nth, count)
        reply = daemon.post("/v1/jobs", U, count=3)
        until(lambda: daemon.has_failed)
        assert daemon.get(f"/v1/results/{earlier.key}").expect(200).body == earlier.body
        daemon.mend()
        if reply.status in (200, 202):
            answer = result(daemon, reply.json())
            assert answer.body == expected or answer.status == refusal, answer.body
            ending = "finished" if answer.status == 200 else "failed"
        else:
            reply.expect(refusal)
            assert daemon.get("/v1/jobs").json()["jobs"] == []
            ending = "refused"
        assert result(daemon, submit_small(daemon)).body == expected
        assert not temporary_files(daemon)
        return ending

    assert sweep(shim, tmp_path, trial) == {"refused", "failed", "finished"}


def test_a_kill_at_each_write_loses_nothing(shim, tmp_path, expected):
    def trial(daemon, nth):
        daemon.fail(KILL, nth)
        try:
            accepted = [submit_small(daemon)]
        except (ConnectionError, http.client.HTTPException):
            accepted = []
        daemon.process.wait(PATIENCE_SECONDS)
        daemon.mend()
        crash(daemon)
        for job in accepted + daemon.get("/v1/jobs").json()["jobs"]:
            assert result(daemon, job).body == expected
        assert result(daemon, submit_small(daemon)).body == expected
        assert not temporary_files(daemon)
        return len(accepted)

    assert sweep(shim, tmp_path, trial) == {0, 1}


def test_a_failure_behind_the_worker_fails_one_job_and_no_other(faulty, daemon):
    """The results are large enough to be written by other threads, and they queue, so the worker moves on."""
    def ask(seed, server=faulty):
        return server.fracture(headers={"Cache-Control": "no-cache"}, box="1,1,1", count=500, seed=seed)

    wanted = [ask(seed, daemon).expect(200).body for seed in range(3)]
    assert min(map(len, wanted)) > 1 << 20
    with ThreadPoolExecutor(3) as pool:
        for nth in range(1, 25):
            faulty.fail(errno.ENOSPC, nth, 1)
            replies = list(pool.map(ask, range(3)))
            assert sorted(reply.status for reply in replies) == [200, 200, 507]
            assert all(reply.body == body for reply, body in zip(replies, wanted) if reply.status == 200)
            assert not temporary_files(faulty)


def test_a_full_disk_holds_jobs_back_until_there_is_room(faulty, expected):
    blocker, waiting = submit_long(faulty), submit_small(faulty)
    await_running(faulty, blocker)
    faulty.fail(errno.ENOSPC)
    assert cancel(faulty, blocker).expect(507).json()["code"] == "disk_full"
    assert faulty.get(f"/v1/jobs/{waiting['id']}", wait=1.2).json()["status"] == "queued"
    assert faulty.fracture(U, count=4).expect(507).json()["code"] == "disk_full"
    faulty.mend()
    assert result(faulty, waiting).body == expected
    assert faulty.await_job(blocker)["status"] == "cancelled"


@pytest.mark.parametrize("damage", [flip_a_byte, os.unlink, lambda path: os.truncate(path, 100)])
def test_damage_under_a_running_daemon_is_never_served(start_daemon, expected, damage):
    daemon = start_daemon()
    job = submit_small(daemon)
    result(daemon, job).expect(200)
    damage(daemon.data / "results" / job["key"])
    damage(daemon.data / "meshes" / U_HASH)
    assert result(daemon, job).expect(410).json()["code"] == "result_gone"
    by_hash = {"mesh": U_HASH, "count": 3}
    assert daemon.post("/v1/fracture", **by_hash).expect(404).json()["code"] == "mesh_not_found"
    assert result(daemon, submit_small(daemon)).body == result(daemon, job).body == expected


def test_a_waiting_job_whose_mesh_is_damaged_says_so(start_daemon):
    daemon = start_daemon("--workers", 1)
    blocker, waiting = submit_long(daemon), submit_small(daemon)
    flip_a_byte(daemon.data / "meshes" / U_HASH)
    cancel(daemon, blocker)
    assert result(daemon, waiting).expect(404).json()["code"] == "mesh_not_found"


def test_a_tiny_cache_keeps_the_meshes_of_waiting_jobs(start_daemon):
    daemon = start_daemon("--workers", 1, "--cache-size", 1)
    blocker = submit_long(daemon)
    jobs = [submit_small(daemon, prism(U_OUTLINE, depth)) for depth in range(1, 6)]
    crash(daemon)
    cancel(daemon, blocker)
    assert [daemon.await_job(job)["status"] for job in jobs] == ["succeeded"] * 5
    daemon.fracture(box="1,1,1").expect(200)
    assert len(list(daemon.data.glob("*/*"))) == 1


def test_a_download_larger_than_the_cache_outlasts_eviction(start_daemon):
    daemon = start_daemon("--cache-size", "4K")
    made = daemon.fracture(box="1,1,1", count=4000).expect(200)
    with closing(http.client.HTTPConnection("127.0.0.1", daemon.port, timeout=PATIENCE_SECONDS)) as connection:
        connection.request("GET", f"/v1/results/{made.key}")
        download = connection.getresponse()
        daemon.fracture(box="1,1,1").expect(200)
        daemon.get(f"/v1/results/{made.key}").expect(404)
        assert download.read() == made.body


@pytest.mark.parametrize("flag, value, kept", [("--job-retention", 0.1, 0), ("--max-job-records", 2, 2)])
def test_ended_jobs_expire_and_unfinished_ones_stay(start_daemon, flag, value, kept):
    daemon = start_daemon("--workers", 2, flag, value)
    unfinished, ended = submit_long(daemon), []
    for depth in range(1, 6):
        ended.insert(0, daemon.await_job(submit_small(daemon, prism(U_OUTLINE, depth))))
        time.sleep(0.002)  # Records that end in one millisecond expire together.
    wanted = [job["id"] for job in ended[:kept] + [unfinished]]
    until(lambda: [job["id"] for job in daemon.get("/v1/jobs").json()["jobs"]] == wanted)
    daemon.get(f"/v1/jobs/{ended[-1]['id']}").expect(404)


def test_the_database_shrinks_as_records_expire(start_daemon):
    daemon = start_daemon("--job-retention", 0.1)
    daemon.stop()
    empty_size = (daemon.data / "jobs.db").stat().st_size
    daemon.start()
    for _ in range(100):
        submit_small(daemon)
    until(lambda: not daemon.get("/v1/jobs").json()["jobs"])
    daemon.stop()
    assert (daemon.data / "jobs.db").stat().st_size == empty_size


def test_a_newer_store_is_left_untouched(start_daemon):
    def contents():
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
                for path in [daemon.data, *daemon.data.rglob("*")]}

    daemon = start_daemon()
    result(daemon, submit_small(daemon))
    daemon.stop()
    with closing(sqlite3.connect(daemon.data / "jobs.db")) as database:
        database.execute("PRAGMA user_version = 2")
    (daemon.data / "results" / "draft-1").touch()
    before = contents()
    ended = subprocess.run([PROGRAM, "--listen", "127.0.0.1:0", "--data", daemon.data], capture_output=True, text=True,
                           timeout=PATIENCE_SECONDS)
    assert ended.returncode == 1 and "format 2" in ended.stderr
    assert contents() == before
