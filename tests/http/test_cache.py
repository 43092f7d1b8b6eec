"""Stored meshes and results."""

import gzip
import hashlib
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from contract import conforming, problem
from meshes import U, U_OUTLINE, U_VOLUME, prism
from service import multipart


def test_a_repeated_request_is_a_hit(daemon):
    first, second = (daemon.fracture(U, seed=1).expect(200) for _ in range(2))
    assert (first.headers["X-Cache"], second.headers["X-Cache"]) == ("miss", "hit")
    assert first.body == second.body
    assert "cut" not in second.headers.get("Server-Timing", "")


def test_no_cache_computes_the_same_bytes_again(daemon):
    first = daemon.fracture(U, seed=2).expect(200)
    again = daemon.fracture(U, {"Cache-Control": "no-cache"}, seed=2).expect(200)
    assert (again.headers["X-Cache"], again.body) == ("miss", first.body)


def test_the_key_follows_the_mesh_and_each_parameter(daemon):
    changes = [{}, {"seed": 3}, {"count": 49}, {"format": "glb"}, {"name": "a"}, {"islands": "keep"}, {"density": 1}]
    keys = [daemon.fracture(U, **change).expect(200).key for change in changes]
    keys.append(daemon.fracture(prism(U_OUTLINE, 2)).expect(200).key)
    assert len(set(keys)) == len(keys)
    assert daemon.fracture(U, seed=0, count=50, format="gltf").key == keys[0]


def test_equal_requests_at_once_are_computed_once(daemon):
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: daemon.fracture(U, count=400, seed=4, format="glb").expect(200), range(6)))
    assert sorted(reply.headers["X-Cache"] for reply in replies) == ["hit"] * 5 + ["miss"]
    assert len({reply.body for reply in replies}) == 1


def test_the_worker_count_does_not_change_the_bytes(start_daemon):
    one, four = (start_daemon("--workers", n).fracture(U, count=500, format="glb").expect(200) for n in (1, 4))
    assert one.body == four.body


def test_a_result_can_be_fetched_by_its_key(daemon):
    made = daemon.fracture(U, seed=5, format="glb").expect(200)
    path = f"/v1/results/{made.key}"
    fetched = daemon.get(path).expect(200)
    assert (fetched.body, fetched.headers["Content-Type"]) == (made.body, made.headers["Content-Type"])
    assert "immutable" in fetched.headers["Cache-Control"]
    assert daemon.request("HEAD", path).expect(200).headers["Content-Length"] == str(len(made.body))
    assert daemon.get(path, {"If-None-Match": made.headers["ETag"]}).expect(304).body == b""
    assert daemon.get(path, {"Range": "bytes=4-11"}).expect(206).body == made.body[4:12]
    problem(daemon.get("/v1/results/" + "0" * 64), 404)


def test_a_popular_result_is_served_like_any_other(start_daemon):
    daemon = start_daemon()
    made = daemon.fracture(U, count=5).expect(200)
    path = f"/v1/results/{made.key}"
    replies = [daemon.get(path).expect(200) for _ in range(80)]
    lasting = [sorted(pair for pair in reply.headers.items() if pair[0] not in ("Date", "X-Request-Id"))
               for reply in replies]
    assert all(headers == lasting[0] for headers in lasting)
    assert all(reply.body == made.body for reply in replies)
    assert daemon.request("HEAD", path).expect(200).headers["Content-Length"] == str(len(made.body))
    assert daemon.get(path, {"If-None-Match": made.headers["ETag"]}).expect(304).body == b""
    assert daemon.get(path, {"Range": "bytes=4-11"}).expect(206).body == made.body[4:12]
    assert gzip.decompress(daemon.get(path, {"Accept-Encoding": "gzip"}).expect(200).body) == made.body

    (daemon.data / "results" / made.key).unlink()
    deadline = time.monotonic() + 30
    while daemon.get(path).status == 200:
        assert time.monotonic() < deadline, "The copy outlives the result."
        time.sleep(0.02)
    problem(daemon.get(path), 404)


@pytest.mark.parametrize("size", [576 << 10, (640 << 10) + 1, 1 << 20, 5_000_000])
def test_a_large_upload_has_its_hash_however_it_arrives(daemon, size):
    """These are hashed on the way in, but for those that find no thread free."""
    def padded(number):
        return (U + b"# %d" % number).ljust(size, b"x")

    def send(number):
        mesh = padded(number)
        form = multipart([("count", 2), ("mesh", ("u.obj", mesh)), ("seed", 1)])
        sent = [(mesh, {}), (iter([mesh[:1000], mesh[1000:]]), {}), form][number % 3]
        return daemon.post("/v1/fracture", *sent).expect(200).json()["extras"]["fracture"]["source"]["sha256"]

    with ThreadPoolExecutor(9) as pool:
        assert list(pool.map(send, range(9))) == [hashlib.sha256(padded(number)).hexdigest() for number in range(9)]
    with_side_file = multipart([("mesh", ("u.obj", padded(0))), ("file", ("u.mtl", b"newmtl a"))])
    assert daemon.post("/v1/meshes", *with_side_file).json()["sha256"] != send(0)


def test_a_mesh_is_stored_under_its_hash(start_daemon):
    daemon = start_daemon()
    digest = hashlib.sha256(U).hexdigest()
    path = f"/v1/meshes/{digest}"
    problem(daemon.get(path), 404)
    report = conforming(daemon.post("/v1/meshes", U).expect(201).json(), "Mesh")
    assert (report["sha256"], report["triangles"], report["closed"], report["volume"]) == (digest, 28, True, U_VOLUME)
    assert daemon.post("/v1/meshes", U).expect(200).json() == report
    assert daemon.get(path).expect(200).json() == report
    daemon.request("HEAD", path).expect(200)
