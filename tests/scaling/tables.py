"""The Markdown tables of docs/scaling.md."""

import math

MILLI, KILO, MEGA, GIGABIT = 1e-3, 1e3, 1e6, 1e9 / 8

# A title, the total behind it and its unit.
COSTS = [
    ("Mesh, kB", "mesh_bytes", KILO),
    ("Result, kB", "result_bytes", KILO),
    ("Worker: CPU, ms", "worker_cpu", MILLI),
    ("API node: CPU, ms", "api_cpu", MILLI),
    ("Redis: CPU, ms", "redis_cpu", MILLI),
    ("Redis: time in scripts, ms", "redis_scripts", MILLI),
    ("Redis: commands, with those in scripts", "redis_commands", 1),
    ("Redis: reads from sockets", "redis_reads", 1),
    ("Redis: traffic, kB", "redis_bytes", KILO),
    ("Redis: append-only file, kB", "redis_log", KILO),
    ("Redis: memory kept, kB", "redis_memory", KILO),
    ("S3: CPU, ms", "s3_cpu", MILLI),
    ("S3: writes", "s3_writes", 1),
    ("S3: reads, with `HEAD`", "s3_reads", 1),
    ("S3: traffic, kB", "s3_bytes", KILO),
]

# A title, the totals that use the resource, and how much of them it is assumed to supply in a second.
RESOURCES = [
    ("Redis's one core", ["redis_cpu"], 1),
    ("16 cores of MinIO", ["s3_cpu"], 16),
    ("3,500 S3 writes a second", ["s3_writes"], 3500),
    ("25 Gbit/s to S3", ["s3_bytes"], 25 * GIGABIT),
    ("16 cores of API nodes", ["api_cpu"], 16),
    ("25 Gbit/s to clients", ["mesh_bytes", "result_bytes"], 25 * GIGABIT),
]


def figure(value):
    """Two significant digits, or all before the point."""
    return f"{value:,.0f}" if abs(value) >= 10 else f"{value:.2g}"


def table(titles, rows):
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [titles, ["---"] * len(titles), *rows])


def percentile(ordered, percent):
    return ordered[math.ceil(len(ordered) * percent / 100) - 1]


def throughput(runs):
    titles = ["Job", "Setup", "Workers", "Jobs", "Jobs a second", "p50, ms", "p95, ms", "p99, ms", "Other work, cores"]
    return table(titles, [
        [run.job, "Cluster" if run.clustered else "Alone", run.workers, f"{len(run.latencies):,}",
         figure(len(run.latencies) / run.seconds),
         *(figure(percentile(run.latencies, percent) / MILLI) for percent in [50, 95, 99]),
         f"{max(0, run.totals['other_cpu']) / run.seconds:.1f}"] for run in runs])


def cost_of_job(run, idle):
    """Without what the cluster would have done anyway."""
    return {name: (total - idle.get(name, 0) * run.seconds) / len(run.latencies) for name, total in run.totals.items()}


def costs(jobs, idle):
    return table(["Cost", *(f"{job} job" for job in jobs), "An idle second"], [
        [title, *(figure(cost[name] / unit) for cost in jobs.values()),
         figure(idle[name] / unit) if name in idle else ""] for title, name, unit in COSTS])


def workers_that_fill(cost):
    """For each resource. A worker is a core that never waits."""
    return {title: supply * cost["worker_cpu"] / sum(cost[name] for name in names)
            for title, names, supply in RESOURCES}


def outlook(workers, cost):
    limits = workers_that_fill(cost)
    first = min(limits, key=limits.get)
    rate = figure(float(f"{min(workers, limits[first]) / cost['worker_cpu']:.2g}"))
    return f"{rate} jobs a second, bound by {first if limits[first] < workers else 'the workers'}"


def estimate(jobs):
    limits = [workers_that_fill(cost) for cost in jobs.values()]
    filling = table(["Workers that would fill", *(f"{job} jobs" for job in jobs)], [
        [title, *(figure(float(f"{limit[title]:.2g}")) for limit in limits)] for title, _, _ in RESOURCES])
    fleets = table(["Job", "100 workers", "1,000 workers"],
                   [[job, outlook(100, cost), outlook(1000, cost)] for job, cost in jobs.items()])
    return [filling, fleets]


def report(runs, idle):
    jobs = {run.job: cost_of_job(run, idle) for run in runs if run.clustered and run.workers == 2}
    return "\n\n".join([throughput(runs), costs(jobs, idle), *estimate(jobs)])
