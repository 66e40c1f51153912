"""The worker trusts nothing from its sandbox. A script stands in for a collector gone wrong."""

import json
import shutil
import struct
from pathlib import Path

import pytest

from support.tree import BIN
from support.worker import LOG, MIB, PROFILE, PROGRESS, RESULT, Worker, eventually

# Sends the job's upload down the channel, then runs the job's input as shell.
COLLECTOR = """#!/bin/sh
[ "$1" = --job ] || exit 0
cat <&5 >&3
exec sh
"""


def packet(kind, value):
    data = value if isinstance(value, bytes) else json.dumps(value).encode()
    return struct.pack("<BI", kind, len(data)) + data


SUCCESS = packet(RESULT, {"error": None})
GOOD = packet(PROFILE, {"stats": {}}) + SUCCESS


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    (prefix / "libexec" / "fetchline").mkdir(parents=True)
    (prefix / "bin").mkdir()
    (prefix / "bin" / "fetchline-collect").write_text(COLLECTOR)
    with Worker(program=shutil.copy(BIN / "fetchline-worker", prefix / "bin")) as started:
        yield started


GARBAGE = {
    "no packet": b"\xff" * 64,
    "excessive length": struct.pack("<BI", PROFILE, 1 << 31),
    "type of the worker's own": packet(LOG, b"x") + GOOD,
    "progress that is no JSON": packet(PROGRESS, b"{") + GOOD,
    "unknown stage": packet(PROGRESS, {"stage": "x"}) + GOOD,
    "success without a profile": SUCCESS,
    "result without an error": packet(PROFILE, b"{}") + packet(RESULT, {}),
    "code that is no word": packet(RESULT, {"error": {"code": "a\n", "detail": ""}}),
    "hash that is none":
        packet(PROFILE, b"{}") + packet(RESULT, {"error": None, "inputs_hash": "x"}),
    "second result": GOOD + SUCCESS,
}


@pytest.mark.parametrize("case", GARBAGE)
def test_garbage_fails_that_job_alone(worker, case):
    answer = worker.run(GARBAGE[case], stdin=b"sleep 600")
    assert (answer.code, answer.profile_text) == ("bad_result", b"")
    assert worker.run(GOOD).profile == {"stats": {}}


@pytest.mark.parametrize("sent, script, cause", [
    (GOOD[:-3], b"", "without a result"),
    (GOOD, b"exit 5", "status 5"),
], ids=["cut short", "failed afterwards"])
def test_collector_that_dies_is_the_services_failure(worker, sent, script, cause):
    answer = worker.run(sent, stdin=script)
    assert (answer.code, answer.profile_text) == ("internal", b"")
    assert cause in answer.detail


def run_out_of_time(worker, sent, snapshots):
    """On a busy machine a second may pass before the script starts; then it is given longer."""
    answer = worker.run(sent, stdin=b"sleep 600", timeout=1)
    if len(answer.progress) < snapshots:
        answer = worker.run(sent, stdin=b"sleep 600", timeout=30)
    return answer


def running(*counts):
    return [{"stage": "running", "stats": {"instructions": count}} for count in counts]


@pytest.mark.parametrize("snapshots, advice", [
    ([{"stage": "setup"}], "while `setup` was running"),
    ([{"stage": "starting"}], "before the server accepted connections"),
    ([{"stage": "warmup"}], "while `warmup` was running"),
    ([{"stage": "load"}], "while `load` was running"),
    (running(5, 9), "give the program less work"),
    (running(5, 9, 9), "not asleep or waiting"),
], ids=["setup", "starting", "warmup", "load", "computing", "waiting"])
def test_timeout_says_what_the_job_was_doing(worker, snapshots, advice):
    sent = b"".join(packet(PROGRESS, snapshot) for snapshot in snapshots)
    answer = run_out_of_time(worker, sent, len(snapshots))
    assert answer.code == "timeout"
    assert advice in answer.detail


def test_result_stands_if_the_sandbox_is_slow_to_go(worker):
    result = packet(PROGRESS, {"stage": "running"}) + packet(
        RESULT, {"error": {"code": "process_limit", "detail": "too many"}})
    assert run_out_of_time(worker, result, 1).code == "process_limit"


def test_profile_has_a_limit(worker):
    assert worker.run(packet(PROFILE, bytes(MIB)) * 65 + SUCCESS).code == "profile_limit"


def test_repeat_refuses_a_profile_that_it_cannot_read(worker):
    assert worker.run(packet(PROFILE, b"[") + SUCCESS, repeat=2).code == "bad_result"


def test_server_that_does_not_read_gets_only_the_newest_progress_and_the_whole_profile(worker):
    snapshots = [packet(PROGRESS, {"stage": "running", "n": n, "padding": "x" * (MIB // 2)})
                 for n in range(40)]
    pieces = [bytes([n]) * MIB for n in range(8)]
    worker.submit(b"".join(snapshots + [packet(PROFILE, piece) for piece in pieces]) + SUCCESS,
                  stdin=b"sleep 0.2")

    children = Path(f"/proc/{worker.process.pid}/task/{worker.process.pid}/children")
    eventually(children.read_text)
    eventually(lambda: not children.read_text())
    answer = worker.finish()
    assert len(answer.progress) < 10
    assert answer.progress[-1]["n"] == 39
    assert answer.profile_text == b"".join(pieces)
