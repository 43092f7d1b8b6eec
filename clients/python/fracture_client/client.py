"""The server's routes as methods."""

from __future__ import annotations

import math
import os
from contextlib import suppress
from typing import Any, Iterator
from urllib.parse import quote

from .errors import MeshError, NotFoundError, bad_parameter
from .form import Form, Part
from .job import Job
from .mesh import FILE_PARAMETERS, Mesh, SideFiles, Source, attach_files, read_side_files
from .result import Result, from_reply
from .transport import Reply, Transport
from .values import to_field

DEFAULT_URL = "http://127.0.0.1:8080"


class Client:
    """One server. Threads may share a client.

    `url` defaults to FRACTURE_SERVER and `token` to FRACTURE_TOKEN. `timeout` is how many seconds the server may be
    silent when it has nothing to compute. An answer of 429 or 503 is retried up to `retries` times.
    """

    def __init__(self, url: str | None = None, token: str | None = None, *, timeout: float = 60,
                 retries: int = 6) -> None:
        self._transport = Transport(url or os.environ.get("FRACTURE_SERVER") or DEFAULT_URL,
                                    os.environ.get("FRACTURE_TOKEN") if token is None else token, timeout, retries)

    @property
    def url(self) -> str:
        return self._transport.url

    def fracture(self, mesh: Mesh | None = None, files: SideFiles = (), **parameters: Any) -> Result:
        """Breaks a mesh, or a `box`, however long that takes.

        `mesh` is a path, a file's bytes, a stored mesh's hash, or a dict of arrays. `files` are its side files.
        """
        reply = self._send(mesh, files, parameters, as_job=False)
        return from_reply(reply, reply.headers["X-Cache"] == "hit")

    def submit(self, mesh: Mesh | None = None, files: SideFiles = (), **parameters: Any) -> Job:
        """Takes what `fracture` takes, and returns as soon as the server has the job."""
        return Job(self._transport, self._send(mesh, files, parameters, as_job=True).json("id"))

    def upload(self, mesh: Mesh, files: SideFiles = ()) -> dict[str, Any]:
        """Stores a mesh and describes it. The description's "sha256" can then stand for the mesh."""
        source = Source(mesh, read_side_files(files))
        try:
            reply = self._transport.request("GET", f"/v1/meshes/{source.sha256}", hold=math.inf)
        except NotFoundError:
            if not source.parts:
                raise
            reply = self._store(source)
        return reply.json("sha256")

    def job(self, id: str) -> Job:
        return Job(self._transport, self._transport.request("GET", "/v1/jobs/" + quote(id, safe="")).json("id"))

    def jobs(self, status: str | None = None, *, page_size: int = 100) -> Iterator[Job]:
        """The server's jobs, newest first. Pages are fetched as they are needed."""
        cursor = None
        while True:
            page = self._transport.request("GET", "/v1/jobs", status=status, limit=page_size,
                                           cursor=cursor).json("jobs")
            yield from (Job(self._transport, state) for state in page["jobs"])
            cursor = page["next"]
            if not cursor:
                return

    def presets(self) -> dict[str, dict[str, Any]]:
        """Each preset's "description" and "values", by name."""
        presets = self._transport.request("GET", "/v1/presets").json("presets")["presets"]
        return {preset["name"]: preset for preset in presets}

    def parameters(self) -> dict[str, dict[str, Any]]:
        """Each parameter's JSON Schema, by name: its type, range, default and description."""
        description = self._transport.request("GET", "/openapi.json").json("components")
        return dict(description["components"]["schemas"]["Parameters"]["properties"])

    def _store(self, source: Source) -> Reply:
        return self._transport.request("POST", "/v1/meshes", Form(source.parts), hold=math.inf)

    def _try_storing(self, source: Source) -> bool:
        """Storing reads a mesh with the default repair and may refuse one that suits the caller's parameters."""
        try:
            self._store(source)
        except MeshError as error:
            if error.status != 422:
                raise
            return False
        return True

    def _send(self, mesh: Mesh | None, files: SideFiles, parameters: dict[str, Any], as_job: bool) -> Reply:
        """Names the mesh by its hash, and sends it only if the server lacks it."""
        def post(parts: list[Part]) -> Reply:
            path, hold = ("/v1/jobs", 0.0) if as_job else ("/v1/fracture", math.inf)
            return self._transport.request("POST", path, Form(parts + fields), hold=hold)

        side_files = read_side_files(files)
        parameters = attach_files(parameters, mesh, side_files)
        fields = [Part(name, to_field(name, value)) for name, value in parameters.items() if value is not None]
        if mesh is None:
            if side_files and not any(parameters.get(name) for name in (*FILE_PARAMETERS, "parts", "levels")):
                raise bad_parameter("files", "Side files need the mesh or the parameter that refers to them.")
            return post(side_files)
        source = Source(mesh, side_files)
        by_hash = [Part("mesh", source.sha256.encode())]
        try:
            return post(by_hash)
        except NotFoundError as error:
            if error.code != "mesh_not_found" or not source.parts:
                raise
        # The server keeps a mesh that comes with a job, but not one that comes with a blocking call.
        if not as_job and self._try_storing(source):
            with suppress(NotFoundError):  # A full cache may have dropped it already.
                return post(by_hash)
        return post(source.parts)
