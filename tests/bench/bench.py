"""Measures the daemon beside other tools and prints Markdown tables. docs/performance.md gives the method."""

import argparse
import os
import platform
import re
from pathlib import Path

from groups import GROUPS, Plan

PAGE = Path(__file__).resolve().parents[2] / "docs" / "performance.md"


def mesh_argument(text):
    path, _, count = text.rpartition(":")
    if not (count.isdecimal() and int(count) > 0 and Path(path).is_file()):
        raise argparse.ArgumentTypeError(f"{text} is not a file and its number of cells, as in statue.obj:300")
    return Path(path), int(count)


def folder_argument(text):
    paths = sorted(Path(text).glob("*.glb"))
    if not paths:
        raise argparse.ArgumentTypeError(f"{text} is not a folder with GLB files")
    return paths


def read_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=list(GROUPS), help="by default all")
    parser.add_argument("--meshes", nargs="*", type=mesh_argument, default=[], metavar="PATH:COUNT",
                        help="files in place of the generated meshes of manifold, threads, reseed and overlaps")
    parser.add_argument("--props", type=folder_argument, default=[], metavar="FOLDER",
                        help="GLB files in place of the generated props of the groups that have some")
    parser.add_argument("--quick", action="store_true", help="tiny cases, which only show that everything works")
    parser.add_argument("--write", nargs="?", type=Path, const=PAGE, metavar="PAGE",
                        help="replace the groups' tables in PAGE, by default docs/performance.md")
    options = parser.parse_args()
    if options.quick and options.write and options.write.resolve() == PAGE:
        parser.error("the figures of --quick mean nothing; leave out --quick or --write")
    for name in ["hardware", *options.groups] if options.write else []:
        if not (options.write.is_file() and section(name).search(options.write.read_text())):
            parser.error(f"{options.write} lacks the lines <!-- bench {name} --> and <!-- end -->")
    return options


def hardware():
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (f"Measured on {len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()} with "
            f"{memory:.0f} GiB of memory, under {platform.freedesktop_os_release()['PRETTY_NAME']}.")


def table_lines(rows):
    for number, row in enumerate(rows):
        yield "| " + " | ".join(row) + " |"
        if number == 0:
            yield "|" + " --- |" * len(row)


def section(name):
    return re.compile(f"(?<=<!-- bench {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)


def report(name, lines, page):
    """Prints each line as it comes, and then puts them all in the page."""
    print(f"\n{name}")
    text = ""
    for line in lines:
        print(line, flush=True)
        text += line + "\n"
    if page:
        page.write_text(section(name).sub(lambda _: f"\n{text}\n", page.read_text(), count=1))


def main(options):
    plan = Plan(options.quick, options.meshes, options.props)
    report("hardware", [hardware()], options.write)
    for name in options.groups:
        report(name, table_lines(GROUPS[name](plan)), options.write)


if __name__ == "__main__":
    main(read_options())
