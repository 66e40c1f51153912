"""A database that turns read-only, is replaced by its standby, runs short, or has a backend freeze.

tests/bench/failover.py promotes a standby under real workers.
"""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg2

from support.postgres import Postgres, any_of, stopped
from support.scripted_worker import ScriptedWorker, small_profile
from support.service import Service, until

OURS = ("FROM pg_stat_activity WHERE application_name = 'fetchline-server'"
        " AND datname = current_database()")


def name_of(service):
    return service.sql("SELECT current_database()")[0][0]


def health(service):
    return service.get("/healthz").status


def await_lock_waits(service, count):
    until(lambda: len(service.sql(f"SELECT 1 {OURS} AND wait_event_type = 'Lock'")) >= count)


def test_connections_that_were_opened_read_only_do_not_outlast_that(cluster, serve, counted):
    service = serve()
    name = name_of(service)
    cluster.sql(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
    service.sql(f"SELECT pg_terminate_backend(pid, 60000) {OURS}")
    assert service.submit(binary=counted).expect(503).json["code"] == "unavailable"
    assert health(service) == 503 and "read-only" in service.log
    cluster.sql(f"ALTER DATABASE {name} RESET default_transaction_read_only")
    service.enqueue(binary=counted)
    assert health(service) == 200


def test_a_promoted_standby_gives_no_id_and_no_attempt_a_second_owner(counted):
    with Postgres() as old, Postgres(old) as new, Service(
            "--lease", 600, workers=0, database=any_of(new, old)) as service:
        kept = service.enqueue(binary=counted)
        new.catch_up()
        new.fall_behind()
        # More than the 32 ids by which a sequence's log runs ahead.
        lost = [service.enqueue(binary=counted) for _ in range(40)]
        with ScriptedWorker(service) as first:
            assert first.take()["id"] == kept
            old.set("default_transaction_read_only", "on")
            until(lambda: health(service) == 503)

            # As another server would claim it, before this one is back.
            new.set("default_transaction_read_only", "on")
            new.promote()
            new.sql("BEGIN READ WRITE; UPDATE jobs SET state = 'running', attempt = attempt + 1,"
                    " worker = 'another', lease_until = 'infinity'; COMMIT")
            new.set("default_transaction_read_only", "off")
            until(lambda: health(service) == 200)
            first.succeed(small_profile(misses=1))
            until(lambda: f"job={kept} attempt dropped" in service.log)
            assert service.job(kept).items() >= {"state": "running", "attempt": 1}.items()

        assert service.enqueue(binary=counted) > max(lost)
        assert {service.get(f"/jobs/{job}").status for job in lost} == {404}
        until(lambda: not old.sql(f"SELECT 1 {OURS}"))


def hold_jobs(service):
    holder = psycopg2.connect(service.database)
    holder.cursor().execute("SELECT FROM jobs FOR UPDATE")
    return closing(holder)


def test_connections_are_bounded(serve, counted):
    service = serve("--database-connections", 6)
    job = service.enqueue(binary=counted)
    with ThreadPoolExecutor(20) as pool, hold_jobs(service) as holder:
        replies = [pool.submit(service.post, f"/jobs/{job}/cancel") for _ in range(20)]
        await_lock_waits(service, 3)
        assert len(service.sql(f"SELECT 1 {OURS}")) <= 6
        holder.commit()
        assert {reply.result().status for reply in replies} == {200}


def test_long_work_leaves_a_connection_for_requests(serve, counted):
    service = serve("--database-connections", 5)
    for name in "abc":
        service.enqueue(binary=counted, project=name)
    with ThreadPoolExecutor() as pool, hold_jobs(service) as holder:
        deleting = [pool.submit(service.delete, f"/projects/{name}") for name in "abc"]
        await_lock_waits(service, 1)
        assert {service.get("/jobs").status for _ in range(20)} == {200}
        holder.commit()
        assert {reply.result().status for reply in deleting} == {204}


def test_requests_that_wait_for_a_lock_leave_a_connection_for_workers(serve, counted):
    service = serve("--database-connections", 5)
    locked = service.enqueue(binary=counted)
    with ThreadPoolExecutor(8) as pool, hold_jobs(service) as holder:
        other = service.enqueue(binary=counted)
        canceling = [pool.submit(service.post, f"/jobs/{locked}/cancel") for _ in range(8)]
        await_lock_waits(service, 2)
        with ScriptedWorker(service) as worker:
            assert worker.take()["id"] == other
            worker.succeed()
            until(lambda: f"job={other} succeeded" in service.log)
        holder.commit()
        assert {reply.result().status for reply in canceling} == {200}


def test_requests_share_the_open_connections_while_the_database_takes_no_more(cluster, serve):
    service = serve()
    name = name_of(service)
    service.get("/jobs").expect(200)
    cluster.sql(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    with ThreadPoolExecutor(20) as pool:
        assert set(pool.map(lambda _: service.get("/jobs").status, range(100))) == {200}


def test_frozen_backends_are_cut_off_and_idle_connections_closed(serve, counted):
    """Each takes seconds to notice, so three servers wait side by side."""
    asleep, at_work, idle = serve(), serve("--database-timeout", 3), serve()
    jobs = {service: service.enqueue(binary=counted) for service in (asleep, at_work, idle)}

    def cancel(service):
        return pool.submit(service.post, f"/jobs/{jobs[service]}/cancel")

    with ThreadPoolExecutor(12) as pool:
        with hold_jobs(idle):
            burst = [cancel(idle) for _ in range(8)]
            await_lock_waits(idle, 8)
        assert {reply.result().status for reply in burst} == {200}

        at_work.sql("CREATE FUNCTION nap() RETURNS trigger LANGUAGE plpgsql"
                    " AS 'BEGIN PERFORM pg_sleep(600); RETURN NEW; END';"
                    "CREATE TRIGGER nap BEFORE UPDATE ON jobs FOR EACH ROW EXECUTE FUNCTION nap()")
        canceling = cancel(at_work)
        [(napping,)] = until(lambda: at_work.sql(f"SELECT pid {OURS} AND wait_event = 'PgSleep'"))
        backends = [pid for pid, in asleep.sql(f"SELECT pid {OURS}")]
        with stopped(napping, *backends):
            asleep.get("/jobs").expect(200, 503)
            assert canceling.result().expect(503).json["code"] == "unavailable"
            assert f"process {napping} has taken longer than --database-timeout" in at_work.log
            until(lambda: "is not working on its statement" in asleep.log)
            until(lambda: health(asleep) == 200)
            asleep.enqueue(binary=counted)
            until(lambda: asleep.sql(f"SELECT 1 {OURS} AND pid <> ALL (%s) AND"
                                     " (query LIKE 'LISTEN%%' OR query LIKE '%%END IF; END $$'"
                                     "  AND query NOT LIKE '%%SyncRep%%')", backends))

    until(lambda: not at_work.sql(f"SELECT 1 {OURS} AND pid = %s", napping))
    assert at_work.job(jobs[at_work])["state"] == "queued"
    until(lambda: len(idle.sql(f"SELECT 1 {OURS}")) <= 3)
