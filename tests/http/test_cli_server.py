"""The command-line client against a server that is busy, forgetful, closed or gone."""

import json
import signal
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from client import address, client, names, start_client
from meshes import U
from service import free_port


class Relay(BaseHTTPRequestHandler):
    """Passes requests on to the daemon, after giving the answers in the server's `script` for the path's last part."""

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        route = self.path.rsplit("/", 1)[1]
        self.server.seen.append((route, time.monotonic()))
        if self.server.script.get(route):
            status, code, headers = self.server.script[route].pop(0)
            content = json.dumps({"code": code, "detail": f"Because of {code}."}).encode()
        else:
            reply = self.server.daemon.request(self.command, self.path, body or None,
                                               {"Content-Type": self.headers.get("Content-Type", "")})
            status, content, headers = reply.status, reply.body, {}
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = answer


@pytest.fixture
def relay(daemon, tmp_path):
    (tmp_path / "u.obj").write_bytes(U + f"\n# {tmp_path.name}\n".encode())
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon, server.script, server.seen, server.port = daemon, {}, [], server.server_port
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def send(folder, server, *words, **options):
    return client(folder, "u.obj", "-o", "out.glb", "--server", address(server), *words, **options)[1]


def times(relay, route):
    return [moment for seen, moment in relay.seen if seen == route]


def test_a_mesh_is_sent_once(relay, tmp_path):
    send(tmp_path, relay)
    send(tmp_path, relay, "--seed", 1)
    assert len(times(relay, "meshes")) == 1


def test_what_is_evicted_or_cut_short_is_made_good(relay, tmp_path):
    relay.script = {"jobs": [(404, "mesh_not_found", {})] * 2,
                    "result": [(410, "result_gone", {}), (200, "cut", {"Content-Length": 9999})]}
    send(tmp_path, relay)
    client(tmp_path, "u.obj", "-o", "local.glb")
    assert len(times(relay, "meshes")) == 2
    assert (tmp_path / "out.glb").read_bytes() == (tmp_path / "local.glb").read_bytes()


def test_a_server_that_keeps_nothing_is_given_up(relay, tmp_path):
    relay.script = {"jobs": [(404, "mesh_not_found", {})] * 20}
    assert "too small" in send(tmp_path, relay, status=4)


def test_a_busy_server_is_asked_again_no_sooner_than_it_says(relay, tmp_path):
    relay.script = {"jobs": [(429, "queue_full", {"Retry-After": 1}), (503, "shutting_down", {})]}
    send(tmp_path, relay)
    first, second, third = times(relay, "jobs")[:3]
    assert second - first >= 1 and third - second >= 0.5


def test_patience_ends_with_the_servers_reason(relay, tmp_path):
    relay.script = {"jobs": [(429, "queue_full", {"Retry-After": 60})]}
    assert "Because of queue_full." in send(tmp_path, relay, "--patience", 30, status=4)
    assert names(tmp_path) == ["u.obj"]


def test_a_refused_connection_names_the_address(tmp_path):
    url = f"http://127.0.0.1:{free_port()}"
    words = ["--box", "1,1,1", "-o", "out.glb"]
    assert url in client(tmp_path, *words, variables={"FRACTURE_SERVER": url}, status=4)[1]
    client(tmp_path, *words, "--local", variables={"FRACTURE_SERVER": url})


def test_tokens(start_daemon, tmp_path):
    token = "0123456789abcdef" * 2
    (tmp_path / "tokens").write_text(token + "\n")
    (tmp_path / "u.obj").write_bytes(U)
    closed = start_daemon("--token-file", tmp_path / "tokens")
    assert "FRACTURE_TOKEN" in send(tmp_path, closed, status=4)
    send(tmp_path, closed, variables={"FRACTURE_TOKEN": token})
    send(tmp_path, closed, "--token-file", "tokens", variables={"FRACTURE_TOKEN": "wrong"})


def test_ctrl_c_cancels_the_job(start_daemon, tmp_path):
    server = start_daemon("--workers", 1)
    words = ["--box", "1,1,1", "--count", 300000, "--relax", 50, "-o", "out.glb", "--server", address(server)]
    with start_client(tmp_path, *words) as process:
        while not server.get("/v1/jobs").json()["jobs"] and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
    assert process.returncode == -signal.SIGINT and names(tmp_path) == []
    assert [job["status"] for job in server.get("/v1/jobs").json()["jobs"]] == ["cancelled"]
