"""Tokens and projects. The routes come from the server's own table, so none can be missed."""

import json
import re
import shutil
import socket
import ssl
import subprocess
import uuid
from contextlib import closing

import pytest

from support.scripted_worker import ScriptedWorker
from support.service import Service
from support.tree import ROOT

ROUTES = re.findall(r'\{"([A-Z]+)",\s+"([^"]+)",\s+ACCESS_(\w+),',
                    (ROOT / "server" / "api" / "routes.c").read_text())
GUARDED = [route for route in ROUTES if route[2] != "OPEN"]
SCOPES = ["read", "submit", "admin"]
SECRET = "secret-benchmark"


class World:
    """A project with a finished job, and every kind of caller as (reach, scope)."""

    def __init__(self, service, program, public=False):
        self.project = uuid.uuid4().hex
        self.callers = {("none", None): None, ("unknown", None): "fl_" + "0" * 48}
        for reach, project in ("own", self.project), ("other", "other"), ("all", None):
            self.callers |= {(reach, scope): service.new_token(scope, project) for scope in SCOPES}
        revoked = service.post("/tokens", data={"name": "r", "scope": "admin", "all_projects": 1})
        service.delete(f"/tokens/{revoked.json['id']}").expect(204)
        self.callers["revoked", None] = revoked.json["token"]
        service.request("PATCH", f"/projects/{self.project}", data={"public": public}).expect(200)

        service.sql("DELETE FROM jobs WHERE state IN ('queued', 'running')")
        self.job = service.enqueue(binary=program, project=self.project, benchmark=SECRET,
                                   commit="abcd")
        with ScriptedWorker(service) as worker:
            worker.finish_next()
            service.wait(self.job)

    def call(self, client, method, path, program):
        query = {"base": self.job, "head": self.job} if path == "/compare" else {}
        form = {"binary": program, "project": self.project} if (method, path) == (
            "POST", "/jobs") else None
        path = path.replace("{project}", self.project).replace("{job}", str(self.job))
        return client.request(method, re.sub(r"\{.*?\}", "0", path), form=form, **query)


def refusal_due(caller, method, path, access, public):
    """The status with which the caller must be refused, or None."""
    reach, scope = caller
    names_project = "{project}" in path or "{job}" in path or path == "/compare" or (
        method, path) == ("POST", "/jobs")
    is_open = public and (method, access) == ("GET", "READ")
    if reach in ("unknown", "revoked") or reach == "none" and not is_open:
        return 401
    if access in ("MONITOR", "OPERATOR"):
        return None if reach == "all" and (access == "MONITOR" or scope == "admin") else 403
    enough = access == "READ" or SCOPES.index(scope) >= SCOPES.index(access.lower())
    if reach == "other" and names_project and not public:
        return 404 if enough or "{" in path else 403
    if reach == "other" and names_project and access != "READ":
        return 403
    return None if enough else 403


@pytest.mark.parametrize("public", [False, True], ids=["private", "public"])
def test_every_route_against_every_kind_of_token(serve, counted, public):
    service = serve()
    world = World(service, counted, public)
    assert len(GUARDED) >= 20
    for method, path, access in GUARDED:
        for caller in list(world.callers):
            reply = world.call(service.using(world.callers[caller]), method, path, counted)
            case = (caller, method, path, reply.status, reply.body[:300])
            if due := refusal_due(caller, method, path, access, public):
                assert reply.status == due, case
            else:
                assert reply.status not in (401, 403, 500), case
                assert reply.status != 404 or b"that you may read" not in reply.body, case
            if not public and caller[0] not in ("own", "all"):
                assert SECRET.encode() not in reply.body, case
                assert due or world.project.encode() not in reply.body, case
            if reply.status == 204 and path in ("/jobs/{job}", "/projects/{project}"):
                world = World(service, counted, public)


def test_the_table_opens_no_data_and_lets_no_reader_write():
    for method, path, access in ROUTES:
        assert access != "OPEN" or not re.match(r"/(jobs|projects|tokens|compare|metrics)", path)
        assert method == "GET" or access not in ("READ", "MONITOR") or "session" in path


def test_private_and_absent_look_the_same(idle, counted):
    world = World(idle, counted)
    for token in None, world.callers["other", "admin"]:
        client = idle.using(token)
        for path, real, absent in ("/jobs/", str(world.job), "99999"), (
                "/projects/", world.project, "absent"):
            hidden, missing = client.get(path + real).json, client.get(path + absent).json
            assert {**hidden, "detail": hidden["detail"].replace(real, absent)} == missing


def test_a_public_project_opens_no_other(serve, counted):
    service = serve()
    private, public = World(service, counted), World(service, counted, public=True)
    anyone = service.using(None)
    assert [job["id"] for job in anyone.get("/jobs").expect(200).json["jobs"]] == [public.job]
    anyone.get(f"/jobs/{private.job}").expect(401)
    with ScriptedWorker(service) as worker:
        service.enqueue(binary=counted, project=private.project)
        worker.take()
        assert [row["job"] for row in anyone.get("/workers").json["workers"] if row["busy"]] == [
            None]


def test_public_read_opens_reading_alone(serve, counted):
    service = serve("--public-read")
    job, anyone = service.enqueue(binary=counted), service.using(None)
    assert anyone.job(job)["id"] == job
    assert anyone.get("/whoami").json["scope"] is None
    for reply in (anyone.submit(binary=counted), anyone.post(f"/jobs/{job}/rerun"),
                  anyone.get("/tokens"), anyone.get("/metrics")):
        assert reply.expect(401).headers["WWW-Authenticate"] == "Bearer"


def test_a_project_admin_manages_that_project_s_tokens_alone(idle):
    admin = idle.using(idle.new_token("admin", "team"))
    made = admin.post("/tokens", form={"name": "ci", "scope": "Submit"}).expect(201).json
    assert idle.using(made["token"]).get("/whoami").json.items() >= {
        "name": "ci", "scope": "submit", "project": "team"}.items()
    assert [(row["project"], "token" in row) for row in admin.get("/tokens").json["tokens"]] == [
        ("team", False)] * 2

    idle.new_token("read", "rival")
    admin.post("/tokens", data={"name": "x", "scope": "read", "project": "rival"}).expect(404)
    admin.post("/tokens", data={"name": "x", "scope": "read", "all_projects": True}).expect(403)
    admin.get("/tokens", project="rival").expect(404)
    for row in idle.get("/tokens").json["tokens"]:
        if row["project"] != "team":
            admin.delete(f"/tokens/{row['id']}").expect(404)
    admin.delete(f"/tokens/{made['id']}").expect(204)
    idle.using(made["token"]).get("/whoami").expect(401)


def test_a_token_for_every_project_is_never_made_by_omission(idle):
    assert "all_projects" in idle.post("/tokens", data={"name": "x", "scope": "read"}).expect(
        400).json["detail"]


def test_only_an_operator_s_job_makes_a_project(idle, counted):
    idle.using(idle.new_token("submit")).submit(binary=counted, project="new").expect(404)
    idle.post("/projects", data={"name": "a/b", "main_branch": "trunk"}).expect(201)
    idle.post("/projects", data={"name": "a/b"}).expect(409)
    job = idle.using(idle.new_token("submit", "a/b")).submit(binary=counted).expect(202).json
    assert (job["project"], job["branch"]) == ("a/b", "trunk")
    assert idle.get("/projects/a%2Fb").json == {
        "name": "a/b", "main_branch": "trunk", "public": False}


def test_a_repository_is_kept_as_the_address_of_its_web_page(idle):
    idle.post("/projects", data={"name": "linked", "source_root": "/src"}).expect(201)

    def change(**settings):
        return idle.request("PATCH", "/projects/linked", data=settings)

    for given in ("https://git.example/a/b/", " git@git.example:a/b.git", "git.example/a/b",
                  "ssh://git@git.example:22/a/b.git", "https://me:secret@git.example/a/b.git"):
        assert change(repository=given).json["repository"] == "https://git.example/a/b"
    assert change(repository="http://git:3000/a").json["repository"] == "http://git:3000/a"
    for given in "javascript:alert(1)", "a/b", "https://git.example", "https://git.example/a?b":
        assert "such as https://" in change(repository=given).expect(400).json["detail"]
    change(source_root="src").expect(400)
    assert change(repository="").json == {
        "name": "linked", "main_branch": "main", "public": False, "source_root": "/src"}


def test_no_secret_is_stored_or_logged(idle):
    secrets = [idle.token, idle.new_token("read")]
    kept = subprocess.check_output(["pg_dump", idle.database], text=True) + idle.log
    assert "read token" in kept and not any(secret in kept for secret in secrets)
    assert (idle.data / "admin.token").stat().st_mode & 0o777 == 0o600


def test_deleting_the_admin_token_replaces_it(serve):
    service = serve()
    old = service.token
    (service.data / "admin.token").unlink()
    service.restart().get("/jobs").expect(200)
    service.using(old).get("/jobs").expect(401)


def test_an_admin_token_that_several_servers_have_held_is_one_token(serve):
    first = serve()
    second = serve(database=first.database)
    operator = first.using(first.new_token("admin"))

    def in_force():
        return [row for row in operator.get("/tokens").json["tokens"]
                if row["origin"] and not row["revoked_at"]]

    shutil.copy(first.data / "admin.token", second.data)
    second.restart()
    [shared] = in_force()
    assert shared["origin"] == f"{socket.gethostname()}:{second.data}"
    (second.data / "admin.token").unlink()
    second.restart()
    first.get("/jobs").expect(401)

    [own] = in_force()
    operator.delete(f"/tokens/{own['id']}").expect(204)
    shutil.copy(second.data / "admin.token", first.data)
    first.restart().get("/jobs").expect(401)


def test_a_change_to_one_setting_does_not_undo_another(idle):
    idle.post("/projects", data={"name": "closing", "public": True}).expect(201)
    with closing(idle.connect()) as slow:
        slow.request("PATCH", "/projects/closing", headers={
            "Authorization": f"Bearer {idle.token}", "Content-Length": 17,
            "Expect": "100-continue"})
        assert slow.sock.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        idle.request("PATCH", "/projects/closing", data={"public": False}).expect(200)
        slow.send(b"main_branch=trunk")
        assert json.load(slow.getresponse()) == idle.get("/projects/closing").json == {
            "name": "closing", "main_branch": "trunk", "public": False}


def test_https_is_served_from_a_certificate_file(serve, counted, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test",
                    "-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key],
                   check=True, capture_output=True)
    service = serve("--tls-certificate", certificate, "--tls-key", key,
                    tls=ssl.create_default_context(cafile=certificate))
    assert service.url.startswith("https://")
    assert service.job(service.enqueue(binary=counted))["state"] == "queued"

    with pytest.raises(AssertionError, match="matching pair"):
        with Service("--tls-certificate", certificate, workers=0, database=service.database):
            pass
