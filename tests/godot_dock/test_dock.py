"""Installs the add-on's zip in an empty project, where driver.gd uses the dock in the real editor."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "http"))
from service import PATIENCE_SECONDS, Daemon, free_port  # noqa: E402

DRIVER = Path(__file__).with_name("driver.gd")
FAULT = re.compile("ERROR|WARNING")
TOKEN = "token-of-the-dock-test"
ACCESS = {"Authorization": f"Bearer {TOKEN}"}
PROJECT = """config_version=5
[editor_plugins]
enabled=PackedStringArray("res://addons/fracture/plugin.cfg", "res://addons/driver/plugin.cfg")
[physics]
3d/physics_engine="Jolt Physics"
"""
PLUGIN = '[plugin]\nname="Driver"\ndescription=""\nauthor=""\nversion=""\nscript="driver.gd"\n'


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    directory = tmp_path_factory.mktemp("daemon")
    (directory / "tokens").write_text(TOKEN)
    running = Daemon(directory, "--token-file", directory / "tokens").start()
    yield running
    running.stop()


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


def godot(home, *flags):
    """An error or a warning in the log is a failure. It ends the run, since a failed script leaves Godot waiting."""
    command = [os.environ["FRACTURE_TEST_GODOT"], "--headless", "--path", home / "project", *flags]
    path = home / "log"
    with path.open("w") as output, subprocess.Popen(
            command, env={"PATH": os.environ["PATH"], "HOME": home}, stdout=output, stderr=output) as process:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while process.poll() is None and time.monotonic() < deadline and not FAULT.search(path.read_text()):
            time.sleep(0.5)
        process.kill()
    said = path.read_text()
    assert process.returncode == 0 and not FAULT.search(said), said
    return said


@pytest.fixture(scope="module")
def log(daemon, home):
    project = home / "project"
    shutil.unpack_archive(os.environ["FRACTURE_TEST_ADDON"], project)
    (project / "project.godot").write_text(PROJECT)
    (project / "level.tscn").write_text('[gd_scene format=3]\n[node name="Level" type="Node3D"]\n')
    (project / "addons/driver").mkdir()
    (project / "addons/driver/plugin.cfg").write_text(PLUGIN)
    shutil.copy(DRIVER, project / "addons/driver")
    presets = [preset["name"] for preset in daemon.get("/v1/presets", ACCESS).json()["presets"]]
    given = {"server": f"http://127.0.0.1:{daemon.port}", "absent": f"http://127.0.0.1:{free_port()}",
             "token": TOKEN, "presets": presets}
    return godot(home, "--editor", "--", json.dumps(given))


@pytest.mark.parametrize("name", re.findall(r"^func (test_\w+)", DRIVER.read_text(), re.MULTILINE))
def test_in_the_editor(log, name):
    assert f"done {name}\n" in log


def test_cancel_reaches_the_server(log, daemon):
    assert len(daemon.get("/v1/jobs", ACCESS, status="cancelled").json()["jobs"]) == 1


def test_token_is_in_the_editors_settings_and_not_in_the_project(log, home):
    holders = [path for path in home.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()]
    assert [path.parent for path in holders] == [home / ".config/godot"]


def test_saved_scene_plays_without_the_originals_colliders(log, home):
    said = godot(home, "--script", DRIVER.with_name("play.gd"))
    assert "props counted: true, solid: true, originals solid: false\n" in said
