"""PostgreSQL clusters apart from any server: a primary, and a standby that streams from it."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psycopg2

from support.service import until

PROGRAMS = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
NOBODY = pwd.getpwnam("nobody")
OWNER = {"user": NOBODY.pw_uid, "group": NOBODY.pw_gid, "extra_groups": []
         } if os.geteuid() == 0 else {}


def send(number, pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(int(pid), number)


@contextmanager
def stopped(*pids):
    send(signal.SIGSTOP, pids)
    try:
        yield
    finally:
        send(signal.SIGCONT, pids)


@contextmanager
def frozen(postmaster):
    """Stops the postmaster first, so that it starts no process that would be missed."""
    children = Path(f"/proc/{postmaster}/task/{postmaster}/children")
    with stopped(postmaster), stopped(*children.read_text().split()):
        yield


def any_of(*clusters):
    """A connection string that lists them all."""
    hosts = ",".join(str(cluster.folder) for cluster in clusters)
    return f"host={hosts} user=fetchline dbname=postgres"


class Postgres:
    """A new cluster with only a Unix socket, or with `primary` a standby of that one."""

    def __init__(self, primary=None, programs=PROGRAMS):
        self.primary, self.programs, self.process = primary, programs, None
        self.folder = Path(tempfile.mkdtemp(prefix="fl-"))
        self.database = any_of(self)

    def run(self, program, *arguments):
        return subprocess.Popen([self.programs / program, "-D", self.folder / "data", *arguments],
                                cwd="/", stdout=subprocess.DEVNULL, **OWNER)

    def __enter__(self):
        if OWNER:
            os.chown(self.folder, NOBODY.pw_uid, NOBODY.pw_gid)
        making = ["pg_basebackup", "-R", "--checkpoint=fast", "--dbname", self.primary.database
                  ] if self.primary else ["initdb", "-U", "fetchline", "-A", "trust", "-E", "UTF8",
                                          "--locale=C"]
        assert self.run(*making, "--no-sync").wait() == 0
        self.process = self.run("postgres", "-k", self.folder, "--listen_addresses=", "--fsync=off",
                                "--log_min_messages=panic", "--log_min_error_statement=panic",
                                "--wal_retrieve_retry_interval=50")
        until(self.answers)
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)

    def answers(self):
        assert self.process.poll() is None
        with suppress(psycopg2.OperationalError):
            return self.sql("SELECT 1")

    def crash(self):
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def sql(self, statement, *parameters):
        with closing(psycopg2.connect(self.database)) as connection:
            connection.autocommit = True
            cursor = connection.cursor()
            cursor.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description else None

    def set(self, name, value):
        self.sql(f"ALTER SYSTEM SET {name} = %s", value)
        self.sql("SELECT pg_reload_conf()")
        until(lambda: self.sql(f"SHOW {name}") == [(value,)])

    def catch_up(self):
        [(position,)] = self.primary.sql("SELECT pg_current_wal_lsn()")
        until(lambda: self.sql("SELECT pg_last_wal_replay_lsn() >= %s", position) == [(True,)])

    def fall_behind(self):
        """It gets nothing more from its primary."""
        self.set("primary_conninfo", "")
        until(lambda: not self.sql("SELECT 1 FROM pg_stat_wal_receiver"))

    def promote(self):
        assert self.sql("SELECT pg_promote()") == [(True,)]
