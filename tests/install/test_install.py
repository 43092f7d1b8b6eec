"""What `make install` and `make deb` give works outside the checkout. Nothing is written outside temporary folders."""

import gzip
import json
import os
import re
import shutil
import subprocess
import zipfile

import pytest

from decoder_files import fbx
from page_commands import run_page
from results import check_fragments, read_gltf
from service import PROGRAM, ROOT, Daemon

BUILD = PROGRAM.parent
VERSION = re.search(r'#define FR_VERSION "(.*)"', (ROOT / "lib/include/fracture.h").read_text())[1]
SONAME = f"libfracture.so.{VERSION.split('.')[0]}"
ENVIRONMENT = {name: value for name, value in os.environ.items()
               if not name.startswith(("MAKE", "MFLAGS", "FRACTURE")) and name not in ("DESTDIR", "LIBDIR", "UNITDIR")}


def run(*words, **options):
    return subprocess.run(words, **{"env": ENVIRONMENT, "check": True, "stdout": subprocess.PIPE, **options}).stdout


def make(*words):
    run("make", "-C", ROOT, f"BUILD={os.path.relpath(BUILD, ROOT)}", *words, umask=0o077)


def files_below(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def check_cube(glb, count):
    fragments = read_gltf(glb)
    assert len(fragments) == count
    check_fragments(fragments, 1)


@pytest.fixture(scope="module")
def package():
    make("deb")
    return BUILD / f"fracture_{VERSION}_{run('dpkg', '--print-architecture', text=True).strip()}.deb"


@pytest.fixture(scope="module", params=["install", "deb"])
def installed(request, tmp_path_factory):
    """The prefix, and the variables with which programs and libraries are found in it."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "install":
        make("install", f"PREFIX={folder}")
        prefix, variables = folder, {}
    else:
        run("dpkg-deb", "-x", request.getfixturevalue("package"), folder)
        prefix, variables = folder / "usr", {"PKG_CONFIG_SYSROOT_DIR": str(folder)}
    [library] = prefix.rglob(SONAME)
    return prefix, variables | {"PKG_CONFIG_LIBDIR": str(library.parent / "pkgconfig"),
                                "LD_LIBRARY_PATH": str(library.parent)}


def test_the_programs_break_an_fbx(installed, tmp_path, monkeypatch):
    prefix, _ = installed
    monkeypatch.chdir(tmp_path)
    daemon = Daemon(tmp_path, program=prefix / "bin/fractured").start()
    try:
        served = daemon.fracture(fbx(), count=5, format="glb").expect(200).body
        check_cube(served, 5)
        (tmp_path / "cube.fbx").write_bytes(fbx())
        (tmp_path / "linked").symlink_to(prefix / "bin/fracture")
        for client, flags in [(prefix / "bin/fracture", ["--server", f"http://127.0.0.1:{daemon.port}"]),
                              (prefix / "bin/fracture", []), (tmp_path / "linked", [])]:
            run(client, "cube.fbx", "-o", "cube.glb", "--count", "5", *flags, env={})
            assert (tmp_path / "cube.glb").read_bytes() == served
            (tmp_path / "cube.glb").unlink()
    finally:
        daemon.stop()


def test_the_example_of_the_library_page_runs(installed, tmp_path):
    _, variables = installed
    (tmp_path / "build").mkdir()
    shutil.copy(BUILD / "sample.obj", tmp_path / "build")
    printed = run_page(ROOT / "docs/library.md", tmp_path, variables=variables)
    masses = [float(mass) for mass in re.findall(r"^fragment \d+: ([\d.]+) kg", printed, re.MULTILINE)]
    assert len(masses) == 8 and sum(masses) == pytest.approx(1000 * 4 / 3, abs=0.5)
    assert re.search(r"^bond \d+-\d+: ", printed, re.MULTILINE)
    assert len(read_gltf((tmp_path / "shattered.glb").read_bytes())) >= 40
    assert f"[{SONAME}]" in run("readelf", "-d", tmp_path / "shatter", text=True)
    assert "libfracture" not in run("readelf", "-d", tmp_path / "shatter-static", text=True)

    shared = run(tmp_path / "shatter", input=fbx(), env=variables)
    check_cube(shared, 40)
    assert run(tmp_path / "shatter-static", input=fbx(), env={}) == shared
    refused = subprocess.run(tmp_path / "shatter", input=b"no mesh", env=variables, capture_output=True)
    assert (refused.returncode, refused.stdout) == (1, b"") and refused.stderr


def test_a_staged_install_records_only_the_prefix_and_uninstalls(tmp_path):
    stage, prefix = tmp_path / "a stage", tmp_path / "prefix"
    make("install", f"DESTDIR={stage}", f"PREFIX={prefix}")
    staged = stage / prefix.relative_to("/")
    assert not prefix.exists()
    assert files_below(staged) == {
        "bin/fracture", "bin/fractured", "libexec/fracture/fracture-decode", "include/fracture.h",
        "include/fracture_geometry.h",
        "lib/libfracture.a", "lib/libfracture.so", f"lib/{SONAME}", f"lib/libfracture.so.{VERSION}",
        "lib/pkgconfig/fracture.pc", "lib/systemd/system/fractured.service",
        "share/doc/fracture/LICENSE", "share/doc/fracture/NOTICE"}
    assert all(path.stat().st_mode & 0o004 for path in staged.rglob("*"))
    assert f"\nExecStart={prefix}/bin/fractured " in (staged / "lib/systemd/system/fractured.service").read_text()
    module = staged / "lib/pkgconfig/fracture.pc"
    assert run("pkg-config", "--cflags", "--libs", module.name[:-3], text=True,
               env=ENVIRONMENT | {"PKG_CONFIG_LIBDIR": str(module.parent)}).split() == [
        f"-I{prefix}/include", f"-L{prefix}/lib", "-lfracture"]

    (staged / "bin/other").touch()
    make("uninstall", f"DESTDIR={stage}", f"PREFIX={prefix}")
    assert files_below(staged) == {"bin/other"}


def test_a_relative_prefix_is_refused(tmp_path):
    with pytest.raises(subprocess.CalledProcessError):
        make("install", f"DESTDIR={tmp_path}/", "PREFIX=here")
    assert not files_below(tmp_path)


def test_the_package_names_its_dependencies_and_belongs_to_root(package):
    depends = run("dpkg-deb", "--field", package, "Depends", text=True)
    for library in "libc6 (>= ", "libcurl", "libmicrohttpd", "libassimp", "libmeshoptimizer", "libutf8proc":
        assert library in depends
    assert "-dev" not in depends
    listing = run("dpkg-deb", "--contents", package, text=True)
    assert {tuple(line.split()[:2]) for line in listing.splitlines()} == {
        (mode, "root/root") for mode in ("drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--", "lrwxrwxrwx")}
    assert " ./lib/systemd/system/fractured.service" in listing


def test_the_licence_and_the_notices_are_installed(installed):
    prefix, _ = installed
    shipped = "".join(path.read_text() for path in (prefix / "share/doc/fracture").iterdir())
    assert "The Fracture authors" in shipped
    assert (ROOT / "LICENSE").read_text() in shipped and (ROOT / "NOTICE").read_text() in shipped


def test_the_package_has_its_licences_where_slim_images_keep_them(package):
    assert re.findall(r"/doc/fracture/(.+)", run("dpkg-deb", "--contents", package, text=True)) == ["copyright"]


@pytest.mark.parametrize("program", ["fracture", "fractured"])
def test_a_man_page_has_every_flag(package, program, tmp_path):
    run("dpkg-deb", "-x", package, tmp_path)
    page = gzip.decompress((tmp_path / f"usr/share/man/man1/{program}.1.gz").read_bytes()).decode().replace("\\-", "-")
    flags = set(re.findall(r"--\w[\w-]*", run(BUILD / program, "--help", text=True)))
    assert f".TH {program.upper()} " in page and "--version" in flags
    assert set(re.findall(r"--\w[\w-]*", page)) >= flags


def test_each_package_of_the_playground_has_a_notice():
    packages = json.loads((ROOT / "clients/package-lock.json").read_text())["packages"]
    bundled = [path.rpartition("node_modules/")[2] for path, entry in packages.items()
               if "node_modules/" in path and not entry.keys() & {"dev", "devOptional", "link"}]
    headings = re.findall(r"^(.+?)(?:\.js)?\n=+$", (ROOT / "NOTICE").read_text(), re.MULTILINE)
    assert bundled and set(bundled) <= set(headings)


def test_the_add_on_carries_the_licence():
    make("addon")
    with zipfile.ZipFile(BUILD / "fracture_blender.zip") as archive:
        assert archive.read("fracture_blender/LICENSE") == (ROOT / "LICENSE").read_bytes()
