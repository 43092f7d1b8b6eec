"""The real daemon on a free loopback port, and a client for it. FRACTURE_TEST_DAEMON names another build."""

import http.client
import json
import os
import signal
import socket
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("FRACTURE_TEST_DAEMON", ROOT / "build" / "fractured"))
OTHER_ENGINE = PROGRAM.parent / "tests" / "fractured-other-engine"
PATIENCE_SECONDS = 120
BOUNDARY = "part-boundary-7d1c"


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def expect(self, status):
        assert self.status == status, self.body[:600]
        return self

    def json(self):
        return json.loads(self.body)

    @property
    def key(self):
        return self.headers["ETag"].strip('"')


def multipart(fields):
    """The body and headers for (name, value) pairs. A value is text, or a file's (name, bytes)."""
    body = b""
    for name, value in fields:
        is_file = isinstance(value, tuple)
        file_name = f'; filename="{value[0]}"' if is_file else ""
        body += f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="{name}"{file_name}\r\n\r\n'.encode()
        body += (value[1] if is_file else str(value).encode()) + b"\r\n"
    return body + f"--{BOUNDARY}--\r\n".encode(), {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}


def free_port():
    """A port that the system hands to nobody else for a minute, so that tests running side by side never share one.

    A connection is left on it in TIME_WAIT, which does not hinder a server that sets SO_REUSEADDR."""
    with socket.create_server(("127.0.0.1", 0)) as probe, socket.create_connection(probe.getsockname()):
        probe.accept()[0].close()
        return probe.getsockname()[1]


class Daemon:
    """Keeps its data and its log in `directory`, so that a later start finds what an earlier one left."""

    def __init__(self, directory, *flags, program=None):
        self.program = program or PROGRAM
        self.data, self.log = directory / "data", directory / "log"
        self.flags = [str(flag) for flag in flags]
        self.variables = {}
        self.process = self.port = None

    def start(self):
        self.port = free_port()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("FRACTURED_")}
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [self.program, "--listen", f"127.0.0.1:{self.port}", "--data", self.data, *self.flags],
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment | self.variables)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                self.get("/healthz")
                return self
            except ConnectionError:
                time.sleep(0.01)
        self.kill()
        raise AssertionError(f"The daemon did not start:\n{self.log_tail()}")

    def stop(self):
        """A sanitizer's finding, leaks included, shows here as an exit status other than 0."""
        if self.process is None:
            return
        self.process.send_signal(signal.SIGTERM)
        try:
            assert self.process.wait(PATIENCE_SECONDS) == 0, self.log_tail()
        finally:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process = None

    def log_tail(self):
        return self.log.read_text(errors="replace")[-6000:]

    def request(self, method, path, body=None, headers=None, **query):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        try:
            connection.request(method, path + ("?" + urlencode(query) if query else ""), body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, path, headers=None, **query):
        return self.request("GET", path, None, headers, **query)

    def post(self, path, body=b"", headers=None, **query):
        return self.request("POST", path, body, headers, **query)

    def post_json(self, path, document, headers=None):
        return self.post(path, json.dumps(document).encode(), {"Content-Type": "application/json", **(headers or {})})

    def fracture(self, mesh=b"", headers=None, **parameters):
        return self.post("/v1/fracture", mesh, headers, **parameters)

    def metrics(self):
        lines = self.get("/metrics").expect(200).body.decode().splitlines()
        return {name.removeprefix("fractured_"): float(value)
                for name, value in (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))}

    def await_job(self, job):
        return self.get(f"/v1/jobs/{job['id']}", wait=PATIENCE_SECONDS // 2).expect(200).json()
