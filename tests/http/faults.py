"""A daemon whose writes, syncs and renames fail on command, by way of faults.c."""

import mmap
import subprocess
from pathlib import Path

from service import Daemon

KILL = 0
FOR_EVER = 1 << 60
CALLS, FIRST, LAST, ERROR = range(4)


def build_shim(directory):
    shim = directory / "faults.so"
    source = Path(__file__).with_suffix(".c")
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", shim, source], check=True)
    return shim


class FaultyDaemon(Daemon):
    def __init__(self, shim, directory, *flags):
        super().__init__(directory, *flags)
        path = directory / "plan"
        path.write_bytes(bytes(32))
        with path.open("r+b") as file:
            self.plan = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")
        self.variables = {"LD_PRELOAD": str(shim), "FAULT_PLAN": str(path)}

    @property
    def calls(self):
        return self.plan[CALLS]

    @property
    def has_failed(self):
        return self.calls >= self.plan[FIRST]

    def fail(self, error, nth=1, count=FOR_EVER):
        """Makes `count` calls fail, starting with the nth from now."""
        first = self.calls + nth
        self.plan[ERROR], self.plan[FIRST], self.plan[LAST] = error, first, first + count - 1

    def mend(self):
        self.plan[LAST] = 0
