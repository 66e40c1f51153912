"""Exports and comparisons share a bounded memory. tests/bench/large_replies.py measures it."""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psycopg2

from support.scripted_worker import ScriptedWorker, small_profile
from support.service import until

LARGE = {**small_profile(), "padding": "a" * (12 << 20)}


def store(service, program, profile):
    job = service.enqueue(binary=program)
    with ScriptedWorker(service) as worker:
        worker.take()
        worker.succeed(profile)
        return service.wait(job)["id"]


def test_work_that_does_not_fit_is_refused_after_its_wait_and_small_work_passes(serve, counted):
    service = serve("--max-reply-memory", "64M", "--reply-wait", 0)
    large, small = store(service, counted, LARGE), store(service, counted, small_profile())
    with ThreadPoolExecutor() as pool, closing(psycopg2.connect(service.database)) as holder:
        holder.cursor().execute("LOCK rules")  # which a comparison reads once it has its memory
        comparing = pool.submit(service.get, "/compare", base=large, head=large)
        until(lambda: service.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'"))
        for reply in (service.get(f"/jobs/{large}/profile", format="folded"),
                      service.get(f"/jobs/{large}/layout"),
                      service.get("/compare", base=small, head=large)):
            assert reply.expect(429).json["code"] == "too_many_downloads"
            assert reply.headers["Retry-After"]
        assert service.profile(small) == small_profile()
        service.get(f"/jobs/{small}/profile", format="text").expect(200)
        holder.commit()
        comparing.result().expect(200)
    service.get(f"/jobs/{large}/profile", format="folded").expect(200)


def test_exports_take_turns_and_wait_for_their_readers_compressed(serve, counted):
    service = serve("--max-reply-memory", "16M")
    path = f"/jobs/{store(service, counted, LARGE)}/profile"
    with ExitStack() as stack, ThreadPoolExecutor(6) as pool:
        connections = [stack.enter_context(closing(service.connect())) for _ in range(6)]
        unread = list(pool.map(lambda each: service.send(each, "GET", path), connections))
        for response in unread:
            body = response.read()
            assert int(response.headers["Content-Length"]) == len(body)
            assert json.loads(body) == LARGE
    packed = service.get(path, headers={"Accept-Encoding": "gzip"}).body
    assert json.loads(gzip.decompress(packed)) == LARGE
