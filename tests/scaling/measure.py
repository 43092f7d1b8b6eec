"""Measures one and two workers, alone and as a cluster on loopback, and prints the tables of docs/scaling.md."""

import argparse
import itertools
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import meters
import tables
from backends import Minio, Redis
from service import Daemon

JOBS = {"Small": ("column.obj", {"count": 50}),
        "Large": ("sample.obj", {"count": 2000}),
        "Slow": ("sample.obj", {"count": 500, "relax": 60, "physics": "true"})}
CLIENTS_PER_WORKER = 2
IDLE_SECONDS = 10
serial_numbers = itertools.count()


@dataclass
class Run:
    job: str
    clustered: bool
    workers: int
    seconds: float
    latencies: list
    totals: Counter


@dataclass
class Setup:
    """One daemon, or else a node for the API, one for each worker, Redis and MinIO."""

    api: Daemon
    workers: list = field(default_factory=list)
    redis: Redis | None = None
    minio: Minio | None = None

    def read(self):
        totals = Counter(api_cpu=meters.cpu_seconds(self.api), worker_cpu=meters.cpu_seconds(*self.workers))
        if self.redis:
            totals.update(meters.read_redis(self.redis))
            totals.update(meters.read_minio(self.minio))
        ours = time.process_time() + sum(totals[name] for name in ["api_cpu", "worker_cpu", "redis_cpu", "s3_cpu"])
        totals["other_cpu"] = meters.machine_cpu_seconds() - ours
        return totals

    def since(self, earlier):
        totals = self.read()
        totals.subtract(earlier)
        return totals


def start_daemon(stack, flags, variables=None):
    daemon = Daemon(Path(stack.enter_context(tempfile.TemporaryDirectory())), *flags)
    daemon.variables = variables or {}
    stack.callback(daemon.start().stop)
    return daemon


def start_alone(stack, workers):
    return Setup(start_daemon(stack, ["--workers", workers]))


def start_cluster(stack, workers):
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    redis, minio = stack.enter_context(Redis(folder)), Minio(folder)
    minio.environment["MINIO_PROMETHEUS_AUTH_TYPE"] = "public"
    shared = ["--redis", redis.url, "--s3", stack.enter_context(minio).make_bucket("fracture")]
    api = start_daemon(stack, [*shared, "--role", "api"], minio.variables)
    flags = [*shared, "--role", "worker", "--workers", 1]
    return Setup(api, [start_daemon(stack, flags, minio.variables) for _ in range(workers)], redis, minio)


def send_job(api, mesh, recipe):
    """Returns the seconds taken and the bytes moved. The comment makes the mesh new to every store."""
    serial = next(serial_numbers)
    body = b"# %d\n" % serial + mesh
    start = time.monotonic()
    reply = api.fracture(body, **recipe, seed=serial, format="glb").expect(200)
    seconds = time.monotonic() - start
    assert reply.headers["X-Cache"] == "miss" and reply.body.startswith(b"glTF")
    return seconds, len(body), len(reply.body)


def send_jobs(api, mesh, recipe, clients, seconds):
    deadline = time.monotonic() + seconds

    def client(_):
        samples = [send_job(api, mesh, recipe)]
        while time.monotonic() < deadline:
            samples.append(send_job(api, mesh, recipe))
        return samples

    with ThreadPoolExecutor(clients) as pool:
        return list(itertools.chain.from_iterable(pool.map(client, range(clients))))


def measure(job, clustered, workers, options):
    print(f"{job} jobs, {'cluster' if clustered else 'alone'}, {workers} working", file=sys.stderr)
    file_name, recipe = JOBS[job]
    mesh, clients = (options.models / file_name).read_bytes(), CLIENTS_PER_WORKER * workers
    with ExitStack() as stack:
        setup = (start_cluster if clustered else start_alone)(stack, workers)
        send_jobs(setup.api, mesh, recipe, clients, 0.5)
        before, start = setup.read(), time.monotonic()
        latencies, meshes, results = zip(*send_jobs(setup.api, mesh, recipe, clients, options.seconds))
        seconds, totals = time.monotonic() - start, setup.since(before)
    totals.update(mesh_bytes=sum(meshes), result_bytes=sum(results))
    return Run(job, clustered, workers, seconds, sorted(latencies), totals)


def measure_idle():
    """What a cluster with two workers and no jobs does in a second."""
    with ExitStack() as stack:
        setup = start_cluster(stack, 2)
        time.sleep(2)
        before = setup.read()
        time.sleep(IDLE_SECONDS)
        totals = setup.since(before)
    del totals["redis_memory"]  # It only wavers.
    return {name: total / IDLE_SECONDS for name, total in totals.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="the folder that `make sample` wrote to")
    parser.add_argument("--seconds", type=float, default=10, help="the length of each run")
    options = parser.parse_args()
    runs = [measure(*case, options) for case in itertools.product(JOBS, [False, True], [1, 2])]
    print(tables.report(runs, measure_idle()))


if __name__ == "__main__":
    main()
