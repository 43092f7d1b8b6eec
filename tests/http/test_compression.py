"""Results in the content codings gzip and zstd."""

import errno
import gzip
import http.client
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from client import client
from faults import FaultyDaemon, build_shim
from python_client import gateway, url_of  # noqa: F401
from service import PATIENCE_SECONDS

GZIP, ZSTD = {"Accept-Encoding": "gzip"}, {"Accept-Encoding": "zstd"}
BOX = {"box": "1,1,1", "count": 20, "format": "glb"}


def decoded(reply):
    coding = reply.expect(200).headers["Content-Encoding"]
    assert int(reply.headers["Content-Length"]) == len(reply.body)
    if coding == "zstd":  # The limit is that of RFC 9659.
        return subprocess.run(["zstd", "-d", "--memory=8MB"], input=reply.body, capture_output=True, check=True).stdout
    return gzip.decompress(reply.body) if coding == "gzip" else reply.body


def metric(daemon, name):
    lines = daemon.get("/metrics").body.decode().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"fractured_{name} "))


def lasting_headers(reply):
    return sorted(pair for pair in reply.headers.items() if pair[0] not in ("Date", "X-Request-Id"))


def stored(daemon):
    return {path.name for path in (daemon.data / "results").iterdir()}


def path_of(reply):
    return reply.headers["Content-Location"]


@pytest.fixture(scope="module")
def plain(daemon):
    return daemon.fracture(**BOX).expect(200)


@pytest.mark.parametrize("lines, coding", [
    ([], None), ([""], None), (["br, deflate"], None), (["gzip"], "gzip"), (["X-GZIP"], "gzip"),
    (["gzip, deflate, br, zstd"], "zstd"), (["zstd;q=0.5, gzip ; Q=0.6"], "gzip"), (["gzip;q=0, zstd;q=0.000"], None),
    (["*"], "gzip"), (["gzip;q=0, *"], "zstd"), (["*;q=0"], None), (["*;q=0, zstd;q=0.001"], "zstd"),
    (["gzip;q=0.5, identity"], None), (["gzip, identity"], "gzip"), (["identity;q=0"], None),
    (["identity;q=0, *;q=0.1"], "gzip"), (["br", "zstd"], "zstd"), (["*", "gzip;q=0", "zstd;q=0"], None)])
def test_the_coding_follows_accept_encoding(daemon, plain, lines, coding):
    connection = http.client.HTTPConnection("127.0.0.1", daemon.port, timeout=PATIENCE_SECONDS)
    connection.putrequest("HEAD", path_of(plain), skip_accept_encoding=True)
    for line in lines:
        connection.putheader("Accept-Encoding", line)
    connection.endheaders()
    reply = connection.getresponse()
    connection.close()
    assert (reply.status, reply.headers["Content-Encoding"], reply.headers["Vary"]) == (200, coding, "Accept-Encoding")


@pytest.mark.parametrize("coding", ["gzip", "zstd"])
@pytest.mark.parametrize("form, count", [("json", 2), ("obj", 20), ("glb", 1000)])
def test_every_route_sends_the_same_copy(daemon, coding, form, count):
    asking = {"Accept-Encoding": coding}
    recipe = {"box": "1,2,3", "count": count, "format": form, "seed": ord(coding[0])}
    before = metric(daemon, "compressions_total")
    miss, hit, whole = (daemon.fracture(headers=headers, **recipe) for headers in (asking, asking, {}))
    assert (miss.headers["X-Cache"], hit.headers["X-Cache"]) == ("miss", "hit") and miss.headers["Server-Timing"]
    assert decoded(miss) == whole.body and len(miss.body) < 0.6 * len(whole.body)
    paths = [path_of(miss), daemon.await_job(daemon.post("/v1/jobs", **recipe).json())["result"]]
    downloads = [daemon.get(path, asking).expect(200) for path in paths]
    for reply in miss, hit, *downloads:
        assert (reply.body, reply.key) == (miss.body, f"{whole.key}-{coding}")
        assert (reply.headers["Content-Encoding"], reply.headers["Vary"]) == (coding, "Accept-Encoding")
        assert reply.headers["Content-Type"] == whole.headers["Content-Type"]
    for path, download in zip(paths, downloads):
        assert lasting_headers(daemon.request("HEAD", path, None, asking)) == lasting_headers(download)
    assert metric(daemon, "compressions_total") == before + 1


def test_a_tag_in_any_acceptable_coding_spares_the_download(daemon, plain):
    for suffix in "", "-gzip", "-zstd":
        tag = f'"{plain.key}{suffix}"'
        reply = daemon.get(path_of(plain), {"Accept-Encoding": "gzip, zstd", "If-None-Match": tag}).expect(304)
        assert (reply.headers["ETag"], reply.headers["Vary"]) == (tag, "Accept-Encoding")
    for asking in {}, GZIP:
        assert decoded(daemon.get(path_of(plain), asking | {"If-None-Match": f'"{plain.key}-zstd"'})) == plain.body


def test_any_tag_serves_as_the_key(daemon, plain):
    for suffix in "-gzip", "-zstd":
        reply = daemon.get(path_of(plain) + suffix).expect(200)
        assert (reply.body, reply.key) == (plain.body, plain.key)
    for suffix in "-", "-br", "-gzipped", ".gz":
        daemon.get(path_of(plain) + suffix).expect(404)


def test_a_range_counts_plain_bytes_unless_they_are_refused(daemon, plain):
    path, tail = path_of(plain), {"Range": "bytes=100-"}
    packed = daemon.get(path, ZSTD)
    assert "Accept-Ranges" not in packed.headers
    for condition in {}, {"If-Range": plain.headers["ETag"]}:
        part = daemon.get(path, ZSTD | tail | condition).expect(206)
        assert (part.body, part.key, part.headers["Content-Encoding"]) == (plain.body[100:], plain.key, None)
    assert daemon.get(path, ZSTD | tail | {"If-Range": packed.headers["ETag"]}).expect(200).body == plain.body

    only = {"Accept-Encoding": "zstd, identity;q=0"}
    part = daemon.get(path, only | tail | {"If-Range": packed.headers["ETag"]}).expect(206)
    assert (part.body, part.key, part.headers["Content-Encoding"]) == (packed.body[100:], packed.key, "zstd")
    assert daemon.get(path, only | tail | {"If-Range": plain.headers["ETag"]}).expect(200).body == packed.body
    beyond = daemon.get(path, only | {"Range": f"bytes={len(packed.body)}-"}).expect(416)
    assert beyond.headers["Content-Range"] == f"bytes */{len(packed.body)}"


@pytest.mark.parametrize("method", ["HEAD", "GET"])
def test_a_reply_without_a_body_ends_at_its_headers(daemon, plain, method):
    condition = f'If-None-Match: "{plain.key}-gzip"\r\n' if method == "GET" else ""
    with socket.create_connection(("127.0.0.1", daemon.port), PATIENCE_SECONDS) as connection:
        connection.sendall(f"{method} {path_of(plain)} HTTP/1.1\r\nHost: localhost\r\n{condition}"
                           "Accept-Encoding: gzip\r\nConnection: close\r\n\r\n".encode())
        assert connection.makefile("rb").read().split(b"\r\n\r\n")[1:] == [b""]


def test_a_popular_result_keeps_its_codings_apart(daemon, plain):
    rounds = [[daemon.get(path_of(plain), asking) for asking in ({}, GZIP, ZSTD)] for _ in range(40)]
    assert [decoded(reply) for reply in rounds[0]] == [plain.body] * 3
    seen = [[(reply.body, lasting_headers(reply)) for reply in replies] for replies in rounds]
    assert all(each == seen[0] for each in seen)


def test_those_who_ask_together_share_one_compression(daemon):
    before = metric(daemon, "compressions_total")
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(lambda _: daemon.fracture(headers=GZIP, **BOX | {"count": 900}), range(8)))
    assert {(reply.headers["Content-Encoding"], reply.body) for reply in replies} == {("gzip", replies[0].body)}
    assert metric(daemon, "compressions_total") == before + 1


def test_a_copy_is_counted_kept_and_checked_like_a_result(start_daemon):
    daemon = start_daemon()
    whole = daemon.fracture(**BOX)
    before = metric(daemon, "cache_bytes")
    copies = [daemon.get(path_of(whole), asking) for asking in (GZIP, ZSTD)]
    after = metric(daemon, "cache_bytes")
    assert after >= before + sum(len(copy.body) for copy in copies)
    daemon.stop()
    folder = daemon.data / "results"
    with (folder / f"{whole.key}.gz").open("r+b") as file:
        file.write(b"damage")
    (folder / f"{'0' * 64}.zst").write_bytes(b"a copy without a result")
    daemon.start()
    assert metric(daemon, "cache_bytes") == after
    assert [daemon.get(path_of(whole), asking).body for asking in (GZIP, ZSTD)] == [copy.body for copy in copies]
    assert metric(daemon, "compressions_total") == 1
    (folder / whole.key).unlink()
    daemon.get(path_of(whole), GZIP).expect(404)
    assert (stored(daemon), metric(daemon, "cache_bytes")) == (set(), 0)


def test_a_copy_is_evicted_with_its_result(start_daemon, plain):
    capacity = 4 * len(plain.body)
    daemon = start_daemon("--cache-size", capacity)
    for seed in range(8):
        key = daemon.fracture(headers=GZIP, **BOX, seed=seed).key.removesuffix("-gzip")
        daemon.get(f"/v1/results/{key}", GZIP).expect(200)
        names = stored(daemon)
        assert {key, key + ".gz"} <= names and {name[:64] for name in names} <= names
        assert metric(daemon, "cache_bytes") <= capacity


def test_a_result_that_fills_the_cache_is_sent_plain_and_stays(start_daemon, plain):
    daemon = start_daemon("--cache-size", len(plain.body))
    assert daemon.fracture(headers=GZIP, **BOX).body == daemon.get(path_of(plain), ZSTD).body == plain.body
    assert stored(daemon) == {plain.key}


def test_a_copy_that_cannot_be_stored_is_done_without(tmp_path, plain):
    daemon = FaultyDaemon(build_shim(tmp_path), tmp_path).start()
    try:
        daemon.fracture(**BOX).expect(200)
        daemon.fail(errno.ENOSPC)
        reply = daemon.get(path_of(plain), GZIP).expect(200)
        assert (reply.body, reply.key, reply.headers["Content-Encoding"]) == (plain.body, plain.key, None)
        assert stored(daemon) == {plain.key}
        daemon.get("/readyz").expect(200)
        daemon.mend()
        assert gzip.decompress(daemon.get(path_of(plain), GZIP).body) == plain.body
    finally:
        daemon.stop()


def test_abandoned_downloads_let_the_daemon_stop(start_daemon):
    daemon = start_daemon()
    path = path_of(daemon.fracture(box="1,1,1", count=2000))
    for coding in ["gzip", "zstd"] * 10:
        with socket.create_connection(("127.0.0.1", daemon.port), PATIENCE_SECONDS) as connection:
            connection.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\nAccept-Encoding: {coding}\r\n\r\n".encode())
    daemon.get("/healthz").expect(200)
    daemon.stop()


@pytest.mark.parametrize("host, asks", [("127.0.0.1", False), ("LocalHost", False), ("[::1]", False),
                                        ("fracture.invalid", True), ("127.0.0.1.invalid", True)])
def test_the_command_line_asks_only_beyond_loopback(daemon, gateway, plain, tmp_path, host, asks):  # noqa: F811
    """Through a proxy that knows only the daemon, so that no name is looked up."""
    client(tmp_path, "--box", "1,1,1", "--count", 20, "-o", "out.glb", "--server", f"http://{host}:{daemon.port}",
           variables={"http_proxy": url_of(gateway)})
    assert {"gzip" in request.headers.get("Accept-Encoding", "") for request in gateway.seen} == {asks}
    assert (tmp_path / "out.glb").read_bytes() == plain.body
