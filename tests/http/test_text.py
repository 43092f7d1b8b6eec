"""Names and texts as other systems spell them: side files, selectors, recipes and manifests."""

import base64
import json
import struct
import unicodedata
from urllib.parse import quote

import pytest

from client import client
from decoder_files import png
from meshes import TETRAHEDRON, U
from python_client import fc, url_of
from results import read_gltf
from test_cli import TEXTURED, both_ways, tetrahedron_gltf, write

NAME = "tür alt.png"
LOOSE = [unicodedata.normalize("NFD", NAME), NAME.upper(), quote(unicodedata.normalize("NFD", NAME.upper()))]
WORD = "=?utf-8?B?" + base64.b64encode(NAME.encode()).decode() + "?="
OBJ, MTL = TEXTURED.format("m.mtl"), f"newmtl clay\nmap_Kd {NAME}\n"
ENCODINGS = ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
JSON = {"Content-Type": "application/json"}


def post(daemon, *parts, count=2):
    """Each part is the rest of its Content-Disposition, and its content."""
    body = b"".join(f"--b\r\nContent-Disposition: form-data; {words}\r\n\r\n".encode()
                    + (content.encode() if isinstance(content, str) else content) + b"\r\n" for words, content in parts)
    return daemon.fracture(body + b"--b--\r\n", {"Content-Type": "multipart/form-data; boundary=b"},
                           format="glb", **({"count": count} if count else {}))


def textured(daemon, *images):
    return post(daemon, ("name=mesh", OBJ), ("name=file; filename=m.mtl", MTL),
                *((f"name=file; {words}", content) for words, content in images))


@pytest.mark.parametrize("words", [*(f'filename="{name}"' for name in [quote(NAME), WORD, *LOOSE]),
                                   f"filename*=UTF-8'de'{quote(NAME)}",
                                   f"filename=\"{WORD}\"; filename*=utf-8''{quote(NAME)}",
                                   f"filename*=utf-8''{quote(NAME)}; filename=\"t_r alt.png\""])
def test_a_side_file_is_matched_however_its_name_is_sent(daemon, words):
    assert png() in textured(daemon, (words, png())).expect(200).body


def test_a_zero_byte_in_an_extended_name_is_refused(daemon):
    assert b"zero byte" in textured(daemon, ("filename*=utf-8''a%00.png", png())).expect(400).body


@pytest.mark.parametrize("best", [NAME, quote(NAME)])
def test_the_closest_name_wins(daemon, best):
    loose = [(f'filename="{name}"', b"no image") for name in LOOSE]
    body = textured(daemon, *loose[:2], (f'filename="{best}"', png()), loose[2]).expect(200).body
    assert png() in body and b"ambiguous" not in body


def test_two_loose_matches_are_ambiguous(daemon):
    body = textured(daemon, *((f'filename="{name}"', png()) for name in LOOSE[:2])).expect(200).body
    assert png() not in body and b"ambiguous_file" in body and all(name.encode() in body for name in LOOSE[:2])
    body = post(daemon, ("name=mesh", OBJ), ("name=file; filename=M.mtl", MTL), ("name=file; filename=m.MTL", MTL),
                (f'name=file; filename="{NAME}"', png())).expect(200).body
    assert png() not in body and b"ambiguous_file" in body
    points = struct.pack("<12f12I", *TETRAHEDRON["positions"], *TETRAHEDRON["indices"])
    refusal = post(daemon, ("name=mesh", json.dumps(tetrahedron_gltf("a.bin"))), ("name=file; filename=A.bin", points),
                   ("name=file; filename=a.BIN", points))
    assert b"ambiguous_file" in refusal.expect(422).body


@pytest.mark.parametrize("name", [quote(NAME), *LOOSE])
def test_the_client_finds_files_by_the_same_rules(tmp_path, daemon, name):
    write(tmp_path, {"m.obj": OBJ, "m.mtl": MTL.replace(NAME, "größe\\" + NAME), f"GRO\u0308SSE/{name}": png()})
    result, warnings = both_ways(tmp_path, daemon, "m.obj", "--count", 2)
    assert png() in result and warnings == ""


def test_python_sends_files_as_they_lie_on_disk(tmp_path, daemon):
    write(tmp_path, {"m.obj": OBJ, "M.MTL": MTL, LOOSE[2]: png(),
                     "rules.json": '[{"select": "CLAY", "count": 3}]'.encode("utf-16")})
    result = fc.Client(url_of(daemon)).fracture(tmp_path / "m.obj", [tmp_path / "M.MTL", tmp_path / LOOSE[2]],
                                                parts=tmp_path / "rules.json", format="glb")
    assert png() in result.data and result.report["fragments"] == 3


def test_the_client_takes_neither_of_two_loose_matches(tmp_path, daemon):
    write(tmp_path, {"m.obj": OBJ, "m.mtl": MTL, LOOSE[0]: png(), LOOSE[1]: png()})
    result, warnings = both_ways(tmp_path, daemon, "m.obj", "--count", 2)
    assert png() not in result and warnings.count("ambiguous") == 1


@pytest.mark.parametrize("name, glob, status", [
    ("Tu\u0308r_1", "node:TÜR*", 200), ("TÜR", "tu\u0308r", 200), ("Tu\u0308r", "node:t?r", 200),
    ("Straße", "STRASSE", 200), ("Straße", "stra?e", 200), ("\u1112\u1161\u11ab", "한", 200),
    ("Tu\u0308r", "tu*", 422), ("Tür", "tur", 422)])
def test_selectors_ignore_case_and_form(daemon, name, glob, status):
    mesh = f"o {name}\n" + OBJ.split("\n", 1)[1]
    daemon.fracture(mesh.encode(), count=2, only=glob).expect(status)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_recipes_and_rules_are_decoded_as_meshes_are(tmp_path, daemon, encoding):
    rules = [{"select": "part:0", "count": 3}]
    recipe = json.dumps({"mesh": TETRAHEDRON, "name": "Tür 🧱", "parts": rules}, ensure_ascii=False)
    for headers in {}, JSON:
        assert (daemon.fracture(recipe.encode(encoding), headers).expect(200).body
                == daemon.fracture(recipe.encode(), headers).expect(200).body)
    daemon.fracture(json.dumps(TETRAHEDRON).encode(encoding), JSON).expect(200)
    assert (post(daemon, ("name=mesh", OBJ), ("name=parts", json.dumps(rules).encode(encoding))).expect(200).body
            == post(daemon, ("name=mesh", OBJ), ("name=parts", json.dumps(rules))).expect(200).body)
    write(tmp_path, {"u.obj": U, "r.json": '{"name": "Tür 🧱"}'.encode(encoding)})
    assert "Tür 🧱".encode() in both_ways(tmp_path, daemon, "u.obj", "--recipe", "r.json")[0]


def test_long_utf16_keeps_every_character(daemon):
    """A pair of surrogates lies across each boundary between the steps of the conversion."""
    text = "#" + " " * 9 + "🧱" * 40000 + "\no 扉\n" + OBJ.split("\n", 1)[1]
    daemon.fracture(text.encode("utf-16"), count=2, only="扉").expect(200)


def test_binary_stl_may_have_utf16_in_its_header(daemon):
    points = [TETRAHEDRON["positions"][3 * index + k] for index in TETRAHEDRON["indices"] for k in range(3)]
    facets = b"".join(struct.pack("<12x9fH", *points[at:at + 9], 0xdc00) for at in range(0, 36, 9))
    daemon.fracture(struct.pack("<80sI", "Exported model".encode("utf-16"), 4) + facets, count=2).expect(200)


@pytest.mark.parametrize("text, place, found", [
    ('\ufeff{"count": five}'.encode(), "line 1, column 11", "Found `five}`."),
    ('{\r"seed": 1,\r\n “count”: 5\n}'.encode("utf-16"), "line 3, column 2", "`“count”: 5`, which starts with U+201C."),
    (b'{"name": "T\xfcr"}', "line 1, column 12", "Found the byte 0xFC."),
    (b'{"name": "a\n}', "line 1, column 12", "Found a line break, U+000A."),
    (b'{"count": 5', "line 1, column 12", "Found the end of the text.")])
def test_a_json_error_gives_its_place_and_the_text_there(tmp_path, daemon, text, place, found):
    write(tmp_path, {"u.obj": U, "r.json": text})
    messages = [json.loads(daemon.fracture(text).expect(400).body)["detail"],
                client(tmp_path, "u.obj", "-o", "out.glb", "--recipe", "r.json", status=2)[1],
                client(tmp_path, "build", "r.json", status=2)[1]]
    assert all(place in message and found in message for message in messages), messages


def test_a_manifest_takes_backslashes(tmp_path):
    asset = {"mesh": "props\\m.obj", "files": ["maps\\" + NAME], "output": ".\\out\\m.glb", "sites": "props\\s.csv"}
    write(tmp_path, {"props/m.obj": OBJ, "props/m.mtl": MTL, "maps/" + NAME: png(), "props/s.csv": "0,0,0\n1,0,0\n",
                     "assets.json": json.dumps({"assets": [asset]}).encode("utf-16"),
                     "single.json": r'{"assets": [{"mesh": "props/m.obj", "output": "out\rock.glb"}]}'})
    client(tmp_path, "build", "assets.json")
    assert png() in (tmp_path / "out/m.glb").read_bytes()
    assert "write a backslash as" in client(tmp_path, "build", "single.json", status=2)[1]


@pytest.mark.parametrize("comment", ["# columns: z, y, x", "// Fields: z y x"])
def test_a_labelled_comment_gives_the_order_of_a_site_list(daemon, comment):
    def volumes(sites):
        body = post(daemon, ("name=mesh", U), ("name=sites", sites), count=None).expect(200).body
        return [fragment.volume for fragment in read_gltf(body)]
    rows = "0.1,0.2,0.9\n0.8,0.2,0.3\n"
    assert volumes(f"{comment}\n{rows}") == volumes(f"z,y,x\n{rows}") != volumes(rows)
