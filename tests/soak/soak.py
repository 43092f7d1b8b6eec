"""Loads daemons of its own on loopback, kills them again and again, and then audits all that they promised."""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter, namedtuple
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from clients import Client, Collector, Ledger, digest, is_problem
from service import Daemon
from stage import cluster, one_daemon

SETTLING_SECONDS = 30
STRETCHES = 5
FATES = ["finished", "finished and evicted", "cancelled", "failed after three kills", "lost"]

# How far the last stretch without kills may lie above the second. In the first, the daemon is still warming up.
MEMORY_SLACK = 0.15
DESCRIPTOR_SLACK = 2

LEAST_SHARE_OF_HITS = 0.5
LONGEST_LULL_SECONDS = 15  # Without a kill of a daemon that has evicted since its start.

Usage = namedtuple("Usage", "megabytes descriptors")


def usage(daemon):
    process = Path("/proc", str(daemon.process.pid))
    kilobytes = (process / "status").read_text().split("VmRSS:")[1].split()[0]
    return Usage(int(kilobytes) / 1024, sum(1 for _ in (process / "fd").iterdir()))


def watch(daemon, seconds):
    """The median memory and the fewest descriptors: requests in flight come and go, but a leak raises the floor."""
    samples, end = [], time.monotonic() + seconds
    while not samples or time.monotonic() < end:
        samples.append(usage(daemon))
        time.sleep(0.05)
    return Usage(statistics.median(each.megabytes for each in samples), min(each.descriptors for each in samples))


def load(stage, ledger, options):
    """Returns the first daemon's usage in each stretch without kills."""
    clients = [Client(stage, ledger, f"{options.seed} {number}") for number in range(options.clients)]
    collector = Collector(stage, ledger, options.seed)
    for client in [*clients, collector]:
        client.start()
    try:
        stage.kill_at_random(options.kills, options.seconds, options.seed)
        stretches = [watch(stage.members[0].daemon, options.calm / STRETCHES) for _ in range(STRETCHES)]
    finally:
        stage.over.set()
    for client in clients:
        client.join()
    ledger.uncollected.put(None)
    collector.join()
    return stretches


def kills_during(stage, state):
    """Those of daemons that compute, between a job's creation and its end."""
    created, finished = (datetime.fromisoformat(state[name]).timestamp() for name in ("created", "finished"))
    return sum(kill.role != "api" and created <= kill.time + 0.1 and kill.time <= finished for kill in stage.kills)


def send_again(daemon, ledger, spec):
    job = daemon.await_job(daemon.post("/v1/jobs", spec.mesh, **spec.parameters).json())
    ledger.keep_result(spec, daemon.get(f"/v1/jobs/{job['id']}/result"))


def fate(stage, ledger, job_id, deadline):
    daemon, job = stage.fronts[0].daemon, ledger.jobs[job_id]
    reply = daemon.get(f"/v1/jobs/{job_id}", wait=f"{max(0, deadline - time.monotonic()):.1f}")
    state = reply.json()
    if reply.status == 200 and job.ending in ("", state["status"]):
        if state["status"] == "cancelled" and job.cancel_sent:
            return "cancelled"
        if state["status"] == "failed" and state["error"]["code"] == "job_crashed" and kills_during(stage, state) >= 3:
            send_again(daemon, ledger, job.spec)
            return "failed after three kills"
        if state["status"] == "succeeded":
            result = daemon.get(state["result"])
            if result.status == 200:
                ledger.keep_result(job.spec, result)
                return "finished"
            if stage.forgets_results and is_problem(result, 410, "result_gone"):
                send_again(daemon, ledger, job.spec)
                return "finished and evicted"
    ledger.faults.append(f"lost: {job} is {state}")
    return "lost"


def count_wrong(results, directory):
    """Compares each download with what a new daemon, which nothing disturbs, computes."""
    directory.mkdir()
    reference = Daemon(directory).start()
    try:
        specs = list({spec for spec, _ in results})
        with ThreadPoolExecutor(2) as pool:
            digests = pool.map(lambda spec: digest(reference.fracture(spec.mesh, **spec.parameters)), specs)
            right = dict(zip(specs, digests))
    finally:
        reference.stop()
    return sum(found != right[spec] for spec, found in results)


def show(title, figures):
    print(f"{title:12}", ", ".join(f"{name} {value}" for name, value in figures.items()), flush=True)


# Each audit prints its figures, and returns complaints with whether they apply.

def audit_jobs(stage, ledger):
    deadline = time.monotonic() + SETTLING_SECONDS
    fates = Counter(dict.fromkeys(FATES, 0))
    fates.update(fate(stage, ledger, job_id, deadline) for job_id in ledger.jobs)
    show("Jobs", {"accepted": len(ledger.jobs), **fates})
    return {"No job finished.": not fates["finished"] + fates["finished and evicted"]}


def audit_kills(stage, small_cache):
    kills = stage.kills
    computing = sum(kill.computing for kill in kills)
    cutting = {member: len(member.cutting_kills) for member in stage.members}
    hits = computing + sum(count for member, count in cutting.items() if member.role == "api")
    show("Kills", {**Counter(f"of role {kill.role}" for kill in kills), "while computing": computing,
                   "that broke a request": sum(cutting.values()),
                   "that left a half-written file": sum(kill.drafts > 0 for kill in kills)})
    moments = [kill.time for kill in kills if kill.evictions or kill in (kills[0], kills[-1])]
    lull = max((later - earlier for earlier, later in pairwise(moments)), default=0)
    evictions = sum(kill.evictions for kill in kills)
    show("Evictions", {"before kills": evictions, "longest lull in seconds": f"{lull:.1f}"})
    return {"Too few kills hit work.": hits < LEAST_SHARE_OF_HITS * len(kills),
            "The cache evicted too seldom.": small_cache and (not evictions or lull > LONGEST_LULL_SECONDS)}


def audit_leftovers(stage):
    metrics = [member.daemon.metrics() for member in stage.members]
    return {"Work is left that nobody wants.": any(each["running"] or each["queue_depth"] for each in metrics),
            "Half-written files are left.": any(member.drafts() for member in stage.members),
            "A daemon is not ready.": any(member.daemon.get("/readyz").status != 200 for member in stage.members)}


def audit_usage(fresh, stretches, idle):
    show("Memory, MiB", {"without kills": " ".join(f"{each.megabytes:.1f}" for each in stretches)})
    show("Descriptors", {"without kills": " ".join(str(each.descriptors) for each in stretches),
                         "idle before": fresh.descriptors, "idle after": idle.descriptors})
    return {"Memory grew.": stretches[-1].megabytes > stretches[1].megabytes * (1 + MEMORY_SLACK),
            "Descriptors were left open.": idle.descriptors > fresh.descriptors + DESCRIPTOR_SLACK}


def soak(options, directory):
    """Prints the figures and returns what is wrong."""
    show("Run", vars(options))
    ledger, began = Ledger(), time.monotonic()
    with (cluster if options.cluster else one_daemon)(directory, options.cache_size) as stage:
        fresh = watch(stage.members[0].daemon, 0.5)
        stretches = load(stage, ledger, options)
        show("Requests", dict(sorted(ledger.counts().items())))
        checks = audit_kills(stage, options.cache_size) | audit_jobs(stage, ledger)
        idle = watch(stage.members[0].daemon, 3)
        checks |= audit_leftovers(stage)
    if options.calm and not options.cluster:  # A node keeps connections to the bucket, so it has no fixed floor.
        checks |= audit_usage(fresh, stretches, idle)
    checks["Some results had wrong bytes."] = wrong = count_wrong(ledger.results, directory / "reference")
    show("Results", {"compared": len(ledger.results), "wrong bytes": wrong})
    show("Seconds", {"in all": round(time.monotonic() - began), "of processor": round(sum(os.times()[:4]))})
    return [complaint for complaint, applies in checks.items() if applies] + ledger.faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cluster", action="store_true", help="api nodes and workers on Redis and MinIO")
    parser.add_argument("--cache-size", help="of each daemon, and small enough to evict all the time")
    parser.add_argument("--clients", type=int, default=200)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=25, help="of load with kills, besides aiming and starting")
    parser.add_argument("--calm", type=float, default=25, help="seconds of load after that, to look for leaks")
    parser.add_argument("--seed", type=int, default=1)
    options, directory = parser.parse_args(), Path(tempfile.mkdtemp(prefix="soak-"))
    if faults := soak(options, directory):
        print(*faults[:20], f"FAIL: {len(faults)} faults. The logs and data are in {directory}.", sep="\n")
        return 1
    shutil.rmtree(directory)
    print("ok")
    return 0


if __name__ == "__main__":
    sys.exit(main())
