"""Small jobs pass large ones."""

import pytest

from meshes import U
from nodes import LONG, SMALL
from service import OTHER_ENGINE

# Small by its count, and far longer than the express thread allows.
SLOW = {"box": [1, 1, 1], "count": 1000, "levels": [{"count": 300, "relax": 100}], "format": "glb"}


def occupy(cluster, front, **options):
    """Returns a worker with two large jobs, and their ids followed by that of a third, which waits."""
    worker = cluster.worker("--workers", 2, **options)
    ids = [front.submit(LONG, seed=seed) for seed in range(3)]
    worker.await_running(2)
    return worker, ids


@pytest.mark.valkey
@pytest.mark.oldest_redis
def test_small_jobs_pass_and_large_ones_keep_their_turn(cluster, alone):
    front = cluster.api()
    _, large = occupy(cluster, front)
    assert front.fracture(U).expect(200).body == alone.fracture(U).body
    assert all(front.result(job_id) for job_id in [front.submit(SMALL, seed=seed) for seed in range(3)])
    assert [front.job(job_id)["status"] for job_id in large] == ["running", "running", "queued"]

    for seed in range(3):
        front.submit(SLOW, seed=seed)
    front.cancel(large[0])
    front.await_status(large[2], "running")


def test_a_job_that_proves_large_returns_to_the_queue_of_all(cluster):
    front = cluster.api()
    occupy(cluster, front)
    slow = front.submit(SLOW)
    front.await_status(slow, "running")
    assert front.result(front.submit(SMALL))
    assert front.job(slow, wait=0.5)["status"] == "queued"
    cluster.worker("--workers", 2)
    front.await_status(slow, "running")


@pytest.mark.valkey
@pytest.mark.parametrize("engine", ["same", "retired"])
def test_a_job_that_passed_outlives_its_worker(cluster, engine):
    options = {"program": OTHER_ENGINE} if engine == "retired" else {}
    front = cluster.api(**options)
    doomed, large = occupy(cluster, front, **options)
    slow = front.submit(SLOW)
    front.await_status(slow, "running")
    doomed.kill()
    for job_id in large:
        front.cancel(job_id)
    cluster.redis.call("HSET", "fracture:1:engines", "other:express", "0")
    cluster.worker("--job-timeout", 0.001)
    assert front.ended(slow)["error"]["code"] == "job_timeout"
