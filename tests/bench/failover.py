#!/usr/bin/python3
"""A streaming standby is promoted in the middle of a stream of jobs, on two servers with a real
worker each. The servers' connection string lists both hosts, and nobody restarts them.

Each job's count of instructions follows from its arguments, so a result that is stored under
another job's id shows. Clients retry a 503 with the same Idempotency-Key.
"""

import argparse
import hashlib
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.counted import build_counted, counted_instructions  # noqa: E402
from support.postgres import Postgres, any_of, frozen  # noqa: E402
from support.service import Service, until  # noqa: E402

# How the primary goes, and whether its standby is synchronous or has missed the latest jobs.
FAULTS = [("crashes", "synchronous"), ("crashes", "behind"), ("freezes", "behind"),
          ("turns read-only", "behind")]


def commit_of(number):
    return hashlib.sha1(str(number).encode()).hexdigest()


class Stream:
    def __init__(self, servers, program):
        self.servers, self.program = servers, program
        self.acknowledged = {}  # each job's number to its id
        self.seen = {}  # each id to the result that a client was shown

    def submit(self, number):
        reply = self.servers[number % 2].post(
            "/jobs", headers={"Idempotency-Key": str(number)},
            form={"binary": self.program, "args": "x " * number, "project": "p",
                  "benchmark": f"b{number}", "commit": commit_of(number)})
        return reply.expect(200, 202, 503).json.get("id")

    def send(self, numbers):
        for number in numbers:
            self.acknowledged[number] = until(lambda: self.submit(number))
            time.sleep(0.05)

    def watch(self, done):
        while not done.wait(0.2):
            for job in self.servers[0].get("/jobs", state="succeeded").json.get("jobs", []):
                result = job["args"], job["stats"]
                assert self.seen.setdefault(job["id"], result) == result, job["id"]


def fail(primary, fault, stack):
    if fault == "crashes":
        primary.crash()
    elif fault == "freezes":
        stack.enter_context(frozen(primary.process.pid))
    else:
        primary.set("default_transaction_read_only", "on")


def check_results(stream, database, replicated):
    """Gives how many acknowledged jobs were lost, and how many took another attempt."""
    lost = again = 0
    assert len(set(stream.acknowledged.values())) == len(stream.acknowledged), "an id came twice"
    for number, job_id in stream.acknowledged.items():
        server = stream.servers[1 - number % 2]
        if server.get(f"/jobs/{job_id}").status == 404:
            assert job_id not in replicated, f"job {job_id} was replicated, and is lost"
            lost += 1
            continue
        job = server.wait(job_id)
        assert (job["state"], len(job["args"])) == ("succeeded", number), job
        assert job["stats"]["instructions"] == counted_instructions(number)
        assert server.profile(job_id)["stats"] == job["stats"]
        assert stream.seen.get(job_id, (0, job["stats"]))[1] == job["stats"]
        assert replicated.get(job_id) in (None, job["finished_at"]), "it has a second result"
        server.get("/projects/p/gate", commit=commit_of(number)).expect(200)
        again += job["attempt"] > 1
    assert database.sql("SELECT count(*), count(DISTINCT args) FROM jobs") == [
        (len(stream.acknowledged) - lost,) * 2]
    return lost, again


def check_listening(database):
    until(lambda: database.sql("SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'LISTEN%'"
                               " OR query LIKE 'DO %' AND query NOT LIKE '%SyncRep%'") == [(2,)])


def check_health_without_a_synchronous_standby(stream, database, pool):
    server = stream.servers[0]
    database.set("synchronous_standby_names", "absent")
    submitting = pool.submit(server.enqueue, binary=stream.program)
    until(lambda: server.get("/healthz").status == 503, 30)
    database.set("synchronous_standby_names", "")
    assert server.wait(submitting.result())["state"] == "succeeded"
    until(lambda: server.get("/healthz").status == 200, 30)


def run(fault, standby_is, jobs):
    with ExitStack() as stack:
        primary = stack.enter_context(Postgres())
        standby = stack.enter_context(Postgres(primary))
        if standby_is == "synchronous":
            primary.set("synchronous_standby_names", "*")
        servers = [stack.enter_context(Service("--database-connections", 5,
                                               database=any_of(primary, standby)))
                   for _ in range(2)]
        stream = Stream(servers, build_counted(servers[0].folder, nap_milliseconds=100))
        pool, done = stack.enter_context(ThreadPoolExecutor()), threading.Event()
        stack.callback(done.set)
        watching = pool.submit(stream.watch, done)
        sending = [pool.submit(stream.send, range(first, jobs, 3)) for first in range(3)]

        until(lambda: len(stream.acknowledged) >= jobs // 3 and stream.seen)
        if standby_is == "behind":
            standby.fall_behind()
            missed_from = len(stream.acknowledged)
            until(lambda: len(stream.acknowledged) >= min(missed_from + jobs // 3, jobs))
        fail(primary, fault, stack)
        start, before = time.monotonic(), len(stream.acknowledged)
        for server in servers:
            until(lambda: server.get("/healthz").status == 503)
        noticed = time.monotonic() - start
        replicated = dict(standby.sql("SELECT id, iso_time(finished_at) FROM jobs"))
        standby.promote()
        start = time.monotonic()
        for server in servers:
            until(lambda: server.get("/healthz").status == 200)
        back = time.monotonic() - start

        for future in sending:
            future.result()
        lost, again = check_results(stream, standby, replicated)
        done.set()
        watching.result()
        check_listening(standby)
        if standby_is == "synchronous":
            assert not lost
            check_health_without_a_synchronous_standby(stream, standby, pool)
        print(f"| {fault} | {standby_is} | {before} of {jobs} | {noticed:.1f} s | {back:.1f} s"
              f" | {lost} | 0 | {again} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=150)
    jobs = parser.parse_args().jobs
    print("| The primary | The standby is | Jobs sent by then | Until both give 503"
          " | From promotion until both give 200 | Lost, never replicated"
          " | Replicated, and lost or with two results | Took another attempt |\n"
          + "| --- " * 8 + "|")
    for fault, standby_is in FAULTS:
        run(fault, standby_is, jobs)


if __name__ == "__main__":
    main()
