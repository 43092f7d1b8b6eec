"""A bucket that refuses, lags and garbles, through a proxy before MinIO."""

import gzip
import hashlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from backends import wait_until
from contract import problem
from meshes import U
from nodes import SMALL
from s3_proxy import Answer, Proxy, error
from service import PATIENCE_SECONDS

# A mesh of two parts that costs nothing to break.
LARGE = U + b"".join(b"\n# %08d" % line + b"." * 1000 for line in range(17_000))


@pytest.fixture
def proxy(cluster):
    with Proxy(cluster.s3.port) as running:
        yield running


@pytest.fixture
def start(cluster, proxy):
    """Starts a node behind the proxy."""
    def ready_node(role="all"):
        node = cluster.node(role, "--s3", cluster.bucket.replace(f":{cluster.s3.port}/", f":{proxy.server_port}/"))
        node.await_readiness(200)
        return node

    return ready_node


def unfinished_uploads(cluster):
    return cluster.s3.call("GET", cluster.bucket + "?uploads=").count(b"<UploadId>")


def changed(**changes):
    return lambda exchange: replace(exchange.forward(), **changes)


def with_headers(change):
    def fault(exchange):
        answer = exchange.forward()
        return replace(answer, headers=change(answer.headers))

    return fault


def with_body(change, **headers):
    def fault(exchange):
        answer = exchange.forward()
        return replace(answer, body=change(answer.body), headers=answer.headers | headers)

    return fault


def flipped(at):
    return with_body(lambda body: body[:at] + bytes([body[at] ^ 1]) + body[at + 1:])


def test_a_permanent_refusal_fails_one_job_at_once(start, proxy):
    node = start()
    for seed, (refusal, cause) in enumerate([(error(400, "EntityTooLarge"), "400 EntityTooLarge"),
                                             (Answer(413, b"<html>Too large</html>"), "413")]):
        proxy.inject("PUT", "/results/", refusal, again=True)
        failure = node.ended(node.submit(SMALL, seed=seed))["error"]
        assert failure["code"] == "storage_failed" and cause in failure["detail"]
        assert proxy.count("PUT", "/results/") == seed + 1
        node.get("/readyz").expect(200)
    proxy.mend()
    node.post_json("/v1/fracture", SMALL | {"seed": 0}).expect(200)


def test_a_job_whose_input_keeps_failing_is_not_tried_for_ever(start, proxy):
    front, worker = start("api"), start("worker")
    front.post("/v1/meshes", U).expect(201)
    front_reads = proxy.count("GET", "/meshes/")
    proxy.inject("GET", "/meshes/", error(403, "AccessDenied"), again=True)
    failure = front.ended(front.submit({"mesh": hashlib.sha256(U).hexdigest()}))["error"]
    assert failure["code"] == "storage_failed" and "403 AccessDenied" in failure["detail"]
    # A worker opens the mesh twice for each try.
    assert proxy.count("GET", "/meshes/") - front_reads == 4 and "4 times" in failure["detail"]
    worker.get("/readyz").expect(200)


def test_a_result_that_never_goes_up_fails_its_job_and_holds_no_other_back(start, proxy):
    node = start()
    proxy.inject("PUT", "/results/", error(500, "InternalError"), again=True)
    doomed = node.submit(SMALL)
    wait_until(lambda: proxy.count("PUT", "/results/") > 3, "some retries")
    node.post("/v1/meshes", U).expect(201)
    failure = node.ended(doomed)["error"]
    assert failure["code"] == "storage_failed" and "3 times" in failure["detail"]
    assert "500 InternalError" in failure["detail"]
    node.get("/readyz").expect(200)


@pytest.mark.parametrize("refusal", [error(503, "ServiceUnavailable"), error(403, "AccessDenied")], ids=["503", "403"])
def test_a_job_waits_while_the_bucket_takes_no_write(start, proxy, refusal):
    node = start()
    proxy.inject("PUT", "/", refusal, again=True)
    job_id = node.submit(SMALL)
    node.await_readiness(503)
    # Each call fails on the job's own object, and the third would end the job if they counted.
    key = node.job(job_id)["key"]
    for _ in range(3):
        assert problem(node.get("/v1/results/" + key), 503)["code"] == "storage_unavailable"
    assert node.job(job_id)["status"] in ("queued", "running")
    proxy.mend()
    node.post("/v1/meshes", U).expect(201)
    node.get("/readyz").expect(200)
    assert node.result(job_id)


def test_transient_errors_are_outlasted_with_growing_pauses(start, proxy):
    node = start()
    left = proxy.inject("PUT", "/results/", error(400, "RequestTimeout"), error(200, "InternalError"), Answer(502))
    node.post_json("/v1/fracture", SMALL).expect(200)
    assert not left and proxy.count("PUT", "/results/") == 4

    until, before = time.monotonic() + 1.3, len(proxy.seen)
    proxy.fault = lambda _: error(503, "SlowDown") if time.monotonic() < until else None
    node.fracture(U).expect(200)
    assert len(proxy.seen) - before < 30


def test_a_late_reply_is_asked_for_again(cluster, start, proxy):
    made, reader = cluster.node("all").post_json("/v1/fracture", SMALL), start("api")
    over = threading.Event()
    proxy.inject("GET", "/results/", lambda _: over.wait(PATIENCE_SECONDS) and Answer(504))
    assert reader.get("/v1/results/" + made.key).expect(200).body == made.body
    over.set()


def test_a_fault_in_transit_costs_no_object(cluster, start, proxy):
    maker, reader = cluster.node("all"), start("api")
    outlasted = [[changed(framing="chunked")], [changed(framing="close")], [changed(cut=100)],
                 [changed(framing="chunked", cut=100)], [changed(framing="close", cut=100)], [flipped(5), flipped(6)],
                 [Answer(200, b"<html>Maintenance</html>")], [changed(status=206)]]
    lasting = [(changed(framing="close", cut=100), 503), (with_body(lambda body: body[:-100]), 503),
               (with_body(lambda body: gzip.compress(body, mtime=0), **{"content-encoding": "gzip"}), 503),
               (with_headers(lambda old: old | {"content-type": old["content-type"] + "; charset=utf-8"}), 503),
               (with_headers(lambda old: {name: old[name] for name in old if "note-size" not in name}), 404)]
    for seed, faults in enumerate(outlasted):
        made = maker.post_json("/v1/fracture", SMALL | {"seed": seed})
        left = proxy.inject("GET", "/results/", *faults)
        assert reader.get("/v1/results/" + made.key).expect(200).body == made.body
        assert not left
    for seed, (fault, status) in enumerate(lasting, len(outlasted)):
        made = maker.post_json("/v1/fracture", SMALL | {"seed": seed})
        proxy.inject("GET", "/results/", fault, again=True)
        problem(reader.get("/v1/results/" + made.key), status)
        proxy.mend()
        assert reader.get("/v1/results/" + made.key).expect(200).body == made.body
    assert proxy.count("DELETE") == 0


def test_a_wrong_region_is_named(start, proxy):
    node = start()
    for region, answer in [
        ("eu-west-1", replace(error(301, "PermanentRedirect"), headers={"x-amz-bucket-region": "eu-west-1"})),
        ("ap-south-1", error(400, "AuthorizationHeaderMalformed", "<Region>ap-south-1</Region>")),
    ]:
        proxy.fault = lambda _, answer=answer: answer
        assert f"region {region}" in problem(node.fracture(U), 503)["detail"]
        node.get("/readyz").expect(503)
        proxy.mend()
        node.await_readiness(200)


def test_parts_make_the_same_object_as_one_request(cluster, start, proxy, alone, tmp_path):
    def lost(exchange):
        return replace(exchange.forward(), cut=10)

    front, _ = start("api"), cluster.worker()
    slow_failure = Answer(200, b" " * 5000 + error(200, "InternalError").body, framing="chunked")
    left = proxy.inject("POST", "uploadId=", slow_failure, Answer(200, b"  "), lost)
    assert front.fracture(LARGE).expect(200).body == alone.fracture(LARGE).body
    assert not left and proxy.count("PUT", "partNumber=") == 2 and unfinished_uploads(cluster) == 0

    [name] = [name for name in cluster.s3.objects(cluster.bucket) if "/meshes/" in name]
    body = cluster.s3.call("GET", f"{cluster.bucket}/{name}", "--dump-header", tmp_path / "headers")
    headers = dict(line.lower().split(": ", 1) for line in (tmp_path / "headers").read_text().splitlines()[1:-1])
    sealed = [name, headers["content-type"], headers["x-amz-meta-note-size"], hashlib.sha256(body).hexdigest()]
    assert LARGE in body and headers["x-amz-meta-seal"] == hashlib.sha256("\n".join(sealed).encode()).hexdigest()


def test_a_failed_or_stopped_upload_leaves_no_parts(cluster, start, proxy):
    front = start("api")
    for method, text, refusal in [("PUT", "partNumber=2", Answer(413)),
                                  ("POST", "uploadId=", error(200, "EntityTooLarge"))]:
        proxy.inject(method, text, refusal, again=True)
        assert problem(front.fracture(LARGE), 500)["code"] == "storage_failed"
        assert unfinished_uploads(cluster) == 0

    left = proxy.inject("PUT", "partNumber=2", *[error(503, "SlowDown")] * 99)
    with ThreadPoolExecutor() as pool:
        pool.submit(front.post, "/v1/meshes", LARGE)
        wait_until(lambda: len(left) < 99, "the second part")
        assert unfinished_uploads(cluster) == 1
        front.stop()
    assert unfinished_uploads(cluster) == 0 and not cluster.s3.objects(cluster.bucket)
