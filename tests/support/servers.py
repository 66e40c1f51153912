"""Debian's redis and PostgreSQL as jobs with a load, and a history of them through the gate."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.history import hash_of
from support.service import PATIENCE
from support.worker import tar

PGBIN = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())

PG_SETUP = f"""#!/bin/sh -e
{PGBIN}/initdb --no-sync --no-instructions --locale=C data
echo "unix_socket_directories = '/tmp'" >>data/postgresql.conf
{PGBIN}/pg_ctl -D data start
{PGBIN}/pgbench -h /tmp --initialize --quiet postgres
{PGBIN}/pg_ctl -D data stop
"""


@dataclass
class Server:
    files: dict
    fields: dict


def redis(requests, clients=1, **fields):
    benchmark = f"redis-benchmark -q -c {clients} -t set,get,incr,lpush,lpop -n"
    return Server({"redis-server": Path("/usr/bin/redis-server")},
                  {"command": "redis-server", "args": "--save ''",
                   "warmup": f"{benchmark} {requests // 10}", "load": f"{benchmark} {requests}",
                   **fields})


def postgres(transactions, clients=1, **fields):
    pgbench = f"{PGBIN}/pgbench -h /tmp -n --random-seed=1 -c {clients} postgres -t"
    return Server({"postgres": PGBIN / "postgres", "setup": PG_SETUP},
                  {"command": "postgres", "setup": "setup", "args": "-D data -c autovacuum=off",
                   "warmup": f"{pgbench} {max(1, transactions // clients // 10)}",
                   "load": f"{pgbench} {transactions // clients}", **fields})


def commits(service, project, server, count, identical=False):
    """Yields the job of each of so many commits in a line, with the gate's answer for it. Unless
    they are `identical`, each has a file of its own, so the gate must go by the counts."""
    for number in range(count):
        name = f"{project} {number}"
        job = service.run(
            bundle=("server.tar", tar({**server.files, "NEWS": "" if identical else name})),
            project=project, branch="main", commit=hash_of(name),
            ancestors=hash_of(f"{project} {number - 1}") if number else "", **server.fields)
        yield job, service.get(f"/projects/{project}/gate", commit=hash_of(name),
                               wait=PATIENCE).json
