"""--restore with backups that are newer, damaged or plain, and with secrets in the URL."""

import os
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psycopg2
import pytest

from support.postgres import PROGRAMS, Postgres
from support.service import Service, until
from support.tree import BIN


def dump(service, path, *flags, programs=PROGRAMS):
    subprocess.run([programs / "pg_dump", "--file", path, *flags, service.database], check=True)
    return path


def refusal(backup, database, folder):
    result = subprocess.run([BIN / "fetchline-server", "--data", folder, "--listen", "127.0.0.1:0",
                             "--database", database, "--restore", backup],
                            capture_output=True, text=True, timeout=120)
    assert result.returncode == 1
    with closing(psycopg2.connect(database)) as connection:
        cursor = connection.cursor()
        cursor.execute("SELECT FROM pg_tables WHERE schemaname = 'public'")
        assert cursor.rowcount == 0
    return result.stderr


@pytest.fixture(scope="module")
def job(idle, counted):
    """Its input is more than a pipe holds, and its message looks like the lines of a dump."""
    return idle.job(idle.enqueue(
        binary=counted, stdin=("in", random.Random(0).randbytes(1 << 19)),
        message="\\.\nSET transaction_timeout = 0;\n-- PostgreSQL database dump complete\n"))


@pytest.fixture(scope="module")
def archive(idle, job, tmp_path_factory):
    return dump(idle, tmp_path_factory.mktemp("backup") / "archive", "--format=custom")


def test_no_secret_of_the_url_reaches_another_process(cluster, idle, archive, new_database):
    database = new_database()
    cluster.sql("CREATE ROLE guarded LOGIN SUPERUSER PASSWORD 'open sesame'")
    rules = cluster.data / "postgres" / "cluster" / "pg_hba.conf"
    rules.write_text("local all guarded scram-sha-256\n" + rules.read_text())
    cluster.sql("SELECT pg_reload_conf()")
    service = Service("--restore", archive, workers=0, durable=True, launcher=[
        "env", f"FETCHLINE_DATABASE={database} user=guarded password='open sesame'"
               " sslpassword=sesame"])

    with ThreadPoolExecutor() as pool, closing(service), closing(
            psycopg2.connect(database)) as obstacle:
        obstacle.cursor().execute("CREATE TABLE jobs ()")  # which the restore waits for
        starting = pool.submit(service.start)
        until(lambda: cluster.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'"))
        [child] = service.children("pg_restore")
        arguments = Path(f"/proc/{child}/cmdline").read_text()
        obstacle.rollback()
        starting.result().using(idle.token).get("/jobs").expect(200)
    assert "--no-owner" in arguments and "sesame" not in arguments


def test_a_plain_dump_opens_with_the_settings_of_a_later_postgresql(idle, job, serve, tmp_path):
    script = dump(idle, tmp_path / "script", "--no-owner")
    script.write_text(script.read_text().replace(
        "\nSET lock_timeout = 0;\n", "\nSET lock_timeout = 0;\nSET transaction_timeout = 0;\n"))
    assert serve("--restore", script).job(job["id"]) == job


def test_a_backup_that_cannot_be_read_whole_leaves_nothing(idle, archive, new_database, scratch):
    database, damaged = new_database(), scratch / "damaged"
    script = dump(idle, scratch / "script").read_bytes()
    packed = archive.read_bytes()
    for content, words in [
            (script[:script.rindex(b"ALTER TABLE")], "is cut off"),
            (packed[:-100_000], "could not read the backup"),
            (packed[:6] + b"\x63" + packed[7:], "install that version's client programs")]:
        damaged.write_bytes(content)
        assert words in refusal(damaged, database, scratch / "data")


def test_the_newest_pg_restore_reads_the_archive(archive, job, serve, scratch):
    """This one stands for a later version, whose archives the installed one refuses."""
    packed = archive.read_bytes()
    (scratch / "later").write_bytes(packed[:6] + b"\x63" + packed[7:])
    (scratch / "pg_restore").write_text(
        '#!/bin/sh\n[ "$1" != --version ] || exec echo "pg_restore (PostgreSQL) 99.1"\n'
        f'exec {PROGRAMS}/pg_restore "$1" "$2" "$3" {archive}\n')
    (scratch / "pg_restore").chmod(0o755)
    restored = serve("--restore", scratch / "later",
                     launcher=["env", f"PATH={scratch}:{os.environ['PATH']}"])
    assert restored.job(job["id"]) == job


@pytest.fixture
def newer_postgres(pytestconfig):
    return pytestconfig.getoption("newer_postgres")


def test_the_dumps_of_a_newer_postgresql_open_and_rerun(newer_postgres, counted, serve, scratch):
    with Postgres(programs=newer_postgres) as newer, Service(database=newer.database) as source:
        ran = source.run(binary=counted)
        archive = dump(source, scratch / "archive", "--format=custom", programs=newer_postgres)
        script = dump(source, scratch / "script", "--no-owner", programs=newer_postgres)
    for backup, path in (archive, f"{newer_postgres}:"), (script, ""):
        restored = serve("--restore", backup, workers=1,
                         launcher=["env", f"PATH={path}{os.environ['PATH']}"])
        assert restored.post(f"/jobs/{ran['id']}/rerun", wait=120).json["stats"] == ran["stats"]
