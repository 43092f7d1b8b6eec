"""Repaired meshes that stay in memory between jobs."""

from concurrent.futures import ThreadPoolExecutor

from meshes import U
from service import multipart

FRESH = {"Cache-Control": "no-cache"}
SHEET = b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n"


def counts(daemon):
    figures = daemon.metrics()
    return figures["prepared_hits_total"], figures["prepared_misses_total"]


def held(daemon):
    return int(daemon.metrics()["prepared_bytes"])


def variant(number):
    return U + b"# %d\n" % number


def test_other_recipes_share_a_mesh_and_get_the_same_bytes(start_daemon):
    daemon = start_daemon("--workers", 3)
    stored = daemon.post("/v1/meshes", U).expect(201).json()["sha256"]
    with ThreadPoolExecutor(6) as pool:
        bodies = list(pool.map(lambda seed: daemon.fracture(U, seed=seed).expect(200).body, range(12)))
    bodies.append(daemon.post_json("/v1/fracture", {"mesh": stored, "seed": 12}).expect(200).body)
    assert counts(daemon) == (13, 1)
    assert bodies == [daemon.fracture(U, FRESH, seed=seed).expect(200).body for seed in range(13)]
    assert counts(daemon) == (13, 1)


def test_no_cache_and_a_capacity_of_zero_keep_nothing(start_daemon):
    for flags, headers in [((), FRESH), (("--prepared-memory", 0), None)]:
        daemon = start_daemon(*flags)
        for seed in range(2):
            daemon.fracture(U, headers, seed=seed).expect(200)
        assert counts(daemon)[0] == held(daemon) == 0


def test_what_repair_reads_keeps_meshes_apart(start_daemon):
    daemon = start_daemon()
    for parameters, status in [({}, 200), ({"thickness": 0.1}, 200), ({"thickness": 0.2}, 200),
                               ({"repair": "none"}, 422), ({"thickness": 1000}, 422)]:
        for seed in range(2):
            reply = daemon.fracture(SHEET, seed=seed, **parameters).expect(status)
            assert reply.body == daemon.fracture(SHEET, FRESH, seed=seed, **parameters).body
    assert counts(daemon) == (3, 7)


def test_side_files_keep_meshes_apart(start_daemon):
    daemon = start_daemon()
    for color in (b"1 0 0", b"0 1 0"):
        fields = [("mesh", ("u.obj", b"mtllib u.mtl\nusemtl a\n" + U)), ("file", ("u.mtl", b"newmtl a\nKd " + color))]
        daemon.post("/v1/fracture", *multipart(fields)).expect(200)
    assert counts(daemon) == (0, 2)


def test_the_least_recently_used_goes_first(start_daemon):
    probe = start_daemon()
    probe.fracture(variant(0)).expect(200)
    size = held(probe)
    daemon = start_daemon("--prepared-memory", 2 * size)
    hits = []
    for seed, number in enumerate([0, 1, 0, 2, 0, 1]):
        daemon.fracture(variant(number), seed=seed).expect(200)
        hits.append(counts(daemon)[0])
    assert hits == [0, 0, 1, 1, 2, 2] and held(daemon) == 2 * size > 0


def test_idle_meshes_give_way_to_a_job(start_daemon):
    daemon = start_daemon("--workers", 1, "--total-job-memory", "4M")
    for number in range(3):
        daemon.fracture(variant(number), count=2).expect(200)
    before = held(daemon)
    too_many = (5 << 20) * 3 // before
    for number in range(3, too_many):
        daemon.fracture(variant(number), count=2).expect(200)
    full = held(daemon)
    assert before < full <= 4 << 20 and full < before / 3 * too_many
    daemon.fracture(box="1,1,1", count=1000).expect(200)
    assert held(daemon) < full
