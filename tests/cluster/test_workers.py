"""Workers that die, sleep and leave."""

import pytest

from backends import wait_until
from contract import problem
from meshes import U
from nodes import BRIEF, LEASE_SECONDS, LONG, SMALL

# Longer than any test waits, so that a job which moves has been handed back.
ENDLESS_LEASE = ("--lease", 3000)


@pytest.mark.valkey
def test_the_jobs_of_a_killed_worker_are_taken_over(cluster, alone):
    front, doomed = cluster.api(), cluster.worker()
    ids = [front.submit(BRIEF), front.submit(SMALL)]
    doomed.await_running(1)
    doomed.kill()
    assert front.job(ids[0])["status"] != "succeeded"
    cluster.worker()
    for job_id, recipe in zip(ids, (BRIEF, SMALL)):
        assert front.result(job_id) == alone.post_json("/v1/fracture", recipe).body


def test_a_job_outlives_the_node_that_took_its_mesh(cluster, alone):
    doomed = cluster.api()
    job_id = doomed.post("/v1/jobs", U).expect(202).json()["id"]
    doomed.kill()
    assert cluster.node("all").result(job_id) == alone.fracture(U).body


@pytest.mark.valkey
def test_heartbeats_keep_a_job_beyond_its_lease(cluster):
    front, owner = cluster.api(), cluster.worker()
    job_id = front.submit(LONG)
    owner.await_running(1)
    idle = cluster.worker()
    assert front.job(job_id, wait=2 * LEASE_SECONDS)["status"] == "running"
    assert (owner.metric("running"), idle.metric("running")) == (1, 0)


@pytest.mark.valkey
def test_a_paused_worker_cannot_overwrite_an_outcome(cluster):
    front, sleeper = cluster.api(), cluster.worker()
    job_id = front.submit(BRIEF)
    sleeper.await_running(1)
    sleeper.pause()
    # The heir fails the job, so that the sleeper's success would show.
    heir = cluster.worker("--job-timeout", 0.001)
    outcome = front.ended(job_id)
    assert outcome["error"]["code"] == "job_timeout"
    heir.stop()
    sleeper.resume()
    assert front.ended(front.submit(SMALL))["status"] == "succeeded"
    sleeper.stop()
    assert front.job(job_id) == outcome


def test_a_paused_worker_can_neither_end_nor_retake_the_run_of_its_heir(cluster):
    # The sleeper wakes to find its time used up, and so has a failure to report.
    front, sleeper = cluster.api(), cluster.worker("--job-timeout", LEASE_SECONDS)
    job_id = front.submit(LONG)
    sleeper.await_running(1)
    sleeper.pause()
    heir = cluster.worker()
    heir.await_running(1)
    assert front.job(job_id, wait=0.5)["status"] == "running"
    sleeper.resume()
    sleeper.await_running(0)
    assert front.job(job_id, wait=1)["status"] == "running"
    assert (sleeper.metric("running"), heir.metric("running")) == (0, 1)


def test_a_job_that_keeps_killing_workers_fails(cluster):
    front = cluster.api()
    job_id = front.submit(LONG)
    for _ in range(3):
        doomed = cluster.worker()
        doomed.await_running(1)
        doomed.kill()
    survivor = cluster.worker()
    job = front.ended(job_id)
    assert (job["status"], job["error"]["code"]) == ("failed", "job_crashed")
    assert problem(front.get(f"/v1/jobs/{job_id}/result"), 500)["code"] == "job_crashed"
    assert front.ended(front.submit(SMALL))["status"] == "succeeded" and survivor.computations() == 1


def test_all_jobs_of_a_killed_worker_resume_together_until_their_last_try(cluster):
    front, doomed = cluster.api(), cluster.worker("--workers", 2)
    ids = [front.submit(LONG, seed=seed) for seed in range(2)]
    for _ in range(2):
        doomed.await_running(2)
        doomed.kill()
        doomed = cluster.worker("--workers", 2)
    doomed.await_running(1)
    front.job(ids[0], wait=LEASE_SECONDS)
    assert doomed.metric("running") == 1
    doomed.kill()
    cluster.worker("--workers", 2).await_running(1)
    wait_until(lambda: front.listed(status="failed")[0], "one job to fail")
    assert sorted(front.job(job_id)["status"] for job_id in ids) == ["failed", "running"]


def test_a_worker_takes_no_requests(cluster):
    assert problem(cluster.worker().post_json("/v1/jobs", SMALL), 404)["code"] == "worker_only"


@pytest.mark.valkey
def test_a_stopped_worker_hands_its_job_back_at_once_and_no_crash_is_counted(cluster):
    front = cluster.api(*ENDLESS_LEASE)
    job_id = front.submit(LONG)
    for _ in range(4):
        leaving = cluster.worker(*ENDLESS_LEASE)
        leaving.await_running(1)
        leaving.stop()
        assert front.job(job_id)["status"] == "queued"
    cluster.worker(*ENDLESS_LEASE)
    front.await_status(job_id, "running")


def test_workers_share_the_queue(cluster):
    front, workers = cluster.api(), [cluster.worker(), cluster.worker()]
    ids = [front.submit(LONG, seed=seed) for seed in range(3)]
    for worker in workers:
        worker.await_running(1)
    assert [front.job(job_id)["status"] for job_id in ids] == ["running", "running", "queued"]
