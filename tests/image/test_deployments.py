"""The compose files as docker-compose reads them, and the Kubernetes example. Nothing is started."""

import json
import os
import re
import subprocess

import pytest
import yaml
from service import ROOT

DOCKER = ROOT / "docker"
COMPOSE = os.environ.get("FRACTURE_TEST_COMPOSE", "docker-compose")
COMPOSE_FILES = sorted(path.name for path in DOCKER.glob("compose*.yaml"))


def services(name):
    command = [COMPOSE, "--file", DOCKER / name, "config", "--format", "json"]
    return json.loads(subprocess.check_output(command, env=os.environ | {"S3_SECRET": "only-for-a-test"}))["services"]


@pytest.mark.parametrize("name", COMPOSE_FILES)
def test_a_compose_file_is_valid_and_publishes_on_loopback_only(name):
    ports = [port for service in services(name).values() for port in service.get("ports", [])]
    assert [port for port in ports if port.get("host_ip") != "127.0.0.1"] == []


def test_nothing_keeps_workers_from_being_scaled():
    worker = services("compose.cluster.yaml")["worker"]
    assert worker["environment"]["FRACTURED_ROLE"] == "worker"
    assert not {"ports", "container_name", "volumes"} & set(worker)


def test_every_variable_is_a_flag_of_the_daemon():
    flags = subprocess.check_output([DOCKER / "image.sh", "once", "fractured", "--help"], text=True)
    text = "".join(path.read_text() for path in [DOCKER / "Dockerfile", *DOCKER.glob("*.yaml")])
    used = {name.lower().replace("_", "-") for name in re.findall(r"FRACTURED_(\w+)", text)}
    assert used and used <= set(re.findall(r"^  --([\w-]+)", flags, re.MULTILINE))


def test_the_autoscaler_scales_the_workers():
    documents = yaml.safe_load_all((DOCKER / "kubernetes.yaml").read_text())
    specs = {(each["kind"], each["metadata"]["name"]): each.get("spec") for each in documents}
    target = specs["HorizontalPodAutoscaler", "fracture-worker"]["scaleTargetRef"]
    workers = specs[target["kind"], target["name"]]
    assert workers["template"]["spec"]["containers"][0]["args"] == ["--role", "worker"]
    assert "replicas" not in workers
