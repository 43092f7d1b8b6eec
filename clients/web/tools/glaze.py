"""Gives the sample knot a glazed texture, as knot.obj, knot.mtl and knot.png: glaze.py SAMPLE.obj DIRECTORY"""

import struct
import sys
import zlib
from math import pi, sin
from pathlib import Path

SIZE = 256
DEEP, PALE, VEIN = (22, 84, 104), (74, 160, 164), (226, 190, 120)


def texel(u: float, v: float) -> bytes:
    """Whole periods in both angles make the image tile."""
    wave = sin(2 * u + v + 1.1 * sin(2 * v + u) + 0.4 * sin(5 * u - 3 * v))
    vein = max(0, 1 - 7 * abs(wave))
    glaze = (deep + (pale - deep) * (wave + 1) / 2 for deep, pale in zip(DEEP, PALE))
    return bytes(round(base + (gold - base) * vein) for base, gold in zip(glaze, VEIN))


def chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))


def png() -> bytes:
    angles = [2 * pi * step / SIZE for step in range(SIZE)]
    rows = b"".join(b"\0" + b"".join(texel(u, v) for u in angles) for v in angles)
    header = struct.pack(">IIBBBBB", SIZE, SIZE, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def main(sample: Path, directory: Path) -> None:
    (directory / "knot.obj").write_text("mtllib knot.mtl\nusemtl glaze\n" + sample.read_text())
    (directory / "knot.mtl").write_text("newmtl glaze\nKd 1 1 1\nPr 0.3\nmap_Kd knot.png\n")
    (directory / "knot.png").write_bytes(png())


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
