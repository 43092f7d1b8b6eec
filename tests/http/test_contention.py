"""Many clients on the same few jobs at once. `make test-threads` runs this under ThreadSanitizer."""

import random
import socket
from concurrent.futures import ThreadPoolExecutor

from meshes import U


def test_clients_that_share_cancel_and_list_jobs_get_the_right_bytes(daemon, start_daemon):
    right = [daemon.fracture(U, count=30, seed=seed).expect(200).body for seed in range(6)]
    busy = start_daemon("--workers", 4)

    def visit(number):
        source = random.Random(number)
        seed = source.randrange(len(right))
        headers = {"Cache-Control": "no-cache"} if source.random() < 0.5 else {}
        if number % 3 == 0:
            assert busy.fracture(U, headers, count=30, seed=seed).expect(200).body == right[seed]
            return
        job = busy.post("/v1/jobs", U, headers, count=30, seed=seed).json()
        busy.get("/v1/jobs", limit=5).expect(200)
        if number % 3 == 1:
            assert busy.request("DELETE", f"/v1/jobs/{job['id']}").json()["status"] in ("cancelled", "succeeded")
        else:
            assert busy.get(busy.await_job(job)["result"]).expect(200).body == right[seed]

    with ThreadPoolExecutor(12) as pool:
        list(pool.map(visit, range(90)))


def test_a_hang_up_that_arrives_with_half_a_request_frees_the_connection(daemon):
    with socket.create_connection(("127.0.0.1", daemon.port), timeout=5) as connection:
        connection.send(b"POST /v1/fracture HTTP/1.1\r\nHo", socket.MSG_MORE)
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(1) == b""
