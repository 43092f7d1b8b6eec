"""Generated solids, and the measure of any set of fragments."""

from dataclasses import dataclass

import numpy as np

CHUNK = 1 << 16


@dataclass
class Solid:
    """`request` is the file to upload or, for a box, its size."""
    name: str
    request: object
    positions: np.ndarray
    triangles: np.ndarray

    @property
    def volume(self):
        return Measure().add(self.positions, self.triangles).volumes.sum()

    def __str__(self):
        return f"{self.name}, {len(self.triangles):,} triangles" if isinstance(self.request, bytes) else self.name


def scramble(values):
    for factor in 0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93:
        values = (values ^ (values >> np.uint64(31))) * np.uint64(factor)
    return values ^ (values >> np.uint64(32))


class Measure:
    """Sums the volume of each fragment, and finds whether all are closed, in time linear in the triangles.

    A vertex gets two hashes p and q of its fragment and its position. An edge from a to b adds p(a) q(b) - p(b) q(a),
    which only the edge from b to a cancels, so the sum modulo 2^64 is zero just if every edge has its opposite.
    """

    def __init__(self, fragments=1):
        self.volumes = np.zeros(fragments)
        self.triangles = self.imbalance = 0

    def add(self, positions, triangles, owners=None):
        """`owners` numbers each vertex's fragment."""
        owners = np.broadcast_to(0, len(positions)) if owners is None else owners
        for start in range(0, len(triangles), CHUNK):
            chunk = triangles[start:start + CHUNK].astype(np.int64)
            used = slice(chunk.min(), chunk.max() + 1)
            self.add_chunk(positions[used], chunk - used.start, owners[used].astype(np.int64))
        return self

    def add_chunk(self, positions, triangles, owners):
        x, y, z = np.ascontiguousarray(positions.T, float) + 0.0  # The sum turns -0 into 0.
        p = owners.astype(np.uint64)
        for coordinate in x, y, z:
            p = scramble(p + coordinate.view(np.uint64))
        q = scramble(~p)
        a, b, c = np.ascontiguousarray(triangles.T)
        qa, qb, qc = q[a], q[b], q[c]
        self.imbalance += int((p[a] * (qb - qc) + p[b] * (qc - qa) + p[c] * (qa - qb)).sum())
        (xb, yb, zb), (xc, yc, zc) = (x[b], y[b], z[b]), (x[c], y[c], z[c])
        cones = x[a] * (yb * zc - zb * yc) + y[a] * (zb * xc - xb * zc) + z[a] * (xb * yc - yb * xc)
        sums = np.bincount(owners[a] - owners.min(), cones) / 6
        self.volumes[owners.min():][:len(sums)] += sums
        self.triangles += len(triangles)

    @property
    def is_closed(self):
        return self.imbalance % 2**64 == 0


def obj_file(positions, triangles):
    """With texture coordinates, so that the daemon has an attribute to carry."""
    lines = [("v %.9g %.9g %.9g\n", positions), ("vt %.5f %.5f\n", positions[:, :2] / 4 + 0.5),
             ("f %d/%d %d/%d %d/%d\n", np.repeat(triangles + 1, 2, axis=1))]
    return "".join(line * len(rows) % tuple(rows.ravel().tolist()) for line, rows in lines).encode()


def tube(name, rings):
    """The solid inside a closed chain of rings of points, given as an array [ring, point, axis]."""
    here = np.arange(rings[..., 0].size).reshape(rings.shape[:2])
    ahead = np.roll(here, -1, axis=0)
    beside, across = np.roll(here, -1, axis=1), np.roll(ahead, -1, axis=1)
    triangles = np.stack([here, ahead, across, here, across, beside], axis=-1).reshape(-1, 3)
    positions = rings.reshape(-1, 3)
    return Solid(name, obj_file(positions, triangles), positions, triangles)


def turns(count):
    return np.linspace(0, 2 * np.pi, count, endpoint=False)


def revolved(angles, radius, height):
    return np.stack(np.broadcast_arrays(radius * np.cos(angles), radius * np.sin(angles), height), axis=-1)


def torus(triangles):
    """A rippled torus with about that many triangles."""
    around = round((triangles / 5) ** 0.5)
    u, v = turns(round(triangles / 2 / around))[:, None], turns(around)
    thickness = 0.5 + 0.08 * np.sin(5 * u) * np.cos(3 * v)
    return tube("torus", revolved(u, 1 + thickness * np.cos(v), thickness * np.sin(v)))


def pipe(triangles):
    """Half of its triangles run its whole length, which lies along no axis."""
    rings = revolved(turns(triangles // 8)[:, None], np.array([0.5, 0.5, 0.2, 0.2]), np.array([-2, 2, 2, -2]))
    tilt = np.array([[2, -1, 2], [2, 2, -1], [-1, 2, 2]]) / 3
    return tube("pipe", rings @ tilt)


def box(name, *size):
    positions = (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * size
    quads = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    return Solid(name, size, positions, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


def sphere_sites(count, radius):
    directions = np.random.default_rng(1).normal(size=(count, 3))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True) * radius
