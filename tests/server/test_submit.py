"""What POST /jobs takes, and how it refuses the rest."""

import gzip
import hashlib
import json
import random
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import psycopg2
import pytest

from support.scripted_worker import ScriptedWorker
from support.service import multipart, until

BUNDLE = ("b.tar.gz", gzip.compress(bytes(1024)))
HASH = "0123456789abcdef0123456789abcdef01234567"


def stored(service):
    """All that a refused request must leave as it was."""
    tables = ["projects", "jobs", "uploads", "upload_pieces"]
    return ([service.sql(f"SELECT count(*) FROM {table}") for table in tables],
            sorted(service.data.iterdir()))


def refusal(service, **fields):
    before = stored(service)
    reply = service.submit(**{"project": "never", **fields}).expect(400)
    assert reply.headers["Content-Type"] == "application/problem+json"
    assert stored(service) == before
    return reply.json


def test_a_binary_is_the_only_field_needed(idle, counted):
    reply = idle.submit(binary=counted).expect(202)
    assert reply.headers["Location"] == f"/jobs/{reply.json['id']}"
    assert reply.json.items() >= {
        "state": "queued", "project": "default", "benchmark": counted.name, "branch": "main",
        "commit": None, "timeout": 1800, "memory": 4 << 30, "disk": 2 << 30, "repeat": 1,
        "stats": None, "error": None}.items()
    assert reply.json["upload"]["sha256"] == hashlib.sha256(counted.read_bytes()).hexdigest()


def test_the_worker_gets_every_field_and_byte(serve):
    service = serve()
    upload, stdin = (random.Random(size).randbytes(size) for size in (5 << 20, (1 << 20) + 1))
    job = service.submit(
        bundle=("b.tar", upload), stdin=("in", stdin), command="./bin/app", setup="make 'a b'",
        inputs="./data/ a.txt", args="-n 1", env=["B=2", "A=1"], timeout="2m", memory="1G",
        disk="64 MiB", repeat=3, l1i="16K,4").expect(202).json
    assert job["benchmark"] == "app" and job["options"]["l1i"] == "16384,4"
    with ScriptedWorker(service) as worker:
        assert worker.take() == {
            "id": job["id"], "upload": upload, "upload_bytes": len(upload), "stdin": stdin,
            "stdin_bytes": len(stdin), "command": "bin/app", "setup": ["make", "a b"],
            "inputs": ["a.txt", "data"], "args": ["-n", "1"], "env": ["A=1", "B=2"], "timeout": 120,
            "memory": 1 << 30, "disk": 64 << 20, "repeat": 3, "options": job["options"],
            "order": None}


@pytest.mark.parametrize("field, typed, clean", [
    ("commit", HASH.upper() + "\r\n", HASH),
    ("commit", " 0123ABC\n", "0123abc"),
    ("commit", "V1.2", "V1.2"),
    ("args", "'“a' \"b ‘c\" d“", ["“a", "b ‘c", "d“"]),
    ("commit", "", None),
    ("branch", "refs/heads/fix/a+b#1%20\r\n", "fix/a+b#1%20"),
    ("project", "\ufeffweb\n", "web"),
    *[("benchmark", name, name) for name in ["::", "測定", "v<int>|x", "a/b", "'; DROP TABLE jobs"]],
    ("ancestors", "AAAA, bbbb\r\ncccc\taaaa,\n", ["aaaa", "bbbb", "cccc"]),
    ("ancestors", "1a2b3c4 (HEAD -> main, tag: v1) Fix it's add, face\r\n1234567 Revert 9f8e7d6\n"
                  f"{HASH} A..B - one commit ✅ more\n", ["1a2b3c4", "1234567", HASH]),
    ("ancestors", "1a2b3c4 5d6e7f8 v1.0\n1000000 999999", [
        "1a2b3c4", "5d6e7f8", "v1.0", "1000000", "999999"]),
    ("pull_requests", "#7, !8\r\n9", [7, 8, 9]),
    ("message", "Subject\r\n\r\nBody\r\n", "Subject\n\nBody"),
    ("message", b"caf\xe9", "caf\ufffd"),
    ("args", "a 'b c' \"d e\" f\\ g '' $HOME * ~ a#b\r\n",
     ["a", "b c", "d e", "f g", "", "$HOME", "*", "~", "a#b"]),
    ("args", "--size\r100\r", ["--size", "100"]),
    ("args", ' ["a b", "", 5]\n', ["a b", "", "5"]),
    ("args", "[a-z] file", ["[a-z]", "file"]),
    ("env", "B=x y=z\r\n\r\n# note\r\nA=1\r\nA=\r\n", ["A=", "B=x y=z"]),
    ("labels", "os = linux, nightly\r\ncc=gcc", {"os": "linux", "nightly": "", "cc": "gcc"}),
    *[("labels", pairs, {"os": "linux", "arch": "x86"}) for pairs in [
        "os=linux arch=x86", "os=linux; arch=x86;", "os=linux\tarch=x86\r\n",
        "os=\"linux\" arch='x86'"]],
    ("labels", "cc=gcc -DX=1,url=http://a/?b=1&c=2,make=CC=cc CXX=c++", {
        "cc": "gcc -DX=1", "url": "http://a/?b=1&c=2", "make": "CC=cc CXX=c++"}),
    ("labels", '{"pr": 7, "a": "b,c"}', {"pr": "7", "a": "b,c"}),
    ("timeout", "90s\n", 90),
    ("memory", "1.5 gib", 3 << 29),
    *[("commit_time", date, "2024-03-05T13:30:00Z") for date in [
        "2024-03-05T14:30:00+01:00", "2024-03-05t13:30:00.25z", "2024-03-05 14:30:00 +0100\r\n",
        "Tue Mar 5 08:00:00 2024 -0530", "Date:   Tue Mar 5 14:30:00 2024 +0100",
        "Tue, 5 Mar 2024 13:30:00 GMT", "Tue Mar  5 13:30:00 UTC 2024", "2024-03-05 13:30:00 UTC",
        "1709645400", "@1709645400", "1709645400 +0100"]],
])
def test_a_field_as_people_type_it_gives_the_clean_value(idle, counted, field, typed, clean):
    job = idle.submit(**{"binary": counted, "branch": "b", field: typed}).expect(202).json
    assert job[field] == clean


@pytest.mark.parametrize("fields, words", [
    ({"colour": "red"}, '"colour"'),
    ({"l1i-cap": "5"}, "spelled l1i_cap"),
    ({"l1i": "1000,3"}, "l1i"),
    ({"args": "'open"}, "unclosed quote"),
    ({"args": '["a", "b"'}, "JSON array"),
    ({"args": '["a", null]'}, "item 2"),
    *[({"args": words}, "no JSON array") for words in [
        "['--size', '100']", "('--size', '100')", "[--size, 100]", "[--size,100]",
        '"--size", "100"', "[“--size”, “100”]", "- --size\r\n- 100"]],
    ({"args": "--name “a b”"}, "curly quotes"),
    ({"args": b"a\0b"}, "NUL"),
    ({"args": ["a", "b"]}, "twice"),
    ({"args": "a " * 4097}, "4096"),
    ({"env": "PATH"}, "NAME=VALUE"),
    ({"benchmark": b"\xff"}, "UTF-8"),
    ({"benchmark": "a\nb"}, "one line"),
    ({"project": "p" * 101}, "100 bytes"),
    ({"project": ".."}, "URL"),
    *[({"commit": name}, "rev-parse") for name in ["HEAD", "HEAD~1", "$SHA", "%SHA%", "'abcd'"]],
    *[({"branch": "b", "ancestors": names}, "each word of ancestors") for names in [
        '["aaaa", "bbbb"]', '"aaaa bbbb"', "aaaa;bbbb"]],
    *[({"branch": "b", "ancestors": names}, "git rev-list") for names in [
        f"commit {HASH}\nAuthor: A <a@b>", "* 1a2b3c4 Fix\n* 5d6e7f8 Add", "- aaaa\n- bbbb",
        "1a2b3c4..5d6e7f8", "1a2b3c4~1"]],
    *[({"labels": pairs}, "two ways") for pairs in ["os=Debian 12 arch=x86", "os: linux"]],
    ({"pull_requests": "false"}, "numbers of pull requests"),
    ({"pull_requests": "7 " * 101}, "100"),
    ({"merged_into": HASH}, "needs branch"),
    ({"env": '["A=1", "B=2"]'}, "NAME=VALUE"),
    ({"labels": '{"python": 3.10}'}, '"python" in labels must be a string'),
    ({"labels": '{"a": "b",}'}, "near '}'"),
    ({"ancestors": HASH}, "needs branch"),
    *[({"commit_time": date}, "time zone") for date in [
        "2024-03-05", "20240305", "2024-03-05 14:30:00", "03/05/2024", "1709645400000",
        "240305", "2024-02-31 10:00:00 +0000", "2 days ago"]],
    ({"timeout": "0"}, "timeout"),
    ({"timeout": "5h"}, "14400"),
    ({"memory": "512"}, "512M"),
    ({"memory": "1T"}, "16.0"),
    ({"disk": "-1"}, "disk"),
    ({"repeat": "1.5"}, "repeat"),
    ({"setup": "make"}, "with bundle"),
    ({"bundle": BUNDLE}, "not both"),
    ({"binary": None}, "binary=@"),
    ({"binary": None, "bundle": BUNDLE}, "needs command"),
    ({"binary": None, "bundle": BUNDLE, "command": "../app"}, "bundle's root"),
    ({"binary": None, "bundle": Path("/bin/true"), "command": "a"}, "send it as binary"),
], ids=lambda value: str(value)[:40])
def test_a_bad_field_is_refused_by_name(idle, counted, fields, words):
    assert words in refusal(idle, **{"binary": counted, **fields})["detail"]


@pytest.mark.parametrize("flags, words", [
    (["--target=aarch64-linux-gnu", "-static"], "AArch64"),
    (["--target=i386-linux-gnu", "-static"], "32-bit"),
    (["--target=x86_64-apple-darwin", "-c"], "Mach-O"),
    (["--target=x86_64-windows-msvc", "-Wl,-entry:_start,-subsystem:console"], "PE file"),
    (["-c"], "object file"),
    (["-shared", "-D_start=function"], "shared library"),
])
def test_a_file_for_another_use_is_told_what_it_is(idle, tmp_path, flags, words):
    output = tmp_path / "out.exe"
    subprocess.run(["clang", "-w", "-nostdlib", "-fuse-ld=lld", *flags, "-xc", "-", "-o", output],
                   input=b"void _start(void) {}", check=True)
    problem = refusal(idle, binary=output)
    assert problem["code"] == "bad_binary" and words in problem["detail"]


@pytest.mark.parametrize("binary, words", [
    (("app", b""), "empty"),
    ("./app", "-F binary=@./app"),
    (("app", b"#!/bin/sh\n"), "script"),
    (("app", b"some notes\n"), "not an ELF"),
    (BUNDLE, "send it as bundle"),
    (("app", Path("/bin/true").read_bytes()[:5000]), "truncated"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_what_is_no_program_is_refused(idle, binary, words):
    assert words in refusal(idle, binary=binary)["detail"]


def test_a_form_without_its_end_is_refused(idle, counted):
    kind, body = multipart({"binary": counted})
    before = stored(idle)
    reply = idle.post("/jobs", body=body[:-100], headers={"Content-Type": kind}).expect(400)
    assert "cut off" in reply.json["detail"] and stored(idle) == before


def test_a_dropped_upload_leaves_nothing(idle):
    def spooled():
        for descriptor in Path(f"/proc/{idle.process.pid}/fd").iterdir():
            with suppress(FileNotFoundError):  # it has just been closed
                if "/upload-" in str(descriptor.readlink()):
                    return True
        return False

    kind, body = multipart({"binary": ("big", bytes(1 << 20))})
    before = stored(idle)
    with closing(idle.connect()) as connection:
        connection.request("POST", "/jobs", body[:-100], {
            "Authorization": f"Bearer {idle.token}", "Content-Type": kind,
            "Content-Length": len(body)})
        until(spooled)
    until(lambda: not spooled())
    assert stored(idle) == before


def test_a_form_reads_the_same_in_pieces_of_any_size(idle, counted):
    kind, body = multipart({"commit": "", "args": "a b", "env": ["A=1", "B=2"], "binary": counted})
    for seed in range(5):
        sizes, pieces, rest = random.Random(seed), [], body
        while rest:
            size = sizes.choice([1, 2, 7, 60])
            pieces, rest = [*pieces, rest[:size]], rest[size:]
        with closing(idle.connect()) as connection:
            connection.connect()
            connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            job = json.load(idle.send(connection, "POST", "/jobs", body=iter(pieces),
                                      headers={"Content-Type": kind + "; charset=utf-8"}))
        assert (job["args"], job["env"]) == (["a", "b"], ["A=1", "B=2"])
        assert job["upload"]["sha256"] == hashlib.sha256(counted.read_bytes()).hexdigest()


def test_an_upload_is_stored_once_and_goes_with_its_last_job(idle, counted):
    binary = ("twice", counted.read_bytes() + bytes(3 << 20))
    with ThreadPoolExecutor() as pool:
        jobs = list(pool.map(lambda name: idle.enqueue(binary=binary, project=name), "abc"))
    sha256 = hashlib.sha256(binary[1]).hexdigest()
    for job in jobs:
        assert idle.sql("SELECT count(*) FROM upload_pieces WHERE upload = %s", sha256) == [(4,)]
        idle.delete(f"/jobs/{job}").expect(204)
        idle.get(f"/jobs/{job}").expect(404)
    assert idle.sql("SELECT 1 FROM uploads WHERE sha256 = %s", sha256) == []


def test_a_deleted_project_s_uploads_go_too(serve, counted):
    service = serve()
    kept = service.submit(binary=counted).json["upload"]["sha256"]
    service.enqueue(binary=counted, stdin=("in", b"private"), project="gone")
    service.delete("/projects/gone").expect(204)
    until(lambda: service.sql("SELECT sha256 FROM uploads") == [(kept,)])
    assert service.sql("SELECT DISTINCT upload FROM upload_pieces") == [(kept,)]


@pytest.mark.parametrize("table, deletion", [
    ("projects", "SELECT FROM uploads FOR UPDATE; DELETE FROM projects"),
    ("jobs", "DELETE FROM jobs")], ids=["project", "job"])
def test_what_is_deleted_while_a_job_is_added_stays_deleted(serve, counted, table, deletion):
    service = serve()
    client = service.using(service.new_token("submit", "team"))
    job = client.enqueue(binary=counted)
    with closing(psycopg2.connect(service.database)) as deleting, ThreadPoolExecutor() as pool:
        deleting.cursor().execute(deletion)
        adding = (pool.submit(client.submit, binary=counted) if table == "projects"
                  else pool.submit(client.post, f"/jobs/{job}/rerun"))
        until(lambda: service.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))
        deleting.commit()
        assert adding.result().expect(404).json["code"] == "not_found"
    assert service.sql(f"SELECT count(*) FROM {table}") == [(0,)]


def test_retries_with_one_key_make_one_job(idle, counted):
    def submit(args):
        return idle.post("/jobs", form={"binary": counted, "project": "retried", "args": args},
                         headers={"Idempotency-Key": "build 7"})

    with ThreadPoolExecutor(8) as pool:
        assert len({reply.expect(202).json["id"] for reply in pool.map(submit, "a" * 8)}) == 1
    assert submit("b").expect(422).json["code"] == "key_reused"
    assert len(idle.get("/jobs", project="retried").json["jobs"]) == 1
