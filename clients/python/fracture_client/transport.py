"""HTTP: the token, proxies, retries, and errors as exceptions. It keeps no state, so threads may share it."""

from __future__ import annotations

import gzip
import http.client
import ipaddress
import json
import math
import random
import re
import time
import urllib.request
import zlib
from email.message import Message
from typing import Any, NamedTuple, cast
from urllib.parse import urlencode, urlsplit

from .errors import FractureError, TransportError, bad_parameter, from_problem
from .form import Form

_RETRIED_STATUSES = (429, 503)
_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 30.0


class Reply(NamedTuple):
    status: int
    headers: Message
    body: bytes

    def json(self, member: str) -> dict[str, Any]:
        """The body, which must be an object with that member."""
        try:
            document = json.loads(self.body)
        except ValueError:
            document = None
        if not isinstance(document, dict) or member not in document:
            raise self.foreign()
        return document

    def foreign(self) -> TransportError:
        return TransportError(f"The answer is not Fracture's. Check the server's URL. It begins {self.body[:100]!r}.",
                              "bad_reply", self.status)

    def error(self) -> FractureError:
        if 300 <= self.status < 400:
            return TransportError(f"The server redirects to {self.headers['Location']}, and the client follows no "
                                  "redirect. If you trust that server, use its URL.", "redirected", self.status)
        problem = {"code": "http_error", "detail": f"The server answered {self.status}: {self.body[:100]!r}"}
        try:
            problem.update(self.json("code"))
        except TransportError:
            pass  # A gateway's own page.
        return from_problem({**problem, "status": self.status})


class _Connection(http.client.HTTPConnection):
    def request(self, *arguments: Any, **options: Any) -> None:
        try:
            super().request(*arguments, **options)
        except (BrokenPipeError, ConnectionResetError, ConnectionAbortedError):
            # A server that refuses an upload hangs up in the middle of it, and its reason is waiting to be read.
            if self.sock is None:
                raise


class _SecureConnection(_Connection, http.client.HTTPSConnection):
    pass


class _Handler(urllib.request.HTTPHandler):
    https_request = urllib.request.HTTPHandler.http_request

    def http_open(self, request: urllib.request.Request) -> http.client.HTTPResponse:
        return self.do_open(_Connection, request)

    def https_open(self, request: urllib.request.Request) -> http.client.HTTPResponse:
        return self.do_open(cast(Any, _SecureConnection), request)


class Transport:
    def __init__(self, url: str, token: str | None, timeout: float, retries: int) -> None:
        self.url = (url if "://" in url else "http://" + url).rstrip("/")
        self._timeout = timeout
        self._retries = retries
        self._headers = {"User-Agent": "fracture-client"}
        if token:
            if not re.fullmatch("[ -~]+", token.strip()):
                raise bad_parameter("token", "The token must be one line of printable ASCII.")
            self._headers["Authorization"] = "Bearer " + token.strip()
        # With no handler for redirects, the token goes to this server alone.
        self._opener = urllib.request.OpenerDirector()
        self._opener.add_handler(_Handler())
        self._opener.add_handler(urllib.request.UnknownHandler())
        if not _is_local(_host_of(self.url)):
            self._opener.add_handler(urllib.request.ProxyHandler())
            self._headers["Accept-Encoding"] = "gzip"

    def request(self, method: str, path: str, form: Form | None = None, *, hold: float = 0,
                deadline: float = math.inf, **query: Any) -> Reply:
        """The server may `hold` its answer that many seconds. No retry starts after the monotonic `deadline`."""
        given = {name: value for name, value in query.items() if value is not None}
        url = self.url + path + ("?" + urlencode(given) if given else "")
        reply = self._exchange(method, url, form, self._timeout + hold)
        backoff = _FIRST_PAUSE_SECONDS
        for _ in range(self._retries):
            if reply.status not in _RETRIED_STATUSES:
                break
            pause = _pause(reply, backoff)
            if time.monotonic() + pause > deadline:
                break
            time.sleep(pause)
            backoff *= 2
            reply = self._exchange(method, url, form, self._timeout + hold)
        if reply.status >= 300:
            raise reply.error()
        return reply

    def _exchange(self, method: str, url: str, form: Form | None, timeout: float) -> Reply:
        headers = {**self._headers, **(form.headers if form else {})}
        request = urllib.request.Request(url, form.chunks if form else None, headers, method=method)
        try:
            with self._opener.open(request, timeout=timeout if math.isfinite(timeout) else None) as response:
                body = response.read()
                is_compressed = response.headers["Content-Encoding"] == "gzip"
                return Reply(response.status, response.headers, gzip.decompress(body) if is_compressed else body)
        except (OSError, EOFError, http.client.HTTPException, zlib.error) as error:
            raise TransportError(f"No whole answer came from {self.url}: {getattr(error, 'reason', error)}. "
                                 "Check that fractured runs there.", "connection_failed") from error


def _pause(reply: Reply, backoff: float) -> float:
    asked = reply.headers.get("Retry-After", "").strip()
    seconds = min(max(backoff, float(asked) if asked.isdecimal() else 0), _LONGEST_PAUSE_SECONDS)
    # Clients refused together come back apart. The module's own generator is left alone: the caller may have seeded it.
    return seconds * random.SystemRandom().uniform(1, 1.25)


def _host_of(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_plain = re.fullmatch("[!-~]+", url) and not re.search("[?#]", url) and "@" not in parts.netloc
        if is_plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.hostname
    except ValueError:
        pass
    raise bad_parameter("url", "The server's URL must look like http://HOST:PORT or https://HOST/PATH, "
                               "without a query or a password.")


def _is_local(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified
