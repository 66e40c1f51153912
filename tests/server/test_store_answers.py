"""What answers at --object-store may not be the store. Nothing is lost to it.

A stand-in gives the wrong answers, and counts connections. The tests with a real store are in
test_object_store.py.
"""

import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.scripted_worker import ScriptedWorker
from support.service import until
from support.storage import PROGRAM, add, noise, read_back, send

DATA = noise(1, 1)
PAGE = 200, b"<html>Please sign in.</html>"
ABSENT = 404, b"<Error><Code>NoSuchKey</Code></Error>"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        self.server.connections.add(self)
        try:
            super().handle()
        finally:
            self.server.connections.remove(self)

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, text = self.server.instead(self.command, self.path) or self.as_s3(body)
        self.wfile.write(b"HTTP/1.1 %d -\r\nContent-Length: %d\r\n\r\n%b"
                         % (status, len(text), text))

    do_GET = do_PUT = answer

    def as_s3(self, body):
        objects = self.server.objects
        if self.command == "PUT":
            objects[self.path] = body
            return 200, b""
        if "?list-type" in self.path:
            return 200, b"<ListBucketResult/>"
        return (200, objects[self.path]) if self.path in objects else ABSENT


@pytest.fixture
def store(monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "name")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret")
    monkeypatch.delenv("AWS_SESSION_TOKEN", raising=False)
    monkeypatch.setattr(ThreadingHTTPServer, "request_queue_size", 100)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.objects, server.connections, server.instead = {}, set(), lambda *_: None
        server.flag = ["--object-store", f"http://127.0.0.1:{server.server_port}/bucket"]
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def test_uploads_are_not_moved_to_what_only_says_yes(serve, store):
    service = serve()
    job = add(service, DATA)
    service.stop()
    for store.instead in (lambda *_: PAGE, lambda *_: (200, b""),
                          lambda method, _: (200, b"") if method == "PUT" else ABSENT):
        result = subprocess.run([*service.command(), *store.flag], capture_output=True, text=True,
                                timeout=20)
        assert result.returncode == 1 and "does not answer as S3 does" in result.stderr
    assert read_back(service.start(), job) == DATA


def test_while_a_page_answers_for_the_store_uploads_get_503_and_jobs_wait(serve, store):
    service = serve(*store.flag)
    send(service, DATA).expect(202)
    store.instead = lambda *_: PAGE
    assert send(service, b"new", project="b").expect(503).json["code"] == "object_store_failed"
    with ScriptedWorker(service) as worker:
        until(lambda: "waiting: the object store does not answer as S3 does" in service.log)
        store.instead = lambda *_: None
        assert worker.take()["stdin"] == DATA


@pytest.mark.parametrize("wrong", [PAGE, ABSENT])
def test_one_wrong_answer_loses_no_piece(serve, store, wrong):
    service = serve(*store.flag)
    job = add(service, DATA)
    answers = {path: wrong for path in store.objects if "/pieces/" in path}
    store.instead = lambda _, path: answers.pop(path, None)
    assert read_back(service, job) == DATA
    assert not answers and "missing or damaged" not in service.log


def test_a_caller_who_stays_connected_keeps_no_connection_to_the_store(serve, store):
    service = serve(*store.flag)
    with closing(service.connect()) as connection:
        form = {"binary": PROGRAM, "stdin": ("in", DATA)}
        assert service.send(connection, "POST", "/jobs", form=form).status == 202
        until(lambda: all("/pieces/" not in getattr(each, "path", "")
                          for each in store.connections.copy()), 10)


def test_large_inputs_are_stored_four_at_a_time(serve, store):
    service = serve(*store.flag)
    job = add(service, b"small")
    may_answer = threading.Event()
    store.instead = lambda *_: may_answer.wait() and None

    def submit(number):
        path, form = [("/jobs", {"binary": PROGRAM}), (f"/jobs/{job}/rerun", {})][number % 2]
        service.post(path, form={**form, "stdin": ("in", noise(2 + number, 1.1))}).expect(202)

    with ThreadPoolExecutor(8) as pool:
        sent = pool.map(submit, range(8))
        try:
            until(lambda: len(service.sql("SELECT id FROM holds")) >= 4)
            time.sleep(0.3)
            assert len(service.sql("SELECT id FROM holds")) == 4
        finally:
            may_answer.set()
        list(sent)
