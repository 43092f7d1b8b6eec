"""neon.py BUILD: checks in the disassembly of an ARM64 build that the hot loops use NEON."""

import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

LIB = Path(__file__).resolve().parents[1] / "lib"

# For each loop that has a twin for AVX2: the function that it ends up in, and vector instructions that it must hold.
# `addv` gathers signs, and `smax` and `smaxv` find the greatest lane. A twin that is only for BMI2's shifts has none.
LOOPS = {
    "boolean/pairs": {"cross_nodes": "addv.4s addv.8h"},
    "cell/cell": {"cut_portably": "fmul.2d addv.4s"},
    "cell/diagram": {"build": "fmul.2d addv.4s"},
    "cell/nearby": {"fr_nearby_find": "fmul.4s addv.8h"},
    "cell/poles": {"fr_poles_find": "fmul.4s addv.8h", "fr_poles_cut": "fmul.4s smax.4s smaxv.4s",
                   "fr_wrap_cell": "fmul.4s smax.4s smaxv.4s"},
    "clip/convex": {"fr_convex_make": "fmul.2d fadd.2d"},
    "clip/cull": {"fr_cull": "fmul.4s addv.8h"},
    "clip/mass": {"fr_mass_add": "fmul.2d fadd.2d"},
    "clip/ring": {"fr_rings_clip": "fmul.4s addv.8h"},
    "clip/section": {"fr_sections_find": "fmul.2d addv.4s"},
    "clip/skin": {"fr_skin_add_rings": "fmul.2d fadd.2d"},
    "mesh/bvh": {"code_plainly": "fmul.4s shl.4s"},
    "mesh/shells": {"measure_plainly": "fmul.2d fadd.2d"},
    "read/material/inflate": {"fr_inflater_next": ""},
    "read/material/jpeg_blocks": {"fr_jpeg_blocks_find": ""},
    "read/material/png_rows": {"fr_png_rows_next": "smin.8h tbl.16b"},
    "repair/facets": {"shade_plainly": "fmul.2d fsub.2d"},
    "repair/normals": {"make_facets_plainly": "fmul.2d fsub.2d"},
}


def disassemble(*arguments):
    return subprocess.check_output(["aarch64-linux-gnu-objdump", "--no-show-raw-insn", *arguments], text=True)


def faults(build):
    for source in LIB.rglob("*.c"):
        name = str(source.relative_to(LIB).with_suffix(""))
        if len(re.findall(r"^FR_AVX2 .*_with_avx2\(", source.read_text(), re.MULTILINE)) != len(LOOPS.get(name, {})):
            yield f"LOOPS does not list the hot loops of {name}.c."
    for name, functions in LOOPS.items():
        for function, wanted in functions.items():
            listing = disassemble(f"--disassemble={function}", f"{build}/obj/lib/{name}.o")
            found = Counter(map(".".join, re.findall(r":\t(\w+)\t.*?\bv\d+\.(\d+[bhsd])", listing)))
            print(f"{name}.c: {function} has {found.total()} NEON instructions")
            yield from (f"{function} in {name}.c has no {each}." for each in wanted.split() if each not in found)


if __name__ == "__main__":
    sys.exit("\n".join(faults(sys.argv[1])) or None)
