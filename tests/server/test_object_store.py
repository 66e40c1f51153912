"""Uploads in a real S3 store. It is a long form: tests/run --object-store and this file."""

import itertools
import random
import signal
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.counted import counted_instructions
from support.scripted_worker import ScriptedWorker
from support.seaweed import KEY, SECRET, Seaweed
from support.service import until
from support.storage import (MIB, add, as_old_chunks, noise, read_back, send, stored_bytes,
                             table_bytes)

NUMBERS = itertools.count(100)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with Seaweed(tmp_path_factory.mktemp("s3")) as running:
        yield running


@pytest.fixture
def folder():
    return f"folder{next(NUMBERS)}"


@pytest.fixture
def flag(store, folder, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET + "\n")
    monkeypatch.delenv("AWS_SESSION_TOKEN", raising=False)
    return ["--object-store", f"{store.url}/bucket/{folder}/"]


def named(service):
    return {name for name, in service.sql("SELECT object FROM pieces WHERE object IS NOT NULL")}


def refusal(service, *flags):
    """What the stopped server says when it will not start with these flags."""
    service.flags = list(flags)
    result = subprocess.run(service.command(), capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    return result.stderr


def sweep(service, store, folder):
    """Has it find the orphans, and then lets a day pass. Gives how many there were."""
    orphans = store.objects(folder).keys() - named(service)
    service.restart()
    until(lambda: {name for name, in service.sql("SELECT name FROM orphans")} == orphans)
    assert orphans <= store.objects(folder).keys()
    service.sql("UPDATE orphans SET since = since - interval '25 hours'")
    service.restart()
    until(lambda: store.objects(folder).keys() == named(service))
    return len(orphans)


def test_a_job_runs_from_the_store_and_no_secret_gets_out(serve, store, folder, flag, counted):
    service = serve(*flag, workers=1)
    job = service.run(binary=counted, stdin=("in", noise(1, 20)))
    assert job["stats"]["instructions"] == counted_instructions()
    assert table_bytes(service) == 0 and stored_bytes(service, "object_store") > 20 * MIB
    assert store.objects(folder).keys() == named(service)
    [worker] = service.children("fetchline-worker")
    assert SECRET not in service.log + Path(f"/proc/{worker}/cmdline").read_text()


def test_moves_there_and_back_lose_nothing_to_kills(serve, store, folder, flag):
    service = serve()
    data = {add(service, noise(seed, 25)): noise(seed, 25) for seed in range(6)}
    as_old_chunks(service, 1, data[1])
    chance = random.Random(1)

    def move(flags, source):
        service.stop()
        service.flags = flags
        service.start()
        kills = 0
        while left := stored_bytes(service, source):
            until(lambda: stored_bytes(service, source) < left)
            time.sleep(chance.uniform(0, 0.2))
            service.kill()
            service.start()
            kills += 1
        assert kills > 2
        assert all(read_back(service, job) == data[job] for job in data)

    move(flag, "database")
    until(lambda: table_bytes(service, "segment_[0-9]+|upload_chunks") < MIB)
    service.stop()
    assert "started without --object-store" in refusal(service)
    assert "another object store" in refusal(service, flag[0], f"{store.url}/bucket/other")

    move([*flag, "--leave-object-store"], "object_store")
    assert sweep(service, store, folder) and not store.objects(folder)
    service.flags = []
    assert read_back(service.restart(), 2) == data[2]


def test_orphans_go_after_a_day_and_other_objects_stay(serve, store, folder, flag):
    service, neighbor = serve(*flag), serve(flag[0], flag[1] + "inner")
    kept = add(service, noise(1, 2))
    gone = add(service, noise(2, 2))
    before = named(service)
    service.delete(f"/jobs/{gone}").expect(204)
    removed = until(lambda: before - named(service))
    pieces = next(iter(store.objects(folder).values())).rpartition("/")[0]
    with ThreadPoolExecutor(4) as pool:  # more than a page of the listing
        list(pool.map(lambda _: store.call("PUT", f"bucket/{pieces}/{uuid.uuid4()}", b"x"),
                      range(1100)))
    theirs = add(neighbor, noise(3, 1))
    assert sweep(service, store, pieces.replace("/", "%2F")) == 1100 + len(removed)
    assert read_back(service, kept) == noise(1, 2) and read_back(neighbor, theirs) == noise(3, 1)


def test_a_backup_is_whole_after_its_uploads_were_deleted(serve, flag, tmp_path):
    service = serve(*flag)
    job = add(service, noise(1, 3))
    subprocess.run(["pg_dump", "-Fc", "-f", tmp_path / "backup", service.database], check=True)
    service.delete("/projects/default").expect(204)
    until(lambda: not named(service))
    service.restart()
    until(lambda: service.sql("SELECT 1 FROM orphans"))
    service.stop()
    assert read_back(serve(*flag, "--restore", tmp_path / "backup"), job) == noise(1, 3)


@pytest.mark.parametrize("harm", [("DELETE", b""), ("PUT", b"other bytes")])
def test_a_lost_object_expires_its_upload_until_it_is_sent_again(serve, store, folder, flag, harm):
    service = serve(*flag, workers=1)
    job = service.run(binary=Path("/bin/true"), stdin=("in", b"input"))["id"]
    [(name,)] = service.sql("SELECT object FROM pieces WHERE bytes = 5")
    store.call(harm[0], f"bucket/{store.objects(folder)[name]}", harm[1])
    service.restart()
    failed = service.post(f"/jobs/{job}/rerun", wait=120).expect(200).json
    assert failed["state"] == "failed" and f"the object {name} is missing or damaged" in service.log
    until(lambda: service.sql("SELECT 1 FROM uploads WHERE NOT stored"))
    service.post(f"/jobs/{job}/rerun").expect(410)
    service.run(binary=Path("/bin/true"), stdin=("in", b"input"))
    assert service.post(f"/jobs/{job}/rerun", wait=120).json["state"] == "succeeded"


def test_while_the_store_is_frozen_uploads_get_503_and_jobs_wait(serve, store, flag):
    service = serve(*flag, "--lease", 60)
    job = send(service, noise(1, 1)).expect(202).json["id"]
    store.process.send_signal(signal.SIGSTOP)
    with ScriptedWorker(service) as worker:
        try:
            reply = send(service, noise(2, 1)).expect(503).json
            assert reply["code"] == "object_store_failed" and "cannot be reached" in reply["detail"]
            service.get("/healthz").expect(200)
            until(lambda: f"job={job} waiting" in service.log)
        finally:
            store.process.send_signal(signal.SIGCONT)
        assert worker.take()["stdin"] == noise(1, 1)
        worker.succeed()
        assert service.wait(job).items() >= {"state": "succeeded", "attempt": 1}.items()


def test_a_server_that_was_running_without_the_flag_says_what_it_lacks(serve, flag):
    plain = serve()
    job = add(serve(*flag, database=plain.database), b"input")
    plain.post(f"/jobs/{job}/rerun").expect(202)
    with ScriptedWorker(plain):
        until(lambda: "started without --object-store" in plain.log)


def test_a_wrong_key_or_bucket_stops_the_start(serve, store, flag, monkeypatch):
    service = serve()
    service.stop()
    assert "404 NoSuchBucket" in refusal(service, flag[0], f"{store.url}/absent")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "mistaken")
    complaint = refusal(service, *flag)
    assert "403 SignatureDoesNotMatch" in complaint and "mistaken" not in complaint
