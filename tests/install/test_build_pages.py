"""The commands of the README, docs/builds.md and docs/cli.md work as printed."""

import subprocess

import pytest

from page_commands import run_page, serving
from results import read_gltf
from service import PROGRAM, ROOT

BUILD = PROGRAM.parent


def fragments_in(path):
    return len(read_gltf(path.read_bytes()))


@pytest.fixture(scope="module")
def builds():
    """The daemon's address, the folder in which the page has run, and the lines that it printed."""
    with serving(BUILD) as (address, folder):
        yield address, folder, run_page(ROOT / "docs/builds.md", folder, address).splitlines()


def test_the_readme():
    """This test runs within the README's own make goals, so of those it only shows that they exist."""
    with serving(BUILD) as (address, folder):
        run_page(ROOT / "README.md", folder, address,
                 prelude=f'make() {{ command make -C "{ROOT}" --dry-run "$@" >/dev/null; }}')
        assert fragments_in(folder / "sample.glb") >= 300


def test_the_page_of_the_client():
    with serving(BUILD) as (address, folder):
        assert "needs no repair" in run_page(ROOT / "docs/cli.md", folder, address)
        assert fragments_in(folder / "out.glb") > 1 and fragments_in(folder / "wall.glb") > 1


def test_curl_makes_the_assets(builds):
    _, folder, lines = builds
    assert fragments_in(folder / "broken/column.glb") > 1
    assert fragments_in(folder / "knot.glb") >= 500
    variants = [(folder / f"boulder-{seed}.glb").read_bytes() for seed in (1, 2, 3)]
    assert len(set(variants)) == 3 and (folder / "again.glb").read_bytes() == variants[0]
    assert any(line.endswith("hit") for line in lines) and "succeeded" in lines


def test_the_make_rule_fails_with_the_reason_and_keeps_the_old_asset(builds):
    _, folder, _ = builds
    (folder / "broken/boulder.glb").write_text("earlier")
    (folder / "boulder.query").write_text("cuont=3\n")
    failed = subprocess.run(["make", "-B", "-f", "assets.mk", "broken/boulder.glb"], cwd=folder, text=True,
                            capture_output=True)
    assert failed.returncode and "cuont" in failed.stderr
    assert (folder / "broken/boulder.glb").read_text() == "earlier" and not list(folder.glob("broken/*.part"))


def test_the_manifest_is_built_once(builds):
    _, folder, lines = builds
    assert [line for line in lines if "failures" in line] == ["0 hits, 3 misses, 0 failures",
                                                              "3 hits, 0 misses, 0 failures"]
    assert all(fragments_in(folder / f"assets/{name}.glb") > 1 for name in ("column", "boulder", "pane"))
