"""Runs the add-on's tests in Blender, with the add-on installed from its zip into settings of its own."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PATIENCE_SECONDS = 180
BLENDER = [os.environ.get("BLENDER", "blender"), "--factory-startup", "-noaudio", "--python-use-system-env",
           "--python-exit-code", "1"]
HEADLESS = [*BLENDER, "--background", "--python-expr",
            f"import sys, pytest; sys.exit(int(pytest.main(['-q', '-p', 'no:cacheprovider', {str(HERE)!r}])))"]
WINDOWED = ["xvfb-run", "--auto-servernum", *BLENDER, "--enable-event-simulate", "--window-geometry", "0", "0", "1000",
            "800", "--python", str(HERE / "windowed.py")]


def run(command, archive):
    with tempfile.TemporaryDirectory() as home:
        # Blender takes the first Python on PATH for its own, and it needs Debian's.
        variables = {"PATH": f"/usr/bin:{os.environ['PATH']}", "PYTHONPATH": f"{HERE}:{HERE.parent / 'http'}",
                     "PYTHONDONTWRITEBYTECODE": "1", "BLENDER_USER_SCRIPTS": home, "BLENDER_USER_CONFIG": home,
                     "TMPDIR": home, "FRACTURE_TEST_ADDON": archive}
        return subprocess.run(["timeout", str(PATIENCE_SECONDS), *command], env=os.environ | variables).returncode


if __name__ == "__main__":
    sys.exit(any([run(command, os.path.abspath(sys.argv[1])) for command in (HEADLESS, WINDOWED)]))
