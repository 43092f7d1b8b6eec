"""The groups of cases. Each yields the heading of its table, then its rows."""

import math
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import compounds
import hosts
import ours
import peers
import solids
from meshes import boxes

CUBE = solids.box("cube", 1, 1, 1)
PANE = solids.box("pane, 2 × 2 × 0.01", 2, 2, 0.01)
SLAB = solids.box("slab", 2, 2, 0.5)

GROWTH_PATTERNS = {
    "uniform": {},
    "clustered at a point": {"pattern": "impact", "radius": 0.02},
    "clustered along a line": {"pattern": "curve", "points": [[-1, -1, 0], [1, 1, 0]], "radius": 0.01},
    "Delaunay": {"cells": "triangle"},
}


@dataclass
class Plan:
    """`files` holds pairs of a path and a number of cells, and `prop_paths` only paths."""
    quick: bool
    files: list
    prop_paths: list

    def size(self, full, quick):
        return quick if self.quick else full

    def runs(self, full):
        return self.size(full, 1)

    def meshes(self, daemon):
        """Pairs of a solid and its number of cells."""
        if self.files:
            return [(ours.load(daemon, path), count) for path, count in self.files]
        sizes = self.size([(6_000, 1_000), (30_000, 300), (100_000, 100)], [(2_000, 20)])
        return [(solids.torus(triangles), count) for triangles, count in sizes]

    def props(self):
        """Pairs of a name and a file."""
        return [(path.name, path.read_bytes()) for path in self.prop_paths] or solids.props()

    def largest_mesh(self, daemon):
        return max(self.meshes(daemon), key=lambda case: len(case[0].triangles))


def figure(value):
    """Three significant digits, without an exponent."""
    return f"{value:,.{0 if value >= 99.95 else 1 if value >= 9.995 else 2}f}"


def duration(seconds):
    return f"{figure(seconds)} s" if seconds >= 1 else f"{figure(1000 * seconds)} ms"


def times(ratio):
    return figure(ratio) + "×"


def size(count):
    return f"{figure(count / 1e6)} MB" if count >= 1e6 else f"{figure(count / 1e3)} kB"


def comparison(peer_name, cases, run_peer, runs):
    yield "Mesh", "Cells", "`cut`", "Request", peer_name, "Its result", "`cut` is faster", "Request is faster"
    with ours.running() as daemon:
        for solid, count in cases(daemon):
            run = ours.best(daemon, solid, runs, count=count)
            peer = run_peer(solid, run.sites)
            yield (str(solid), f"{count:,}", duration(run.cut), duration(run.whole), duration(peer.seconds),
                   peer.verdict, times(peer.seconds / run.cut), times(peer.seconds / run.whole))


def manifold(plan):
    return comparison(f"Manifold {peers.manifold_version()}", plan.meshes,
                      lambda solid, sites: peers.manifold(solid, sites, plan.runs(2)), plan.runs(7))


def blender(plan):
    case = solids.torus(plan.size(2_000, 200)), plan.size(50, 5)
    return comparison(f"Blender {peers.package_version('blender')}", lambda _: [case], peers.blender, plan.runs(7))


def voro(plan):
    yield ("Box", "Cells", "`cut`", "Request", f"voro++ {peers.package_version('voro++-dev')}", "Its result",
           "`cut` / voro++", "Request / voro++", "Result", "Peak memory / result")
    count = plan.size(30_000, 500)
    for box in CUBE, PANE:
        with ours.running() as daemon:
            run = ours.best(daemon, box, plan.runs(3), count=count)
            memory = ours.peak_memory(daemon)
        peer = peers.voro(box, run.sites, plan.runs(3))
        yield (str(box), f"{count:,}", duration(run.cut), duration(run.whole), duration(peer.seconds), peer.verdict,
               figure(run.cut / peer.seconds), figure(run.whole / peer.seconds), size(run.size),
               figure(memory / run.size))


def growth(plan):
    count = plan.size(4_000, 20)
    yield "Pattern", f"{count:,} sites", f"{10 * count:,} sites", "Growth"
    with ours.running() as daemon:
        for name, parameters in GROWTH_PATTERNS.items():
            few, many = (ours.best(daemon, SLAB, plan.runs(3), count=sites, **parameters).whole
                         for sites in (count, 10 * count))
            yield name, duration(few), duration(many), times(many / few)


def threads(plan):
    yield "Mesh", "Cells", "`cut`, one worker", "`cut`, two workers", "Gain"
    count = plan.size(10_000, 50)
    with ours.running(1) as single, ours.running(2) as double:
        solid, _ = plan.largest_mesh(single)
        one, two = (ours.best(daemon, solid, plan.runs(5), count=count).cut for daemon in (single, double))
    yield str(solid), f"{count:,}", duration(one), duration(two), times(one / two)


def reseed(plan):
    yield "Mesh", "Cells", "`cut`, afresh", "`cut`, another seed", "Request, afresh", "Request, another seed"
    with ours.running() as daemon:
        solid, count = plan.largest_mesh(daemon)
        fresh = ours.best(daemon, solid, plan.runs(5), count=count)
        ours.send(daemon, solid, reuse=True, count=count, seed=1)
        later = [ours.best(daemon, solid, 1, reuse=True, count=count, seed=2 + run) for run in range(plan.runs(5))]
    yield (str(solid), f"{count:,}", duration(fresh.cut), duration(min(run.cut for run in later)),
           duration(fresh.whole), duration(min(run.whole for run in later)))


def props(plan):
    yield "Mesh", "Cells", "Jobs", "Clients", "Jobs a second"
    solid, count, jobs, clients = solids.torus(500), 30, plan.size(1_000, 8), 4
    with ours.running() as daemon, ThreadPoolExecutor(clients) as pool:
        start = time.perf_counter()
        replies = list(pool.map(lambda seed: ours.send(daemon, solid, count=count, seed=seed)[0], range(jobs)))
        seconds = time.perf_counter() - start
    for reply in replies:
        ours.checked(reply.body, solid)
    yield str(solid), str(count), f"{jobs:,}", str(clients), figure(jobs / seconds)


def phases(plan):
    def row(name, given, made, read, cut, write, whole):
        return name, size(given), size(made), *map(duration, (read, cut, write, whole)), figure(whole / cut)

    yield "Prop", "File", "Result", "`read`", "`cut`", "`write`", "Request", "Request / `cut`"
    cases = []
    with ours.running() as daemon:
        for name, content in plan.props():
            solid = ours.repaired(daemon, name, content)
            sent = [ours.send(daemon, solid, count=50) for _ in range(plan.runs(7))]
            ours.checked(sent[0][0].body, solid)
            runs = [(len(reply.body), *(ours.phase_seconds(reply, phase) for phase in ("read", "cut", "write")), whole)
                    for reply, _, whole in sent]
            cases.append((len(content), *map(min, zip(*runs))))
            yield row(name, *cases[-1])
    yield row("All props", *map(sum, zip(*cases)))


def cut_seconds(daemon, name, content, count, runs):
    """The solid as it came, and `cut` with `keep` and with `unite`, which take turns."""
    modes = {mode: ours.repaired(daemon, name, content, overlaps=mode) for mode in ("keep", "unite")}
    rounds = [[ours.best(daemon, solid, 1, count=count, overlaps=mode).cut for mode, solid in modes.items()]
              for _ in range(runs)]
    return modes["keep"], *map(min, zip(*rounds))


def overlaps(plan):
    def cuts(keep, unite):
        return duration(keep), duration(unite), figure(unite / keep)

    def unions(own, other, verdict):
        return duration(own), duration(other), verdict, times(other / own)

    yield ("Mesh", "Parts", "`cut`, `keep`", "`cut`, `unite`", "`unite` / `keep`", "Union",
           f"Manifold {peers.manifold_version()}", "Its result", "Union is faster")
    cut_times, union_times, nothing = [], [], ("",) * 4
    with ours.running() as daemon:
        for name, content in plan.props():
            solid, *seconds = cut_seconds(daemon, name, content, 50, plan.runs(7))
            count, own, peer = peers.unions(content, plan.runs(20))
            cut_times.append(seconds)
            union_times += [(own, peer.seconds)] if peer else []
            yield (str(solid), str(count), *cuts(*seconds),
                   *(unions(own, peer.seconds, peer.verdict) if peer else nothing))
        yield ("All props", "", *cuts(*map(sum, zip(*cut_times))),
               *(unions(*map(sum, zip(*union_times)), "") if union_times else nothing))
        scan, count = plan.largest_mesh(daemon)
        _, *seconds = cut_seconds(daemon, scan.name, scan.request, count, plan.runs(7))
        yield f"{scan}, {count:,} cells", "", *cuts(*seconds), *nothing


def parts(plan):
    yield "Prop", "`cut`, `separate`", "`cut`, a rule for each part", "Rules / `separate`"
    planks = boxes(*((f"plank{k}", (0, 0.2 * k, 0), (3, 0.2 * k + 0.21, 0.1 + k / 100)) for k in range(20)))
    rules = [{"select": f"plank{k}", "count": 20, "seed": k} for k in range(20)]
    requests = {"overlaps": "separate", "count": 400}, {"parts": rules}
    with ours.running() as daemon:
        solid = ours.repaired(daemon, "planks.obj", planks, overlaps="separate")
        rounds = [[ours.send(daemon, solid, **request)[1] for request in requests] for _ in range(plan.runs(15))]
    separate, ruled = map(min, zip(*rounds))
    yield "20 overlapping planks, 400 cells", duration(separate), duration(ruled), figure(ruled / separate)


def presets(plan):
    def cells(seconds, plain):
        return duration(statistics.median(seconds)), figure(max(own / other for own, other in zip(seconds, plain)))

    yield "Preset", "Request", "Most / plain", "Request, hit", "Most / plain, hit"
    with ours.running() as daemon:
        files = [ours.repaired(daemon, name, content) for name, content in plan.props()]
        files = [(solid, solid.positions[len(solid.positions) // 2].tolist()) for solid in files]

        def least(solid, **parameters):
            return min(ours.send(daemon, solid, **parameters)[2] for _ in range(plan.runs(5)))

        plain = [least(solid) for solid, _ in files]
        yield "None", duration(statistics.median(plain)), "", "", ""
        for name in (preset["name"] for preset in daemon.get("/v1/presets").expect(200).json()["presets"]):
            even = [least(solid, preset=name) for solid, _ in files]
            struck = [least(solid, preset=name, center=center) for solid, center in files]
            yield f"`{name}`", *cells(even, plain), *cells(struck, plain)


def colliders(plan):
    def row(name, found, plain, bodies):
        hulls = statistics.fmean(len(compound.hulls) for compound in found)
        tight = statistics.fmean(compound.fit <= 1.25 for compound in found)
        fit = statistics.fmean([compound.fit for compound in found], [compound.fragment.volume for compound in found])
        return (name, str(len(found)), duration(plain), duration(bodies), figure(bodies / plain), figure(hulls),
                f"{tight:.0%}", figure(fit))

    yield ("Prop", "Fragments", "`cut`, plain", "`cut`, `bodies`", "`bodies` / plain", "Hulls for each",
           "Fit within 1.25", "Fit of all")
    cases = []
    with ours.running() as daemon:
        for name, content in plan.props():
            cases.append(compounds.cut(daemon, name, content, plan.runs(7), count=50))
            yield row(name, *cases[-1])
    found, plain, bodies = zip(*cases)
    yield row("All props", sum(found, []), sum(plain), sum(bodies))


def coacd(plan):
    rows, wanted = [], plan.size(3, 1)
    with ours.running() as daemon:
        concave = [compound.fragment for name, content in plan.props()
                   for compound in compounds.cut(daemon, name, content, 1, count=50)[0] if len(compound.hulls) >= 3]
        if not concave:
            raise SystemExit("No fragment of these props is concave enough to need three hulls.")
        for fragment in concave[::math.ceil(len(concave) / wanted)]:
            (own,), _, seconds = compounds.cut(daemon, "fragment.obj", fragment.request, plan.runs(20), count=1,
                                               islands="keep")
            version, peer_seconds, hulls = peers.coacd(fragment)
            rows.append((str(fragment), duration(seconds), str(len(own.hulls)), figure(own.fit), duration(peer_seconds),
                         str(len(hulls)), figure(compounds.Compound(fragment, hulls).fit),
                         times(peer_seconds / seconds)))
    yield "Fragment", "`cut`", "Hulls", "Fit", f"CoACD {version}", "Its hulls", "Its fit", "`cut` is faster"
    yield from rows


def cliff_cases(plan):
    """The name, the solid and the parameters of each."""
    on_sphere = plan.size(4_000, 60)
    yield "For comparison", solids.torus(plan.size(20_000, 400)), {"count": plan.size(1_000, 20)}
    yield "Long thin triangles", solids.pipe(plan.size(20_000, 400)), {"count": plan.size(1_000, 20)}
    yield "All sites on one sphere", CUBE, {"sites": solids.sphere_sites(on_sphere, 0.4).tolist()}
    yield "`physics` and `bonds`", CUBE, {"count": plan.size(30_000, 50), "physics": True, "bonds": True}
    yield "A large mesh", solids.torus(plan.size(1_000_000, 5_000)), {"count": plan.size(10_000, 50)}
    yield "`layout=merged`", CUBE, {"count": plan.size(1_000_000, 2_000), "layout": "merged"}


def cliffs(plan):
    yield "Case", "Solid", "Cells", "`cut`", "Request", "Triangles made", "`cut` for each", "Result", "Peak memory"
    for name, solid, parameters in cliff_cases(plan):
        with ours.running() as daemon:
            run = ours.best(daemon, solid, 1, **parameters)
            memory = ours.peak_memory(daemon)
        yield (name, str(solid), f"{len(run.sites):,}", duration(run.cut), duration(run.whole), f"{run.triangles:,}",
               f"{figure(1e9 * run.cut / run.triangles)} ns", size(run.size), size(memory))


def cache(plan):
    yield "Result", "Requests a second", f"nginx {peers.package_version('nginx')}", "Fracture / nginx"
    with ours.running() as daemon:
        reply = ours.send(daemon, CUBE, count=40)[0]
        ours.checked(reply.body, CUBE)
        with peers.nginx(reply.body) as file_url:
            urls = f"http://127.0.0.1:{daemon.port}/v1/results/{reply.key}", file_url
            for url in urls:
                with build_opener(ProxyHandler({})).open(url) as response:
                    assert response.read() == reply.body, f"{url} serves other bytes"
            rounds = [[peers.request_rate(url, plan.size(2, 1)) for url in urls] for _ in range(plan.runs(3))]
    own, other = map(statistics.median, zip(*rounds))
    yield size(len(reply.body)), figure(own), figure(other), figure(own / other)


def breakable(plan):
    yield "Host", "Islands freed", "Bond work", "Whole hit", "Draw calls, intact", "Triangles, intact"
    solid = solids.box("wall", 8, 4, 0.25)
    with ours.running() as daemon:
        reply = ours.send(daemon, solid, preset="concrete", count=plan.size(1_000, 30), chipping=0, anchor="bottom",
                          layout="bodies", bonds=True)[0]
    hit = {"point": [0, 0, 0.125], "impulse": [0, 0, -10_000], "radius": 0.8, "runs": plan.runs(20)}
    with tempfile.TemporaryDirectory(prefix="fracture-bench-") as directory:
        wall = Path(directory) / "wall.glb"
        wall.write_bytes(reply.body)
        for host in hosts.HOSTS:
            for run in host(wall, hit):
                yield (run.host, str(run.freed), duration(run.bond_work), duration(run.whole_hit), str(run.draw_calls),
                       f"{run.triangles:,}")


GROUPS = {group.__name__: group for group in (
    manifold, blender, voro, growth, threads, reseed, phases, props, overlaps, parts, presets, colliders, coacd,
    breakable, cache, cliffs)}
