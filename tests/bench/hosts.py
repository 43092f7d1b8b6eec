"""A hit on a breakable wall, in each host. A host takes the wall's file and the hit, and gives a list of measures."""

import json
from dataclasses import dataclass

from peers import HERE, output_of


@dataclass
class Measures:
    """`freed` counts islands, the times are seconds, and `draw_calls` and `triangles` are of the intact wall."""
    host: str
    freed: int
    bond_work: float
    whole_hit: float
    draw_calls: int
    triangles: int


def three(wall, hit):
    output = output_of("node", HERE / "breakable.js", wall, json.dumps(hit))
    return [Measures(**measures) for measures in json.loads(output)]


HOSTS = [three]
