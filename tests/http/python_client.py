"""The Python client from the checkout, and a gateway that shows or disturbs what it sends."""

import sys
import threading
from collections import namedtuple
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from service import ROOT

PROJECT = ROOT / "clients" / "python"
sys.path.insert(0, str(PROJECT))

import fracture_client as fc  # noqa: E402, F401

Seen = namedtuple("Seen", "target headers body")


def url_of(server):
    return f"http://127.0.0.1:{server.port}"


class Relay(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(Seen(self.path, self.headers, body))
        status, headers, content = self.server.script.pop(0) if self.server.script else self.forward(body)
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def forward(self, body):
        path = urlsplit(self.path)._replace(scheme="", netloc="").geturl()
        headers = {name: value for name, value in self.headers.items() if name != "Host"}
        reply = self.server.daemon.request(self.command, path, body or None, headers)
        del reply.headers["Transfer-Encoding"]
        return reply.status, dict(reply.headers), reply.body

    do_GET = do_POST = do_DELETE = relay

    def log_message(self, *arguments):
        pass


@pytest.fixture
def gateway(daemon):
    """Notes requests in `seen`. Answers with each (status, headers, body) in `script`, then as the daemon does."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon, server.port, server.seen, server.script = daemon, server.server_port, [], []
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()
