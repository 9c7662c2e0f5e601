"""Runs what docker-compose.yml names as local processes. Only hosts, ports and folders are replaced."""

import json
import os
import re
import subprocess
from collections import defaultdict
from contextlib import ExitStack
from graphlib import TopologicalSorter
from pathlib import Path

import pymongo
import pytest

import vizir
from tests.support.command import COMMAND
from tests.support.servers import free_port, tool
from vizir_services.local.process import Process

ROOT = Path(__file__).parents[3]
TOKEN = "2e0123456789abcdef"
READY = {"nats": "Server is ready", "mongo": "Waiting for connections"}


def read_compose(token):
    command = [tool("docker-compose"), "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env={**os.environ, "VIZIR_TOKEN": token}, capture_output=True)


@pytest.fixture(scope="module")
def compose():
    done = read_compose(TOKEN)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_it_needs_a_token():
    done = read_compose("")
    assert done.returncode != 0
    assert b"VIZIR_TOKEN" in done.stderr


def test_one_port_is_published_on_loopback_and_all_have_health_checks(compose):
    services = compose["services"]
    ports = [(name, port["host_ip"]) for name in services for port in services[name].get("ports", ())]
    assert ports == [("query", "127.0.0.1")]
    assert all(service["healthcheck"]["test"] for service in services.values())


def test_its_commands_and_variables_make_a_working_mesh(compose, tmp_path, photos):
    services, ports = compose["services"], defaultdict(free_port)

    def local(text, name):
        def address(match):
            return f"127.0.0.1:{ports[match[1] if match[1] in services else name, match[2]]}"

        text = re.sub(r"([a-z]+|[0-9.]{7,}):([0-9]{4,5})\b", address, text)
        text = re.sub(r"/(data/db|data|var/tmp|etc/nats)\b", lambda _: str(tmp_path / name), text)
        return {"0.0.0.0": "127.0.0.1", "27017": str(ports["mongo", "27017"])}.get(text, text)

    order = TopologicalSorter({name: service.get("depends_on", ()) for name, service in services.items()})
    with ExitStack() as stack:
        for name in order.static_order():
            service = services[name]
            (tmp_path / name).mkdir()
            for config in service.get("configs", ()):
                content = compose["configs"][config["source"]]["content"]
                Path(local(config["target"], name)).write_text(local(content, name))
            variables = {key: local(value, name) for key, value in service.get("environment", {}).items()}
            environment = {**os.environ, **variables}
            command = [
                *(COMMAND if "build" in service else ()),
                *(local(w, name) for w in service["command"]),
            ]
            ready = READY.get(name, '"Serving"')
            stack.enter_context(Process(command, tmp_path / f"{name}.log", ready, environment=environment))
            if name == "mongo":
                add_root_user(ports["mongo", "27017"], variables)
            if "build" in service:
                form, program, *arguments = service["healthcheck"]["test"]
                assert (form, program) == ("CMD", "vizir")
                subprocess.run([*COMMAND, *arguments], env=environment, check=True)

        published = ports["query", str(services["query"]["ports"][0]["target"])]
        with vizir.open(f"grpc://127.0.0.1:{published}", token=TOKEN) as library:
            assert library.index(photos).added == 12
            assert Path(library.search(photos / "03.png")[0].path).name == "03.png"
    assert not [log.name for log in tmp_path.glob("*.log") if TOKEN in log.read_text()]


def add_root_user(port, variables):
    """As the image's entry point does."""
    user, password = variables["MONGO_INITDB_ROOT_USERNAME"], variables["MONGO_INITDB_ROOT_PASSWORD"]
    with pymongo.MongoClient("127.0.0.1", port) as client:
        client.admin.command("createUser", user, pwd=password, roles=["root"])
