import pytest

pytest.register_assert_rewrite("service", "results", "contract")

from service import Daemon  # noqa: E402


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    """One daemon for a file's tests. They share its cache, so a test that expects a miss uses a seed of its own."""
    running = Daemon(tmp_path_factory.mktemp("daemon")).start()
    yield running
    running.stop()


@pytest.fixture
def start_daemon(tmp_path_factory):
    """Starts a daemon with the given flags and an empty data directory, for one test alone."""
    started = []

    def start(*flags):
        started.append(Daemon(tmp_path_factory.mktemp("daemon"), *flags))
        return started[-1].start()

    yield start
    for running in started:
        running.stop()
