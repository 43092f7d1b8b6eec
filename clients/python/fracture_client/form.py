"""Bodies in multipart/form-data."""

from __future__ import annotations

import uuid
from typing import Iterable, NamedTuple

from .errors import bad_parameter


class Part(NamedTuple):
    name: str
    content: bytes
    file_name: str = ""


class Form:
    """Keeps the body in chunks, so that a large mesh is not copied."""

    def __init__(self, parts: Iterable[Part]) -> None:
        boundary = uuid.uuid4().hex
        self.chunks: list[bytes] = []
        for part in parts:
            disposition = f"form-data; name={_quoted(part.name, part.name)}"
            if part.file_name:
                disposition += f"; filename={_quoted(part.name, part.file_name)}"
            self.chunks += [f"--{boundary}\r\nContent-Disposition: {disposition}\r\n\r\n".encode(), part.content,
                            b"\r\n"]
        self.chunks.append(f"--{boundary}--\r\n".encode())
        self.headers = {"Content-Type": f"multipart/form-data; boundary={boundary}",
                        "Content-Length": str(sum(map(len, self.chunks)))}


def _quoted(parameter: str, name: str) -> str:
    if any(character in name for character in '"\r\n\0'):
        raise bad_parameter(parameter, f"The name {name!r} holds a quote or a control character. Rename it.")
    return f'"{name}"'
