"""A GLB's images and vertices are stored during the cut, behind a hole in the file. The result is as it would be."""

import errno
import gzip
import os
import random

import pytest

from client import client
from faults import FaultyDaemon, build_shim
from results import Gltf
from test_materials import RED, data_uri, images, interior_color, png, textured

# Readers stop at a PNG's end. The odd size needs padding.
IMAGE = png(RED) + random.Random(1).randbytes(700_001)
MESH = textured(data_uri(IMAGE))


def ask(daemon, headers=None, **parameters):
    return daemon.fracture(MESH, headers, **{"format": "glb", "count": 12} | parameters)


@pytest.mark.parametrize("parameters, has_hole", [
    ({}, True),
    ({"interior_finish": "concrete"}, True),  # It adds images.
    ({"count": 500}, True),  # Its vertices are forecast.
    ({"count": 500, "interior_finish": "wood"}, True),
    ({"count": 2000}, False),  # The JSON is too long for the hole.
    ({"format": "gltf"}, False),
])
def test_the_bytes_are_those_of_the_command_line(daemon, tmp_path, parameters, has_hole):
    parameters = {"format": "glb", "count": 12} | parameters
    (tmp_path / "in.gltf").write_bytes(MESH)
    name = "out." + parameters["format"]
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in parameters.items()]
    client(tmp_path, "in.gltf", "-o", name, *flags)
    reply = ask(daemon, **parameters).expect(200)
    assert reply.body == (tmp_path / name).read_bytes()
    assert images(Gltf(reply.body))[0] == IMAGE
    with (daemon.data / "results" / reply.key).open("rb") as file:
        assert (file.read(4) == bytes(4)) == has_hole


def test_it_is_served_whole_in_parts_and_compressed_after_a_restart(start_daemon):
    daemon = start_daemon()
    made = ask(daemon).expect(200)
    assert interior_color(Gltf(made.body))[:3] == [0.5, 0, 0]
    path = f"/v1/results/{made.key}"
    for _ in range(2):
        assert daemon.get(path).expect(200).body == made.body
        assert daemon.get(path, {"Range": "bytes=4-11"}).expect(206).body == made.body[4:12]
        assert len(made.body) < daemon.metrics()["cache_bytes"] < 1.1 * len(made.body)
        daemon.kill()
        daemon.start()
    assert gzip.decompress(daemon.get(path, {"Accept-Encoding": "gzip"}).expect(200).body) == made.body
    job = daemon.post("/v1/jobs", MESH, format="glb", count=12).expect(200).json()
    assert (job["key"], job["report"]["fragments"]) == (made.key, 12)


@pytest.mark.parametrize("count", [None, 250, 1000, 3000])
def test_a_hole_at_most_about_doubles_the_length_of_a_file(start_daemon, count):
    daemon = start_daemon()
    made = (daemon.fracture(box=[1, 1, 1], count=count, format="glb") if count else ask(daemon)).expect(200)
    assert 1.1 * len(made.body) < (daemon.data / "results" / made.key).stat().st_size < 2.1 * len(made.body)


def test_a_hole_that_was_filled_counts_towards_the_cache(start_daemon):
    daemon = start_daemon()
    made = ask(daemon).expect(200)
    daemon.kill()
    path = daemon.data / "results" / made.key
    path.write_bytes(path.read_bytes())
    daemon.start()
    assert daemon.get(f"/v1/results/{made.key}").expect(200).body == made.body
    assert daemon.metrics()["cache_bytes"] >= path.stat().st_size


def test_damage_to_an_image_is_found(daemon):
    made = ask(daemon, seed=1).expect(200)
    path = daemon.data / "results" / made.key
    with path.open("r+b") as file:
        os.pwrite(file.fileno(), b"damage", path.read_bytes().index(IMAGE) + 1000)
    again = ask(daemon, seed=1).expect(200)
    assert (again.headers["X-Cache"], again.body) == ("miss", made.body)


@pytest.mark.parametrize("count", [12, 500])
def test_each_write_fails_in_turn(daemon, tmp_path, count):
    wanted, fresh = ask(daemon, count=count).expect(200).body, {"Cache-Control": "no-cache"}
    faulty = FaultyDaemon(build_shim(tmp_path), tmp_path, "--workers", 1).start()
    try:
        for nth in range(1, 10):
            faulty.fail(errno.ENOSPC, nth, 1)
            assert ask(faulty, fresh, count=count).expect(507).json()["code"] == "disk_full"
            assert not list(faulty.data.glob("*/draft-*"))
        faulty.mend()
        assert ask(faulty, fresh, count=count).expect(200).body == wanted
    finally:
        faulty.mend()
        faulty.stop()
