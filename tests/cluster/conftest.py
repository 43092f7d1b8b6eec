import itertools
import os

import pytest

pytest.register_assert_rewrite("service", "results", "contract", "backends", "nodes", "recorded")

from backends import Minio, Redis  # noqa: E402
from nodes import Cluster  # noqa: E402
from service import Daemon  # noqa: E402

bucket_numbers = itertools.count()

SERVERS = {"redis": "redis-server", "valkey": os.environ.get("FRACTURE_TEST_VALKEY", "valkey-server"),
           "oldest_redis": os.environ.get("FRACTURE_TEST_OLDEST_REDIS")}


def pytest_configure(config):
    config.addinivalue_line("markers", "valkey: depends on how the server behaves, so it runs with Valkey too")
    config.addinivalue_line("markers", "oldest_redis: runs with Redis 6.2 too")


def pytest_generate_tests(metafunc):
    if "redis_program" in metafunc.fixturenames:
        wanted = {"redis", *(mark.name for mark in metafunc.definition.iter_markers())}
        if os.environ.get("FRACTURE_TEST_SERVERS") == "all":
            wanted.add("valkey")
        names = [name for name in SERVERS if name in wanted and SERVERS[name]]
        metafunc.parametrize("redis_program", [SERVERS[name] for name in names], ids=names)


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with Minio(tmp_path_factory.mktemp("s3")) as running:
        yield running


@pytest.fixture(scope="session")
def alone(tmp_path_factory):
    """One machine, whose answers are the right ones."""
    running = Daemon(tmp_path_factory.mktemp("alone"), "--workers", 1).start()
    yield running
    running.stop()


@pytest.fixture
def password():
    return None


@pytest.fixture
def cluster(tmp_path, s3, password, redis_program):
    """An empty Redis and an empty bucket, as yet without nodes."""
    with Redis(tmp_path, password, redis_program) as redis:
        running = Cluster(tmp_path, redis, s3, s3.make_bucket(f"test-{next(bucket_numbers)}"))
        yield running
        s3.restore()
        redis.restore()
        running.stop()
