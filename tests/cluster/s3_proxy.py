"""A proxy before a real S3 store on loopback, which a test can make misbehave."""

import contextlib
import http.client
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from service import PATIENCE_SECONDS


@dataclass
class Answer:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)  # With names in lower case.
    framing: str = "length"  # Or "chunked", or "close" for an end that only the closed connection marks.
    cut: int = 0  # How many of the last bytes are lost as the connection breaks.


def error(status, code, more=""):
    return Answer(status, f"<Error><Code>{code}</Code>{more}</Error>".encode())


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def forward(self):
        """The store's own answer."""
        store = http.client.HTTPConnection("127.0.0.1", self.server.store_port, timeout=PATIENCE_SECONDS)
        with contextlib.closing(store):
            store.request(self.command, self.path, self.body, dict(self.headers))
            reply = store.getresponse()
            return Answer(reply.status, reply.read(), {name.lower(): value for name, value in reply.getheaders()})

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def serve(self):
        size = int(self.headers.get("Content-Length", 0))
        self.body = self.rfile.read(size)
        if len(self.body) == size:
            self.server.seen.append((self.command, self.path))
            self.send(self.server.fault(self) or self.forward())

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve

    def send(self, answer):
        body, is_head = answer.body, self.command == "HEAD"
        headers = {name: value for name, value in answer.headers.items()
                   if name not in ("content-length", "transfer-encoding", "connection")}
        if answer.framing == "length":
            headers["content-length"] = answer.headers.get("content-length", 0) if is_head else len(body)
        elif answer.framing == "chunked":
            headers["transfer-encoding"] = "chunked"
            chunks = [body[at:at + 1000] for at in range(0, len(body), 1000)] + [b""]
            body = b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks)
        self.close_connection = answer.framing == "close" or answer.cut > 0
        self.send_response_only(answer.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if not is_head:
            self.wfile.write(body[:len(body) - answer.cut])


class Proxy(ThreadingHTTPServer):
    """`fault(exchange)` gives an Answer, or None for the store's."""

    request_queue_size = 64

    def __init__(self, store_port):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.store_port, self.seen = store_port, []
        self.mend()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def mend(self):
        self.fault = lambda exchange: None

    def inject(self, method, text, *faults, again=False):
        """Requests with `text` in their path get the faults in turn: each an Answer, or a function of the exchange.
        Returns the list of those still to come."""
        left = list(faults)

        def fault(exchange):
            if exchange.command != method or text not in exchange.path or not left:
                return None
            chosen = left[0] if again else left.pop(0)
            return chosen(exchange) if callable(chosen) else chosen

        self.fault = fault
        return left

    def count(self, method, text=""):
        return sum(command == method and text in path for command, path in self.seen)
