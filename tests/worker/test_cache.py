"""The pieces that a worker keeps for later jobs."""

import hashlib
import json
import os
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.pieces import noise
from support.worker import CANCEL, HEARTBEAT, JOB, MIB, OFFER, STDIN, UPLOAD, WANTED, Worker, tar

PIECES = {name: noise(MIB // 4, name) for name in "abcdef"}


def entry(piece, kind=STDIN):
    return struct.pack("<BI", kind, len(piece)) + hashlib.sha256(piece).digest()


def send(worker, names, upload=b"\0"):
    """Starts a job with these pieces as its input. Gives the names of those that were wanted."""
    pieces = [PIECES[name] for name in names]
    worker.submit(upload, stdin_bytes=sum(map(len, pieces)), command="run")
    worker.send(OFFER, b"".join(map(entry, pieces)))
    while (packet := worker.receive())[0] != WANTED:
        assert packet[0] == HEARTBEAT
    wanted = "".join(name for name, byte in zip(names, packet[1], strict=True) if byte)
    for name in wanted:
        worker.send(STDIN, PIECES[name][:1000])
        worker.send(STDIN, PIECES[name][1000:])
    return wanted


def wanted_of(worker, names):
    wanted = send(worker, names)
    worker.finish()
    return wanted


@pytest.fixture
def folder():
    with tempfile.TemporaryDirectory() as path:
        os.chmod(path, 0o777)
        yield path


@pytest.fixture
def small(folder):
    """With room for four pieces."""
    with Worker("--cache-mib", "1", "--cache-folder", folder) as worker:
        yield worker


def test_the_least_recently_used_pieces_go_first_and_a_jobs_own_stay(small):
    steps = [("abcd", "abcd"), ("a", ""), ("e", "e"), ("acde", ""), ("b", "b"),
             ("abcdef", "af"), ("abcdef", "af")]
    assert [(names, wanted_of(small, names)) for names, _ in steps] == steps


def test_a_job_gets_the_right_bytes_and_has_no_way_to_the_cache(small, folder):
    script = tar({"run": "#!/bin/sh\ncksum; echo spoiled >&0; ls -l /proc/*/fd/; true"})
    for names, wanted in ("abcd", "abcd"), ("eaeb", "ee"), ("fbae", "f"):
        assert send(small, names, script) == wanted
        log = small.finish().text
        assert log.encode().startswith(subprocess.check_output(
            "cksum", input=b"".join(PIECES[name] for name in names)))
        assert "0 -> " in log and "cache" not in log
    small.process.kill()
    assert not list(Path(folder).iterdir())


def test_a_job_that_is_canceled_inside_a_piece_leaves_none_of_it(small):
    small.send(JOB, json.dumps({"stdin_bytes": MIB // 4}).encode())
    small.send(OFFER, entry(PIECES["a"]))
    small.send(STDIN, PIECES["a"][:1000])
    small.send(CANCEL)
    assert small.receive() == (WANTED, b"\1")
    assert small.finish().code == "canceled"
    assert wanted_of(small, "a") == "a"


@pytest.mark.parametrize("packets", [
    [(OFFER, entry(b"x")[:-1])], [(OFFER, entry(b"x") * 65)], [(OFFER, entry(b"x", JOB))],
    [(OFFER, entry(b"x")), (OFFER, entry(b"x"))], [(OFFER, entry(b"x")), (STDIN, b"xy")],
    [(OFFER, entry(b"x")), (UPLOAD, b"x")],
], ids=["short", "long", "no file", "out of turn", "long piece", "other file"])
def test_a_wrong_offer_ends_the_connection(small, packets):
    small.submit(b"", upload_bytes=100, stdin_bytes=100)
    for packet in packets:
        small.send(*packet)
    with pytest.raises(EOFError):
        while small.receive()[0] in (WANTED, HEARTBEAT):
            pass


def test_a_worker_that_cannot_have_a_cache_says_so_and_works():
    with Worker("--cache-folder", "/absent", stderr=subprocess.PIPE) as worker:
        assert worker.hello["cache"] is False
        assert worker.shell("echo fine").text == "fine\n"
    assert b"cannot make a file in /absent" in worker.process.communicate()[1]
