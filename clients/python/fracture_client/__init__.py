"""A client for Fracture, the service that breaks meshes.

    Client().fracture("wall.glb", preset="concrete", format="glb").save("broken.glb")

The package imports only itself, relatively, and the standard library, so a plug-in can carry a copy under any name.
"""

from .client import Client
from .errors import (AccessError, BusyError, FractureError, JobCancelled, MeshError, NotFoundError, ParameterError,
                     TransportError, WaitTimeout)
from .job import Job
from .mesh import Mesh, SideFiles
from .result import Result

__version__ = "0.1.0"

__all__ = [
    "AccessError", "BusyError", "Client", "FractureError", "Job", "JobCancelled", "Mesh", "MeshError", "NotFoundError",
    "ParameterError", "Result", "SideFiles", "TransportError", "WaitTimeout",
]
