"""The space in which the server sees an object."""

from itertools import permutations, product
from typing import Any

import numpy as np

from .surface import Array

# Turns Blender's z-up coordinates into the server's y-up ones.
Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


def upright_axes(linear: Array) -> Array:
    """The object's axes as the columns of a rotation, renamed so that z is the nearest to up, and x to world x."""
    left, _, right = np.linalg.svd(linear)
    axes = left @ right
    renamed = (axes[:, order] * signs for order in permutations(range(3)) for signs in product((1, -1), repeat=3))
    best: Array = max((each for each in renamed if np.linalg.det(each) > 0),
                      key=lambda each: (round(each[2, 2], 5), round(each[0, 0], 5)))
    return best


class Frame:
    """Has the world's lengths and the object's origin and axes, so that bricks and grain follow a wall that is turned,
    and an object far from the world's origin loses no precision."""

    def __init__(self, matrix_world: Any) -> None:
        matrix = np.array(matrix_world, dtype=float)
        self.origin = matrix[:3, 3]
        self.axes = upright_axes(matrix[:3, :3])
        self.from_world = Y_UP @ self.axes.T
        self.from_object = self.from_world @ matrix[:3, :3]

    def locate(self, world_points: Any) -> Any:
        """One point or a list of them, for the server."""
        return ((np.array(world_points, dtype=float) - self.origin) @ self.from_world.T).tolist()

    def placement(self, center: Array) -> Array:
        """The world matrix of a fragment whose centre the server gave."""
        matrix = np.identity(4)
        matrix[:3, :3] = self.axes
        matrix[:3, 3] = self.origin + center @ self.from_world
        return matrix
