"""Tokens, origins and hosts, and users' text in every place that repeats it."""

import socket
import subprocess

import pytest

from contract import problem
from service import PATIENCE_SECONDS, PROGRAM, Daemon

TOKENS = ["first-0123456789", "second+/0123456789=="]
PAGES = ["https://one.example", "http://two.example:3000", "https://three.example"]
BEARER = {"Authorization": f"Bearer {TOKENS[0]}"}


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    (folder / "tokens").write_text(f"\ufeff{TOKENS[0]}\r\n\r\n#note\n  {TOKENS[1]} ", encoding="utf-8")
    running = Daemon(folder, "--token-file", folder / "tokens", "--cors-origin", PAGES[0],
                     "--cors-origin", ", ".join(PAGES[1:])).start()
    yield running
    running.stop()


def refusal(folder, *flags):
    ended = subprocess.run([PROGRAM, "--listen", "127.0.0.1:0", "--data", folder / "data", *flags],
                           capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert ended.returncode > 0 and not (folder / "data").exists()
    return ended.stderr


@pytest.mark.parametrize("value", [f"Bearer {TOKENS[0]}", f"bearer  {TOKENS[1]}"])
def test_each_token_is_accepted(guarded, value):
    guarded.fracture(headers={"Authorization": value}, box="1,1,1").expect(200)


@pytest.mark.parametrize("value", ["", "Bearer", "Bearer first", f"Bearer {TOKENS[0]}0", f"Bearer {TOKENS[0].upper()}",
                                   f"Basic {TOKENS[0]}", TOKENS[0], "Bearer #note"])
def test_anything_else_is_refused(guarded, value):
    for path in ["/v1/jobs", "/%761/jobs", "/v1/results/" + "0" * 64, "/v1/nothing"]:
        reply = guarded.get(path, {"Authorization": value} if value else {})
        assert problem(reply, 401)["code"] == "unauthorized"
        assert reply.headers["WWW-Authenticate"].startswith("Bearer ")


def test_a_popular_result_still_needs_a_token(guarded):
    made = guarded.fracture(headers=BEARER, box="1,2,3", count=3).expect(200)
    for _ in range(60):
        assert guarded.get(f"/v1/results/{made.key}", BEARER).expect(200).body == made.body
        problem(guarded.get(f"/v1/results/{made.key}"), 401)


def test_probes_need_no_token(guarded):
    for path in ["/healthz", "/readyz", "/metrics", "/openapi.json"]:
        guarded.get(path).expect(200)


@pytest.mark.parametrize("framing", ["Content-Length: 100000000", "Transfer-Encoding: chunked",
                                     "Content-Length: 10\r\nExpect: 100-continue"])
def test_a_stranger_is_refused_before_the_body(guarded, framing):
    with socket.create_connection(("127.0.0.1", guarded.port), PATIENCE_SECONDS) as connection:
        connection.sendall(f"POST /v1/fracture HTTP/1.1\r\nHost: localhost\r\n{framing}\r\n\r\n".encode())
        assert connection.recv(4096).startswith(b"HTTP/1.1 401")


def test_a_client_that_is_sending_sees_its_refusal(guarded):
    problem(guarded.fracture(bytes(8 << 20)), 401)


def test_tokens_are_not_logged(start_daemon, tmp_path):
    (tmp_path / "tokens").write_text(TOKENS[0])
    daemon = start_daemon("--token-file", tmp_path / "tokens")
    daemon.get("/v1/jobs", BEARER).expect(200)
    daemon.get("/v1/jobs", {"Authorization": "Bearer wrong-0123456789"}, access_token=TOKENS[0]).expect(401)
    daemon.stop()
    assert daemon.log_tail().count("/v1/jobs") == 2 and "-0123456789" not in daemon.log_tail()


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf\r\n \n# none\n", b"secret word\n", "secret".encode("utf-16"),
                                     None])
def test_a_useless_token_file_stops_the_start(tmp_path, content):
    if content is not None:
        (tmp_path / "tokens").write_bytes(content)
    message = refusal(tmp_path, "--token-file", tmp_path / "tokens")
    assert "--token-file" in message and "secret" not in message


def test_listening_beyond_loopback_needs_a_choice(tmp_path):
    message = refusal(tmp_path, "--listen", "0.0.0.0:0")
    assert "--token-file" in message and "--no-auth" in message


@pytest.mark.parametrize("origin", ["one.example", "https://one.example/", "https://*.example", "null", ""])
def test_an_origin_that_could_never_match_stops_the_start(tmp_path, origin):
    assert "--cors-origin needs" in refusal(tmp_path, "--cors-origin", origin)


@pytest.mark.parametrize("page", PAGES)
def test_a_listed_page_may_call(guarded, page):
    asked = guarded.request("OPTIONS", "/v1/jobs/1", None, {"Origin": page, "Access-Control-Request-Method": "DELETE"})
    assert "DELETE" in asked.expect(204).headers["Access-Control-Allow-Methods"]
    assert "Authorization" in asked.headers["Access-Control-Allow-Headers"]
    served = guarded.fracture(headers={"Origin": page, **BEARER}, box="1,1,1").expect(200)
    assert "ETag" in served.headers["Access-Control-Expose-Headers"]
    for reply in [asked, served, guarded.get("/v1/jobs", {"Origin": page}).expect(401)]:
        assert reply.headers["Access-Control-Allow-Origin"] == page and "Origin" in reply.headers.get_all("Vary")


@pytest.mark.parametrize("page", ["null", "http://one.example", "https://one.example.test", "http://127.0.0.1"])
def test_other_pages_may_not(guarded, daemon, page):
    for each in [guarded, daemon]:
        reply = each.fracture(headers={"Origin": page, **BEARER}, box="1,1,1")
        assert problem(reply, 403)["code"] == "foreign_origin" and "Access-Control-Allow-Origin" not in reply.headers


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:9000", "a.localhost:1", "127.0.0.2:80", "[::1]", "[::1]:80"])
def test_local_names_and_their_own_pages_are_served(daemon, host):
    daemon.get("/v1/jobs", {"Host": host, "Origin": f"http://{host}"}).expect(200)


@pytest.mark.parametrize("host", ["other.example", "localhost.example:80", "127.0.0.1.example", "notlocalhost"])
def test_other_names_need_tokens(daemon, guarded, host):
    assert problem(daemon.get("/v1/jobs", {"Host": host, "Origin": f"http://{host}"}), 403)["code"] == "foreign_host"
    guarded.get("/v1/jobs", {"Host": host, **BEARER}).expect(200)


@pytest.mark.parametrize("name", ['a"}],\\é<b>', "'); DROP TABLE jobs; --", "%s%n"])
def test_a_name_stays_text_through_a_job(daemon, name):
    job = daemon.await_job(daemon.post_json("/v1/jobs", {"box": [1, 1, 1], "name": name}).json())
    assert name in [node.get("name") for node in daemon.get(job["result"]).expect(200).json()["nodes"]]


@pytest.mark.parametrize("name", ["a\r\nv 9 9 9\r\nX-Extra: 1", "a\\", "a # b", "a\u2028v 9 9 9"])
def test_a_name_adds_no_line_to_an_obj_or_the_headers(daemon, name):
    def keywords(reply):
        return [line.split()[:1] for line in reply.expect(200).body.decode().replace("\\\n", "").splitlines()]

    job = {"box": [1, 1, 1], "format": "obj"}
    reply = daemon.post_json("/v1/fracture", job | {"name": name})
    assert "X-Extra" not in reply.headers
    if reply.status == 400:
        assert problem(reply, 400)["parameter"] == "name"
    else:
        assert keywords(reply) == keywords(daemon.post_json("/v1/fracture", job | {"name": "a"}))


def test_a_material_adds_no_line_to_an_obj(daemon):
    mesh = ("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nusemtl a\u2028b\u2029c\u0085d\n"
            "f 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n").encode()
    assert "usemtl a___b___c__d" in daemon.fracture(mesh, format="obj").expect(200).body.decode().splitlines()


def test_an_id_stays_text_in_sql(daemon):
    daemon.post_json("/v1/jobs", {"box": [1, 1, 1]})
    assert problem(daemon.get("/v1/jobs/'%20OR%20'1'='1"), 404)["code"] == "job_not_found"
