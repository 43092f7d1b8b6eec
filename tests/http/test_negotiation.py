"""Accept, preconditions, and lists that come on several header lines."""

from email.message import Message

import pytest

BOX = {"box": "1,1,1", "count": 4}
AXIOS = "application/json, text/plain, */*"


def lines(*texts):
    """Headers in which a name may come twice."""
    headers = Message()
    for text in texts:
        name, value = text.split(": ", 1)
        headers[name] = value
    return headers


@pytest.mark.parametrize("accept, extra, expected", [
    ([AXIOS], {}, "json"),
    ([AXIOS], {"preset": "glass", "count": 20}, "json"),
    ([AXIOS], {"animate": "explode"}, "gltf"),
    ([AXIOS], {"preset": "concrete", "animate": "explode"}, "gltf"),
    ([AXIOS], {"parts": '[{"select": "*", "count": 3}]', "levels": '[{"count": 2}]'}, "json"),
    ([AXIOS], {"format": "obj"}, "obj"),
    (["*/*"], {}, "gltf"),
    (["text/html"], {}, "gltf"),
    (["application/*"], {}, "json"),
    (["application/json;q=0.5, model/*"], {}, "gltf"),
    (["*/*", "model/gltf+json;q=0"], {}, "glb"),
    (["text/plain", "model/obj"], {}, "obj"),
    (["model/obj, application/json;q=0.5, */*;q=0.1"], {"layout": "bodies"}, "json"),
    (["model/obj", "application/json, model/vnd.usdz+zip;q=0.1"], {"animate": "explode"}, "usdz")])
def test_accept_takes_the_best_format_that_holds_the_job(daemon, accept, extra, expected):
    reply = daemon.fracture(b"", lines(*(f"Accept: {line}" for line in accept)), **BOX | extra).expect(200)
    assert reply.key == daemon.fracture(**BOX | extra | {"format": expected}).key


@pytest.mark.parametrize("accept", ["application/json", "application/json, model/obj", "application/*, */*;q=0"])
def test_accept_without_a_format_that_holds_the_job_is_refused(daemon, accept):
    error = daemon.fracture(b"", {"Accept": accept}, **BOX, animate="explode").expect(400).json()
    assert (error["code"], error["parameter"]) == ("conflicting_parameter", "animate")


@pytest.mark.parametrize("accept", [AXIOS, "application/*"])
def test_accept_of_json_chooses_no_format_for_a_job(daemon, accept):
    job = daemon.post("/v1/jobs", b"", {"Accept": accept}, **BOX).json()
    assert job["key"] == daemon.fracture(**BOX).key


def test_every_line_of_a_list_counts(daemon):
    prefer = lines("Prefer: respond-async", 'prefer: wait="60"; note=x', "Prefer: wait=0")
    assert daemon.post("/v1/jobs", b"", prefer, box="1,1,1", count=2000).expect(200).json()["status"] == "succeeded"
    daemon.fracture(**BOX).expect(200)
    fresh = daemon.fracture(b"", lines("Cache-Control: no-transform", "Cache-Control: no-cache"), **BOX)
    assert fresh.headers["X-Cache"] == "miss"
    packed = daemon.fracture(b"", lines("Accept-Encoding: br", "Accept-Encoding: gzip"), **BOX)
    assert packed.headers["Content-Encoding"] == "gzip"
    daemon.fracture(b"", lines("Content-Encoding: identity", "Content-Encoding: gzip"), **BOX).expect(415)


@pytest.mark.parametrize("headers, get, head", [
    (['If-Match: "KEY"'], 200, 200),
    (["If-Match: *"], 200, 200),
    (['If-Match: "x"'], 412, 412),
    (['If-Match: W/"KEY"'], 412, 412),
    (['If-Match: "x"', 'If-Match: "y", "KEY"'], 200, 200),
    (['If-None-Match: "x"', 'If-None-Match: W/"KEY"'], 304, 304),
    (['If-Match: "x"', 'If-None-Match: "KEY"'], 412, 412),
    (['If-Match: "KEY"', 'If-None-Match: "KEY"', "Range: bytes=0-9"], 304, 304),
    (['If-Match: "x"', "Range: bytes=99999999-"], 412, 412),
    (['If-Match: "KEY"', "Range: bytes=0-9"], 206, 200),
    (["Range: bytes=99999999-"], 416, 200),
    (['If-Match: "KEY"', "Accept-Encoding: gzip"], 200, 200),
    (['If-Match: "KEY-gzip"', "Accept-Encoding: gzip, zstd"], 200, 200),
    (['If-Match: "KEY-gzip"'], 412, 412),
    (['If-Match: "KEY-gzip"', "Accept-Encoding: gzip", "Range: bytes=0-9"], 412, 200)])
def test_preconditions_in_their_order(daemon, headers, get, head):
    job = daemon.post("/v1/jobs", b"", {"Prefer": "wait=60"}, **BOX).expect(200).json()
    asking = lines(*(line.replace("KEY", job["key"]) for line in headers))
    for path in f"/v1/results/{job['key']}", job["result"]:
        daemon.get(path, asking).expect(get)
        assert "Content-Range" not in daemon.request("HEAD", path, None, asking).expect(head).headers


def test_if_match_fails_where_there_is_no_tag(start_daemon):
    daemon, stale = start_daemon(), {"If-Match": '"x"'}
    assert daemon.post("/v1/jobs", b"", stale, **BOX).expect(412).json()["code"] == "precondition_failed"
    assert daemon.get("/v1/jobs").json()["jobs"] == []
    path = daemon.post("/v1/jobs", box="1,1,1", count=1000000).expect(202).headers["Location"]
    daemon.request("DELETE", path, None, stale).expect(412)
    daemon.request("DELETE", path, None, {"If-None-Match": "*"}).expect(412)
    assert daemon.get(path).json()["status"] in ("queued", "running")
    assert daemon.request("DELETE", path, None, {"If-Match": "*"}).expect(200).json()["status"] == "cancelled"
    for readable in path, "/healthz":
        daemon.get(readable, stale).expect(412)
        daemon.get(readable, {"If-None-Match": "*"}).expect(304)
    daemon.get("/v1/results/" + "0" * 64, stale).expect(404)
    daemon.request("DELETE", "/v1/jobs/none", None, stale).expect(404)
