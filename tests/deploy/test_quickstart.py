"""The README's first command, with the tests' build in place of a new one."""

import json
import re
import signal
import socket
import subprocess

import pytest

from support.service import PATIENCE
from support.tree import BUILD, ROOT
from support.worker import processes_with

QUICKSTART = ROOT / "deploy" / "quickstart"


def test_quickstart_profiles_sqlite_and_keeps_serving(scratch):
    data = scratch / "it's data"
    process = subprocess.Popen(
        [QUICKSTART, "--build", BUILD, "--data", data, "--listen=127.0.0.1:0"], cwd="/",
        stdout=subprocess.PIPE, text=True)
    try:
        shown = ""
        while "== Serving at" not in shown:
            line = process.stdout.readline()
            assert line, shown
            shown += line
        assert re.search(r"l1i\.misses +[1-9]", shown)
        # Debian's library is stripped, so its static functions have only their addresses.
        assert re.search(r"sqlite3\w+ evicts (\w+|\[libsqlite3\.so\.0\+0x\w+\])", shown)

        next_command = re.search(r"^curl .*\n.*\n", shown, re.MULTILINE).group()
        job = json.loads(subprocess.check_output(next_command, shell=True))
        assert (job["state"], job["benchmark"]) == ("succeeded", "ls")
    finally:
        process.send_signal(signal.SIGTERM)
        process.communicate(timeout=PATIENCE)
    assert process.returncode == 0
    assert not processes_with(str(data))


def test_quickstart_says_that_its_port_is_taken(scratch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        result = subprocess.run(
            [QUICKSTART, "--build", BUILD, "--data", scratch / "data", "--listen", address],
            capture_output=True, text=True)
    assert result.returncode == 1
    assert "already in use" in result.stderr


@pytest.mark.parametrize("flags", [["--data"], ["--port", "1"], ["--listen="], ["word"]])
def test_quickstart_refuses_what_it_does_not_know(flags):
    result = subprocess.run([QUICKSTART, *flags], capture_output=True, text=True)
    assert result.returncode == 2
    assert result.stderr.startswith("usage:")
