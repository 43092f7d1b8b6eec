"""Any node gives the answers of one machine."""

import gzip
import hashlib
import socket
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from backends import wait_until
from contract import conforming, problem
from meshes import U
from nodes import BRIEF, LONG, SMALL
from service import OTHER_ENGINE, PATIENCE_SECONDS, multipart

NO_CACHE = {"Cache-Control": "no-cache"}


def begin_long_call(node):
    client = socket.create_connection(("127.0.0.1", node.port), PATIENCE_SECONDS)
    client.sendall(f"POST /v1/fracture?box=1,1,1&count={LONG['count']}&relax={LONG['relax']}&format=glb HTTP/1.1\r\n"
                   "Host: 127.0.0.1\r\n\r\n".encode())
    return client


def hang_up(client):
    with client:
        client.shutdown(socket.SHUT_WR)
        assert client.recv(12) == b"HTTP/1.1 499"


def test_any_node_answers_for_any_job_with_the_bytes_of_one_machine(cluster, alone):
    first, second = cluster.api(), cluster.api()
    job_id = first.post("/v1/jobs", U, count=40, format="glb").expect(202).json()["id"]
    assert second.job(job_id, wait=0.2)["status"] == "queued"
    assert problem(second.get(f"/v1/jobs/{job_id}/result"), 409)["code"] == "job_not_finished"
    cluster.worker()
    right = alone.await_job(alone.post("/v1/jobs", U, NO_CACHE, count=40, format="glb").json())
    expected = alone.get(right["result"]).expect(200)

    job = second.ended(job_id)
    assert job == first.job(job_id) and job.keys() == right.keys()
    for field in "status", "key", "progress", "cached":
        assert job[field] == right[field]
    assert job["report"]["fragments"] == right["report"]["fragments"]
    for node in first, second, cluster.api():
        for path in job["result"], f"/v1/results/{job['key']}":
            reply = node.get(path).expect(200)
            assert (reply.body, reply.key) == (expected.body, expected.key)
            assert reply.headers["Content-Type"] == expected.headers["Content-Type"]
    assert cluster.api().get(job["result"], {"Range": "bytes=4-11"}).expect(206).body == expected.body[4:12]


def test_a_call_is_computed_by_a_worker_and_then_a_hit_everywhere(cluster, alone):
    first, second, worker = cluster.api(), cluster.api(), cluster.worker()
    made, right = first.fracture(U, seed=1).expect(200), alone.fracture(U, NO_CACHE, seed=1)
    assert (made.headers["X-Cache"], made.body) == ("miss", right.body)
    assert set(made.headers) == set(right.headers)
    assert (first.computations(), worker.computations()) == (0, 1)
    worker.stop()
    again = second.fracture(U, seed=1).expect(200)
    assert (again.headers["X-Cache"], again.body) == ("hit", right.body)
    assert first.listed() == ([], None)
    job = cluster.api().post("/v1/jobs", U, seed=1).expect(200).json()
    assert job["cached"] and first.result(job["id"]) == right.body


def test_nodes_of_both_roles_need_no_others(cluster, alone):
    first, second = cluster.node("all"), cluster.node("all")
    assert second.result(first.submit(SMALL)) == alone.post_json("/v1/fracture", SMALL).body
    assert first.fracture(U).expect(200).body == alone.fracture(U).body


def test_a_mesh_stored_through_one_node_is_known_to_all(cluster, alone):
    first, second = cluster.api(), cluster.api()
    digest = hashlib.sha256(U).hexdigest()
    problem(second.get(f"/v1/meshes/{digest}"), 404)
    assert problem(second.post_json("/v1/jobs", {"mesh": digest}), 404)["code"] == "mesh_not_found"
    report = conforming(first.post("/v1/meshes", U).expect(201).json(), "Mesh")
    assert report == alone.post("/v1/meshes", U).json() == second.get(f"/v1/meshes/{digest}").expect(200).json()
    assert cluster.api().post("/v1/meshes", U).expect(200).json() == report
    cluster.worker()
    assert second.post_json("/v1/fracture", {"mesh": digest}).expect(200).body == alone.fracture(U).body


def test_side_files_reach_the_worker(cluster, alone):
    front, _ = cluster.api(), cluster.worker()
    form = multipart([("mesh", ("u.obj", b"mtllib u.mtl\nusemtl red\n" + U)),
                      ("file", ("u.mtl", b"newmtl red\nKd 1 0 0\n"))])
    assert front.post("/v1/fracture", *form).expect(200).body == alone.post("/v1/fracture", *form).expect(200).body


def test_errors_are_those_of_one_machine(cluster, alone):
    front, _ = cluster.api(), cluster.worker()
    broken = b"v 0 0 0\nv 1 0 0\nf 1 2 9\n"
    for route in "/v1/fracture", "/v1/meshes":
        right = alone.post(route, broken)
        assert right.status >= 400
        found = problem(front.post(route, broken), right.status)
        assert (found["code"], found["detail"]) == (right.json()["code"], right.json()["detail"])
    job, right = (node.await_job(node.post("/v1/jobs", broken).json()) for node in (front, alone))
    assert (job["status"], job["error"]) == ("failed", right["error"])
    problem(front.get(f"/v1/jobs/{job['id']}/result"), right["error"]["status"])
    for method, ending in ("GET", ""), ("GET", "?wait=60"), ("GET", "/result"), ("DELETE", ""):
        problem(front.request(method, f"/v1/jobs/{uuid.UUID(int=1)}{ending}"), 404)
    problem(front.get("/v1/results/" + "0" * 64), 404)


@pytest.mark.valkey
def test_a_long_poll_ends_with_what_happens_on_other_nodes(cluster):
    first, second = cluster.api(), cluster.api()
    dropped, kept = first.submit(LONG), first.submit(SMALL)
    with ThreadPoolExecutor() as pool:
        polls = [pool.submit(second.job, job_id, wait=600) for job_id in (dropped, kept)]
        assert second.job(kept, wait=0.3)["status"] == "queued" and not any(poll.done() for poll in polls)
        first.cancel(dropped)
        assert polls[0].result()["status"] == "cancelled" and not polls[1].done()
        cluster.worker()
        assert polls[1].result()["status"] == "succeeded"
    waited = first.post_json("/v1/jobs", SMALL | {"seed": 1}, {"Prefer": "wait=600"})
    assert waited.expect(200).json()["status"] == "succeeded"


def test_progress_shows_on_every_node(cluster):
    first, second, _ = cluster.api(), cluster.api(), cluster.worker()
    job_id = first.submit(LONG)
    seen = wait_until(lambda: second.job(job_id)["progress"], "progress")
    assert 0 < seen < 1 and first.job(job_id)["progress"] >= seen


@pytest.mark.valkey
def test_queued_and_running_jobs_are_cancelled_from_another_node(cluster):
    first, second, worker = cluster.api(), cluster.api(), cluster.worker()
    running = first.submit(LONG)
    second.await_status(running, "running")
    queued = first.submit(LONG, seed=1)
    for job_id in queued, running:
        assert second.cancel(job_id) == first.job(job_id)["status"] == "cancelled"
        assert problem(first.get(f"/v1/jobs/{job_id}/result"), 409)["code"] == "job_cancelled"
    after = first.submit(SMALL)
    assert first.ended(after)["status"] == second.cancel(after) == "succeeded"
    assert worker.computations() == 1 and first.job(running)["status"] == "cancelled"


@pytest.mark.parametrize("moment", ["queued", "running"])
def test_cancelling_one_of_two_equal_jobs_leaves_the_other(cluster, moment):
    first, second = cluster.api(), cluster.api()
    dropped, kept = first.submit(BRIEF), second.submit(BRIEF)
    if moment == "running":
        cluster.worker().await_running(1)
    assert second.cancel(dropped) == "cancelled"
    if moment == "queued":
        cluster.worker()
    assert (first.ended(kept)["status"], first.job(dropped)["status"]) == ("succeeded", "cancelled")


def test_a_job_can_be_made_again_right_after_its_cancellation(cluster):
    front, worker = cluster.api(), cluster.worker()
    dropped = front.submit(BRIEF)
    worker.await_running(1)
    assert front.cancel(dropped) == "cancelled"
    assert front.ended(front.submit(BRIEF))["status"] == "succeeded"


@pytest.mark.valkey
def test_jobs_of_all_nodes_are_listed_in_pages_and_by_status(cluster):
    fronts, _ = [cluster.api(), cluster.api()], cluster.worker()
    ids = [fronts[0].ended(fronts[1].submit(SMALL))["id"], fronts[0].submit(LONG)]
    fronts[0].await_status(ids[1], "running")
    ids += [fronts[seed % 2].submit(LONG, seed=seed) for seed in (1, 2, 3)]
    fronts[0].cancel(ids[3])

    newest, cursor = fronts[0].listed(limit=3)
    assert newest == ids[:1:-1] and fronts[1].listed(limit=3, cursor=cursor) == (ids[1::-1], None)
    for status, numbers in {"succeeded": [0], "running": [1], "queued": [4, 2], "cancelled": [3], "failed": []}.items():
        assert fronts[1].listed(status=status) == ([ids[number] for number in numbers], None)
    newest, cursor = fronts[0].listed(status="queued", limit=1)
    assert newest == [ids[4]] and fronts[1].listed(status="queued", limit=1, cursor=cursor) == ([ids[2]], None)


def test_the_queue_limit_counts_the_jobs_of_all_nodes(cluster):
    first, second, worker = cluster.api("--max-queue", 2), cluster.api("--max-queue", 2), cluster.worker()
    first.fracture(U).expect(200)
    worker.stop()
    waiting = [first.submit(LONG, seed=1), second.submit(LONG, seed=2)]
    for node in first, second:
        for route in "/v1/jobs", "/v1/fracture":
            refused = node.post_json(route, LONG)
            assert problem(refused, 429)["code"] == "queue_full" and refused.headers["Retry-After"]
        assert node.fracture(U).expect(200).headers["X-Cache"] == "hit"
        wait_until(lambda: node.metric("queue_depth") == 2, "the depth of the whole queue")
    assert second.listed()[0] == waiting[::-1]
    first.cancel(waiting[1])
    first.submit(LONG)


def test_equal_requests_on_several_nodes_are_computed_once(cluster):
    fronts, workers = [cluster.api(), cluster.api()], [cluster.worker(), cluster.worker()]
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda node: node.post_json("/v1/fracture", BRIEF).expect(200), fronts * 3))
    assert sorted(reply.headers["X-Cache"] for reply in replies) == ["hit"] * 5 + ["miss"]
    assert len({reply.body for reply in replies}) == 1
    assert sum(worker.computations() for worker in workers) == 1


def test_equal_jobs_on_several_nodes_are_computed_once(cluster):
    fronts = [cluster.api(), cluster.api()]
    ids = [node.submit(BRIEF) for node in fronts * 2]
    workers = [cluster.worker(), cluster.worker()]
    assert len(set(ids)) == 4 and len({fronts[0].result(job_id) for job_id in ids}) == 1
    assert sum(worker.computations() for worker in workers) == 1


def test_no_cache_computes_the_same_bytes_again(cluster):
    first, second, worker = cluster.api(), cluster.api(), cluster.worker()
    made = first.post_json("/v1/fracture", SMALL).expect(200)
    again = second.post_json("/v1/fracture", SMALL, NO_CACHE).expect(200)
    assert (again.headers["X-Cache"], again.body) == ("miss", made.body)
    assert first.result(second.submit(SMALL, NO_CACHE)) == made.body
    assert worker.computations() == 3


def test_the_work_of_a_caller_who_hangs_up_stops(cluster):
    front, worker = cluster.api(), cluster.worker()
    client = begin_long_call(front)
    worker.await_running(1)
    hang_up(client)
    front.fracture(U).expect(200)
    assert worker.computations() == 1


@pytest.mark.valkey
def test_the_work_of_a_caller_whose_node_dies_stops(cluster):
    doomed, worker = cluster.api(), cluster.worker()
    with begin_long_call(doomed):
        worker.await_running(1)
        doomed.kill()
    cluster.api().fracture(U).expect(200)
    assert worker.computations() == 1


def test_a_caller_who_hangs_up_leaves_an_equal_job_running(cluster):
    first, second, worker = cluster.api(), cluster.api(), cluster.worker()
    client = begin_long_call(first)
    worker.await_running(1)
    job_id = second.submit(LONG)
    hang_up(client)
    assert second.job(job_id, wait=1.5)["status"] == "running" and worker.metric("running") == 1


def test_stopping_a_node_answers_its_waiters_and_leaves_its_jobs(cluster):
    leaving, staying = cluster.api(), cluster.api()
    job_id = leaving.submit(SMALL)
    with begin_long_call(leaving) as caller:
        wait_until(lambda: staying.metric("queue_depth") == 2, "the call to be queued")
        leaving.stop()
        assert caller.recv(12) == b"HTTP/1.1 503"
    cluster.worker()
    assert staying.ended(job_id)["status"] == "succeeded"


@pytest.mark.valkey
def test_records_expire_and_their_results_stay(cluster):
    front, _ = cluster.api("--job-retention", 1), cluster.worker("--job-retention", 1)
    job = front.post_json("/v1/jobs", SMALL, {"Prefer": "wait=600"}).expect(200).json()
    unfinished = front.submit(LONG)
    wait_until(lambda: front.get(f"/v1/jobs/{job['id']}").status == 404, "the record to expire")
    assert front.listed() == ([unfinished], None) and front.listed(status="succeeded") == ([], None)
    assert not [key for key in cluster.redis.call("KEYS", "*") if job["id"] in key]
    cluster.api().get(f"/v1/results/{job['key']}").expect(200)


def test_only_the_records_that_ended_last_are_kept(cluster):
    front = cluster.node("all", "--max-job-records", 2)
    ids = [front.ended(front.submit(SMALL, seed=seed))["id"] for seed in range(4)]
    wait_until(lambda: front.listed()[0] == ids[:1:-1], "the oldest records to go")


def test_a_result_that_has_left_the_bucket_is_computed_again(cluster):
    front, worker = cluster.api(), cluster.worker()
    job_id = front.submit(SMALL)
    body = front.result(job_id)
    worker.stop()
    for name in cluster.s3.objects(cluster.bucket):
        assert cluster.s3.call("DELETE", f"{cluster.bucket}/{name}") is not None
    front, _ = cluster.api(), cluster.worker()
    assert problem(front.get(f"/v1/jobs/{job_id}/result"), 410)["code"] == "result_gone"
    again = front.post_json("/v1/fracture", SMALL).expect(200)
    assert (again.headers["X-Cache"], again.body) == ("miss", body)


def test_engine_versions_never_store_under_each_others_keys(cluster):
    ours, theirs = cluster.api(), cluster.api(program=OTHER_ENGINE)
    our_id, their_id = ours.submit(SMALL), theirs.submit(SMALL)
    our_key, their_key = ours.job(our_id)["key"], theirs.job(their_id)["key"]
    assert our_key != their_key

    their_worker = cluster.worker(program=OTHER_ENGINE)
    assert ours.ended(their_id)["key"] == their_key
    assert ours.job(our_id, wait=1)["status"] == "queued"
    stored = " ".join(cluster.s3.objects(cluster.bucket))
    assert their_key in stored and our_key not in stored
    problem(ours.get(f"/v1/results/{our_key}"), 404)

    our_worker = cluster.worker()
    assert theirs.ended(our_id)["key"] == our_key and theirs.result(our_id)
    assert (our_worker.computations(), their_worker.computations()) == (1, 1)


@pytest.mark.valkey
def test_jobs_of_a_retired_engine_get_the_keys_of_its_successor(cluster, alone):
    old, _ = cluster.api(program=OTHER_ENGINE), cluster.worker()
    job_id = old.submit(SMALL)
    old_key = old.job(job_id)["key"]
    # Spares the minute for which workers of that engine are waited for.
    assert cluster.redis.call("HSET", "fracture:1:engines", "other", "0") == ["0"]
    right = alone.post_json("/v1/fracture", SMALL)
    assert (old.result(job_id), old.job(job_id)["key"]) == (right.body, right.key)
    assert old_key not in " ".join(cluster.s3.objects(cluster.bucket))


def test_each_node_compresses_a_result_once_and_keeps_the_copy_to_itself(cluster):
    first, second, asking = cluster.api(), cluster.api(), {"Accept-Encoding": "gzip"}
    cluster.worker()
    packed = first.post_json("/v1/fracture", SMALL | {"format": "glb"}, asking).expect(200)
    path = packed.headers["Content-Location"]
    job = second.ended(second.post_json("/v1/jobs", SMALL | {"format": "glb"}).json()["id"])
    for node in second, first:
        for route in path, job["result"], path:
            reply = node.get(route, asking).expect(200)
            assert (reply.body, reply.key) == (packed.body, job["key"] + "-gzip")
        assert node.metric("compressions_total") == 1
        assert node.get(path).body == gzip.decompress(packed.body)
        assert node.get(path, asking | {"Range": "bytes=0-3"}).expect(206).body == b"glTF"
    assert cluster.s3.objects(cluster.bucket) == [f"v1/results/{job['key']}"]
