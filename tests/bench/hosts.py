"""A hit on a breakable wall, in each host. A host takes the wall's file and the hit, and gives a list of measures."""

import json
import os
import shutil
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


def godot(wall, hit):
    project = wall.parent / "godot"
    shutil.copytree(HERE.parents[1] / "clients/godot/addons", project / "addons")
    (project / "project.godot").write_text('[physics]\n3d/physics_engine="Jolt Physics"\n')
    program = os.environ.get("FRACTURE_TEST_GODOT", "godot")
    command = "env", f"HOME={wall.parent}", program, "--headless", "--no-header", "--path", project
    output_of(*command, "--import")
    output = output_of(*command, "--fixed-fps", "60", "--script", HERE / "breakable.gd", "--", wall, json.dumps(hit))
    return [Measures(**json.loads(output))]


HOSTS = [three, godot]
