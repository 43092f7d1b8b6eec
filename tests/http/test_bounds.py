"""Bodies, waiters, slow clients, shared memory and overload."""

import select
import socket
import time
from concurrent.futures import ThreadPoolExecutor

from contract import problem
from service import PATIENCE_SECONDS

# Far more than any test waits for.
LONG = {"box": [1, 1, 1], "count": 1000000}
LONG_CALL = "POST /v1/fracture?box=1,1,1&count=1000000"


def begin(daemon, line, *headers, body=b""):
    client = socket.create_connection(("127.0.0.1", daemon.port), PATIENCE_SECONDS)
    client.sendall("\r\n".join([f"{line} HTTP/1.1", "Host: 127.0.0.1", *headers, "", ""]).encode() + body)
    return client


def eventually(ask, status):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (reply := ask()).status != status and time.monotonic() < deadline:
        time.sleep(0.02)
    return reply.expect(status)


def submit(daemon, **changes):
    return daemon.post_json("/v1/jobs", LONG | changes).expect(202).json()["id"]


def is_cut_off_while_trickling(client):
    with client:
        try:
            for _ in range(1000):
                if select.select([client], [], [], 0.05)[0]:
                    return client.recv(1) == b""
                client.sendall(b"a")
        except ConnectionError:
            return True
    return False


def test_trickling_headers_and_bodies_are_cut_off(start_daemon):
    daemon = start_daemon("--client-timeout", 0.3)
    client = socket.create_connection(("127.0.0.1", daemon.port))
    client.sendall(b"GET /healthz HTTP/1.1\r\nX-Slow: ")
    assert is_cut_off_while_trickling(client)
    assert is_cut_off_while_trickling(begin(daemon, "POST /v1/fracture", "Content-Length: 9999"))


def test_a_stalled_download_is_cut_off(start_daemon):
    daemon = start_daemon("--client-timeout", 0.5)
    key = daemon.fracture(box="1,1,1", count=4000, format="gltf").expect(200).key
    with begin(daemon, f"GET /v1/results/{key}") as client:
        watch = select.poll()
        watch.register(client, select.POLLRDHUP)
        assert watch.poll(PATIENCE_SECONDS * 1000)


def test_bodies_share_one_allowance(start_daemon):
    daemon = start_daemon("--total-body-memory", "100K")
    with begin(daemon, "POST /v1/fracture", "Content-Length: 99000", body=b"\1" * 90000):
        refused = eventually(lambda: daemon.fracture(b"\1" * 50000), 429)
        assert problem(refused, 429)["code"] == "too_many_uploads" and refused.headers["Retry-After"]
        daemon.fracture(box="1,1,1").expect(200)
    eventually(lambda: daemon.fracture(b"\1" * 200000), 415)


def test_waiters_are_capped_and_those_who_leave_make_room(start_daemon):
    daemon = start_daemon("--workers", 1, "--max-waiters", 1)
    path = f"/v1/jobs/{submit(daemon)}"
    with begin(daemon, f"GET {path}?wait=600"):
        time.sleep(0.3)
        assert eventually(lambda: daemon.get(path, wait=0.001), 429).json()["code"] == "too_many_waiters"
        daemon.fracture(box="1,1,1").expect(429)
        daemon.get(path).expect(200)
        daemon.post_json("/v1/jobs", LONG, {"Prefer": "wait=600"}).expect(202)
    eventually(lambda: daemon.get(path, wait=0.001), 200)


def test_a_wait_is_cut_to_the_longest(start_daemon):
    daemon = start_daemon("--max-wait", 0.05)
    assert daemon.await_job({"id": submit(daemon)})["status"] in ("queued", "running")


def test_the_work_of_a_caller_who_leaves_stops(start_daemon):
    daemon = start_daemon("--workers", 1)
    with begin(daemon, LONG_CALL) as client:
        client.shutdown(socket.SHUT_WR)
        assert client.recv(12) == b"HTTP/1.1 499"
    daemon.fracture(box="1,1,1").expect(200)


def test_small_jobs_pass_many_large_ones(start_daemon):
    daemon = start_daemon("--workers", 2)
    large = [submit(daemon, seed=seed) for seed in range(5)]
    daemon.fracture(box="1,1,1").expect(200)
    assert {daemon.get(f"/v1/jobs/{each}").json()["status"] for each in large} <= {"queued", "running"}


def test_jobs_that_fit_only_alone_all_succeed(start_daemon):
    def run(daemon, seed):
        return daemon.fracture(box="1,1,1", count=1500, seed=seed)

    for megabytes in (2, 3, 4, 6, 9, 13, 20, 30, 45):
        daemon = start_daemon("--workers", 3, "--total-job-memory", f"{megabytes}M")
        if (alone := run(daemon, 0)).status == 200:
            break
        assert problem(alone, 422)["code"] == "job_memory"
    daemon = start_daemon("--workers", 3, "--total-job-memory", f"{megabytes * 1200}K")
    with ThreadPoolExecutor(5) as pool:
        replies = list(pool.map(lambda seed: run(daemon, seed).expect(200), range(5)))
    assert replies[0].body == alone.body


def test_a_result_has_a_largest_size(start_daemon):
    assert problem(start_daemon("--max-result", "1K").fracture(box="1,1,1"), 422)["code"] == "result_too_large"


def test_overload_is_served_or_told_to_retry(start_daemon):
    daemon = start_daemon("--workers", 2, "--max-queue", 2)
    with ThreadPoolExecutor(40) as pool:
        statuses = set(pool.map(lambda seed: daemon.fracture(box="1,1,1", count=300, seed=seed).status, range(120)))
    assert statuses == {200, 429}


def test_stopping_answers_every_waiter(start_daemon):
    daemon = start_daemon("--workers", 1)
    with begin(daemon, f"GET /v1/jobs/{submit(daemon)}?wait=600") as poller, begin(daemon, LONG_CALL) as caller:
        daemon.get("/v1/jobs").expect(200)
        time.sleep(0.2)
        daemon.stop()
        assert (poller.recv(12), caller.recv(12)) == (b"HTTP/1.1 200", b"HTTP/1.1 503")
