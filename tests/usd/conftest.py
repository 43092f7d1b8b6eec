import pytest

from service import Daemon


@pytest.fixture(scope="session")
def daemon(tmp_path_factory):
    running = Daemon(tmp_path_factory.mktemp("daemon")).start()
    yield running
    running.stop()
