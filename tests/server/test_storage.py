"""Room comes back by itself, and uploads are refused before there is none."""

import itertools
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psycopg2
import pytest

from support.scripted_worker import ScriptedWorker
from support.service import Service, until
from support.storage import (MIB, PROGRAM, add, as_old_chunks, noise, read_back, send, small_disk,
                             stored_bytes, table_bytes)
from support.tree import BIN


def room(service):
    return service.get("/healthz").expect(200).json["storage"]


def test_deleting_a_project_shrinks_the_files_and_keeps_what_another_shares(serve):
    service = serve()
    shared, own = noise("shared", 2), noise("own", 1)
    add(service, noise(1, 10) + shared, "gone")
    kept = add(service, shared + own, "kept")
    add(service, noise(2, 10), "gone")
    assert table_bytes(service) > 23 * MIB
    service.delete("/projects/gone").expect(204)
    until(lambda: table_bytes(service) < 4.5 * MIB)
    assert 3 * MIB < stored_bytes(service, "database") < 3.1 * MIB
    assert read_back(service, kept) == shared + own


def test_a_project_is_deleted_while_its_job_is_ending(serve):
    service = serve()
    for _ in range(10):
        service.enqueue(binary=PROGRAM, project="p", commit="a" * 40)
        with ScriptedWorker(service) as worker:
            worker.take()
            worker.succeed()
            service.delete("/projects/p").expect(204)
    assert "deadlock" not in service.log


def test_two_servers_that_add_and_delete_the_same_bytes_lose_none(serve):
    first = serve()
    servers = [first, serve(database=first.database)]

    def churn(number):
        service, data = servers[number % 2], noise("same", 2) + noise(number, 1)
        for _ in range(5):
            service.delete(f"/jobs/{add(service, data)}").expect(204)
        return add(service, data), data

    with ThreadPoolExecutor() as pool:
        kept = list(pool.map(churn, range(4)))
    for job, data in kept:
        assert read_back(first, job) == data
    for job in first.get("/jobs").json["jobs"]:
        servers[1].delete(f"/jobs/{job['id']}").expect(204)
    until(lambda: table_bytes(first) < MIB / 4)


def test_a_backup_that_began_before_a_deletion_is_whole(serve, tmp_path):
    """The snapshot holds no lock, like pg_dump's at its start."""
    service = serve()
    data = noise(1, 3), noise(2, 1)
    jobs = [add(service, each) for each in data]
    with closing(psycopg2.connect(service.database)) as backup:
        backup.set_session(isolation_level="REPEATABLE READ")
        cursor = backup.cursor()
        cursor.execute("SELECT pg_export_snapshot()")
        service.delete(f"/jobs/{jobs[0]}").expect(204)
        until(lambda: service.sql("SELECT 1 FROM segments WHERE closed"
                                  " AND NOT EXISTS (SELECT FROM pieces WHERE segment = number)"))
        assert read_back(service, add(service, b"served meanwhile")) == b"served meanwhile"
        subprocess.run(["pg_dump", "--format=custom", f"--snapshot={cursor.fetchone()[0]}",
                        "--file", tmp_path / "backup", service.database], check=True)
    until(lambda: table_bytes(service) < 1.5 * MIB)
    restored = serve("--restore", tmp_path / "backup")
    assert tuple(read_back(restored, job) for job in jobs) == data


def test_what_a_dead_server_held_is_removed_and_so_are_a_few_deleted_bytes(serve):
    service = serve()
    kept = add(service, noise(1, 4))
    held = add(service, b"secret")
    service.stop()
    service.sql("INSERT INTO holds VALUES (gen_random_uuid(), now() - interval '10 minutes');"
                "INSERT INTO held_pieces SELECT id, sha256 FROM holds, pieces;"
                "DELETE FROM jobs WHERE id = %s", held)
    found = "SELECT 1 FROM segment_1 WHERE position('secret' IN data) > 0"
    assert service.sql(found)
    service.start()
    until(lambda: not service.sql(found))
    assert read_back(service, kept) == noise(1, 4)


def test_a_shared_database_stays_within_its_budget(serve):
    unbounded = serve()
    assert room(unbounded).items() >= {"state": "ok", "left_bytes": None}.items()
    assert "fetchline_storage_left_bytes" not in unbounded.metrics()

    service = serve("--max-database", "32M", database=unbounded.database)
    for seed in itertools.count():
        if (reply := send(service, noise(seed, 3), "big")).status != 202:
            break
    assert "32.0" in reply.expect(507).json["detail"] and "--max-database" in reply.json["detail"]
    until(lambda: room(service)["state"] == "full")
    metrics = service.metrics()
    assert 26 * MIB < metrics["fetchline_storage_used_bytes"] <= 32 * MIB
    assert metrics["fetchline_storage_used_bytes"] + metrics["fetchline_storage_left_bytes"] == (
        32 * MIB)
    send(service, noise(0, 3), "other").expect(507)  # or it would learn that "big" has these bytes

    service.delete("/projects/big").expect(204)
    until(lambda: room(service)["state"] == "ok")
    send(service, noise(seed, 3)).expect(202)


def test_a_disk_that_uploads_and_then_something_else_filled_serves_again(scratch):
    service = Service(workers=0)
    service.data = scratch / "data"
    reserve = service.data / "postgres" / "reserve"

    def fill_until_the_reserve_goes():
        """Once is not enough, since a checkpoint may free WAL files just afterwards."""
        disk = os.statvfs(scratch)  # before the check, so that it never counts the reserve's room
        if not reserve.exists():
            return True
        with suppress(OSError), open(scratch / "other", "ab") as other:
            os.posix_fallocate(other.fileno(), other.tell(), disk.f_bavail * disk.f_frsize - MIB)
        return False

    with small_disk(scratch, 220), service:
        kept = add(service, noise("kept", 1))
        for seed in itertools.count():
            if (reply := send(service, noise(seed, 6), "big")).status != 202:
                break
        assert reply.expect(507).json["code"] == "storage_full"
        assert "disk has too little room" in reply.json["detail"]
        assert seed > 5

        until(fill_until_the_reserve_goes)
        until(lambda: "given its reserve" in service.log and room(service)["state"] == "full")
        service.delete("/projects/big").expect(204)
        until(lambda: table_bytes(service) < 2 * MIB)
        assert read_back(service, kept) == noise("kept", 1)
        (scratch / "other").unlink()
        until(lambda: send(service, noise(seed, 6)).status == 202)
        until(reserve.exists)
        assert "PANIC" not in service.log


def test_uploads_of_an_earlier_release_become_pieces(serve):
    service = serve()
    data = noise(1, 2.5)
    job = add(service, data)
    as_old_chunks(service, job, data)
    assert read_back(service, job) == data
    assert stored_bytes(service, "earlier_release") > len(data)
    with closing(psycopg2.connect(service.database)) as backup:
        backup.set_session(isolation_level="REPEATABLE READ")
        backup.cursor().execute("SELECT")
        service.restart()
        until(lambda: service.sql("SELECT 1 FROM pg_stat_user_tables"
                                  " WHERE relname = 'upload_chunks' AND vacuum_count > 0"))
        assert table_bytes(service, "upload_chunks") > len(data)
    until(lambda: table_bytes(service, "upload_chunks") < MIB / 16)
    assert stored_bytes(service, "earlier_release") == 0 and read_back(service, job) == data


def test_a_server_without_the_object_store_that_has_the_uploads_says_so(serve):
    service = serve()
    job = add(service, b"input")
    service.sql("UPDATE pieces SET segment = NULL, object = gen_random_uuid()")
    service.stop()
    result = subprocess.run(service.command(), capture_output=True, text=True)
    assert result.returncode == 1 and "started without --object-store" in result.stderr
    assert service.sql("SELECT id FROM jobs") == [(job,)]


KEY = {"AWS_ACCESS_KEY_ID": "name", "AWS_SECRET_ACCESS_KEY": "hunter2"}


@pytest.mark.parametrize("flags, environment, complaint", [
    (["--object-store", "http://127.0.0.1:1/b"], {}, "needs AWS_ACCESS_KEY_ID"),
    (["--object-store", "http://name:hunter2@127.0.0.1:1/b"], KEY, "The key goes in"),
    (["--object-store", "s3://bucket"], KEY, "must be like https://"),
    (["--object-store", "http://127.0.0.1:1"], KEY, "/BUCKET"),
    (["--object-store", "http://127.0.0.1:1/b"], {**KEY, "AWS_REGION": "a:b"}, "AWS_REGION"),
    (["--leave-object-store"], KEY, "needs --object-store"),
    (["--max-database", "100"], {}, "like 512M or 2G"),
])
def test_a_wrong_flag_is_named_and_no_secret_is_shown(tmp_path, flags, environment, complaint):
    result = subprocess.run([BIN / "fetchline-server", "--data", tmp_path, *flags],
                            env=environment, capture_output=True, text=True)
    assert result.returncode == 2 and complaint in result.stderr and "hunter2" not in result.stderr
