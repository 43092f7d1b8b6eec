"""The Python client's tokens, retries, proxies and redirects."""

import socket
import time

import pytest

from meshes import U, U_VOLUME
from python_client import fc, gateway, url_of  # noqa: F401

SMALL = {"box": (1, 1, 1), "count": 2}
MISSING = (404, {}, b'{"code": "mesh_not_found"}')


@pytest.fixture(name="relay")
def relay_fixture(gateway):  # noqa: F811
    return gateway


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(time, "sleep", taken.append)
    return taken


@pytest.fixture
def proxy(relay, monkeypatch):
    monkeypatch.setenv("http_proxy", url_of(relay))
    monkeypatch.setenv("no_proxy", "")
    return relay


def test_the_server_and_token_come_from_the_environment(start_daemon, tmp_path, monkeypatch):
    (tmp_path / "tokens").write_text("a-token-for-the-client-test\n")
    monkeypatch.setenv("FRACTURE_SERVER", url_of(start_daemon("--token-file", tmp_path / "tokens")) + "/")
    monkeypatch.setenv("FRACTURE_TOKEN", "a-token-for-the-client-test\n")
    assert fc.Client().submit(**SMALL).result().report["fragments"] == 2
    for token in "", "another":
        with pytest.raises(fc.AccessError):
            fc.Client(token=token).fracture(**SMALL)


def test_a_busy_server_is_tried_again_ever_later(relay, pauses):
    relay.script += [(503, {}, b"<html>"), (429, {}, b""), (429, {"Retry-After": "7"}, b"")]
    assert fc.Client(url_of(relay)).fracture(**SMALL).report["fragments"] == 2
    assert all(least <= pause <= least * 1.25 for pause, least in zip(pauses, [0.25, 0.5, 7], strict=True))
    assert len({request.body for request in relay.seen}) == 1


@pytest.mark.parametrize("status, kind, requests", [(429, fc.BusyError, 3), (500, fc.FractureError, 1)])
def test_retries_end(relay, pauses, status, kind, requests):
    relay.script += [(status, {}, b"<html>")] * 5
    with pytest.raises(kind) as caught:
        fc.Client(url_of(relay), retries=2).fracture(**SMALL)
    assert (caught.value.status, len(relay.seen), len(pauses)) == (status, requests, requests - 1)


def test_a_busy_server_does_not_stretch_a_wait(relay):
    relay.script += [(202, {}, b'{"id": "1", "status": "queued"}')] + [(429, {"Retry-After": "30"}, b"")] * 9
    with pytest.raises(fc.WaitTimeout):
        fc.Client(url_of(relay)).submit(**SMALL).wait(0.05)
    assert len(relay.seen) == 2


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_no_redirect_is_followed(relay, status):
    relay.script.append((status, {"Location": url_of(relay) + "/elsewhere"}, b""))
    with pytest.raises(fc.TransportError, match="/elsewhere"):
        fc.Client(url_of(relay), "secret").presets()
    assert [request.target for request in relay.seen] == ["/v1/presets"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_goes_past_a_proxy(daemon, proxy, host):
    assert fc.Client(f"{host}:{daemon.port}").presets()
    assert not proxy.seen


def test_a_remote_server_is_reached_by_proxy_and_compresses(daemon, proxy, monkeypatch):
    direct = fc.Client(url_of(daemon)).fracture(**SMALL)
    monkeypatch.setattr(fc.transport, "_is_local", lambda host: False)
    result = fc.Client(url_of(daemon)).fracture(**SMALL)
    request, = proxy.seen
    assert (request.target, request.headers["Accept-Encoding"]) == (url_of(daemon) + "/v1/fracture", "gzip")
    assert (result.data, result.key) == (direct.data, direct.key)


@pytest.mark.parametrize("storing", [[(422, {}, b"")], [(201, {}, b""), MISSING]])
def test_a_mesh_that_the_server_does_not_keep_goes_with_the_request(relay, storing):
    relay.script += [MISSING, *storing]
    assert fc.Client(url_of(relay)).fracture(U, count=1).report["volume"] == pytest.approx(U_VOLUME)


def test_a_refused_upload_gives_the_servers_reason(start_daemon):
    with pytest.raises(fc.MeshError) as caught:
        fc.Client(url_of(start_daemon("--max-body", "64K"))).fracture(bytes(16 << 20))
    assert caught.value.status == 413


@pytest.mark.parametrize("call", ["fracture", "submit"])
@pytest.mark.parametrize("headers, code", [({}, "bad_reply"), ({"Content-Length": 99}, "connection_failed")])
def test_a_foreign_or_short_answer_is_no_result(relay, call, headers, code):
    relay.script.append((200, headers, b"<html>"))
    with pytest.raises(fc.TransportError) as caught:
        getattr(fc.Client(url_of(relay)), call)(**SMALL)
    assert caught.value.code == code


@pytest.mark.parametrize("listens", [False, True])
def test_an_absent_or_silent_server_is_named(listens):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        if listens:
            held.listen()
        address = f"127.0.0.1:{held.getsockname()[1]}"
        with pytest.raises(fc.TransportError, match=address):
            fc.Client(address, timeout=0.05).presets()


@pytest.mark.parametrize("url, token, parameter", [
    ("ftp://localhost", "", "url"), ("http://", "", "url"), ("localhost:port", "", "url"),
    ("http://me:secret@localhost", "", "url"), ("localhost", "two\nsecret", "token"),
])
def test_bad_settings_are_refused_without_showing_secrets(url, token, parameter):
    with pytest.raises(fc.ParameterError) as caught:
        fc.Client(url, token)
    assert caught.value.parameter == parameter and "secret" not in str(caught.value)
