"""The thread that talks to the server. It must not touch bpy."""

import threading
import traceback
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from . import glb
from .surface import Material, Outcome, Surface

if TYPE_CHECKING:
    import fracture_client
else:
    from . import fracture_client  # The copy that `make addon` puts in the zip

POLL_SECONDS = 0.15
PREFERENCES = " The server and its token are set in Preferences > Add-ons > Fracture."


class Request(NamedTuple):
    """`subject` begins each message about it."""

    subject: str
    surface: Surface
    materials: list[Material]
    parameters: dict[str, Any]


def is_local(server: str) -> bool:
    """Whether the server is on this machine, which needs no online access."""
    try:
        host = urlsplit(server.strip()).hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


class Worker(threading.Thread):
    """Breaks one object after another. Ends with `outcomes` for them all, or with an `error`."""

    def __init__(self, server: str, token: str, requests: list[Request]) -> None:
        super().__init__(name="Fracture", daemon=True)
        self.server, self.token, self.requests = server.strip(), token, requests
        self.cancelled = threading.Event()
        self.subject, self.stage = "", "Sending the mesh"
        self.outcomes: list[Outcome] = []
        self.error = ""

    @property
    def progress(self) -> str:
        return self.subject + self.stage

    def cancel(self) -> None:
        """Returns at once. The thread then cancels the job on the server."""
        self.cancelled.set()

    def checkpoint(self) -> None:
        if self.cancelled.is_set():
            raise fracture_client.JobCancelled("Cancelled.")

    def run(self) -> None:
        try:
            self.outcomes = [self.fracture(request) for request in self.requests]
        except fracture_client.FractureError as error:
            unreached = isinstance(error, (fracture_client.AccessError, fracture_client.TransportError))
            misconfigured = unreached or error.parameter in ("url", "token")
            self.error = error.detail + PREFERENCES if misconfigured else self.subject + error.detail
        except Exception as error:
            traceback.print_exc()
            self.error = f"The add-on failed with {error!r}. The system console has the details."

    def fracture(self, request: Request) -> Outcome:
        self.checkpoint()
        self.subject, self.stage = request.subject, "Sending the mesh"
        if not self.server:
            raise fracture_client.TransportError("No server is set.")
        client = fracture_client.Client(self.server, self.token)
        job = client.submit(glb.write(request.surface, request.materials), **request.parameters)
        while not job.done:
            self.stage = "Queued" if job.status == "queued" else f"Cutting, {job.progress:.0%}"
            if self.cancelled.wait(POLL_SECONDS):
                job.cancel()
                self.checkpoint()
            job.refresh()
        self.stage = "Fetching the result"
        return glb.read(job.result().data, self.checkpoint)
