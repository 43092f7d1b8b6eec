"""A large scan with `s off` is shaded during repair, and looks like one that was shaded as it was read."""

import numpy as np
import pytest

from results import Gltf

SIDE = 130  # It gives just over 32,768 triangles.


def rough_ring():
    around, across = np.meshgrid(*[np.linspace(0, 2 * np.pi, SIDE, endpoint=False)] * 2, indexing="ij")
    radius = 0.4 + np.random.default_rng(1).uniform(0, 0.004, around.shape)
    reach = 1 + radius * np.cos(across)
    points = np.stack([reach * np.cos(around), reach * np.sin(around), radius * np.sin(across)], axis=2)
    a = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
    b, c, d = np.roll(a, -1, 0), np.roll(a, (-1, -1), (0, 1)), np.roll(a, -1, 1)
    return points.reshape(-1, 3), np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3)


POINTS, FACES = rough_ring()
CRUMB = np.array([(0, 2, 1), (0, 1, 3), (1, 2, 3), (0, 3, 2)])
SCANS = {
    "closed": (POINTS, FACES),
    "inside out": (POINTS, FACES[:, ::-1]),
    "wound both ways": (POINTS, np.concatenate([FACES[:5000, ::-1], FACES[5000:]])),
    "with a hole": (POINTS, FACES[1:]),
    "with faces that have no area": (POINTS, np.concatenate([FACES, [(0, 0, 1), (5, 5, 5)]])),
    "with a crumb": (np.concatenate([POINTS, np.eye(4, 3, -1) / 5]), np.concatenate([FACES, CRUMB + len(POINTS)])),
}


def scan(name):
    points, faces = SCANS[name]
    lines = ["v %.6f %.6f %.6f" % tuple(point) for point in points] + ["s off"]
    return "\n".join(lines + ["f %d %d %d" % tuple(face) for face in faces + 1] + [""]).encode()


@pytest.mark.parametrize("name, options", [
    *((name, {}) for name in SCANS),
    ("closed", {"up": "z", "unit": 0.01}),
    ("closed", {"layout": "bodies"}),
    ("with a hole", {"repair": "thicken"}),
    ("with a crumb", {"overlaps": "keep"}),
    ("with a crumb", {"exclude": "part:1"}),
])
def test_each_facet_is_flat_and_faces_outward(daemon, name, options):
    result = Gltf(daemon.fracture(scan(name), format="glb", count=3, **options).expect(200).body)
    assert len(result.nodes) >= 3
    for fragment in map(result.fragment, result.nodes):
        facing = np.cross(*(fragment.positions[:, k] - fragment.positions[:, 0] for k in (1, 2)))
        areas = np.linalg.norm(facing, axis=1)
        agreement = (fragment.normals * facing[:, None]).sum(axis=2).min(axis=1)
        assert fragment.is_closed and fragment.volume > 0
        assert np.linalg.norm(fragment.normals, axis=2) == pytest.approx(1, abs=1e-5)
        assert agreement.sum() == pytest.approx(areas.sum(), rel=1e-5)
