"""Each limit gives a quick refusal that names it, and the service goes on."""

import http.client
import json
import socket
import subprocess
import time
from contextlib import ExitStack, closing, suppress

import pytest

from support.scripted_worker import ScriptedWorker
from support.service import PATIENCE, until


def raw_connection(service):
    host, port = service.listen.split(":")
    return socket.create_connection((host, int(port)), timeout=PATIENCE)


def post_head(service, length, more=""):
    return (f"POST /jobs HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {service.token}\r\n{more}"
            f"Content-Type: multipart/form-data; boundary=bb\r\nContent-Length: {length}\r\n\r\n"
            ).encode()


def read_problem(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, json.load(response)


def test_an_upload_over_two_gibibytes_is_refused_before_it_is_sent(idle):
    with raw_connection(idle) as connection:
        connection.sendall(post_head(idle, (2 << 30) + 1))
        status, problem = read_problem(connection)
    assert status == 413 and "2.0" in problem["detail"]


def test_an_upload_of_unstated_length_is_counted(serve, counted):
    service = serve("--max-upload", "1M")
    service.submit(binary=counted, stdin=("in", bytes(2 << 20))).expect(413)
    endless = subprocess.run(
        ["curl", "-sS", "-H", f"Authorization: Bearer {service.token}", "-H",
         "Transfer-Encoding: chunked", "-F", "binary=@/dev/zero", f"{service.url}/jobs"],
        capture_output=True, timeout=PATIENCE)
    assert endless.returncode or b"too_large" in endless.stdout
    assert service.metrics()['fetchline_http_replies_total{status="413"}'] == 2
    assert service.sql("SELECT 1 FROM uploads") == []
    service.enqueue(binary=counted)


@pytest.mark.parametrize("fields, words", [
    ({"args": "a" * 65537}, '"args" is over 64 KiB'),
    ({"env": ["A=" + "a" * 60000] * 5}, "together"),
    ({"env": ["A=1"] * 256}, "256 fields"),
])
def test_fields_are_bounded(idle, counted, fields, words):
    assert words in idle.submit(binary=counted, **fields).expect(413).json["detail"]


def test_a_repeated_field_counts_each_time_in_a_form_that_anyone_may_post(idle):
    anyone = idle.using(None)
    assert anyone.post("/session", body=b"env=a&" * 256).expect(400).json["code"] == "bad_field"
    assert "256 fields" in anyone.post("/session", body=b"env=a&" * 257).expect(413).json["detail"]


def test_a_program_sent_as_the_body_is_told_of_forms(idle):
    assert "-F binary=@" in idle.post("/jobs", body=bytes(1 << 20)).expect(413).json["detail"]


def test_a_large_upload_is_not_held_in_memory(serve, counted):
    service = serve()
    before = service.memory()
    job = service.enqueue(binary=("large", counted.read_bytes() + bytes(64 << 20)))
    with ScriptedWorker(service) as worker:
        assert worker.finish_next() == job
    assert service.memory("VmHWM") - before < 32 << 20


def test_a_connection_past_the_limit_is_told_so(serve):
    service = serve("--max-connections", 3)
    with ExitStack() as stack:
        for _ in range(3):
            stack.enter_context(raw_connection(service))
        reply = service.get("/healthz").expect(503)
        assert (reply.json["code"], reply.headers["Retry-After"]) == ("too_many_connections", "2")
    until(lambda: service.get("/healthz").status == 200)


def test_a_client_that_stalls_or_drips_is_dropped_but_one_that_waits_is_not(serve, counted):
    service = serve("--client-timeout", 2)
    with ExitStack() as stack:
        silent, dripping_head, dripping_body, waiting = (
            stack.enter_context(raw_connection(service)) for _ in range(4))
        waiting.sendall(f"GET /jobs/{service.enqueue(binary=counted)}?wait=4 HTTP/1.0\r\n"
                        f"Authorization: Bearer {service.token}\r\n\r\n".encode())
        dripping_head.sendall(b"GET /jobs HTTP/1.1\r\nSlow: ")
        dripping_body.sendall(post_head(service, 100000))
        open_ones = {dripping_head, dripping_body}
        for _ in range(5 * PATIENCE):
            for connection in list(open_ones):
                with suppress(ConnectionError):
                    connection.send(b"x")
                    continue
                open_ones.remove(connection)
            time.sleep(0.2 if open_ones else 0)
        assert not open_ones
        status, problem = read_problem(silent)
        assert (status, problem["code"]) == (408, "too_slow")
        assert read_problem(waiting)[0] == 200


def test_waiting_requests_are_bounded_and_hold_no_database_connection(serve, counted):
    service = serve("--max-waiters", 40)
    job = service.enqueue(binary=counted)
    with ExitStack() as stack:
        for _ in range(40):
            connection = stack.enter_context(closing(service.connect()))
            connection.request("GET", f"/jobs/{job}?wait=600",
                               headers={"Authorization": f"Bearer {service.token}"})
        until(lambda: service.metrics()["fetchline_http_waiters"] == 40)
        assert service.get(f"/jobs/{job}", wait=5).expect(429).json["code"] == "too_many_waiters"
        service.get(f"/jobs/{job}/events").expect(429)
        service.job(job)
        service.submit(binary=counted, wait=600).expect(202)
    until(lambda: service.metrics()["fetchline_http_waiters"] == 0)


def test_large_replies_that_nobody_reads_are_bounded_and_hold_up_no_small_one(serve, counted):
    service = serve("--max-unsent", "16M")
    for _ in range(45):
        job = service.enqueue(binary=counted, env=[f"{name}={'a' * 60000}" for name in "ABCD"])
    with raw_connection(service) as stalled:
        stalled.sendall(f"GET /jobs HTTP/1.0\r\nAuthorization: Bearer {service.token}\r\n\r\n"
                        .encode())
        assert stalled.recv(12).endswith(b" 200")
        assert service.get("/jobs").expect(429).json["code"] == "too_many_downloads"
        assert len(service.get("/jobs", limit=20).expect(200).json["jobs"]) == 20
        assert service.job(job)["state"] == "queued"
    until(lambda: service.get("/jobs").status == 200)


def test_a_project_s_queue_is_bounded_alone(serve, counted):
    service = serve("--max-queued", 2)
    first, _ = (service.enqueue(binary=counted) for _ in range(2))
    assert service.submit(binary=counted).expect(429).json["code"] == "queue_full"
    service.post(f"/jobs/{first}/rerun").expect(429)
    service.enqueue(binary=counted, project="other")
    service.post(f"/jobs/{first}/cancel").expect(200)
    service.enqueue(binary=counted)


def test_the_operator_s_limits_lower_a_job_s_defaults(serve, counted):
    job = serve("--max-timeout", 60, "--max-memory", "1G", "--max-disk", "1M").submit(
        binary=counted).json
    assert (job["timeout"], job["memory"], job["disk"]) == (60, 1 << 30, 1 << 20)


def test_old_uploads_expire_but_for_baselines_and_results_stay(serve, counted):
    service = serve("--keep-uploads", 30)

    def submit(commit, day, **fields):
        return service.enqueue(binary=("app", counted.read_bytes() + commit.encode()),
                               commit=commit, commit_time=f"2024-01-{day:02}T00:00:00Z", **fields)

    jobs = {"tip": submit("tip", 9), "old": submit("old", 1), "pinned": submit("pinned", 2),
            "fork": submit("fork", 3), "merged": submit("merged", 4, branch="merged"),
            "recent": submit("recent", 5, branch="open", ancestors="unprofiled fork old")}
    with ScriptedWorker(service) as worker:
        for _ in jobs:
            service.wait(worker.finish_next())
    jobs["queued"] = submit("queued", 6, branch="later")
    service.request("PUT", "/projects/default/rules", data={
        "rules": [{"stat": "l1i.misses", "percent": 5, "pin": "pinned"}]}).expect(200)
    service.sql("UPDATE jobs SET created_at = now() - interval '31 days' WHERE commit <> 'recent';"
                "UPDATE uploads SET used_at = created_at FROM jobs WHERE upload = sha256")
    service.restart()

    assert until(lambda: {name for name, job in jobs.items()
                          if service.job(job)["upload"]["expired"]} - {"old"}) == {"merged"}
    assert service.sql("SELECT count(DISTINCT upload) FROM upload_pieces") == [(5,)]
    assert service.post(f"/jobs/{jobs['old']}/rerun").expect(410).json["code"] == "upload_expired"
    assert service.profile(jobs["old"])["stats"] == service.job(jobs["old"])["stats"]
    assert len(service.get("/projects/default/trend", benchmark="app").json["points"]) == 4
    submit("old", 1)
    service.post(f"/jobs/{jobs['old']}/rerun").expect(202)
