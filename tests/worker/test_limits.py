"""Each way of running away ends in its own error code, and harms no other job."""

import uuid
from pathlib import Path

import pytest

from support.probe import compile_guest
from support.worker import MIB, Worker, eventually, processes_with, tar

ENDLESS = str(1 << 60)
MEMORY = {"memory": 200 * MIB}
DISK = {"disk": 16 * MIB}


@pytest.fixture(scope="module")
def bystander(guest):
    """Runs a job on another worker, and checks that it comes out as it does alone."""
    with Worker() as other:
        def run():
            return other.run(guest("act"), args=["count", "1000"]).profile

        alone = run()
        yield lambda: run() == alone


@pytest.mark.parametrize("args, limits, code, advice", [
    (["count", ENDLESS], {"timeout": 1}, "timeout", "timeout of 1 s"),
    (["sleep"], {"timeout": 1}, "timeout", "`timeout`"),
    (["flood", ENDLESS], {"timeout": 1}, "timeout", "`timeout`"),
    (["fork", "20"], {}, "process_limit", "12 processes"),
    (["double", ENDLESS], {}, "process_limit", "12 processes"),
    (["threads", "110"], {"memory": 2048 * MIB}, "process_limit", "96 threads"),
    (["allocate", "300"], MEMORY, "memory_limit", "Raise `memory`"),
    (["allocate-in-four", "300"], MEMORY, "memory_limit", "Raise `memory`"),
    (["memfd", "300"], MEMORY, "memory_limit", "Raise `memory`"),
    (["system-v", "300"], MEMORY, "memory_limit", "Raise `memory`"),
    (["fill", "64"], DISK, "disk_limit", "Raise `disk`"),
    (["fill-three", "24"], DISK, "disk_limit", "Raise `disk`"),
    (["empty-files", "5000"], DISK, "disk_limit", "Raise `disk`"),
], ids=lambda value: value[0] if isinstance(value, list) else "")
def test_runaway_gets_its_error_code_while_another_job_finishes(
        worker, bystander, guest, args, limits, code, advice):
    marker = str(uuid.uuid4())
    worker.submit(guest("act"), args=[*args, marker], **limits)
    assert bystander()
    answer = worker.finish()
    assert answer.code == code, answer.result
    assert advice in answer.detail
    assert len(answer.log) <= MIB
    eventually(lambda: not processes_with(marker))


@pytest.mark.parametrize("args, limits", [
    (["zombies", "20"], {}),
    (["allocate", "100"], MEMORY),
    (["share-among-four", "200"], {"memory": 600 * MIB}),
    (["fill", "14"], DISK),
], ids=["ended children", "memory", "pages shared after fork", "disk"])
def test_job_within_its_limits_succeeds(worker, guest, args, limits):
    answer = worker.run(guest("act"), args=args, **limits)
    assert answer.code is None, answer.result


def test_upload_larger_than_the_disk_is_refused_and_the_pipe_stays_in_step(worker):
    assert worker.run(bytes(3 * MIB), disk=2 * MIB).code == "disk_limit"
    assert worker.run(Path("/usr/bin/true")).code is None


def test_setup_is_held_to_the_limits_too(worker, guest):
    fill = ["dd", "if=/dev/zero", "of=big", "bs=1M", "count=64"]
    assert worker.shell("true", setup=fill, **DISK).code == "disk_limit"
    assert worker.run(tar({"act": guest("act")}), command="act",
                      setup=["act", "double", ENDLESS]).code == "process_limit"


@pytest.mark.parametrize("scene, code", [("starve_the_engine", "memory_limit"),
                                         ("share_memory_with_a_child", "engine_failure")])
def test_failure_of_the_engine_is_the_jobs_error(worker, tmp_path, scene, code):
    assert worker.run(compile_guest("crashes.c", tmp_path / "crashes"), args=[scene]).code == code


def test_memory_that_is_only_reserved_does_not_count(worker, tmp_path):
    program = compile_guest("memory.c", tmp_path / "memory", "-DSTATIC_BYTES=(4UL<<30)", "-pie",
                            "-mcmodel=medium")
    for use in "reserve", "heaps", "break", "array":
        answer = worker.run(program, args=[use], memory=1024 * MIB)
        assert answer.text.endswith("done\n") and answer.profile["warnings"] == []


def test_a_call_that_the_sandbox_denies_is_in_the_warnings(worker, tmp_path):
    answer = worker.run(compile_guest("waits.c", tmp_path / "waits"), args=["ring"])
    assert answer.text == "done\n"
    assert ["io_uring_setup" in each for each in answer.profile["warnings"]] == [True]
