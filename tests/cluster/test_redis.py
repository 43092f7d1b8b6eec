"""A Redis that refuses: by its ACL, or at its maxmemory."""

import re
from pathlib import Path

import pytest

from backends import wait_until
from contract import problem
from nodes import BRIEF, LONG, SMALL

pytestmark = [pytest.mark.valkey, pytest.mark.oldest_redis]

ROOT = Path(__file__).parents[2]
RULES = re.search(r"^ACL SETUSER fracture ([^`]*)", (ROOT / "docs/cluster.md").read_text(), re.MULTILINE)[1].split()
PERMISSIONS = [rule for rule in RULES if rule[0] in "+~&"]


def grant(cluster, without=None):
    """Makes the documented user, and returns the flags that sign in as it."""
    rules = [rule for rule in RULES if rule != without]
    assert cluster.redis.call("ACL", "SETUSER", "fracture", "-@all", "resetkeys", *rules) == ["OK"]
    return "--redis", cluster.redis.url.replace("//", "//fracture:PASSWORD@")


def job_records(cluster):
    """A hash of each key that describes jobs."""
    script = """local all = {}
                for _, key in ipairs(redis.call('KEYS', 'fracture:1:job*')) do
                  all[#all + 1] = key .. redis.sha1hex(redis.call('DUMP', key))
                end
                return all"""
    return sorted(cluster.redis.call("EVAL", script, "0"))


def test_the_documented_user_can_do_everything(cluster):
    login = grant(cluster)
    node = cluster.node("all", *login, "--workers", 2, "--max-job-records", 3)
    node.post_json("/v1/fracture", SMALL).expect(200)
    assert node.post_json("/v1/jobs", SMALL).json()["cached"]
    large = [node.submit(LONG, seed=seed) for seed in range(2)]
    assert node.result(node.submit(SMALL, seed=1))
    assert [node.cancel(job_id) for job_id in large] == ["cancelled"] * 2
    wait_until(lambda: len(node.listed()[0]) == 3, "a record to be forgotten")
    assert not any(cluster.redis.call("ACL", "LOG"))

    script = (ROOT / "server/cluster/redis_queue.lua").read_text()
    sent = {name.lower() for name in re.findall(r"\b(?:on|p?call)\('([A-Z]+)'", script)}
    assert len(sent) > 30 and sent <= {rule[1:].split("|")[0] for rule in PERMISSIONS}


def test_a_node_does_not_start_without_any_one_permission(cluster):
    is_old = any(line.startswith("redis_version:6.") for line in cluster.redis.call("INFO", "server"))
    for permission in PERMISSIONS:
        if is_old and permission == "+subscribe":
            continue
        with pytest.raises(AssertionError, match="lacks permissions") as refusal:
            cluster.api(*grant(cluster, without=permission))
        assert permission[1:].replace("script|load", "script") in str(refusal.value).lower()
    assert not any(cluster.redis.call("KEYS", "*"))


def test_a_withdrawn_permission_changes_nothing_until_it_is_back(cluster):
    login, permission = grant(cluster), "&fracture:1:ends"
    front, worker = cluster.api(*login), cluster.worker(*login)
    ids = [front.submit(BRIEF), front.submit(SMALL)]
    worker.await_running(1)
    worker.pause()
    grant(cluster, without=permission)
    before = job_records(cluster)
    worker.resume()
    for node in front, worker:
        node.await_readiness(503)
        assert permission[1:] in problem(node.get("/readyz"), 503)["detail"]
    worker.await_running(0)
    for reply in front.post_json("/v1/jobs", SMALL | {"seed": 1}), front.request("DELETE", f"/v1/jobs/{ids[1]}"):
        assert permission[1:] in problem(reply, 503)["detail"]
    assert job_records(cluster) == before

    grant(cluster)
    front.await_readiness(200)
    assert all(front.result(job_id) for job_id in ids)
    assert permission[1:] in worker.log.read_text()


def test_a_user_needs_no_password(cluster):
    assert cluster.redis.call("ACL", "SETUSER", "open", "on", "nopass", "allkeys", "allchannels", "+@all") == ["OK"]
    node = cluster.node("all", "--redis", cluster.redis.url.replace("//", "//open@"))
    assert node.result(node.submit(SMALL))
    assert any(" user=open " in f"{client} " for client in cluster.redis.call("CLIENT", "LIST"))
    stranger = cluster.api("--redis", cluster.redis.url.replace("//", "//unknown@"))
    assert "WRONGPASS" in problem(stranger.get("/readyz"), 503)["detail"]


def test_at_maxmemory_new_jobs_are_refused_and_accepted_ones_end_and_expire(cluster):
    front = cluster.api()
    ids = [front.submit(SMALL, seed=seed) for seed in range(3)]
    assert cluster.redis.call("CONFIG", "SET", "maxmemory", "1") == ["OK"]
    before = job_records(cluster)
    for route in "/v1/jobs", "/v1/fracture":
        assert "maxmemory" in problem(front.post_json(route, SMALL | {"seed": 3}), 503)["detail"]
    assert job_records(cluster) == before
    front.await_readiness(503)
    assert "maxmemory" in problem(front.get("/readyz"), 503)["detail"]
    wait_until(lambda: "maxmemory" in front.log.read_text(), "the cause in the log")

    assert front.cancel(ids.pop()) == "cancelled"
    cluster.worker()
    assert all(front.result(job_id) for job_id in ids)
    cluster.api("--job-retention", 0.1)
    wait_until(lambda: not front.listed()[0], "the records to expire")


def test_expiry_brings_redis_back_from_maxmemory(cluster):
    node = cluster.node("all")
    job_id = node.ended(node.submit(SMALL))["id"]
    used = next(int(line[12:]) for line in cluster.redis.call("INFO", "memory") if line.startswith("used_memory:"))
    ballast = "return redis.call('HSET', KEYS[1], 'ballast', string.rep('x', 8e6))"
    assert cluster.redis.call("EVAL", ballast, "1", f"fracture:1:job:{job_id}") == ["1"]
    assert cluster.redis.call("CONFIG", "SET", "maxmemory", str(used + 4_000_000)) == ["OK"]
    node.await_readiness(503)
    cluster.api("--job-retention", 0.1)
    node.await_readiness(200)
    assert node.result(node.submit(SMALL, seed=1))
