import os

import bpy
import pytest

import scenes
from service import Daemon

TOKEN = "a-token-for-the-tests"


@pytest.fixture(scope="session")
def daemon(tmp_path_factory):
    scenes.install(os.environ["FRACTURE_TEST_ADDON"])
    directory = tmp_path_factory.mktemp("daemon")
    (directory / "tokens").write_text(TOKEN)
    running = Daemon(directory, "--token-file", directory / "tokens").start()
    yield running
    running.stop()


@pytest.fixture(autouse=True)
def empty_scene(daemon):
    bpy.ops.wm.read_homefile(use_empty=True)
    scenes.connect(daemon.port, TOKEN)
