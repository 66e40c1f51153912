"""A server is counted while its load runs, and at no other time."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.probe import collect, work_instructions
from support.worker import processes_with

# The last takes the analyser far longer than it takes the server.
REQUESTS = [5, 70_001, 9_000_000]
LOAD = "./app ask " + " ".join(map(str, REQUESTS))
SERVED = sum(map(work_instructions, REQUESTS))


@pytest.fixture(scope="module")
def serve(guest, tmp_path_factory):
    """Profiles a scene of server.c, or else a script, in a new folder that has it as `app`."""
    program = guest("server.c", "-ffunction-sections")

    def run(scene, *options, load=LOAD, script=None, status=0):
        folder = tmp_path_factory.mktemp("server")
        shutil.copy(program, folder / "app")
        command = ["./app", scene]
        if script:
            (folder / "start").write_text(f"#!/bin/sh\n{script}\n")
            (folder / "start").chmod(0o755)
            command = ["./start"]
        return collect(*command, options=["--load", load, *options], cwd=folder, status=status)
    return run


@pytest.fixture(scope="module", autouse=True)
def patient(serve):
    """The runs in which the collector waits out a limit go on beside the other tests."""
    with ThreadPoolExecutor(4) as pool:
        yield {"deaf": pool.submit(serve, "deaf", status=1),
               "stubborn": pool.submit(serve, "stubborn"),
               "restless": pool.submit(serve, "restless"),
               "abandoned": pool.submit(serve, "plain", status=1,
                                        load="sh -c './app tell -1; exec sleep 600'")}


@pytest.mark.parametrize("scene", ["plain", "forking", "threaded", "recovering", "drowsy"])
def test_the_load_alone_is_counted(serve, scene):
    run = serve(scene, "--warmup", "./app ask 8000003")
    assert run.instructions("work") == SERVED
    assert run.instructions("send_requests") == run.instructions("start_up") == 0
    assert "load" in run.profile["variation"]


def test_the_plain_analyser_agrees(serve):
    fast, plain = (serve("plain", *flags, load="./app ask 5 70001")
                   for flags in ([], ["--reference"]))
    assert fast.stats == plain.stats
    assert fast.instructions("work") == work_instructions(5) + work_instructions(70001)


def test_requests_belong_to_the_client_that_sent_them_though_it_did_not_wait(serve):
    run = serve("forking", "--warmup", "./app tell 20000003", load=LOAD.replace("ask", "tell"))
    assert run.instructions("work") == SERVED


def test_the_warm_up_fills_the_caches(serve):
    cold, warm = serve("plain"), serve("plain", "--warmup", "./app ask 1 1")
    assert cold.stats["l2.misses"] > 0
    assert warm.stats["l1i.misses"] == warm.stats["l2.misses"] == 0


def test_collect_narrows_the_load(serve):
    run = serve("threaded", "--collect", "work", "--warmup", "./app ask 9")
    assert run.stats["instructions"] == SERVED


@pytest.mark.parametrize("script, options", [
    ("./app nothing; exec env A=1 ./app forking", []),
    ("./app forking; true", ["--process", "app"]),
    ("./app forking; true", []),
], ids=["exec", "named", "child"])
def test_the_server_is_the_main_program_under_a_script(serve, tmp_path, script, options):
    run = serve(None, "--layout", tmp_path, *options, script=script)
    modules = {row["name"]: row["module"] for row in run.profile["functions"]}
    assert (modules["work"], run.instructions("work")) == ("main", SERVED)
    assert [module["name"] for module in run.profile["modules"]].count("main") == 1
    assert {"work", "handle"} <= set(run.profile["layout"]["order"])

    moved = serve(None, "--order", tmp_path / "lld.txt", *options, script=script)
    assert moved.profile["layout"]["order"] == run.profile["layout"]["order"]


@pytest.mark.parametrize("field", ["load", "warmup"])
def test_a_client_that_fails_is_quoted(serve, field):
    line = r"""sh -c 'seq 100000; printf "9%%\r\033\377\000no table\n\n" >&2; exit 7'"""
    run = serve("plain", f"--{field}", line, status=1)
    output, message = run.stderr.split("fetchline-collect: ")
    assert output.split("\n")[:100000] == [str(number) for number in range(1, 100001)]
    assert message.splitlines() == [f"`{field}` exited with status 7. Its output ends:",
                                    *map(str, range(99991, 100001)), "9%", " \ufffd\ufffdno table"]


@pytest.mark.parametrize("scene, load, status, message", [
    ("plain", "no-such-client", 1, "`load` could not start: "),
    ("plain", "sh -c 'kill $$'", 1, "killed by signal 15 (Terminated), and printed nothing."),
    ("plain", "true", 0, "Nothing was counted. A server is counted only while `load` runs."),
    ("plain", "./app ask -2", -11, "ended during `load`. The program was killed by SIGSEGV "
                                   "(Segmentation fault) in handle"),
    ("plain", "./app ask -1", 1, "status 0 during `load`. It must keep running until `load` has "
                                 "ended. `load` exited with status 99."),
    ("unknown", LOAD, 98, "ended before it accepted connections. The program exited with status"),
    ("daemonic", LOAD, 1, "0 before it accepted connections. It must stay in the foreground"),
])
def test_a_failure_says_what_happened(serve, scene, load, status, message):
    assert message in serve(scene, load=load, status=status).stderr


def test_a_load_may_end_by_shutting_the_server_down(serve):
    assert serve("plain", load=f"sh -c '{LOAD} && ./app tell -1'").instructions("work") == SERVED


def test_what_a_client_leaves_running_is_killed(serve):
    serve("plain", "--warmup", "sh -c 'sleep 600.0417 &'")
    assert processes_with("600.0417") == []


@pytest.mark.parametrize("options, message", [
    (["--warmup", "true"], "--warmup needs --load"),
    (["--load", " ", "--warmup", "true"], "--warmup needs --load"),
    (["--load", "true", "--harness", "auto"], "give one of them"),
    (["--load", "echo 'a"], "--load has an unclosed quote"),
    (["--load", "ask 1 && ask 2"], "--load has the word &&, but no shell reads it"),
    (["--load", "true", "--warmup", "ask 1 >/dev/null"], "--warmup has the word >/dev/null"),
])
def test_bad_flags_are_refused(options, message):
    assert message in collect("true", options=options, status=2).stderr


def test_a_server_that_ignores_the_request_to_stop_is_killed(patient):
    assert patient["stubborn"].result().instructions("work") == SERVED


def test_a_server_that_never_rests_gets_its_load_all_the_same(patient):
    run = patient["restless"].result()
    assert run.instructions("work") == SERVED
    assert run.stderr.count("the server is still busy") == 1


def test_a_load_that_outlives_its_server_is_not_waited_for(patient):
    assert "It must keep running until `load` has ended" in patient["abandoned"].result().stderr


def test_a_server_that_never_listens_is_given_up(patient):
    assert "did not wait for a connection" in patient["deaf"].result().stderr
