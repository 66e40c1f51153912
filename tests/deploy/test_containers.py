"""What can be checked of the container files with no container engine or cluster."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from support.service import Service
from support.tree import BIN, ROOT

CONTAINERFILE = (ROOT / "deploy/container/Containerfile").read_text()
COMPOSE = yaml.safe_load((ROOT / "deploy/container/compose.yaml").read_text())
DEPLOYMENT, SERVICE = yaml.safe_load_all((ROOT / "deploy/kubernetes/fetchline.yaml").read_text())
SCALER = yaml.safe_load((ROOT / "deploy/kubernetes/autoscale.yaml").read_text())
POD = DEPLOYMENT["spec"]["template"]
CONTAINERS = {container["name"]: container for container in POD["spec"]["containers"]}


def flags(command):
    return dict(word.split("=", 1) for word in command[1:])


@pytest.mark.parametrize("command", [
    json.loads(re.search(r"^CMD (.*)", CONTAINERFILE, re.MULTILINE).group(1)),
    *(service["command"] for service in COMPOSE["services"].values()),
    *(container["command"] for container in CONTAINERS.values()),
], ids=lambda command: command[0])
def test_every_flag_is_one_that_the_program_has(command):
    usage = subprocess.check_output([BIN / command[0], "--help"], text=True)
    known = re.findall(r"--[a-z-]+", usage)
    used = [word.split("=")[0] for word in command if word.startswith("--")]
    assert used and set(used) <= set(known)


def test_image_is_built_from_files_that_exist():
    build = COMPOSE["services"]["server"]["build"]
    assert (ROOT / "deploy/container" / build["context"] / build["dockerfile"]).is_file()
    scripts = re.findall(r"^RUN /source/(\S+)", CONTAINERFILE, re.MULTILINE)
    assert len(scripts) == 2 and all((ROOT / script).is_file() for script in scripts)


@pytest.mark.parametrize("parts, mounts, user", [
    (COMPOSE["services"], lambda part: dict(volume.split(":")[::-1] for volume in part["volumes"]),
     lambda part: part["user"]),
    (CONTAINERS, lambda part: {mount["mountPath"]: mount["name"] for mount in part["volumeMounts"]},
     lambda part: part["securityContext"]["runAsUser"]),
], ids=["compose", "kubernetes"])
def test_worker_shares_only_the_socket_with_the_server(parts, mounts, user):
    server, worker = parts["server"], parts["worker"]
    socket = Path(flags(worker["command"])["--socket"])
    assert str(socket) == flags(server["command"])["--worker-socket"]
    assert mounts(worker) == {str(socket.parent): mounts(server)[str(socket.parent)]}
    assert not {"env", "envFrom", "environment"} & set(worker)
    assert f"--uid {user(server)} --user-group --home-dir /var/lib/fetchline" in CONTAINERFILE
    assert f"--uid {user(worker)} --user-group --home-dir /nonexistent" in CONTAINERFILE


def test_kubernetes_objects_name_each_other():
    labels = POD["metadata"]["labels"]
    assert DEPLOYMENT["spec"]["selector"]["matchLabels"] == SERVICE["spec"]["selector"] == labels
    target = SCALER["spec"]["scaleTargetRef"]
    assert target["name"] == DEPLOYMENT["metadata"]["name"]
    assert SCALER["spec"]["triggers"][0]["metadata"]["connectionFromEnv"] in [
        variable["name"] for variable in CONTAINERS[target["envSourceContainerName"]]["env"]]


def test_the_largest_fleet_fits_a_default_postgresql():
    most = int(flags(CONTAINERS["server"]["command"])["--database-connections"])
    autoscaler, reserved = 1, 3
    assert SCALER["spec"]["maxReplicaCount"] * most + autoscaler + reserved <= 100


def test_autoscalers_query_gives_the_depth_of_the_queue():
    query = SCALER["spec"]["triggers"][0]["metadata"]["query"]
    with Service(workers=0) as service:
        jobs = [service.enqueue(binary=Path("/usr/bin/true")) for _ in range(3)]
        assert service.sql(query) == [(3,)]
        service.post(f"/jobs/{jobs[0]}/cancel").expect(200, 202)
        assert service.sql(query) == [(2,)]
