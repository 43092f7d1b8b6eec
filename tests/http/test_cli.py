"""The command-line client: parameters, side files, outputs, inspect and build."""

import base64
import json
import os
import pty
import re
import signal
import struct
import time

import pytest

from client import address, client, names, start_client
from decoder_files import fbx, png
from meshes import TETRAHEDRON, U, boxes

OPEN_BOX = ("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nv 0 0 1\nv 1 0 1\nv 0 1 1\nv 1 1 1\n"
            "f 1 3 4 2\nf 5 6 8 7\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n")
TEXTURED = ("mtllib {}\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nusemtl clay\n"
            "f 1/1 3/1 2/1\nf 1/1 2/1 4/1\nf 1/1 4/1 3/1\nf 2/1 3/1 4/1\n")


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        content = json.dumps(content) if isinstance(content, dict) else content
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.fixture
def here(tmp_path):
    write(tmp_path, {"u.obj": U})
    return tmp_path


def both_ways(folder, daemon, *words, ending="glb"):
    """The result and the warnings, which are the same here and on the server."""
    local = client(folder, *words, "-o", f"local.{ending}")
    assert client(folder, *words, "-o", f"remote.{ending}", "--server", address(daemon)) == local
    result = (folder / f"local.{ending}").read_bytes()
    assert result == (folder / f"remote.{ending}").read_bytes()
    return result, local[1]


@pytest.mark.parametrize("ending", ["glb", "gltf", "json", "obj", "usdz", "zip"])
def test_the_bytes_are_those_of_a_plain_request(here, daemon, ending):
    result, errors = both_ways(here, daemon, "u.obj", "--count", 7, ending=ending)
    assert result == daemon.fracture(U, count=7, format=ending).expect(200).body and errors == ""


def test_flags_in_every_spelling_override_a_recipe(here, daemon):
    write(here, {"r.json": {"count": 99, "seed": 2**53 - 1, "density": 0.1 + 0.2}})
    result, _ = both_ways(here, daemon, "--count=5", "--bonds", "u.obj", "--recipe", "r.json", "--center", "-1,0,0",
                          "--min-distance", 0.1, "--interior_uv_scale=2", "--physics", "false")
    assert result == daemon.fracture(U, count=5, seed=2**53 - 1, density=0.1 + 0.2, bonds="true", center="-1,0,0",
                                     min_distance=0.1, interior_uv_scale=2, physics="false", format="glb").body


def test_a_box_with_sites_from_a_file(here, daemon):
    write(here, {"in/p.csv": "x,y,z\n-0.2,0,0\n0.3,0,0\n", "in/r.json": {"sites": "p.csv"}})
    wanted = daemon.fracture(box="1,1,1", sites="[[-0.2,0,0],[0.3,0,0]]", format="glb").expect(200).body
    for words in ["--sites", "in/p.csv"], ["--sites=@in/p.csv"], ["--recipe", "in/r.json"]:
        assert both_ways(here, daemon, "--box", "1,1,1", *words)[0] == wanted


@pytest.mark.parametrize("words, status, cause", [
    ("u.obj --count 0", 2, "count"), ("u.obj --cuont 3", 2, "count"), ("u.obj --count", 2, "needs a value"),
    ("u.obj --seed 1 --seed 2", 2, "seed"), ("u.obj --format obj", 2, "at odds"), ("u.obj --box 1,1,1", 2, "box"),
    ("", 2, "nothing to break"), ("none.obj", 3, "none.obj"), ("u.obj --sites none.csv", 3, "none.csv"),
    ("u.obj --recipe u.obj", 2, "line 1"), ("open.obj --repair none", 1, "not closed"),
    ("out.glb", 2, "replace the mesh")])
def test_a_failure_names_its_cause_and_keeps_the_old_file(here, daemon, words, status, cause):
    write(here, {"out.glb": "earlier", "open.obj": OPEN_BOX})
    for where in [], ["--server", address(daemon)]:
        assert cause in client(here, *words.split(), "-o", "out.glb", *where, status=status)[1]
        assert (here / "out.glb").read_text() == "earlier" and names(here) == ["open.obj", "out.glb", "u.obj"]


def test_outputs_that_are_no_plain_file(here):
    assert json.loads(client(here, "u.obj", "-o", "-")[0])["asset"]["version"] == "2.0"
    (here / "link.glb").symlink_to("real.glb")
    write(here, {"real.glb": "earlier"})
    client(here, "u.obj", "-o", "link.glb")
    assert (here / "link.glb").is_symlink() and (here / "real.glb").read_bytes()[:4] == b"glTF"
    assert "none/out.glb" in client(here, "u.obj", "-o", "none/out.glb", status=3)[1]


def test_help_lists_every_parameter(here, daemon):
    text = client(here, "--help")[0]
    for name in daemon.get("/openapi.json").json()["components"]["schemas"]["Parameters"]["properties"]:
        assert f"\n  --{name.replace('_', '-')} " in text


def test_a_newcomer_is_shown_the_verbs(here):
    assert client(here, "help")[0] == client(here, "--help")[0]
    assert "inspect MESH" in client(here, status=2)[1]


def test_a_terminal_gets_a_bar(here):
    screen, terminal = pty.openpty()
    client(here, "u.obj", "-o", "out.glb", stderr=terminal)
    os.close(terminal)
    shown = os.read(screen, 1 << 16)
    os.close(screen)
    assert b"% " in shown and shown.endswith(b"\r\033[K")


def test_ctrl_c_leaves_nothing(here):
    with start_client(here, "u.obj", "--count", 300000, "--threads", 1, "-o", "out.glb") as process:
        while names(here) == ["u.obj"] and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(signal.SIGINT)
    assert process.returncode == -signal.SIGINT and names(here) == ["u.obj"]


def tetrahedron_gltf(uri):
    return {"asset": {"version": "2.0"}, "buffers": [{"uri": uri, "byteLength": 96}],
            "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 48}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
                          {"bufferView": 1, "componentType": 5125, "count": 12, "type": "SCALAR"}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}]}


def test_side_files_are_gathered(here, daemon):
    write(here, {"a/m.obj": TEXTURED.format("lib/my clay.mtl"), "a/lib/Maps/Red clay.png": png(),
                 "a/lib/my clay.mtl": "newmtl clay\nmap_Kd -s 2 2 1 maps\\red clay.png\n",
                 "b/m.fbx": fbx(texture="C:\\art\\clay.png"), "b/textures/clay.png": png(),
                 "c/m.gltf": tetrahedron_gltf("data/the%20points.bin"),
                 "c/data/the points.bin": struct.pack("<12f12I", *TETRAHEDRON["positions"], *TETRAHEDRON["indices"])})
    for mesh in "a/m.obj", "b/m.fbx":
        assert png() in both_ways(here, daemon, mesh)[0]
    assert both_ways(here, daemon, "c/m.gltf")[1] == ""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_side_files_are_gathered_in_every_encoding(here, daemon, encoding):
    texts = {"a/m.obj": TEXTURED.format("glaçure.mtl"), "a/glaçure.mtl": "newmtl clay\r\nmap_Kd maps/粘土.png\r\n",
             "b/m.fbx": fbx(texture="粘土.png"), "c/m.gltf": tetrahedron_gltf("points.bin")}
    for name, text in texts.items():
        text = json.dumps(text) if isinstance(text, dict) else text.decode() if isinstance(text, bytes) else text
        write(here, {name: text.encode(encoding)})
    write(here, {"a/maps/粘土.png": png(), "b/粘土.png": png(),
                 "c/points.bin": struct.pack("<12f12I", *TETRAHEDRON["positions"], *TETRAHEDRON["indices"])})
    for mesh in "a/m.obj", "b/m.fbx":
        assert png() in both_ways(here, daemon, mesh)[0]
    assert both_ways(here, daemon, "c/m.gltf")[1] == ""


@pytest.mark.parametrize("name", ["../private.png", "{}/private.png", "link.png", ".hidden/private.png", "pipe.png"])
def test_other_files_are_taken_only_when_named(here, daemon, name):
    write(here, {"private.png": png(), "a/.hidden/private.png": png(), "a/m.obj": TEXTURED.format("m.mtl"),
                 "a/m.mtl": f"newmtl clay\nmap_Kd {name.format(here)}\n"})
    (here / "a/link.png").symlink_to("../private.png")
    os.mkfifo(here / "a/pipe.png")
    result, errors = both_ways(here, daemon, "a/m.obj", ending="gltf")
    assert base64.b64encode(png())[:40] not in result and "--file" in errors and "missing_image" in errors
    assert client(here, "inspect", "a/m.obj")[0].count("Side file") == 1
    if "private" in name:
        result, errors = both_ways(here, daemon, "a/m.obj", "--file", "private.png")
        assert png() in result and errors == ""


def test_inspect_says_what_repair_would_do(here):
    write(here, {"open.obj": OPEN_BOX, "text.obj": "Dear reader"})
    assert "needs no repair" in client(here, "inspect", "u.obj")[0]
    assert "Holes in the surface: 1. Repair fills them" in client(here, "inspect", "open.obj", "--repair", "fill")[0]
    assert "thickens" in client(here, "inspect", "open.obj", "--repair", "thicken")[0]
    client(here, "inspect", "text.obj", status=1)


def test_inspect_follows_overlaps(here):
    write(here, {"peg.obj": boxes((None, (0, 0, 0), (4, 4, 4)), (None, (3, 1, 1), (6, 3, 3)))})
    assert "Repair unites them" in client(here, "inspect", "peg.obj")[0]
    assert "(overlaps_separated)" in client(here, "inspect", "peg.obj", "--overlaps", "separate")[0]
    assert "Volume     76" in client(here, "inspect", "peg.obj", "--overlaps", "keep")[0]


@pytest.mark.parametrize("parameters", [
    {"preset": "wood"}, {"only": "part:0"}, {"keep": ["part:0,1"]},
    {"preset": "metal", "physics": True, "parts": [{"select": "part:0", "preset": "wood", "friction": 1},
                                                   {"select": "part:1", "whole": True}]},
    {"pattern": "radial", "parts": [{"select": "at:6,2,2", "rings": 2, "overlaps": "separate"}]}])
def test_selectors_and_rules_come_from_flags_and_recipes(here, parameters):
    write(here, {"peg.obj": boxes((None, (0, 0, 0), (4, 4, 4)), (None, (3, 1, 1), (6, 3, 3))), "r.json": parameters})
    flags = [f"--{name}={value if isinstance(value, str) else json.dumps(value)}" for name, value in parameters.items()]
    assert client(here, "inspect", "peg.obj", *flags)[0] == client(here, "inspect", "peg.obj", "--recipe", "r.json")[0]
    client(here, "peg.obj", "-o", "a.glb", *flags)
    client(here, "peg.obj", "-o", "b.glb", "--recipe", "r.json")
    assert (here / "a.glb").read_bytes() == (here / "b.glb").read_bytes()


def results(table):
    return [line.split()[0] for line in table.splitlines()[1:-2]]


@pytest.mark.parametrize("remote", [False, True])
def test_a_build_goes_on_past_failures_and_then_hits(here, daemon, remote):
    assets = [{"mesh": "../u.obj", "output": "out/a.glb"}, {"mesh": "none.obj", "output": "out/b.glb"},
              {"box": [1, 2, 3], "output": "out/c.obj"}, {"mesh": "../u.obj", "output": "out/d.gltf", "count": 3},
              {"mesh": "../u.obj", "output": "out/e.json", "count": None, "pattern": "grid"}]
    write(here, {"art/m.json": {"defaults": {"count": 6, "seed": 41}, "assets": assets}})
    words = ["build", "art/m.json", "-j3"] + ["--server", address(daemon)] * remote
    table = client(here, *words, status=1)[0]
    assert results(table) == ["miss", "failed", "miss", "miss", "miss"] and "none.obj" in table
    assert results(client(here, *words, status=1)[0]) == ["hit", "failed", "hit", "hit", "hit"]
    whole = (here / "art/out/a.glb").read_bytes()
    write(here, {"art/none.obj": OPEN_BOX, "art/out/a.glb": whole[:-8]})
    table = client(here, *words)[0]
    assert table.endswith("4 hits, 1 miss, 0 failures\n" if remote else "3 hits, 2 misses, 0 failures\n")
    assert (here / "art/out/a.glb").read_bytes() == whole
    for change in "--seed=42", "--no-cache":
        assert results(client(here, *words, change)[0]) == ["miss"] * 5


@pytest.mark.parametrize("remote", [False, True])
def test_a_build_counts_what_it_made_and_groups_warnings(here, daemon, remote):
    crowded = {"box": [1, 1, 1], "count": 90, "min_distance": 0.5}
    assets = [{**crowded, "output": "a.obj"}, {**crowded, "output": "b.glb"}, {"mesh": "u.obj", "output": "c.obj"}]
    write(here, {"m.json": {"assets": assets}})
    for _ in "computed", "up to date":
        table, errors = client(here, "build", "m.json", *["--server", address(daemon)] * remote)
        rows = [line.split()[2:4] for line in table.splitlines()[:4]]
        assert rows[0] == ["Fragments", "Triangles"] and rows[1] == rows[2]
        for row, name in (rows[1], "a.obj"), (rows[3], "c.obj"):
            text = (here / name).read_text()
            assert row == [str(text.count("\no ")), str(text.count("\nf "))]
        heading, line = errors.splitlines()
        assert heading.endswith("warning: fewer_sites: 2 times") and re.match(r"  \S*a.obj, \S*b.glb: ", line)
    assert client(here, "build", "m.json", "-q")[1] == ""


@pytest.mark.parametrize("asset, cause", [
    ({"mesh": "u.obj", "output": "x/../a.glb"}, "also the output of asset 1"), ({"mesh": "u.obj"}, "output"),
    ({"mesh": "a.glb", "output": "b.glb"}, "also the output"),
    ({"mesh": "u.obj", "output": "b.glb", "cout": 1}, "cout"),
    ({"mesh": "u.obj", "output": "b.glb", "files": "x"}, "files"), (7, "object")])
def test_a_manifest_is_checked_before_any_work(here, asset, cause):
    write(here, {"m.json": {"assets": [{"mesh": "u.obj", "output": "a.glb"}, asset]}})
    errors = client(here, "build", "m.json", status=2)[1]
    assert "asset 2" in errors and cause in errors and names(here) == ["m.json", "u.obj"]


def test_no_output_has_a_control_character(here):
    name = "\xc4\x9b2J\x9d\x1b\u011b"  # The last letter ends in the byte 0x9b.
    shown = "\xc4?2J??\u011b"
    write(here, {"c1.obj": f"o {name}\nusemtl {name}\n".encode() + U,
                 "assets.json": {"assets": [{"mesh": name + ".obj", "output": name + ".glb"}]}})
    assert f"{shown} / {shown}" in client(here, "inspect", "c1.obj")[0]
    assert shown + ".glb" in client(here, "build", "assets.json", status=1)[0]
    assert shown + "?.obj" in client(here, "inspect", name + "\udc9b.obj", status=3)[1]
