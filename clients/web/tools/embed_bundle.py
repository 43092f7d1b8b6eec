"""Turns the playground's files into a C table for the daemon: embed_bundle.py OUT.c PAGE.html [FILE]..."""

import sys
from pathlib import Path

MEDIA_TYPES = {".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css",
               ".svg": "image/svg+xml", ".png": "image/png", ".obj": "model/obj", ".mtl": "model/mtl",
               ".gltf": "model/gltf+json"}
ESCAPES = [f"\\{byte:03o}" for byte in range(256)]
BYTES_PER_LINE = 1000


def entry(name: str, path: Path) -> str:
    """The bytes are a string, which compiles many times faster than a list of numbers."""
    content = path.read_bytes()
    lines = (content[start:start + BYTES_PER_LINE] for start in range(0, len(content), BYTES_PER_LINE))
    text = "\n".join('"' + "".join(ESCAPES[byte] for byte in line) + '"' for line in lines)
    return f'{{"{name}", "{MEDIA_TYPES[path.suffix]}", {len(content)},\n{text}}},\n'


def main(target: Path, page: Path, *files: Path) -> None:
    entries = entry("", page) + "".join(entry(path.name, path) for path in files)
    target.write_text('/* Generated. */\n#include "http/playground.h"\n'
                      f"const playground_file playground_files[] = {{\n{entries}{{0}}}};\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
