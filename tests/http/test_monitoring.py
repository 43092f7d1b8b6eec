"""The log and the metrics."""

import http.client
import json
import os
import subprocess
import time

import pytest

from service import PATIENCE_SECONDS, PROGRAM, free_port


def test_each_request_has_one_line_and_an_id(start_daemon):
    daemon = start_daemon()
    kept = daemon.fracture(headers={"X-Request-Id": "build-7"}, box="1,1,1")
    replaced = [daemon.get("/a%22%0A%5C%FF%1B" + "b" * 900, {"X-Request-Id": odd}) for odd in ['a"b', "c" * 65]]
    daemon.stop()
    lines = [json.loads(line) for line in daemon.log.read_text().splitlines() if line.startswith("{")]
    by_id = {line["request_id"]: line for line in lines}
    assert len(by_id) == len(lines) == 4 and kept.headers["X-Request-Id"] == "build-7"
    assert by_id["build-7"].items() >= {"method": "POST", "path": "/v1/fracture", "status": 200, "cache": "miss",
                                        "key": kept.key, "client": "127.0.0.1"}.items()
    for reply in replaced:
        line = by_id[reply.headers["X-Request-Id"]]
        assert len(line["request_id"]) == 16 and line["status"] == 404 and line["path"].startswith("/a%22%0A%5C%FF%1Bb")


@pytest.mark.parametrize("stderr", ["unread", "broken", "closed"])
def test_a_useless_stderr_stalls_nothing(tmp_path, stderr):
    port = free_port()
    process = subprocess.Popen([PROGRAM, "--listen", f"127.0.0.1:{port}", "--data", tmp_path], stderr=subprocess.PIPE,
                               preexec_fn=(lambda: os.close(2)) if stderr == "closed" else None)
    try:
        if stderr == "broken":
            process.stderr.close()
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)
        while connection.sock is None:
            assert process.poll() is None
            try:
                connection.connect()
            except ConnectionError:
                time.sleep(0.01)
        for path in ["/" + "a" * 250] * (6000 if stderr == "unread" else 50) + ["/metrics"]:
            connection.request("GET", path)
            body = connection.getresponse().read()
        assert (b"\nfractured_log_dropped_lines_total 0\n" in body) == (stderr != "unread")
        process.terminate()
        assert process.wait(PATIENCE_SECONDS) == 0
    finally:
        process.kill()
        process.wait()
        process.stderr.close()


def test_metrics_give_the_resident_memory(start_daemon):
    daemon = start_daemon()
    reported = daemon.metrics()["resident_memory_bytes"]
    with open(f"/proc/{daemon.process.pid}/status") as status:
        kibibytes = next(int(line.split()[1]) for line in status if line.startswith("VmRSS:"))
    assert reported == pytest.approx(kibibytes * 1024, rel=0.25)


def test_metrics_count_evictions(start_daemon):
    daemon = start_daemon("--cache-size", 1)
    for earlier_results in range(3):
        daemon.fracture(box="1,1,1", seed=earlier_results).expect(200)
        assert daemon.metrics()["cache_evictions_total"] == earlier_results


def test_metrics_count_what_happened(start_daemon):
    daemon = start_daemon("--workers", 1)
    size = len(daemon.fracture(box="1,1,1").body)
    daemon.fracture(box="1,1,1")
    daemon.post("/v1/jobs", box="1,1,1").expect(200)
    daemon.request("BREW", "/unheard-of")
    for seed in range(3):
        daemon.post("/v1/jobs", box="1,1,1", count=50000, seed=seed).expect(202)
    now = daemon.metrics()
    assert (now["cache_hits_total"], now["cache_misses_total"]) == (2, 1) and now["cache_bytes"] >= size
    assert now["queue_depth"] + now["running"] == 3 and now["running"] <= 1
    assert now['phase_duration_seconds_bucket{phase="cut",le="+Inf"}'] == 1
    assert now['http_requests_total{method="POST",route="/v1/fracture",code="200"}'] == 2
    assert now['http_request_duration_seconds_count{method="POST",route="/v1/fracture"}'] == 2
    assert not any("BREW" in name or "unheard" in name for name in now)
