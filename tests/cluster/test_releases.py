"""Today's daemon opens each release's Redis and bucket whole, and so does one of another engine version."""

import json

import pytest

from recorded import KEEP_RECORDS, RELEASES, check_stored_state
from service import OTHER_ENGINE, PROGRAM


@pytest.mark.parametrize("program", [PROGRAM, OTHER_ENGINE], ids=lambda path: path.name)
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
@pytest.mark.valkey
def test_the_state_opens_whole(cluster, release, program):
    cluster.redis.restart_from(release / "redis.rdb")
    for name, headers in json.loads((release / "bucket.json").read_text()).items():
        cluster.s3.upload(f"{cluster.bucket}/{name}", release / "bucket" / name, headers)
    check_stored_state(cluster.node("all", *KEEP_RECORDS, program=program), release / "cluster.json")
