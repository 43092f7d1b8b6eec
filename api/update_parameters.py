"""Rewrites the end of openapi.yaml from the library's table of parameters: update_parameters.py LIBRARY.so API.yaml"""

import ctypes
import json
import sys
import textwrap
from pathlib import Path
from typing import Any

import yaml

MARKER = "        # From here on `make openapi` writes this file, from lib/recipe/table.c.\n"
Write = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)


class Sink(ctypes.Structure):
    _fields_ = [("write", Write), ("user", ctypes.c_void_p)]


def describe_parameters(library: Path) -> Any:
    text = bytearray()

    def collect(_user: int, address: int, size: int) -> bool:
        text.extend(ctypes.string_at(address, size))
        return True

    status = ctypes.CDLL(str(library.resolve())).fr_parameters_describe(ctypes.byref(Sink(Write(collect))), None)
    if status != 0:
        sys.exit(f"fr_parameters_describe failed with status {status}")
    return json.loads(text)


def main(library: Path, api: Path) -> None:
    head, marker, _ = api.read_text().partition(MARKER)
    if not marker:
        sys.exit(f"{api} lacks the line: {MARKER.strip()}")
    table = yaml.safe_dump(describe_parameters(library), sort_keys=False, default_flow_style=None, width=100)
    api.write_text(head + marker + textwrap.indent(table, " " * 8))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
