import os

import bpy
import pytest

import scenes
from service import Daemon


@pytest.fixture(scope="session")
def daemon(tmp_path_factory):
    scenes.install(os.environ["FRACTURE_TEST_ADDON"])
    directory = tmp_path_factory.mktemp("daemon")
    (directory / "tokens").write_text(scenes.TOKEN)
    running = Daemon(directory, "--token-file", directory / "tokens").start()
    yield running
    running.stop()


@pytest.fixture(autouse=True)
def empty_scene(daemon):
    bpy.ops.wm.read_homefile(use_empty=True)
    scenes.connect(daemon.port, scenes.TOKEN)
