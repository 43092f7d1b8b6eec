"""Running totals of what processes, Redis and MinIO have done. A cost is the difference of two readings."""

import http.client
import os
import re
from collections import Counter
from pathlib import Path

TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")
S3_REQUESTS = {"PutObject": "s3_writes", "CopyObject": "s3_writes", "DeleteObject": "s3_writes"}


def cpu_seconds(*servers):
    fields = [Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split() for server in servers]
    return sum(int(row[11]) + int(row[12]) for row in fields) / TICKS_A_SECOND


def machine_cpu_seconds():
    """Of every process, with the time that the hypervisor gave to others."""
    user, nice, system, _, _, interrupts, soft, stolen = map(int, Path("/proc/stat").read_text().split()[1:9])
    return (user + nice + system + interrupts + soft + stolen) / TICKS_A_SECOND


def read_redis(redis):
    info = dict(line.split(":", 1) for line in redis.call("INFO", "everything") if ":" in line)
    scripts = [re.search(r"usec=(\d+)", info[name])[1] for name in ["cmdstat_eval", "cmdstat_evalsha"] if name in info]
    return {"redis_commands": int(info["total_commands_processed"]),
            "redis_reads": int(info["total_reads_processed"]),
            "redis_bytes": int(info["total_net_input_bytes"]) + int(info["total_net_output_bytes"]),
            "redis_log": int(info["aof_current_size"]),
            "redis_memory": int(info["used_memory_dataset"]),
            "redis_scripts": sum(map(int, scripts)) / 1e6,
            "redis_cpu": cpu_seconds(redis)}


def read_minio(minio):
    """MinIO must run with public metrics."""
    connection = http.client.HTTPConnection("127.0.0.1", minio.port)
    connection.request("GET", "/minio/metrics/v3/api/requests")
    reply = connection.getresponse()
    text = reply.read().decode()
    connection.close()
    assert reply.status == 200, "MinIO has no metrics of version 3. It takes a release from 2025 or later."
    totals = Counter(s3_cpu=cpu_seconds(minio))
    for name, value in re.findall(r'^minio_api_requests_total\{name="(\w+)".* (\S+)$', text, re.MULTILINE):
        totals[S3_REQUESTS.get(name, "s3_reads")] += float(value)
    for value in re.findall(r"^minio_api_requests_traffic_\w+_bytes\{.* (\S+)$", text, re.MULTILINE):
        totals["s3_bytes"] += float(value)
    return totals
