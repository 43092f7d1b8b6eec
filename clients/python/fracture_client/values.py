"""Turns the caller's values, whichever library made them, into the text that the server reads."""

from __future__ import annotations

import json
import math
import numbers
import os
from collections.abc import Mapping, Set
from pathlib import Path
from typing import Any

from .errors import bad_parameter


def plain(name: str, value: Any) -> Any:
    """The value in JSON's types. `name` is the parameter to blame."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float):
        if not math.isfinite(value):
            raise bad_parameter(name, f"'{name}' holds {value}. Every number must be finite.")
        return value
    if isinstance(value, (str, int)):
        return value
    if isinstance(value, numbers.Real):
        return plain(name, float(value))
    if isinstance(value, Mapping):
        return {key: plain(name, item) for key, item in value.items() if item is not None}
    # Blender's and Maya's vectors can be indexed but have no __iter__.
    is_sequence = hasattr(value, "__iter__") or hasattr(value, "__getitem__")
    if not is_sequence or isinstance(value, (bytes, bytearray, Set)):
        raise bad_parameter(name, f"'{name}' cannot hold a {type(value).__name__}. "
                                  "Give numbers, text, or ordered sequences of them.")
    return [plain(name, item) for item in value]


def to_json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), sort_keys=True).encode()


def to_field(name: str, value: Any) -> bytes:
    """A form field's content. A path object or bytes stand for a file, such as a list of sites."""
    if isinstance(value, os.PathLike):
        return Path(value).read_bytes()
    if isinstance(value, (bytes, bytearray)):
        return bytes(value)
    value = plain(name, value)
    return value.encode() if isinstance(value, str) else to_json(value)
