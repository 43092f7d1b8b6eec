"""The tables of error and warning codes in docs/api.md, against the source."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
CODE = r'"([a-z][a-z0-9_]*)"'
ARGUMENTS = r'[^";{}]*?'

# The ways in which the source states a code. A new one needs a pattern here, or its codes count as gone.
ERRORS = {
    ("lib", "server"): [
        rf"FR_ERR_\w+, {CODE}",
        rf"REFUSE\(context, {CODE}",
        rf"problem_set\({ARGUMENTS}{CODE}",
        rf'(?:fr_ply_fail|refuse)\((?:ply|self), {CODE}, "',
        r'#define \w+ "([a-z]+_[a-z_]+)"',
        r'"(\w+_parameter)", "',  # The table of rules.
        r'\{"\w+", "(mesh_\w+)"',  # The table of defects.
    ],
    ("clients/python/fracture_client",): [r'(?:Error|Timeout|Cancelled)\(.{0,200}?, "([a-z]+_[a-z_]+)"',
                                          rf'"code": {CODE}'],
    ("clients/js/src",): [rf"(?:code: |failure\(){CODE}"],
}
WARNINGS = {
    ("lib",): [
        rf"warn\({ARGUMENTS}{CODE}",
        r'\{"([a-z]+_[a-z_]+)", "(?:mesh_|[A-Z])',  # The tables of defects and of OBJ's warnings.
        rf"\.repair = {CODE}",
        r'"(overlaps_\w+)"',
    ],
}


def in_source(ways):
    codes = set()
    for folders, patterns in ways.items():
        for path in (path for folder in folders for path in (ROOT / folder).rglob("*.[chpt]*")):
            if path.suffix in (".c", ".h", ".py", ".ts") and path.name != "metrics.c":
                text = " ".join(path.read_text().split()).replace("( ", "(")
                codes.update(code for pattern in patterns for code in re.findall(pattern, text))
    return codes


def in_table(heading):
    section = (ROOT / "docs/api.md").read_text().split(f"# {heading}\n")[1].split("\n#")[0]
    codes = [code for cell in re.findall(r"^\| (`.*?) \|", section, re.M) for code in re.findall(r"`(\w+)`", cell)]
    assert len(codes) == len(set(codes))
    return set(codes)


def test_the_table_has_exactly_the_error_codes():
    assert in_table("Errors") == in_source(ERRORS)


def test_the_table_has_exactly_the_warning_codes():
    assert in_table("Warnings") == in_source(WARNINGS)
