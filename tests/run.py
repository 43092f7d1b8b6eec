"""Runs the unit programs and the HTTP tests of each build directory named, and adds up their results."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

TESTS = Path(__file__).parent


def run(command, **variables):
    environment = {"UBSAN_OPTIONS": "print_stacktrace=1", **os.environ, **variables}
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          errors="replace")


def run_unit(program, report):
    process = run([program], CK_TAP_LOG_FILE_NAME=report)
    lines = report.read_text(errors="replace").splitlines() if report.exists() else []
    return process, Counter(passed=sum(line.startswith("ok ") for line in lines),
                            failed=sum(line.startswith("not ok ") for line in lines))


def run_pytest(paths, program, report):
    process = run([sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", f"--junitxml={report}",
                   *paths], FRACTURE_TEST_DAEMON=program.resolve().with_name("fractured"))
    counts = Counter()
    for case in ElementTree.parse(report).iter("testcase") if report.exists() else []:
        marks = {child.tag for child in case}
        counts["failed" if marks & {"failure", "error"} else "skipped" if "skipped" in marks else "passed"] += 1
    return process, counts


def run_suite(runner, program):
    with tempfile.TemporaryDirectory() as directory:
        process, counts = runner(program, Path(directory, "report"))
    # A crash, a leak found at exit and a suite without tests all leave no failed test behind.
    if not counts["failed"] and (process.returncode or not counts["passed"]):
        counts["failed"] = 1
    heading = f"{'FAIL' if counts['failed'] else 'ok':4}  {program} ({sum(counts.values())} tests)\n"
    print(heading + (process.stdout if counts["failed"] else ""), end="", flush=True)
    return counts


def read_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", nargs="+", type=Path)
    parser.add_argument("--install", type=Path, metavar="BUILD", help="also run tests/install on this build")
    for flag, pattern in ("--units", "unit/test_*.c"), ("--http", "http/test_*.py"):
        parser.add_argument(flag, nargs="+", metavar="test_NAME", help="only these",
                            default=sorted(source.stem for source in TESTS.glob(pattern)))
    return parser.parse_args()


def main(options):
    http = [TESTS / "http" / f"{name}.py" for name in options.http]
    suites = [(partial(run_pytest, http), build / "fractured") for build in options.builds]
    if options.install:
        suites.append((partial(run_pytest, [TESTS / "install"]), options.install / "deb"))
    suites += [(run_unit, build / "tests" / name) for build in options.builds for name in options.units]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        total = sum(pool.map(lambda suite: run_suite(*suite), suites), Counter())
    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main(read_options()))
