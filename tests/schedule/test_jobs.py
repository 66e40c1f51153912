"""Threaded programs through the whole service: one profile, seeds for reruns, and deadlocks."""

import subprocess

import pytest

from support import servers, threaded
from support.history import hash_of
from support.service import PATIENCE, Service

VIRTUAL = {"clock": "virtual"}


@pytest.fixture(scope="module")
def service():
    with Service(workers=2) as running:
        yield running


def counts(service, job):
    assert service.wait(job)["state"] == "succeeded", service.job(job)["error"]
    return {name: value for name, value in service.profile(job).items() if name != "usage"}


@pytest.mark.parametrize("name", threaded.NAMES)
def test_runs_side_by_side_give_one_profile(service, tmp_path, name):
    """tests/bench/schedule.py does this 20 times, under load and with more work."""
    workload = threaded.prepare(name, tmp_path / name, 1)
    fields = {**threaded.as_fields(workload), **VIRTUAL}
    jobs = [service.enqueue(**fields) for _ in range(2)]
    first, second = (counts(service, job) for job in jobs)
    assert (first["variation"], first["scheduled"]) == ([], True)
    assert len(first["threads"]) > 2
    assert first == second
    if name != "xz":  # whose output is not text
        native = subprocess.check_output(workload.command, cwd=workload.folder, text=True)
        assert service.get(f"/jobs/{jobs[0]}/log").text == native


def test_repeat_gives_each_run_a_seed_and_names_the_medians(service, built):
    fields = {"binary": built("turns"), "args": "order", **VIRTUAL}
    job = service.run(**fields, seed=7, repeat=3)
    alone = [service.run(**fields, seed=seed) for seed in (7, 8, 9)]
    orders = [service.get(f"/jobs/{each['id']}/log").text for each in alone]
    assert len(set(orders)) == 3 and all(sorted(order) == list("abcdef") for order in orders)
    assert service.get(f"/jobs/{job['id']}/log").text == "".join(
        f"[fetchline: run {run} of 3]\n{order}" for run, order in enumerate(orders, 1))
    assert job["options"]["seed"] == 7
    assert job["stats"] == alone[job["spread"]["seed"] - 7]["stats"]


def test_the_gate_confirms_a_rise_over_seeds(service, built):
    for commit, flags in enumerate([[], ["-DGROWN"]]):
        service.run(binary=built("turns", *flags), args="order", project="seeds",
                    branch="main", commit=hash_of(str(commit)),
                    ancestors=hash_of("0") if commit else "", **VIRTUAL)
    answer = service.get("/projects/seeds/gate", commit=hash_of("1"), wait=PATIENCE)
    assert answer.json["verdict"] == "regression"
    assert "so the gate judges it over several seeds" in answer.text
    reruns = service.get("/jobs", project="seeds", kind="baseline").json["jobs"]
    assert [(job["spread"]["runs"], job["spread"]["seed"] < 5) for job in reruns] == [(5, True)] * 2


def test_a_deadlock_fails_the_job_although_a_thread_waits_for_a_signal(service, built):
    error = service.submit(wait=PATIENCE, binary=built("turns"), args="mutexes-and-pause",
                           **VIRTUAL).json["error"]
    assert error["code"] == "deadlock"
    assert all(name in error["detail"]
               for name in ["left_then_right", "right_then_left", "await_signal"])


def test_locks_are_no_reason_where_no_stranger_can_hold_them(service, built):
    job = service.run(binary=built("waits"), args=f"locks {3600 * 10**6}", **VIRTUAL)
    assert service.profile(job["id"])["variation"] == []


def test_a_server_and_its_workers_serve_a_load(service):
    server = servers.postgres(5, **VIRTUAL)
    [(job, _)] = servers.commits(service, "postgres", server, 1)
    profile = service.profile(job["id"])
    assert "load" in profile["variation"] and profile["scheduled"]
    assert any(row["name"] == "PostgresMain" for row in profile["functions"])
