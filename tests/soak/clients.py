"""What the soak's clients ask for, and the ledger of what they were told."""

import gzip
import hashlib
import json
import queue
import random
import socket
import threading
from collections import Counter
from dataclasses import dataclass, field
from urllib.parse import urlencode

from meshes import U
from service import multipart

MEAN_PAUSE_SECONDS = 1.5

# The method, the path, the body, the headers and the status that is due.
BAD_REQUESTS = [
    ("POST", "/v1/fracture?box=1,1,1&count=-1", b"", {}, 400),
    ("POST", "/v1/jobs?box=1,1,1&cuont=3", b"", {}, 400),
    ("POST", "/v1/jobs", b'{"box": [1, 1', {"Content-Type": "application/json"}, 400),
    ("POST", "/v1/fracture", b"--b\r\n", {"Content-Type": "multipart/form-data; boundary=b"}, 400),
    ("POST", "/v1/fracture", b"no mesh at all", {}, 415),
    ("POST", "/v1/fracture", U + b"f 1 2 99\n", {}, 422),
    ("GET", "/v1/results/" + "0" * 64, None, {}, 404),
    ("PUT", "/v1/jobs", b"", {}, 405),
]


@dataclass(frozen=True)
class Spec:
    """A request that has one right answer. A comment makes the file, and so the stored mesh, one of many."""
    variant: int
    count: int
    seed: int
    format: str

    @property
    def mesh(self):
        return U + b"# %d\n" % self.variant

    @property
    def parameters(self):
        return {"count": self.count, "seed": self.seed, "format": self.format}


@dataclass
class Job:
    spec: Spec
    cancel_sent: bool = False
    ending: str = ""  # The last status, if a client has seen it.


@dataclass
class Ledger:
    jobs: dict = field(default_factory=dict)  # Each accepted job, by its id.
    uncollected: queue.SimpleQueue = field(default_factory=queue.SimpleQueue)  # The ids of unattended jobs.
    results: list = field(default_factory=list)  # Each download, as its spec and its digest.
    events: list = field(default_factory=list)
    faults: list = field(default_factory=list)

    def keep_result(self, spec, reply):
        self.results.append((spec, digest(reply)))

    def counts(self):
        return Counter(self.events)


def digest(reply):
    body = reply.expect(200).body
    return hashlib.sha256(gzip.decompress(body) if reply.headers["Content-Encoding"] else body).digest()


def is_problem(reply, status, code):
    return reply.status == status and reply.json()["code"] == code


class Client(threading.Thread):
    def __init__(self, stage, ledger, seed):
        super().__init__(daemon=True)
        self.stage, self.ledger, self.random = stage, ledger, random.Random(seed)

    def run(self):
        habits = {self.direct: 5, self.awaited: 4, self.unattended: 2, self.cancelled: 2, self.bad: 4,
                  self.abandoned: 3, self.revisited: 2}
        while not self.stage.over.wait(self.random.expovariate(1 / MEAN_PAUSE_SECONDS)):
            habit, = self.random.choices(list(habits), list(habits.values()))
            self.ledger.events.append(habit.__name__)
            self.attempt(habit)

    def attempt(self, habit, *arguments):
        try:
            habit(*arguments)
        except Exception as fault:
            self.ledger.faults.append(f"{habit.__name__}: {fault!r}")

    def spec(self, most_fragments=12):
        """Half are popular, so that they hit the cache and meet in flight."""
        source = random.Random(self.random.randrange(20)) if self.random.random() < 0.5 else self.random
        return Spec(source.randrange(200), source.randint(2, most_fragments), source.randrange(10**6),
                    source.choice(["glb", "gltf", "json", "obj"]))

    def send(self, path, spec):
        if self.random.random() < 0.5:
            body, headers = multipart([("mesh", ("u.obj", spec.mesh)), *spec.parameters.items()])
        else:
            path, body, headers = f"{path}?{urlencode(spec.parameters)}", spec.mesh, {}
        if self.random.random() < 0.1:
            headers["Cache-Control"] = "no-cache"
        reply = self.stage.ask(lambda daemon: daemon.post(path, body, headers))
        if reply is None or reply.status == 429:
            self.ledger.events.append("refused as busy" if reply else "cut off by a kill")
            return None
        return reply

    def submit(self, spec):
        reply = self.send("/v1/jobs", spec)
        if not reply:
            return None
        assert reply.status in (200, 202), reply.body
        job_id = reply.json()["id"]
        self.ledger.jobs[job_id] = Job(spec)
        return job_id

    def follow(self, method, job_id, **query):
        reply = self.stage.insist(lambda daemon: daemon.request(method, f"/v1/jobs/{job_id}", **query))
        status = reply.expect(200).json()["status"]
        if status not in ("queued", "running"):
            self.ledger.jobs[job_id].ending = status
        return status

    def download(self, job_id):
        """Returns False if the result has been evicted."""
        headers = {"Accept-Encoding": self.random.choice(["identity", "identity", "gzip"])}
        reply = self.stage.insist(lambda daemon: daemon.get(f"/v1/jobs/{job_id}/result", headers))
        if self.stage.forgets_results and is_problem(reply, 410, "result_gone"):
            return False
        self.ledger.keep_result(self.ledger.jobs[job_id].spec, reply)
        return True

    def collect(self, job_id):
        if self.follow("GET", job_id, wait=30) == "succeeded" and not self.download(job_id):
            self.ledger.events.append("evicted before the first download")

    def fetch(self, spec):
        reply = self.send("/v1/fracture", spec)
        if reply and self.stage.is_cluster and is_problem(reply, 500, "job_crashed"):
            self.ledger.events.append("calls failed after three kills")
        elif reply:
            self.ledger.keep_result(spec, reply)

    def direct(self):
        self.fetch(self.spec())

    def awaited(self):
        if job_id := self.submit(self.spec()):
            self.collect(job_id)

    def unattended(self):
        if job_id := self.submit(self.spec(100)):
            self.ledger.uncollected.put(job_id)

    def revisited(self):
        """Asks again for the result of a recent job, which may be leaving the cache just then."""
        recent = [job_id for job_id in list(self.ledger.jobs)[-100:] if self.ledger.jobs[job_id].ending == "succeeded"]
        if recent and not self.download(job_id := self.random.choice(recent)):
            self.ledger.events.append("evicted and sent again")
            self.fetch(self.ledger.jobs[job_id].spec)

    def cancelled(self):
        if job_id := self.submit(self.spec(1000)):
            self.stage.over.wait(self.random.uniform(0, 0.02))
            self.ledger.jobs[job_id].cancel_sent = True
            self.follow("DELETE", job_id)

    def bad(self):
        *request, status = self.random.choice(BAD_REQUESTS)
        reply = self.stage.ask(lambda daemon: daemon.request(*request))
        if reply and reply.status != 429:
            assert json.loads(reply.expect(status).body)["code"]

    def abandoned(self):
        """Hangs up in the headers, in the body, before the answer or after its first byte."""
        spec = self.spec(100)
        whole = (f"POST /v1/fracture?{urlencode(spec.parameters)} HTTP/1.1\r\nHost: localhost\r\n"
                 f"Content-Length: {len(spec.mesh)}\r\n\r\n").encode() + spec.mesh
        sent, reads = self.random.choice([(whole[:30], False), (whole[:-50], False), (whole, False), (whole, True)])

        def hang_up(daemon):
            with socket.create_connection(("127.0.0.1", daemon.port), timeout=60) as connection:
                connection.sendall(sent)
                if reads:
                    connection.recv(1)

        self.stage.ask(hang_up)


class Collector(Client):
    """Downloads the results of unattended jobs, so that what a resumed job wrote is seen before it is evicted."""

    def run(self):
        while job_id := self.ledger.uncollected.get():
            self.attempt(self.collect, job_id)
