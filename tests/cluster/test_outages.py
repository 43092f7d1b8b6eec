"""Redis and S3 that die, hang and come back."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from backends import wait_until
from contract import problem
from meshes import U, U_OUTLINE, prism
from nodes import BRIEF, LEASE_SECONDS, SMALL

# Several times what a refusal takes, and far less than any client's patience.
QUICK_SECONDS = 15


def refuses_quickly(ask):
    began = time.monotonic()
    problem(ask(), 503)
    return time.monotonic() - began < QUICK_SECONDS


@pytest.mark.parametrize("failure", ["kill", "pause"])
@pytest.mark.parametrize("backend", ["redis", "s3"])
def test_an_outage_gives_quick_refusals_and_loses_nothing(cluster, alone, backend, failure):
    front, worker = cluster.api(), cluster.worker()
    finished = front.ended(front.submit(SMALL))
    running, queued = front.submit(BRIEF), front.post("/v1/jobs", U).expect(202).json()["id"]
    worker.await_running(1)
    getattr(getattr(cluster, backend), failure)()

    # More at once than a node has threads, so that refusals which wait in line would show.
    asks = [lambda depth=depth, route=route: front.post(route, prism(U_OUTLINE, depth))
            for depth in range(2, 18) for route in ("/v1/jobs", "/v1/fracture")]
    asks.append(lambda: front.get(f"/v1/jobs/{queued}" if backend == "redis" else "/v1/results/" + "0" * 64))
    with ThreadPoolExecutor(len(asks)) as pool:
        assert all(pool.map(refuses_quickly, asks))
    for node in front, worker:
        node.await_readiness(503)
        node.get("/healthz").expect(200)
        node.get("/metrics").expect(200)
    time.sleep(LEASE_SECONDS)

    getattr(cluster, backend).restore()
    for node in front, worker:
        node.await_readiness(200)
    assert front.job(finished["id"]) == finished
    assert front.result(finished["id"]) == alone.post_json("/v1/fracture", SMALL).body
    assert front.result(running) == alone.post_json("/v1/fracture", BRIEF).body
    assert front.result(queued) == alone.fracture(U).body
    front.fracture(U, seed=1).expect(200)


@pytest.mark.valkey
def test_a_long_poll_outlasts_a_restart_of_redis_or_is_refused(cluster):
    front = cluster.api()
    job_id = front.submit(SMALL)
    with ThreadPoolExecutor() as pool:
        poll = pool.submit(front.get, f"/v1/jobs/{job_id}", wait=600)
        front.job(job_id, wait=0.2)
        cluster.redis.kill()
        cluster.redis.restore()
        cluster.worker()
        assert poll.result().status == 503 or poll.result().json()["status"] == "succeeded"
    front.await_readiness(200)
    assert front.ended(job_id)["status"] == "succeeded"


def test_a_waiting_call_is_refused_when_redis_stays_away(cluster):
    front = cluster.api()
    with ThreadPoolExecutor() as pool:
        call = pool.submit(front.post_json, "/v1/fracture", SMALL)
        wait_until(lambda: front.metric("queue_depth") == 1, "the call to be queued")
        cluster.redis.kill()
        assert refuses_quickly(call.result)


@pytest.mark.parametrize("backend", ["redis", "s3"])
def test_a_node_may_start_before_its_backends(cluster, backend):
    getattr(cluster, backend).kill()
    node = cluster.node("all")
    node.await_readiness(503)
    getattr(cluster, backend).restore()
    node.await_readiness(200)
    node.fracture(U).expect(200)


@pytest.mark.valkey
def test_nodes_carry_on_with_an_emptied_redis(cluster):
    front, _ = cluster.api(), cluster.worker()
    front.fracture(U).expect(200)
    assert cluster.redis.call("FLUSHALL") == cluster.redis.call("SCRIPT", "FLUSH") == ["OK"]
    assert front.ended(front.submit(SMALL))["status"] == "succeeded"


@pytest.mark.parametrize("password", ["open@sesame"])
@pytest.mark.valkey
def test_redis_may_ask_for_a_password(cluster):
    def node_with(login):
        return cluster.node("all", "--redis", cluster.redis.url.replace("//", "//" + login))

    nodes = [node_with(login) for login in (":open%40sesame@", "default:open%40sesame@", ":not-sesame@", "")]
    assert nodes[1].result(nodes[0].submit(SMALL))
    for stranger in nodes[2:]:
        stranger.await_readiness(503)
        assert "sesame" not in str(problem(stranger.post_json("/v1/jobs", SMALL | {"seed": 1}), 503))
    cluster.stop()
    assert not any("sesame" in node.log.read_text() for node in nodes)
