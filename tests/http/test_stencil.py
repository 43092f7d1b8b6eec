"""Each region of an image becomes a fragment."""

import struct
import zlib

import numpy as np
import pytest

from results import Gltf, check_fragments, read_gltf
from service import multipart

SIDE = 200
Y, X = (np.mgrid[:SIDE, :SIDE] + 0.5) / SIDE
# Signed distances from a ring in the upper left, and from a slanted line.
RING, LINE = np.hypot(X - 0.25, Y - 0.25) - 0.15, (X - 0.5 - 0.3 * Y) / np.hypot(1, 0.3)
SHARES = [np.pi * 0.15**2, 0.35, 0.65 - np.pi * 0.15**2]
REGIONS = np.where(RING < 0, 0, np.where(LINE < 0, 1, 2))
ADAM7 = (0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)


def png(pixels, depth=8, palette=None, interlaced=False):
    def chunk(kind, data):
        return struct.pack(">I4s", len(data), kind) + data + struct.pack(">I", zlib.crc32(kind + data))

    pixels = np.atleast_3d(pixels).astype(f">u{depth // 8}")
    height, width, channels = pixels.shape
    passes = [pixels[y::down, x::across] for x, y, across, down in ADAM7] if interlaced else [pixels]
    rows = b"".join(b"\0" + row.tobytes() for each in passes for row in each)
    color_type = 3 if palette else [0, 4, 2, 6][channels - 1]
    return (b"\x89PNG\r\n\x1a\n"
            + chunk(b"IHDR", struct.pack(">2I5B", width, height, depth, color_type, 0, 0, interlaced))
            + (chunk(b"PLTE", palette) if palette else b"") + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b""))


def jpeg(blocks, orientation):
    """Flat grey blocks of 8 pixels square. Each is a 4-bit size, the change of its mean, and a 1-bit end."""
    def segment(marker, data):
        return struct.pack(">2BH", 255, marker, len(data) + 2) + data

    bits = ""
    for change in map(int, np.diff(blocks.ravel(), prepend=128)):
        size = abs(change).bit_length()
        bits += f"{size:04b}" + (f"{change if change > 0 else change + 2**size - 1:0{size}b}" if size else "") + "0"
    bits += "1" * (-len(bits) % 8)
    return (b"\xff\xd8" + segment(0xE1, b"Exif\0\0MM" + struct.pack(">HI3HIH6x", 42, 8, 1, 0x112, 3, 1, orientation))
            + segment(0xDB, b"\0" + b"\x08" * 64)
            + segment(0xC0, struct.pack(">B2H4B", 8, *(8 * side for side in blocks.shape), 1, 1, 0x11, 0))
            + segment(0xC4, bytes([0, 0, 0, 0, 12] + [0] * 12 + list(range(12)) + [0x10, 1] + [0] * 16))
            + segment(0xDA, bytes([1, 1, 0, 0, 63, 0]))
            + int(bits, 2).to_bytes(len(bits) // 8, "big").replace(b"\xff", b"\xff\0") + b"\xff\xd9")


def lines(width):
    """Anti-aliased, from 0 for ink to 255."""
    return 255 * np.clip(SIDE * np.minimum(abs(RING), abs(LINE)) - width / 2 + 0.5, 0, 1)


def send(daemon, image, **parameters):
    body, headers = multipart([("file", ("cracks.png", image))])
    return daemon.fracture(body, headers, **{"stencil": "cracks.png", "box": "2,2,0.25", **parameters})


def pieces(daemon, image, volume=1, **parameters):
    fragments = read_gltf(send(daemon, image, **parameters).expect(200).body)
    return sorted(check_fragments(fragments, volume), key=lambda fragment: fragment.volume)


def middle(fragment):
    points = fragment.positions.reshape(-1, 3)
    return (points.min(0) + points.max(0)) / 2


IMAGES = {
    "colours": png(255 * np.eye(3)[REGIONS]),
    "palette": png(REGIONS, palette=bytes([0, 0, 0, 200, 90, 40, 200, 120, 40])),
    "16 bits": png(lines(3) * 257, depth=16),
    "interlaced": png(lines(3), interlaced=True),
    "one pixel": png(255 * (lines(1) > 127)),
    "thick": png(lines(9)),
    "transparent": png(np.dstack([0 * X, 255 - lines(2)])),
    "gaps": png(np.where((abs(Y - 0.25) < 0.01) | (Y > 0.985), 255, lines(2))),
    "loose end": png(np.where((abs(Y - 0.7) < 0.005) & (X > 0.3) & (LINE < 0), 0, lines(2))),
    "specks": png(np.where(np.random.default_rng(1).random(X.shape) < 0.002, 0, lines(2))),
    "large": png(np.kron(lines(2), np.ones((1, 11)))),
}


@pytest.mark.parametrize("name", IMAGES)
def test_every_way_to_draw_gives_the_same_pieces(daemon, name):
    found = pieces(daemon, IMAGES[name])
    assert [piece.volume for piece in found] == pytest.approx(SHARES, abs=0.006)
    assert middle(found[0]) == pytest.approx((-0.5, 0.5, 0), abs=0.02)
    assert sum(len(piece.positions) for piece in found) < 600


@pytest.mark.parametrize("axis, place", [("z", (-0.5, 0.5, 0)), ("x", (0, 0.5, 0.5)), ("y", (-0.5, 0, -0.5)),
                                         ("0,0,-1", (0.5, 0.5, 0)), ("0,-1,0", (-0.5, 0, 0.5))])
def test_the_image_is_seen_from_the_end_of_the_axis(daemon, axis, place):
    assert middle(pieces(daemon, IMAGES["colours"], 8, box="2,2,2", axis=axis)[0]) == pytest.approx(place, abs=0.02)


@pytest.mark.parametrize("orientation, place", enumerate(
    [(-3, 2), (3, 2), (3, -2), (-3, -2), (-2, 3), (2, 3), (2, -3), (-2, -3)], 1))
def test_a_jpeg_is_set_upright(daemon, orientation, place):
    blocks = np.full((8, 16), 220)
    blocks[:4, :4] = 120
    corner, _ = pieces(daemon, jpeg(blocks, orientation))
    assert 4 * middle(corner)[:2] == pytest.approx(place, abs=0.05)


def test_noise_is_dropped_with_a_warning(daemon):
    grainy = png(40 + 85 * REGIONS + np.random.default_rng(1).integers(-20, 21, X.shape))
    assert [piece.volume for piece in pieces(daemon, grainy)] == pytest.approx(SHARES, abs=0.006)
    for image, codes in (grainy, ["stencil_simplified"]), (IMAGES["colours"], []):
        assert [warning["code"] for warning in Gltf(send(daemon, image).expect(200).body).report["warnings"]] == codes


def test_corners_stay_sharp(daemon):
    square, _ = pieces(daemon, png(255 * (np.maximum(abs(X - 0.5), abs(Y - 0.5)) < 0.25)))
    assert len(square.positions) == 12 and square.volume == pytest.approx(0.25)


@pytest.mark.parametrize("seed", range(6))
def test_random_maps_keep_their_areas(daemon, seed):
    random = np.random.default_rng(seed)
    sites = (np.mgrid[:4, :4].reshape(2, -1).T + random.uniform(0.2, 0.8, (16, 2))) / 4
    regions = np.argmin([np.hypot(X + 0.02 * np.sin(25 * Y) - x, Y - y) for x, y in sites], axis=0)
    found = pieces(daemon, png(16 * regions))
    assert [piece.volume for piece in found] == pytest.approx(sorted(np.bincount(regions.ravel()) / SIDE**2), abs=0.002)
    pieces(daemon, png(16 * regions), axis=",".join(map(str, random.normal(size=3))))


@pytest.mark.parametrize("gap", [0.01, 0.06])
def test_a_gap_is_even(daemon, gap):
    fragments = read_gltf(send(daemon, IMAGES["colours"], gap=gap).expect(200).body)
    assert len(fragments) == 3 and all(fragment.is_closed for fragment in fragments)
    lost = 1 - sum(fragment.volume for fragment in fragments)
    assert lost == pytest.approx(gap * (0.15 * np.pi + np.hypot(1, 0.3) / 2), rel=0.02)
    x, y, _ = np.concatenate([fragment.positions.reshape(-1, 3) for fragment in fragments]).T
    assert abs(np.hypot(x + 0.5, y - 0.5) - 0.3).min() > gap / 2 - 0.01


def test_pieces_have_bonds_colliders_and_children(daemon):
    report = Gltf(send(daemon, IMAGES["colours"], bonds="true", layout="bodies").expect(200).body).report
    areas = sorted(bond["area"] for bond in report["bonds"])
    assert areas == pytest.approx([0.15 * np.pi, np.hypot(1, 0.3) / 2], rel=0.02)
    assert len(read_gltf(send(daemon, IMAGES["colours"], levels='[{"count":4}]').expect(200).body)) >= 12


@pytest.mark.parametrize("image, parameters, code, words", [
    (png(255 + 0 * X), {}, "pattern_misses", "Nothing broke"),
    (png(np.random.default_rng(1).integers(0, 256, (SIDE, SIDE, 3))), {}, "bad_stencil", "noisy"),
    (png(np.zeros((1, 20000))), {}, "bad_stencil", "20000 by 1"),
    (IMAGES["thick"][:200], {}, "bad_stencil", "damaged"),
    (b"GIF89a", {}, "bad_stencil", "PNG or JPEG"),
    (IMAGES["thick"], {"levels": '[{"stencil":"cracks.png"}]'}, "conflicting_parameter", "only level 0"),
], ids=["blank", "noise", "huge", "cut short", "gif", "level"])
def test_refusals(daemon, image, parameters, code, words):
    problem = send(daemon, image, **parameters).json()
    assert problem["code"] == code and words in problem["detail"]
