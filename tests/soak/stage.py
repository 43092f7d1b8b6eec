"""The daemons of a soak, alone or as a cluster, and their kills."""

import http.client
import random
import threading
import time
from collections import namedtuple
from contextlib import contextmanager

from service import Daemon

BROKEN_CONNECTION = (ConnectionError, http.client.HTTPException)
CLUSTER_ROLES = ["api"] * 2 + ["worker"] * 3
AIMING_SECONDS = 1

# `computing` and `evictions` are from the victim's last metrics, and `drafts` counts the half-written files it left.
Kill = namedtuple("Kill", "role time computing evictions drafts")


class Member:
    """A daemon, and whether it is meant to be up."""

    def __init__(self, daemon, role):
        self.daemon, self.role, self.kills = daemon, role, 0
        self.up = threading.Event()
        self.up.set()
        self.requests = set()  # The threads that await an answer.
        self.cutting_kills = set()  # The numbers of the kills that broke a request.

    def drafts(self):
        return len(list(self.daemon.data.glob("*/draft-*")))

    def kill_and_restart(self, aimed):
        """An aimed kill waits for a computation, or on an api node for a request."""
        deadline = time.monotonic() + AIMING_SECONDS * aimed
        while True:
            metrics = self.daemon.metrics()
            if (self.requests if self.role == "api" else metrics["running"]) or time.monotonic() >= deadline:
                break
            time.sleep(0.004)
        self.up.clear()
        self.kills += 1
        moment = time.time()
        self.daemon.kill()
        kill = Kill(self.role, moment, metrics["running"] > 0, int(metrics["cache_evictions_total"]), self.drafts())
        self.daemon.start()
        self.up.set()
        return kill

    def ask(self, action):
        """What `action` makes of the daemon, or None if a kill cut it off. No other broken connection is excused."""
        while True:
            self.up.wait()
            kills = self.kills
            if self.up.is_set():
                break
        self.requests.add(threading.get_ident())
        try:
            return action(self.daemon)
        except BROKEN_CONNECTION as error:
            if kills == self.kills:
                raise
            if not isinstance(error, ConnectionRefusedError):
                self.cutting_kills.add(kills)
            return None
        finally:
            self.requests.remove(threading.get_ident())


class Stage:
    """Spreads requests over the members that serve and are up, as a load balancer would."""

    def __init__(self, members, forgets_results):
        self.members, self.forgets_results = members, forgets_results
        self.is_cluster = len(members) > 1
        self.fronts = [member for member in members if member.role != "worker"]
        self.kills, self.over = [], threading.Event()

    def ask(self, action):
        return random.choice([member for member in self.fronts if member.up.is_set()] or self.fronts).ask(action)

    def insist(self, action):
        while (answer := self.ask(action)) is None:
            pass
        return answer

    def kill_at_random(self, count, seconds, seed):
        """Three in four are aimed. The moments leave out aiming and starting, so that slow starts bunch no kills."""
        source = random.Random(seed)
        moments = sorted(source.uniform(0, seconds) for _ in range(count))
        for before, moment in zip([0, *moments], moments):
            time.sleep(moment - before)
            self.kills.append(source.choice(self.members).kill_and_restart(aimed=source.random() < 0.75))


def cache_flags(cache_size):
    return ["--cache-size", cache_size] if cache_size else []


@contextmanager
def one_daemon(directory, cache_size):
    daemon = Daemon(directory, *cache_flags(cache_size)).start()
    try:
        yield Stage([Member(daemon, "all")], forgets_results=bool(cache_size))
    finally:
        daemon.stop()


@contextmanager
def cluster(directory, cache_size):
    """The bucket keeps every result, whatever the nodes evict."""
    from backends import Minio, Redis  # Only a cluster needs the packages of tests/cluster.
    from nodes import Cluster

    with Redis(directory) as redis, Minio(directory) as s3:
        nodes = Cluster(directory, redis, s3, s3.make_bucket("soak"))
        try:
            yield Stage([Member(nodes.node(role, "--lease", 1, *cache_flags(cache_size)), role)
                         for role in CLUSTER_ROLES], forgets_results=False)
        finally:
            nodes.stop()
