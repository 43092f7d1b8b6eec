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
    ("Redis: 1 core", ["redis_cpu"], 1),
    ("S3: 16 cores of MinIO", ["s3_cpu"], 16),
    ("S3: 3,500 writes a second", ["s3_writes"], 3500),
    ("S3: 25 Gbit/s", ["s3_bytes"], 25 * GIGABIT),
    ("API nodes: 16 cores", ["api_cpu"], 16),
    ("API nodes: 25 Gbit/s to clients", ["mesh_bytes", "result_bytes"], 25 * GIGABIT),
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


def costs(runs, idle):
    return table(["Cost", *(f"{run.job} job" for run in runs), "An idle second"], [
        [title, *(figure(run.per_job(name) / unit) for run in runs),
         figure(idle[name] / unit) if name in idle and name != "redis_memory" else ""] for title, name, unit in COSTS])


def workers_that_fill(run, names, supply):
    """A worker is a core that never waits, so it uses in a second what it uses for each of its CPU seconds."""
    return supply * run.totals["worker_cpu"] / sum(run.totals[name] for name in names)


def estimate(runs):
    titles = ["Job", "Assumed supply", "Used by 100 workers", "By 1,000", "Full at, workers"]
    rows = []
    for run in runs:
        limits = sorted((workers_that_fill(run, names, supply), title) for title, names, supply in RESOURCES)
        rows += [[run.job, title, f"{100 / limit:,.0%}", f"{1000 / limit:,.0%}", figure(float(f"{limit:.2g}"))]
                 for limit, title in limits]
    return table(titles, rows)


def report(runs, idle):
    largest = [run for run in runs if run.clustered and run.workers == 2]
    return "\n\n".join([throughput(runs), costs(largest, idle), estimate(largest)])
