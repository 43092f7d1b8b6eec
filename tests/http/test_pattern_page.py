"""The commands of docs/patterns.md work as printed, and the page shows everything."""

import re
import subprocess
import sys

import pytest

from results import Gltf, check_fragments, read_gltf
from service import ROOT

DOCS = ROOT / "docs"
sys.path.append(str(DOCS / "tools"))

from page_commands import Command, find_commands  # noqa: E402

PAGE = DOCS / "patterns.md"
COMMANDS = find_commands(PAGE)


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    path = tmp_path_factory.mktemp("reader")
    (path / "build").mkdir()
    subprocess.run([sys.executable, DOCS / "tools" / "sample.py", path / "build" / "sample.obj"], check=True)
    return path


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_a_command_breaks_its_mesh(daemon, directory, command):
    result = command.run(f"127.0.0.1:{daemon.port}", directory).read_bytes()
    assert len(check_fragments(read_gltf(result), Gltf(result).report["source"]["volume"])) > 1


def test_each_command_has_its_picture():
    names = [command.name for command in COMMANDS]
    assert re.findall(r"\(images/patterns/(\w+)\.png\)", PAGE.read_text()) == names
    assert {path.stem for path in (DOCS / "images" / "patterns").iterdir()} == set(names)


def test_commands_are_found_inline_and_in_blocks(tmp_path):
    inline, fenced = "curl localhost:8080/a -o a.glb", "curl localhost:8080/b \\\n    -o b.glb"
    page = tmp_path / "page.md"
    page.write_text(f"Use curl so: `{inline}`, or\n```sh\n{fenced}\n```\n")
    assert find_commands(page) == [Command(inline, "a.glb"), Command(fenced, "b.glb")]

    page.write_text(f"`{inline}` and `{inline}`")
    with pytest.raises(ValueError, match="file of its own"):
        find_commands(page)
