"""The ways to give a mesh, and the hash by which the server knows it."""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path
from typing import Any, Iterable, Mapping, Union

from .errors import bad_parameter
from .form import Part
from .values import plain, to_json

File = Union[str, "os.PathLike[str]", bytes, bytearray, memoryview]
Mesh = Union[File, Mapping[str, Any]]
SideFiles = Union[Iterable[Union[str, "os.PathLike[str]"]], Mapping[str, File]]

FILE_PARAMETERS = ("cutter", "stencil", "interior_texture", "interior_normal")

_ROW_SIZES = {"positions": 3, "indices": 3, "normals": 3, "uvs": 2}


class Source:
    """A mesh's hash, and the parts that upload it: none if the hash is all that was given."""

    def __init__(self, mesh: Mesh, side_files: list[Part]) -> None:
        self.parts: list[Part] = []
        if isinstance(mesh, str) and is_hash(mesh):
            if side_files:
                raise bad_parameter("files", "A stored mesh has its side files already. Leave out 'files'.")
            self.sha256 = mesh
        else:
            content = _encode_arrays(mesh) if isinstance(mesh, Mapping) else _read("mesh", mesh)
            self.parts = [Part("mesh", content, "mesh"), *side_files]
            self.sha256 = _hash_files(content, side_files)


def is_hash(mesh: Mesh | None) -> bool:
    return isinstance(mesh, str) and re.fullmatch("[0-9a-f]{64}", mesh) is not None


def _base_name(path: str | os.PathLike[str]) -> str:
    return re.split(r"[/\\]", os.fspath(path))[-1]


def _read(parameter: str, file: File) -> bytes:
    if isinstance(file, (bytes, bytearray, memoryview)):
        return bytes(file)
    if isinstance(file, (str, os.PathLike)):
        return Path(file).read_bytes()
    raise bad_parameter(parameter, f"'{parameter}' cannot be a {type(file).__name__}. Give a path or bytes, "
                                   "or for a mesh a dict with 'positions' and 'indices'.")


def read_side_files(files: SideFiles) -> list[Part]:
    if isinstance(files, (str, os.PathLike)):
        files = [files]
    named = files.items() if isinstance(files, Mapping) else [(path, path) for path in files]
    parts = []
    for name, file in named:
        if not isinstance(name, (str, os.PathLike)):
            raise bad_parameter("files", "A side file needs a name. Give paths, or a dict from names to bytes.")
        parts.append(Part("file", _read("files", file), _base_name(name)))
    return parts


def attach_files(parameters: Mapping[str, Any], mesh: Mesh | None, side_files: list[Part]) -> dict[str, Any]:
    """The parameters with base names for their paths. Each file that `side_files` lacks is read and added to it."""
    given = {part.file_name for part in side_files}

    def attach(name: str, value: Any) -> Any:
        if name in ("parts", "levels") and isinstance(value, (list, tuple)):
            return [{key: attach(key, item) for key, item in entry.items()} if isinstance(entry, Mapping) else entry
                    for entry in value]
        if name not in FILE_PARAMETERS or value is None:
            return value
        if not isinstance(value, (str, os.PathLike)):
            raise bad_parameter(name, f"'{name}' cannot be a {type(value).__name__}. "
                                      "Give a path, or a name in 'files'.")
        base = _base_name(value)
        places = [Path(value)] + ([Path(mesh).parent / base] if isinstance(mesh, (str, os.PathLike)) else [])
        found = next((path for path in places if os.path.isfile(path)), None)
        if found and not is_hash(mesh) and base not in given:
            part = Part("file", found.read_bytes(), base)
            if part not in side_files:
                side_files.append(part)
        return base

    return {name: attach(name, value) for name, value in parameters.items()}


def _encode_arrays(arrays: Mapping[str, Any]) -> bytes:
    if arrays.get("positions") is None or not set(arrays) <= set(_ROW_SIZES):
        raise bad_parameter("mesh", "A mesh's arrays are 'positions' and optionally 'indices', 'normals' and 'uvs', "
                                    f"but these are {list(arrays)}.")
    return to_json({name: _flatten(name, values) for name, values in plain("mesh", arrays).items()})


def _flatten(name: str, values: Any) -> Any:
    if not isinstance(values, list) or not any(isinstance(row, list) for row in values):
        return values
    size = _ROW_SIZES[name]
    for index, row in enumerate(values):
        if not isinstance(row, list) or len(row) != size:
            cure = " Split polygons into triangles." if name == "indices" else ""
            raise bad_parameter("mesh", f"Row {index} of '{name}' must have {size} numbers, but is {row}.{cure}")
    return [number for row in values for number in row]


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _hash_files(mesh: bytes, side_files: list[Part]) -> str:
    """The same as the library's fr_files_hash."""
    if not side_files:
        return _hash(mesh)
    listed = [("", _hash(mesh))] + sorted((part.file_name, _hash(part.content)) for part in side_files)
    return _hash("".join(f"{name}\0{digest}\0" for name, digest in listed).encode())
