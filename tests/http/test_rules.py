"""The rules that the parameters' schemas publish predict which recipes the library refuses."""

import itertools
import math
import random

# Values that are each valid alone. They include defaults, and both sides of each limit.
VALUES = {
    "format": ["gltf", "glb", "json", "obj", "usdz", "zip"], "layout": ["nodes", "merged", "bodies", "ucx"],
    "cells": ["solid", "triangle"], "hulls": [16, 4], "friction": [0.5], "restitution": [0],
    "count": [50, 7], "radius": [1], "steps": [0, 2], "step_noise": [0.05, 0.5], "points": [[[0, 0, 0]]],
    "rings": [6, 10**6], "spokes": [10, 11], "jitter": [0.3], "divisions": [[1000, 1000, 10], [1000, 1000, 11]],
    "sites": [[[0, 0, 0]], [[0, 0, 0], [1, 1, 1]]], "weights": [[1], [1, 2]], "brick": [[1, 1, 1]],
    "planes": [[[1, 0, 0, 0]]], "stretch": [[1, 125, 1], [1, 1000, 1], [1, 1001, 1]], "grain": ["auto"],
    "size_variation": [0, 0.5], "relax": [1], "splinters": [0, 0.5],
    "min_distance": [0.1], "roughness": [0, 0.1], "roughness_size": [1], "levels": [[], [{"count": 2}]],
    "physics": [False, True], "hull_vertices": [32, 8], "hinges": [False, True], "debris": [0.1, 0.5],
    "animate": ["none", "explode", "peel"], "force": [2], "duration": [1], "gravity": [[0, -9.81, 0], [1, 0, 0]],
    "floor": [0], "rebuild": [False, True], "box": [[1, 1, 1]], "unit": [1, 0.01], "up": ["y", "z"],
    "crater": [0, 0.5], "chipping": [0.5], "gap": [0, 0.01], "cutter": ["a.obj"],
    "stencil": ["a.png"],
}


def holds(condition, schemas, given, values):
    name, limit = condition["parameter"], condition.get("limit")
    value, other = values[name], values.get(condition.get("other"))
    is_default = value == schemas[name].get("default") or value == []
    return {
        "default": lambda: is_default,
        "changed": lambda: not is_default,
        "given": lambda: name in given,
        "absent": lambda: name not in given,
        "one_of": lambda: value in condition["values"],
        "product_above": lambda: (value * other if other else math.prod(value or [0])) > limit,
        "ratio_above": lambda: max(value) > limit * min(value),
        "length_differs": lambda: len(value or []) != len(other or []),
    }[condition["is"]]()


def broken_rules(schemas, given):
    """Each as its code, its parameter and its place among that parameter's rules."""
    values = {name: schema.get("default") for name, schema in schemas.items()} | given
    selected = [schema["x-selects"] for name, schema in schemas.items() if name in given and "x-selects" in schema]
    pattern = given.get("pattern", (selected or [values["pattern"]])[0])
    for name, schema in schemas.items():
        if name not in given and "x-implied-by" in schema and holds(schema["x-implied-by"], schemas, given, values):
            values[name] = True
    for name, schema in schemas.items():
        is_taken = pattern in schema.get("x-patterns", [pattern])
        if name in given and not is_taken:
            yield "conflicting_parameter", name, "x-patterns"
        if name not in given and is_taken and schema.get("x-needed"):
            yield "missing_parameter", name, "x-needed"
        for place, rule in enumerate(schema.get("x-rules", [])):
            if all(holds(condition, schemas, given, values) for condition in rule["when"]):
                yield rule["code"], name, place


def recipes(schemas):
    """Every combination of values for the parameters of each rule, and then random recipes."""
    for schema in schemas.values():
        pattern = schema.get("x-patterns", ["uniform"])[0]
        needed = [name for name, each in schemas.items() if each.get("x-needed") and pattern in each["x-patterns"]]
        for rule in schema.get("x-rules", []):
            names = {each[key] for each in rule["when"] for key in ("parameter", "other") if key in each} | {*needed}
            for values in itertools.product(*([None, *VALUES[name]] for name in sorted(names))):
                yield {"pattern": pattern} | {name: v for name, v in zip(sorted(names), values) if v is not None}
    chance, choices = random.Random(1), VALUES | {"pattern": schemas["pattern"]["enum"]}
    drawn = [name for name in VALUES if name != "box"]
    for _ in range(300):
        names = chance.sample(drawn, chance.randrange(4)) + ["pattern"] * chance.randrange(2)
        yield {name: chance.choice(choices[name]) for name in names}


def test_the_published_rules_predict_every_refusal(daemon):
    schemas = daemon.get("/openapi.json").json()["components"]["schemas"]["Parameters"]["properties"]
    accepted, sole_causes = 0, set()
    for given in recipes(schemas):
        broken = list(broken_rules(schemas, given))
        # The mesh is not stored, so a sound recipe is refused for that, and only a box is ever cut.
        source, sound = ({}, (None, None)) if "box" in given else ({"mesh": "0" * 64}, ("mesh_not_found", "mesh"))
        answer = daemon.post_json("/v1/fracture", given | source).json()
        expected = [rule[:2] for rule in broken] or [sound]
        assert (answer.get("code"), answer.get("parameter")) in expected, given
        accepted += not broken
        sole_causes.update(broken if len(broken) == 1 else [])
    assert accepted > 200
    assert sole_causes >= {(rule["code"], name, place) for name, schema in schemas.items()
                           for place, rule in enumerate(schema.get("x-rules", []))}
