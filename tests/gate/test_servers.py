"""Jobs with a load, through the whole service and the real sandbox."""

import hashlib
import os
import shutil
from pathlib import Path

import pytest

from support import servers
from support.history import Repository
from support.manual import code_blocks
from support.probe import compile_guest, work_instructions
from support.scripted_worker import ScriptedWorker
from support.service import PATIENCE, Service


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return compile_guest("server.c", tmp_path_factory.mktemp("server") / "app", "-static")


def costs(profile):
    return {row["name"]: row["stats"] for row in profile["functions"]}


def test_a_lone_binary_serves_its_load_in_every_repeat_and_rerun(service, app):
    job = service.run(binary=app, args="forking", warmup='["program", "ask", 900]',
                      load="program ask '70' 8", collect="work", repeat=2)
    assert job["warmup"] == ["program", "ask", "900"]
    assert job["load"] == ["program", "ask", "70", "8"]
    served = work_instructions(70) + work_instructions(8)
    assert job["spread"]["spread"]["instructions"] == {"min": served, "max": served}
    assert service.profile(job["id"])["variation"] == ["processes", "load"]

    again = service.post(f"/jobs/{job['id']}/rerun", form={"edges": 1}, wait=PATIENCE).json
    assert (again["warmup"], again["load"]) == (job["warmup"], job["load"])
    assert again["stats"]["instructions"] == served
    assert service.get(f"/jobs/{again['id']}/layout", format="lld").text == "work\n"


@pytest.mark.parametrize("fields, code, detail", [
    ({"load": "sh -c 'echo refused; exit 3'"}, "load_failed", "3. Its output ends:\nrefused"),
    ({"warmup": "./absent"}, "warmup_failed", "`warmup` could not start"),
    ({"args": "daemonic"}, "server_exited", "must stay in the foreground"),
    ({"load": "program ask -2"}, "signal", "The server ended during `load`."),
])
def test_each_failure_has_its_code(service, app, fields, code, detail):
    job = service.submit(wait=PATIENCE, binary=app,
                         **{"args": "plain", "load": "program ask 1", **fields}).json
    assert job["error"]["code"] == code and detail in job["error"]["detail"]


@pytest.mark.parametrize("stage, fields", [
    ("starting", {"args": "deaf"}), ("warmup", {"warmup": "sleep 600"}), ("load", {})])
def test_progress_names_the_stage(service, app, stage, fields):
    job = service.enqueue(binary=app, **{"args": "plain", "load": "sleep 600", **fields})
    assert any(name == "progress" and data["stage"] == stage for name, data in service.events(job))
    service.post(f"/jobs/{job}/cancel")


@pytest.mark.parametrize("fields, detail", [
    ({"warmup": "true"}, "warmup needs load"),
    ({"warmup": "true", "load": "[]"}, "warmup needs load"),
    ({"load": "true", "harness": "auto"}, "send one of them"),
    ({"load": "echo 'a"}, "load has an unclosed quote"),
])
def test_fields_that_cannot_work_are_refused(service, app, fields, detail):
    assert detail in service.submit(binary=app, **fields).expect(400).json["detail"]


def test_an_older_worker_is_never_sent_a_load(app):
    with Service(workers=0) as service, ScriptedWorker(service) as worker:
        job = service.wait(service.enqueue(binary=app, load="true"))
        assert job["error"]["code"] == "worker_outdated"
        plain = service.enqueue(binary=app)
        assert worker.take()["id"] == plain


def test_a_job_with_no_load_keeps_the_hash_of_its_conditions(service, template):
    [(stored, *parts)] = service.sql(
        "SELECT conditions_hash, args::text, env::text, model::text, engine::text, libraries::text"
        " FROM jobs WHERE id = %s", template)
    assert stored == hashlib.md5("".join(parts).encode()).hexdigest()


def test_runs_compare_only_under_the_same_load(project):
    project.add("a", 1000)
    project.add("b", 1000, ["a"], load=["ask", "1"])
    project.add("c", 1000, ["b"], load=["ask", "1"])
    project.add("d", 1000, ["c"], load=["ask", "2"])
    project.add("e", 1000, ["d"], load=["ask", "2"], warmup=["ask"])
    assert project.verdict("c") == (200, "pass")
    for name, why in {"b": "`load` was added", "d": "`load` changed from",
                      "e": "`warmup` was added"}.items():
        assert project.verdict(name) == (200, "not_comparable")
        assert why in project.gate(name, format="text").text
    assert ["break" in point for point in project.points()] == [False, True, False, True, True]


@pytest.mark.parametrize("field", ["load", "warmup"])
def test_a_job_with_another_load_is_named_when_it_is_set_aside(project, field):
    project.add("a", 1000, **{"load": ["ask"], field: ["ask", "1"]})
    project.add("a", 1000, load=["ask"])
    assert [each["differences"] for each in project.gate("a").json["set_aside"]] == [[field]]


def test_redis_passes_the_gate_against_itself(service):
    (_, _), (job, gate) = servers.commits(service, "redis", servers.redis(1000, clock="virtual"), 2)
    assert gate["verdict"] == "pass"
    functions = costs(service.profile(job["id"]))
    assert {"processCommand", "setCommand"} <= set(functions)
    assert not {"initServer", "prepareForShutdown"} & set(functions)
    assert "LPOP: " in service.get(f"/jobs/{job['id']}/log").text


def test_postgresql_passes_the_gate_against_itself(service):
    (_, _), (job, gate) = servers.commits(service, "postgres", servers.postgres(40), 2)
    assert gate["verdict"] == "pass"
    assert "actually processed: 40/40" in service.get(f"/jobs/{job['id']}/log").text
    profile = service.profile(job["id"])
    assert "heap_update" in costs(profile)
    assert not {"PQsendQuery", "StartupXLOG", "ShutdownXLOG"} & set(costs(profile))
    assert sum(row["stats"]["instructions"] for row in profile["threads"]) == job["stats"][
        "instructions"]


def test_the_manuals_commands_for_redis_reach_the_gate(service, tmp_path):
    """Debian's program stands in for the one that `make` would build."""
    repository = Repository.create(tmp_path / "redis", service)
    repository.commit("first")
    (repository.folder / "src").mkdir()
    shutil.copy("/usr/bin/redis-server", repository.folder / "src")
    shutil.copy("/usr/bin/redis-benchmark", repository.folder / "src")
    (tmp_path / "make").symlink_to(Path("/bin/true"))
    script = next(text for _, text in code_blocks("docs/servers.md") if "fetchline gate" in text)
    result = repository.run("sh", "-ec", script,
                            PATH=f"{tmp_path}{os.pathsep}{repository.environment['PATH']}")
    assert "succeeded" in result.stderr and "no_baseline" in result.stdout


@pytest.mark.parametrize("field", ["load", "warmup"])
@pytest.mark.parametrize("line", ["ask 1 && ask 2", "ask 1 | tail", "ask 1 >/dev/null"])
def test_a_line_of_shell_is_refused_with_the_way_to_write_it(service, app, field, line):
    refusal = service.submit(binary=app, **{"load": "true", field: line}).expect(400).json
    assert refusal["detail"].startswith(field) and "sh -c 'LINE'" in refusal["detail"]
