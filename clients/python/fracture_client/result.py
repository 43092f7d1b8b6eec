"""A finished fracture."""

from __future__ import annotations

import json
import os
import re
import struct
import uuid
from pathlib import Path
from typing import Any

from .errors import bad_parameter
from .transport import Reply

_FORMATS = {"model/gltf+json": "gltf", "model/gltf-binary": "glb", "application/json": "json", "model/obj": "obj",
            "model/vnd.usdz+zip": "usdz", "application/zip": "zip"}
_GLB_JSON_SIZE_OFFSET = 12
_GLB_JSON_OFFSET = 20
_REPORT_COMMENT = b"# fracture "


class Result:
    """`data` is the file, in `format`. Equal `key`s mean equal bytes. `cached` says that nothing was computed."""

    def __init__(self, data: bytes, format: str, key: str, cached: bool) -> None:
        self.data = data
        self.format = format
        self.key = key
        self.cached = cached
        self._report: dict[str, Any] | None = None

    def __bytes__(self) -> bytes:
        return self.data

    def __repr__(self) -> str:
        return f"<Result {self.key[:12]}: {len(self.data)} bytes of {self.format}>"

    @property
    def report(self) -> dict[str, Any]:
        """The report inside the file, parsed on first use."""
        if self._report is None:
            self._report = dict(self._read_report())
        return self._report

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Writes the whole file, or leaves what was there. Makes missing folders."""
        ending = Path(path).suffix[1:].lower()
        if ending in _FORMATS.values() and ending != self.format and (self.format, ending) != ("gltf", "json"):
            raise bad_parameter("format", f"The result is {self.format}, which would not load from {path}. "
                                          f"Ask for format=\"{ending}\", or end the name in .{self.format}.")
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".fracture-{uuid.uuid4().hex}")
        try:
            with draft.open("xb") as file:
                file.write(self.data)
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
        finally:
            if draft.exists():
                draft.unlink()
        return Path(path)

    def _read_report(self) -> Any:
        text = self.data
        if self.format in ("obj", "usdz", "zip"):  # The archives are not compressed.
            start = text.index(_REPORT_COMMENT) + len(_REPORT_COMMENT)
            return json.loads(text[start:text.index(b"\n", start)])
        if self.format == "json":
            return json.loads(text)["fracture"]
        if self.format == "glb":
            size, = struct.unpack_from("<I", text, _GLB_JSON_SIZE_OFFSET)
            text = text[_GLB_JSON_OFFSET:_GLB_JSON_OFFSET + size]
        return json.loads(text)["extras"]["fracture"]


def from_reply(reply: Reply, cached: bool) -> Result:
    key = re.search("[0-9a-f]{64}", reply.headers.get("ETag", ""))
    format = _FORMATS.get(reply.headers.get_content_type())
    if not key or not format:
        raise reply.foreign()
    return Result(reply.body, format, key.group(), cached)
