"""Each refusal has the right status and names what is wrong."""

import pytest

from contract import problem
from meshes import U
from service import multipart


@pytest.mark.parametrize("name, value", [
    ("count", 0), ("count", "2.5"), ("count", "many"), ("count", 10**8), ("seed", "1e999"), ("format", "dxf"),
    ("center", "1,2"), ("center", "nan,0,0"), ("sites", "[[1,2]]"), ("sites", "[]"), ("density", -1),
])
def test_a_bad_value_names_its_parameter(daemon, name, value):
    assert problem(daemon.fracture(U, **{name: value}), 400)["parameter"] == name


def test_an_unknown_parameter_gets_the_nearest_name(daemon):
    error = problem(daemon.fracture(U, cuont=5), 400)
    assert (error["code"], error["parameter"]) == ("unknown_parameter", "cuont")
    assert "count" in error["detail"]


def test_a_parameter_of_another_pattern_is_refused(daemon):
    assert problem(daemon.fracture(U, sites="[[0,0,0]]", count=5), 400)["parameter"] == "count"


def test_a_parameter_may_be_given_only_once(daemon):
    form = multipart([("mesh", ("u.obj", U)), ("seed", 1)])
    assert problem(daemon.post("/v1/fracture", *form, seed=2), 400)["parameter"] == "seed"


@pytest.mark.parametrize("body", [b'{"box": [1,1,1]', b'{"box": [1,1,1]} x', b'{"box": [1,1,1], "seed": 1, "seed": 2}'])
def test_doubtful_json_is_refused(daemon, body):
    problem(daemon.fracture(body, {"Content-Type": "application/json"}), 400)


def test_a_job_takes_either_a_mesh_or_a_box(daemon):
    problem(daemon.fracture(count=5), 400)
    problem(daemon.fracture(U, box="1,1,1"), 400)


def test_an_unfinished_form_is_refused(daemon):
    body, headers = multipart([("mesh", ("u.obj", U))])
    problem(daemon.post("/v1/fracture", body[:-30], headers), 400)


@pytest.mark.parametrize("path", ["/v1/fracture", "/v1/meshes"])
def test_a_file_of_another_kind_is_unsupported(daemon, path):
    problem(daemon.post(path, b"\x89PNG\r\n\x1a\n" + bytes(range(256))), 415)


def test_a_damaged_file_names_its_line(daemon):
    detail = problem(daemon.fracture(b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n"), 422)["detail"]
    assert "line 4" in detail.lower()


def test_a_body_over_the_limit_is_too_large(start_daemon):
    daemon = start_daemon("--max-body", "1K")
    daemon.fracture(U).expect(200)
    problem(daemon.fracture(U + b"#" * 1024), 413)


def test_unknown_routes_and_methods(daemon):
    problem(daemon.get("/v1/nothing"), 404)
    reply = daemon.get("/v1/fracture")
    problem(reply, 405)
    assert "POST" in reply.headers["Allow"]
