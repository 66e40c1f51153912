"""fetchline-collect as a user types it."""

import json
import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.probe import COLLECT, DEADLINE_SECONDS, EXIT, assemble, collect, work_instructions
from support.tree import PREFIX


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return assemble(f"mov $1230, %ecx; loop .; {EXIT}", tmp_path_factory.mktemp("tiny") / "tiny")


def run(*words, **popen):
    return subprocess.run([COLLECT, *words], capture_output=True, text=True,
                          timeout=DEADLINE_SECONDS, **popen)


def test_the_summary_goes_to_standard_error_and_no_file_is_written(tiny, tmp_path):
    done = run(tiny, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "")
    assert re.match(r"Instructions +1,234 ", done.stderr)
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("option", [["--load", "true"], ["--collect", "no_such_function"]])
def test_a_run_that_counted_nothing_prints_its_failure_and_no_summary(tiny, option):
    assert re.fullmatch(r"fetchline-collect: .*\n", run(*option, tiny).stderr)


def test_the_program_keeps_its_arguments_streams_and_exit_status():
    done = run("-q", "sh", "-c", 'read line; echo "$line" "$@"; echo oops >&2; exit 42', "sh",
               "--help", "-topn", "", input="in\n")
    assert (done.returncode, done.stdout) == (42, "in --help -topn \n")
    assert done.stderr.startswith("oops\nfetchline-collect: The program exited with status 42.")


def test_the_exit_status_is_kept_though_the_caller_ignores_sigchld():
    done = run("-q", "false", preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert done.returncode == 1


def test_the_program_inherits_other_descriptors_as_it_would_from_a_shell():
    done = subprocess.run(["bash", "-c", '"$0" -q cat <(echo hello)', COLLECT], capture_output=True)
    assert done.stdout == b"hello\n"


def test_the_profile_says_what_ran_and_what_it_cost(tiny):
    profile = collect(tiny, "a b", b"\xff").profile
    assert profile["program"] == {"name": "tiny", "args": ["a b", "\ufffd"]}
    assert profile["engine"]["name"] == "valgrind"
    usage = profile["usage"]
    assert usage["user_seconds"] + usage["system_seconds"] > 0 and usage["peak_rss_bytes"] > 1 << 20


@pytest.mark.parametrize("flags", [
    "--l1i-cap 100 --cct 0 --topn 10", "--l1i-cap=100 --cct=0 --topn=10",
    "-l1i_cap 100 -cct 0 -topn 10", "--l1i_cap=100 -cct=0 --topn 3 -topn 10",
])
def test_options_may_be_spelt_our_way_or_cctlibs(tiny, flags):
    options = collect(tiny, options=flags.split()).profile["model"]["options"]
    assert [int(options[name]) for name in ("l1i_cap", "cct", "topn")] == [100, 0, 10]


def test_a_format_with_no_file_goes_to_standard_output(tiny):
    assert json.loads(run("--format", "json", tiny).stdout)["stats"]["instructions"] == 1234
    assert "events: " in run("--format=callgrind", tiny).stdout


@pytest.mark.parametrize("words, message", [
    ([], "Name the program"),
    (["--bogus", "true"], "--bogus"),
    (["--l1i", "1000,7", "true"], "l1i"),
    (["-t", "redspy_client.so", "--", "true"], "ins_reuse_client.so"),
    (["--topn"], "--topn"),
    (["--format", "xml", "true"], "json, text"),
    (["-o", "/no/such/folder/out.json", "echo", "ran"], "/no/such/folder/out.json"),
    (["-o", "/", "echo", "ran"], "folder"),
])
def test_bad_usage_is_refused_before_anything_runs(words, message):
    done = run(*words)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_an_earlier_profile_outlives_a_program_that_is_not_found(tmp_path):
    (tmp_path / "out.json").write_text("earlier")
    done = run("-o", tmp_path / "out.json", "no-such-program")
    assert done.returncode == 127 and "./no-such-program" in done.stderr
    assert (tmp_path / "out.json").read_text() == "earlier"


def test_a_full_disk_is_a_failure_of_ours(tiny):
    done = run("-o", "/dev/full", tiny)
    assert done.returncode == 125 and "No space left" in done.stderr


def test_the_manual_has_every_flag_that_the_help_has():
    flags = set(re.findall(r"--[\w-]+", run("--help").stdout))
    manual = (PREFIX / "share/man/man1/fetchline-collect.1").read_text().replace("\\-", "-")
    assert {"--output", "--l1i-cap", "--clock"} <= flags <= set(re.findall(r"--[\w-]+", manual))
    assert re.fullmatch(r"fetchline-collect \d+\.\d+\.\d+\n", run("--version").stdout)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_goes_to_the_program_and_the_profile_so_far_is_kept(guest, tmp_path, number):
    with subprocess.Popen([COLLECT, "-q", "-o", tmp_path / "out.json", guest("crashes.c"),
                           "wait_for_signal"], stdout=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as collector:
        assert collector.stdout.readline() == b"ready\n"
        collector.send_signal(number)
        assert collector.wait(DEADLINE_SECONDS) == -number
    functions = json.loads((tmp_path / "out.json").read_text())["functions"]
    assert [row["stats"]["instructions"] for row in functions
            if row["name"] == "work"] == [work_instructions(1000)]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def test_a_terminal_shows_progress_and_children_do_not_outlive_a_killed_collector(guest):
    ours, theirs = pty.openpty()
    with subprocess.Popen([COLLECT, "sh", "-c", '"$0" run_for_ever; :', guest("crashes.c")],
                          stdout=subprocess.PIPE, stderr=theirs) as collector:
        try:
            child = int(collector.stdout.readline())
            assert re.match(rb"fetchline-collect: \d+ s, [\d,]+ instructions, [\d,]+ L1i misses",
                            os.read(ours, 200))
        finally:
            collector.kill()
            os.close(ours)
            os.close(theirs)
    deadline = time.monotonic() + DEADLINE_SECONDS
    while is_running(child):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_level_that_the_host_lacks_is_refused_before_the_program_runs():
    without_avx512 = {**os.environ, "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX512F"}
    run = collect("echo", "ran", options=["--isa", "v4"], status=125, env=without_avx512)
    assert run.stdout == ""
    assert "cannot run isa=x86-64-v4: its processor lacks avx512f" in run.stderr
