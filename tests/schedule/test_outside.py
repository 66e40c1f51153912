"""What a fixed schedule still depends on is named in the profile, and the run goes on."""

import json
import signal
import socket
import subprocess
import time

import pytest

from support.probe import COLLECT, DEADLINE_SECONDS, collect

VIRTUAL = ["--clock=virtual"]
LISTEN = """
use IO::Socket::UNIX;
$| = 1;
$listener = IO::Socket::UNIX->new(Local => "socket", Listen => 1);
print "ready\\n";
$connection = $listener->accept;
print scalar <$connection>;
"""


@pytest.mark.parametrize("script, output, reasons", [
    ("yes | head -n 1", "y\n", []),
    ("sleep 9999 & kill $!; wait $!; echo $?", "143\n", []),
    ("yes >/dev/null & echo left running", "left running\n", []),
    ("sleep 9999 & sleep 1; kill -9 $!; wait $!; echo $?", "137\n", ["signal"]),
    ("sleep 9 & sleep 1; kill -STOP $!; kill -CONT $!; wait $!; echo $?", "0\n", ["signal"]),
    ("mkfifo fifo; cat fifo & echo through >fifo; wait", "through\n", ["input", "wait"]),
    ("head -qn 1 /proc/meminfo /proc/self/cgroup", "MemTotal:        8388608 kB\n0::/\n", []),
    ("cat /proc/loadavg >/dev/null", "", ["host"]),
    ("cd /proc; read line <uptime", "", ["host"]),
    ("perl -e 'socket S, 2, 2, 0; recv S, $_, 1, 64'", "", ["network"]),
    ("id=$(sleep 5 >&- & echo $!); while kill -0 $id; do sleep 2; done; date +%S", "06\n", []),
    ("perl -e 'socket S, 2, 1, 0; bind S, pack q(SnC4x8), 2, 0, 127, 0, 0, 1'", "", ["network"]),
])
def test_the_reasons_of_a_script(tmp_path, script, output, reasons):
    run = collect("sh", "-c", script, options=VIRTUAL, cwd=tmp_path, stdin=subprocess.DEVNULL)
    assert (run.stdout, run.profile["variation"]) == (output, reasons)


def test_input_from_a_pipe_is_a_reason_and_from_a_file_is_not(tmp_path):
    piped = collect("cat", options=VIRTUAL, input="text")
    assert (piped.stdout, piped.profile["variation"]) == ("text", ["input"])
    (tmp_path / "input").write_text("text")
    with open(tmp_path / "input") as file:
        assert collect("cat", options=VIRTUAL, stdin=file).profile["variation"] == []


def finish(command, folder, act):
    """Acts once the program has printed a line. Returns the rest, and the reasons."""
    with subprocess.Popen([COLLECT, "-q", *VIRTUAL, "-o", "profile", "--", *command], cwd=folder,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.stdout.readline()
            act(process)
            process.wait(DEADLINE_SECONDS)
        finally:
            process.kill()
        return process.stdout.read(), json.loads((folder / "profile").read_text())["variation"]


def test_a_listener_waits_for_a_stranger(tmp_path):
    def connect(_):
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(str(tmp_path / "socket"))
            client.sendall(b"hello\n")
    assert finish(["perl", "-e", LISTEN], tmp_path, connect) == ("hello\n", ["input"])


@pytest.mark.parametrize("script", [
    '$SIG{TERM} = \\&bye; ready; sleep',
    '$SIG{TERM} = sub {}; kill TERM, $$; $SIG{TERM} = \\&bye; ready; sleep',
    '$SIG{TERM} = \\&bye; pipe R, W; vec($set, fileno R, 1) = 1; ready; select $set, $_, $_, undef',
    # rt_sigprocmask, signalfd and read
    '$set = pack "Q", 1 << 14; syscall 14, 0, $set, 0, 8; $fd = syscall 282, -1, $set, 8; ready;'
    'syscall 0, $fd, $info = " " x 128, 128; bye',
])
def test_a_program_that_waits_for_a_signal_gets_it(tmp_path, script):
    def end(process):
        time.sleep(0.2)  # or the signal could hide a false deadlock
        process.send_signal(signal.SIGTERM)
    helpers = '$| = 1; sub bye { print "bye"; exit } sub ready { print "ready\\n" }'
    assert finish(["perl", "-e", helpers + script], tmp_path, end) == ("bye", ["signal"])


def test_a_reader_that_leaves_early_is_a_reason(tmp_path):
    subprocess.run(f"{COLLECT} -q --clock=virtual -o profile -- yes | head -n 1", shell=True,
                   cwd=tmp_path, capture_output=True, timeout=DEADLINE_SECONDS)
    assert json.loads((tmp_path / "profile").read_text())["variation"] == ["input"]


def test_input_is_read_while_the_output_is_full(tmp_path):
    script = "read line; head -c 300000 /dev/zero & sleep 0.05; cat >/dev/null; wait"
    with subprocess.Popen(["timeout", str(DEADLINE_SECONDS), COLLECT, "-q", *VIRTUAL, "-o",
                           tmp_path / "profile", "--", "sh", "-c", script],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"\n" * 300000)
        process.stdin.close()
        assert len(process.stdout.read()) == 300000
