"""Toon models, whose outlines are left out."""

import json

import pytest

from meshes import boxes
from results import Gltf, check_fragments, read_gltf

# Two cubes. A box whose corners are swapped is inverted.
TOON = boxes(("orange", (0, 0, 0), (1, 1, 1)), ("line", (1.02, 1.02, 1.02), (-0.02, -0.02, -0.02)),
             ("green", (2, 0, 0), (3, 1, 1)), ("line", (3.02, 1.02, 1.02), (1.98, -0.02, -0.02)))


@pytest.mark.parametrize("parameters, volume", [({}, 2), ({"exclude": "part:1"}, 1)])
def test_no_outline_is_left_even_where_its_model_is_excluded(daemon, parameters, volume):
    body = daemon.fracture(TOON, count=4, **parameters).expect(200).body
    check_fragments(read_gltf(body), volume)
    assert "material `line` is a toon outline" in json.dumps(Gltf(body).report["warnings"])


@pytest.mark.parametrize("cards, dropped", [(1, 25), (800, 24)])
def test_the_search_for_outlines_is_bounded(daemon, cards, dropped):
    """Stray cards of the outline's material use up the rays, before the search comes to the outline of a card."""
    strays = "".join(f"v {i / 100} 9 0\nv {i / 100} 9.1 0\nv {i / 100} 9 0.1\nf -3 -2 -1\n" for i in range(cards))
    outlined = "".join(f"v {x} 0.5 0.5\nv {x} 0.6 0.5\nv {x} 0.5 0.6\nusemtl {material}\nf {corners}\n"
                       for x, material, corners in [(5, "orange", "-3 -2 -1"), (5.02, "line", "-1 -2 -3")])
    mesh = TOON + f"\nusemtl line\n{strays}{outlined}".encode()
    report = Gltf(daemon.fracture(mesh, count=1).expect(200).body).report
    assert {"code": "outline_faces_dropped", "count": dropped} in report["source"]["repairs"]
