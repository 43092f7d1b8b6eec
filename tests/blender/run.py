"""Runs the add-on's tests in each Blender, with the add-on installed from its zip into settings of its own.

usage: run.py ZIP addon|story BLENDER...
"""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PATIENCE_SECONDS = 600
FLAGS = ["--factory-startup", "-noaudio", "--python-use-system-env", "--python-exit-code", "1"]


def headless(blender, *arguments):
    arguments = ["-q", "-p", "no:cacheprovider", *arguments]
    return [blender, *FLAGS, "--background", "--python-expr",
            f"import sys, pytest; sys.exit(int(pytest.main({arguments!r})))"]


def commands(blender, suite):
    story = str(HERE / "test_story.py")
    if suite == "story":
        return [headless(blender, story)]
    return [headless(blender, str(HERE), "--ignore", story),
            ["xvfb-run", "--auto-servernum", blender, *FLAGS, "--enable-event-simulate", "--window-geometry", "0", "0",
             "1000", "800", "--python", str(HERE / "windowed.py")]]


def unpacked_variables(blender, home):
    """One that .make/unpack-debian.sh unpacked cannot find its files, nor start the Python that installs extensions."""
    usr = Path(blender).parent / "root" / "usr"
    if not usr.is_dir():
        return {}
    python = Path(home, "python")
    python.write_text(Path(blender).read_text().replace('"$0"', shlex.quote(blender))
                      .replace("program=blender", "program=python3"))
    python.chmod(0o755)
    shared = usr / "share" / "blender"
    return {"FRACTURE_TEST_PYTHON": python, "BLENDER_SYSTEM_PYTHON": usr, "BLENDER_SYSTEM_RESOURCES": shared,
            "BLENDER_SYSTEM_SCRIPTS": shared / "scripts", "BLENDER_SYSTEM_DATAFILES": shared / "datafiles"}


def run(command, blender, archive):
    with tempfile.TemporaryDirectory() as home:
        # Blender takes the first Python on PATH for its own, and it needs Debian's.
        variables = {"PATH": f"/usr/bin:{os.environ['PATH']}", "PYTHONPATH": f"{HERE}:{HERE.parent / 'http'}",
                     "PYTHONDONTWRITEBYTECODE": "1", "BLENDER_USER_SCRIPTS": home, "BLENDER_USER_CONFIG": home,
                     "BLENDER_USER_RESOURCES": home, "TMPDIR": home, "FRACTURE_TEST_ADDON": archive,
                     "FRACTURE_TEST_BLENDER": blender}
        return subprocess.run(["timeout", str(PATIENCE_SECONDS), *command],
                              env=os.environ | variables | unpacked_variables(blender, home)).returncode


if __name__ == "__main__":
    archive, suite, *blenders = sys.argv[1:]
    sys.exit(any([run(command, blender, os.path.abspath(archive))
                  for blender in blenders for command in commands(blender, suite)]))
