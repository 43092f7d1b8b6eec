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
