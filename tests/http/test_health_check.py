"""`fractured --check`."""

import http.server
import socket
import subprocess
import threading

from service import PATIENCE_SECONDS, PROGRAM, free_port


def check(port, **variables):
    return subprocess.run([PROGRAM, "--check"], env={"FRACTURED_LISTEN": f"127.0.0.1:{port}", **variables},
                          capture_output=True, text=True, timeout=PATIENCE_SECONDS)


def test_it_passes_in_silence_without_a_token_and_ignores_a_proxy(start_daemon, tmp_path):
    (tmp_path / "tokens").write_text("a-token-for-this-test\n")
    daemon = start_daemon("--token-file", tmp_path / "tokens")
    ended = check(daemon.port, http_proxy=f"http://127.0.0.1:{free_port()}")
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "", "")


def test_it_fails_where_nothing_listens():
    port = free_port()
    ended = check(port)
    assert ended.returncode == 1 and f":{port}/healthz does not answer" in ended.stderr


def test_it_gives_up_on_a_silent_server():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        ended = check(silent.getsockname()[1])
    assert ended.returncode == 1 and "Timeout" in ended.stderr


def test_it_fails_on_another_status():
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        ended = check(server.server_port)
    assert ended.returncode == 1 and "answers 501" in ended.stderr
