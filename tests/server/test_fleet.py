"""Workers whose processors differ, and which of them gets a job."""

import select
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.history import hash_of
from support.probe import EXIT, assemble
from support.scripted_suites import SAME, Suites
from support.scripted_worker import ScriptedWorker, small_profile
from support.service import PATIENCE, until
from support.tree import BIN

V3, V4 = ["x86-64-v3"], ["x86-64-v3", "x86-64-v4"]
HOST_FLAGS = set(Path("/proc/cpuinfo").read_text().split())
HOST_HAS_V4 = {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"} <= HOST_FLAGS


def listed(service):
    return {each["name"]: each for each in service.get("/workers").expect(200).json["workers"]}


@pytest.fixture
def service(serve):
    return serve()


@pytest.fixture
def join(service):
    """Connects a scripted worker with these instruction sets."""
    with ExitStack() as stack:
        def connect(sets):
            name = " ".join(sets)
            worker = stack.enter_context(ScriptedWorker(service, name=name, instruction_sets=sets))
            until(lambda: name in listed(service))
            return worker
        yield connect


def leave(service, worker):
    before = len(listed(service))
    worker.__exit__()
    until(lambda: len(listed(service)) < before)


def pass_time(service, seconds):
    service.sql("UPDATE worker_kinds SET since = since - %s * interval '1 s', seen_at = CASE"
                " WHEN instruction_sets IN (SELECT instruction_sets FROM workers) THEN seen_at"
                " ELSE seen_at - %s * interval '1 s' END", seconds, seconds)


def await_expiry(service):
    """Returns once the server has looked for jobs that no worker can run."""
    for _ in range(2):
        [(job,)] = service.sql(
            "INSERT INTO jobs (project_id, benchmark, branch, upload, options, state, lease_until,"
            " attempt) SELECT project_id, 'lost', branch, upload, options, 'running', now(), 99"
            " FROM jobs LIMIT 1 RETURNING id")
        service.wait(job)


def test_a_job_waits_for_the_worker_with_its_level_and_holds_up_no_other(service, join, counted):
    plain, wide = join(V3), join(V4)
    pass_time(service, 3600)
    first, second = (service.enqueue(binary=counted, isa="x86_64_v4") for _ in range(2))
    assert wide.take()["id"] == first
    ordinary = service.enqueue(binary=counted)
    assert plain.finish_next() == ordinary
    await_expiry(service)
    assert service.job(second)["state"] == "queued"
    wide.succeed()
    assert wide.take()["options"]["isa"] == "x86-64-v4"


def test_a_job_outwaits_a_restart_but_not_a_worker_that_stays_away(service, join, counted):
    join(V3)
    leave(service, join(V4))
    pass_time(service, 60)
    job = service.enqueue(binary=counted, isa="v4")
    await_expiry(service)
    back = join(V4)
    assert back.finish_next() == job and service.wait(job)["state"] == "succeeded"

    leave(service, back)
    job = service.enqueue(binary=counted, isa="v4", commit=hash_of("a"), project="p")
    pass_time(service, 130)
    gate = service.get("/projects/p/gate", commit=hash_of("a"), wait=PATIENCE, format="text")
    assert "No worker can run isa=x86-64-v4" in gate.text
    assert service.job(job)["error"]["code"] == "unsupported_isa"


def test_after_an_outage_the_first_worker_back_does_not_fail_the_jobs(service, join, counted):
    for sets in V3, V4:
        leave(service, join(sets))
    pass_time(service, 3600)
    job = service.enqueue(binary=counted, isa="v4")
    await_expiry(service)
    join(V3)
    await_expiry(service)
    assert join(V4).finish_next() == job


def test_a_worker_of_an_older_release_gets_no_job_with_the_option(service, counted):
    wide, ordinary = service.enqueue(binary=counted, isa="v4"), service.enqueue(binary=counted)
    with ScriptedWorker(service) as worker:
        order = worker.take()
        assert order["id"] == ordinary and "isa" not in order["options"]
        pass_time(service, 20)
        assert service.wait(wide)["error"]["code"] == "unsupported_isa"


@pytest.mark.parametrize("sets", ["x86-64-v4", [4], ["x" * 2000]])
def test_a_worker_with_malformed_sets_is_dropped(service, sets):
    with ScriptedWorker(service, instruction_sets=sets) as worker:
        assert worker.receive() is None


def test_a_job_that_lacks_an_instruction_goes_on_and_so_do_its_reruns(service, join, counted):
    kinds = [V3 + ["sha"], V3 + ["gfni"], V3 + ["gfni", "sha"]]
    for sets in kinds:
        leave(service, join(sets))
    job, workers = service.enqueue(binary=counted), []
    for sets in kinds:
        workers.append(join(sets))
        assert workers[-1].take()["id"] == job
        if sets is not kinds[-1]:
            workers[-1].fail("unsupported_instruction")
    workers[-1].succeed()
    ended = service.wait(job)
    assert (ended["state"], ended["attempt"]) == ("succeeded", 3)

    reruns = [service.post(f"/jobs/{job}/rerun").expect(202).json["id"] for _ in range(3)]
    assert [workers[-1].finish_next() for _ in reruns] == reruns


def test_a_job_whose_better_worker_has_gone_fails_with_its_own_error(service, join, counted):
    leave(service, join(V4))
    plain = join(V3)
    job = service.enqueue(binary=counted)
    plain.take()
    plain.fail("unsupported_instruction")
    until(lambda: service.job(job)["state"] == "queued")
    pass_time(service, 130)
    plain.take()
    plain.fail("unsupported_instruction", "vpternlogd")
    assert service.wait(job)["error"] == {"code": "unsupported_instruction", "detail": "vpternlogd"}


def test_a_suite_goes_on_when_one_case_lacks_an_instruction(service, join, counted):
    def suite(wide):
        return {**small_profile(), "suite": {"harness": "go", "cases": [
            {"name": "plain", **SAME}, {"name": "wide", **wide}]}}

    leave(service, join(V4))
    job = service.enqueue(binary=counted, harness="auto")
    lacking = {"error": {"code": "unsupported_instruction", "detail": "vpternlogd"}}
    for sets, case in (V3, lacking), (V4, SAME):
        worker = join(sets)
        worker.take()
        worker.succeed(suite(case))
    assert service.wait(job)["suite"]["succeeded"] == 2
    assert "for a worker with more instruction sets" in service.log


def test_a_worker_without_avx2_gets_jobs_only_where_there_is_no_other(service, join, counted):
    old = join(["aes"])
    job = service.enqueue(binary=counted)
    assert old.finish_next() == job
    service.wait(job)
    modern = join(V3)
    jobs = [service.enqueue(binary=counted) for _ in range(3)]
    assert [modern.finish_next() for _ in jobs] == jobs
    assert not select.select([old.socket], [], [], 0)[0]


def finish(service, worker, misses=7, cpu="haswell"):
    order = worker.take()
    worker.succeed({**small_profile(misses), "engine": {"name": "valgrind", "cpu": cpu},
                    "model": {"version": 1, "options": order["options"]}})
    service.wait(order["id"])
    return order


def test_the_gate_never_compares_runs_that_saw_different_processors(service, join):
    project, worker = Suites(service, None), join(V3)
    project.send("a", harness=None)
    finish(service, worker, 10_000, cpu="sandybridge")
    project.send("b", "a", harness=None)
    finish(service, worker, 90_000)
    for misses, cpu in (10_000, "sandybridge"), (90_000, "haswell"):
        assert project.verdicts("b") == [("s", "pending")]
        finish(service, worker, misses, cpu)
    assert project.verdicts("b") == [("s", "not_comparable")]


@pytest.mark.parametrize("before, after", [(None, "v4"), ("v4", None)])
def test_the_baseline_is_profiled_again_with_the_new_isa(service, join, before, after):
    project, worker = Suites(service, None), join(V4)
    project.send("a", harness=None, isa=before)
    finish(service, worker, 10_000)
    project.send("b", "a", harness=None, isa=after)
    head = finish(service, worker, 90_000)
    assert project.verdicts("b") == [("s", "pending")]
    assert finish(service, worker, 90_000)["options"] == head["options"]
    judged = project.judged("b")["s"]
    assert judged["verdict"] == "pass" and "option `isa` changed" in judged["notes"][0]


def test_naming_the_default_changes_nothing(service, counted):
    named, plain = (service.job(service.enqueue(binary=counted, isa=isa)) for isa in ("v3", None))
    assert named["options"] == plain["options"]


def test_real_workers_offer_what_the_host_has_up_to_their_limit(service, tmp_path):
    def start(stack, name, *flags):
        process = stack.enter_context(subprocess.Popen(
            [BIN / "fetchline-worker", "--socket", service.data / "worker.sock", "--name", name,
             *flags]))
        stack.callback(process.terminate)
        return until(lambda: listed(service).get(name))

    for path in service.data, service.data / "worker.sock":
        path.chmod(0o777)
    program = assemble(EXIT, tmp_path / "plain")
    with ExitStack() as stack:
        assert start(stack, "limited", "--max-isa", "v3")["instruction_sets"] == V3
        pass_time(service, 20)
        refused = service.wait(service.enqueue(binary=program, isa="v4"))
        assert (refused["error"]["code"], refused["attempt"]) == ("unsupported_isa", 0)

        whole = start(stack, "whole")
        assert ("x86-64-v4" in whole["instruction_sets"]) == HOST_HAS_V4
        assert ("gfni" in whole["instruction_sets"]) == ("gfni" in HOST_FLAGS)
        wide = service.wait(service.enqueue(binary=program, isa="v4"))
        assert (wide["state"], wide["worker"]) == (
            ("succeeded", whole["id"]) if HOST_HAS_V4 else ("failed", None))

        # No processor has both XOP and AVX-512.
        beyond = assemble(f"vprotb $1, %xmm0, %xmm0; vpxord %zmm0, %zmm0, %zmm0; {EXIT}",
                          tmp_path / "beyond")
        failed = service.wait(service.enqueue(binary=beyond))
        assert (failed["error"]["code"], failed["worker"]) == ("unsupported_instruction",
                                                               whole["id"])
