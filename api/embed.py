"""Turns the API's description into a C array of JSON, for the daemon to serve: embed.py IN.yaml OUT.c"""

import json
import sys
from pathlib import Path

import yaml

BYTES_PER_LINE = 24


def main(source: Path, target: Path) -> None:
    text = json.dumps(yaml.safe_load(source.read_bytes()), separators=(",", ":")).encode()
    lines = (text[start:start + BYTES_PER_LINE] for start in range(0, len(text), BYTES_PER_LINE))
    rows = "".join("".join(f"{byte}," for byte in line) + "\n" for line in lines)
    target.write_text(f"/* Generated from {source}. */\n#include <stddef.h>\n"
                      f"const unsigned char openapi_json[] = {{\n{rows}}};\n"
                      "const size_t openapi_json_size = sizeof openapi_json;\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
