"""An acknowledged job is never lost and never stored twice, whatever is killed, frozen or full."""

import http.client
import itertools
import os
import random
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psycopg2
import pytest

from support import storage
from support.counted import build_counted, counted_instructions
from support.postgres import frozen
from support.scripted_worker import ScriptedWorker
from support.service import Service, until
from support.worker import HEARTBEAT


def until_answered(request, *statuses):
    def attempt():
        with suppress(OSError, http.client.HTTPException):
            reply = request().expect(*statuses, 503)
            return reply if reply.status != 503 else None
    return until(attempt)


def input_of(number):
    """Neighbors share its start, and its end is its own."""
    return storage.noise(f"shared {number // 8}", 0.5) + storage.noise(number, 0.02)


def submit_until_acknowledged(service, program, number):
    """Another job comes and goes first, so that the kills also fall while room is taken back."""
    def submit(key, data):
        return until_answered(lambda: service.post(
            "/jobs", headers={"Idempotency-Key": key},
            form={"binary": program, "args": "x " * (number % 200), "stdin": ("in", data)}),
            202).json["id"]

    passing = submit(f"passing {number}", input_of(number) + storage.noise(f"more {number}", 0.3))
    until_answered(lambda: service.delete(f"/jobs/{passing}"), 204, 404)
    return submit(str(number), input_of(number))


def kill(service, victim, chance):
    if victim == "server":
        service.kill()
        service.start()
        return
    pid = chance.choice(until(lambda: service.children(victim)))
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)


def test_random_kills_lose_no_job_and_store_none_twice(tmp_path, pytestconfig):
    jobs, kills = ((2000, 300) if pytestconfig.getoption("longest_faults") else
                   (200, 36) if pytestconfig.getoption("long_faults") else (24, 6))
    chance = random.Random(7)
    victims = ["server", "postgres", "fetchline-worker"] * (kills // 3)
    chance.shuffle(victims)
    program = build_counted(tmp_path, nap_milliseconds=100)

    with Service("--lease", 5, workers=2, durable=True) as service, ThreadPoolExecutor(2) as pool:
        def submit(number):
            time.sleep(random.Random(number).uniform(0, 0.3))
            return submit_until_acknowledged(service, program, number)

        # Each kill falls among its own share of the submissions and runs.
        submitted = []
        for turn, victim in enumerate(victims, 1):
            submitted += [pool.submit(submit, number)
                          for number in range(len(submitted), jobs * turn // kills)]
            submitted[-chance.randint(2, jobs // kills)].result()
            time.sleep(chance.uniform(0, 0.2))
            kill(service, victim, chance)
        ids = [future.result() for future in submitted]
        until(lambda: service.get("/healthz").status == 200)

        ended = [service.wait(job) for job in ids]
        assert [(job["state"], job["stats"] and job["stats"]["instructions"]) for job in ended] == [
            ("succeeded", counted_instructions(number % 200)) for number in range(jobs)]
        assert all(service.profile(job["id"])["stats"] == job["stats"] for job in ended)
        assert service.sql("SELECT count(*) FROM jobs") == [(jobs,)]
        assert all(service.log.count(f"server info job={job} succeeded") <= 1 for job in ids)
        attempts = Counter(job["attempt"] for job in ended)
        print(f"{jobs} jobs, {kills} kills; jobs by number of attempts: {dict(attempts)}")
        print("segments emptied:", *service.sql("SELECT sum(truncations) FROM segments")[0])
        print("deltas:", *service.sql("SELECT count(base_1) FROM upload_pieces")[0])

        service.workers = 0
        service.restart()
        for number, job in enumerate(ids):
            assert storage.read_back(service, job) == input_of(number)


def test_a_frozen_worker_is_replaced_and_its_job_runs_again(serve, tmp_path):
    service = serve("--lease", 3, workers=1)
    until(lambda: service.get("/workers").json["workers"])
    (stopped,) = service.children("fetchline-worker")
    os.kill(stopped, signal.SIGSTOP)
    job = service.run(binary=build_counted(tmp_path))
    assert job["attempt"] >= 2 and job["stats"]["instructions"] == counted_instructions()
    assert stopped not in service.children("fetchline-worker")


def test_a_result_outlasts_the_database_being_down(counted):
    with Service(workers=0) as service, ScriptedWorker(service) as worker:
        job = service.enqueue(binary=counted)
        worker.take()
        (postgres,) = service.children("postgres")
        config = service.data / "postgres" / "cluster" / "postgresql.conf"
        config.rename(config.with_name("away"))
        os.kill(postgres, signal.SIGQUIT)
        until(lambda: service.get("/healthz").status == 503)
        worker.succeed()
        until(lambda: f"job={job} waiting" in service.log)
        assert service.submit(binary=counted).expect(503).json["code"] == "unavailable"

        config.with_name("away").rename(config)
        until(lambda: service.get("/healthz").status == 200)
        ended = service.wait(job)
        assert (ended["state"], ended["attempt"]) == ("succeeded", 1)


def test_a_frozen_database_gives_503_and_costs_no_attempt(counted):
    with Service("--lease", 5, workers=0) as service, ScriptedWorker(service) as worker:
        job = service.enqueue(binary=counted)
        worker.take()
        with ThreadPoolExecutor(8) as pool:  # so that each thread of the server finds a connection
            list(pool.map(service.job, [job] * 50))
        with frozen(*service.children("postgres")):
            worker.succeed()
            replies = [service.get(path) for path in ("/healthz", "/jobs", "/metrics")]
            replies.append(service.submit(binary=counted))
        assert {(reply.status, reply.json["code"]) for reply in replies} == {(503, "unavailable")}
        until(lambda: service.get("/healthz").status == 200)
        ended = service.wait(job)
        assert (ended["state"], ended["attempt"]) == ("succeeded", 1)
        assert service.sql("SELECT id FROM jobs") == [(job,)]


def test_a_slow_statement_is_not_taken_for_a_frozen_database(serve, counted):
    service = serve()
    job = service.enqueue(binary=counted)
    with closing(psycopg2.connect(service.database)) as holder, ThreadPoolExecutor() as pool:
        holder.cursor().execute("SELECT FROM jobs FOR UPDATE")
        canceling = pool.submit(service.post, f"/jobs/{job}/cancel")
        until(lambda: canceling.done() or service.sql(
            "SELECT 1 FROM pg_stat_activity"
            " WHERE wait_event_type = 'Lock' AND query_start < now() - interval '3 seconds'"))
        holder.commit()
        assert canceling.result().expect(200).json["state"] == "canceled"


@pytest.fixture
def small_disk(scratch):
    with storage.small_disk(scratch, 160):
        yield scratch


def test_the_service_comes_back_from_a_full_disk(small_disk, counted):
    service = Service()
    service.data = small_disk / "data"
    with service:
        acknowledged = [service.run(binary=counted)["id"]]
        with open(small_disk / "ballast", "wb") as ballast:
            room = os.statvfs(small_disk)
            os.posix_fallocate(ballast.fileno(), 0, room.f_bavail * room.f_frsize - (3 << 20))

        for seed in itertools.count():
            noise = random.Random(seed).randbytes(1 << 20)
            reply = service.submit(binary=counted, stdin=("in", noise))
            if reply.status != 202:
                break
            acknowledged.append(reply.json["id"])
        assert reply.expect(507, 503).json["code"] in ("storage_full", "unavailable")
        service.submit(binary=counted, stdin=("in", bytes(8 << 20))).expect(507, 503)

        (small_disk / "ballast").unlink()
        until(lambda: service.get("/healthz").status == 200)
        acknowledged.append(service.run(binary=counted)["id"])
        assert [service.wait(job)["stats"]["instructions"] for job in acknowledged] == [
            counted_instructions()] * len(acknowledged)
        assert len(service.get("/jobs").json["jobs"]) == len(acknowledged)


def test_sigterm_lets_the_running_job_end_and_starts_no_other(serve, counted):
    service = serve("--drain", 600, "--lease", 600)
    running, queued = (service.enqueue(binary=counted) for _ in range(2))
    with ScriptedWorker(service) as worker, ThreadPoolExecutor() as pool:
        worker.take()
        waiting = pool.submit(service.wait, running)
        until(lambda: service.metrics()["fetchline_http_waiters"])
        stopping = pool.submit(service.stop)
        until(lambda: service.get("/healthz").json.get("code") == "draining")
        worker.succeed()
        assert waiting.result()["state"] == "succeeded"
        assert worker.receive() is None
        stopping.result()
    assert service.start().job(queued).items() >= {"state": "queued", "attempt": 0}.items()


@pytest.mark.parametrize("end", [Service.stop, Service.kill])
def test_a_job_cut_short_by_a_stop_is_queued_again_at_once(serve, counted, end):
    service = serve("--lease", 3600)
    job = service.enqueue(binary=counted)
    with ScriptedWorker(service) as worker:
        worker.take()
        worker.send(HEARTBEAT)
        end(service)
    assert service.start().job(job)["state"] == "queued"
    assert service.sql("SELECT faults FROM jobs") == [(0,)]
