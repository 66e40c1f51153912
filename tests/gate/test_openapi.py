"""The OpenAPI document against the route table, and against a real reply of every route.

The other tests of this folder have their replies checked too: see support.openapi.
"""

import re
from pathlib import Path

import jsonschema
import pytest

from support.openapi import DOCUMENT, check_response, follow, operations
from support.tree import ROOT

SCOPES = {"READ": "read", "SUBMIT": "submit", "ADMIN": "admin", "MONITOR": "read",
          "OPERATOR": "admin"}


def route_table():
    """Each route of the API, with its access and query parameters. Pages are no part of it."""
    source = (ROOT / "server" / "api" / "routes.c").read_text()
    rows = re.findall(r'{"([A-Z]+)",\s*"(/[^"]*)",\s*ACCESS_(\w+),\s*\w+,\s*(?:"([^"]*)"|NULL)',
                      source)
    assert len(rows) == source.count("ACCESS_")
    return {(method, path): (SCOPES.get(access), set(query.split()) - {"*"})
            for method, path, access, query in rows if path != "/" and not path.startswith("/ui")}


def described(operation):
    scopes = [scope for way in operation["security"] for scope in way.get("token", [])]
    parameters = map(follow, operation.get("parameters", []))
    return (scopes[0] if scopes else None,
            {parameter["name"] for parameter in parameters if parameter["in"] == "query"})


def test_it_lists_every_route_with_its_scope_and_parameters():
    assert {route: described(each) for route, each in operations().items()} == route_table()


def test_its_schemas_are_valid_and_it_is_served(service):
    for schema in DOCUMENT["components"]["schemas"].values():
        jsonschema.Draft202012Validator.check_schema(schema)
    assert service.using(None).get("/openapi.json").json == DOCUMENT


def test_a_reply_with_a_member_too_many_or_too_few_is_caught(service):
    for body in b'{"status": "ok", "more": 1}', b"{}":
        reply = service.get("/healthz")
        reply.body = body
        with pytest.raises(jsonschema.ValidationError):
            check_response("GET", "/healthz", reply)


def formats_of(path):
    parameters = map(follow, operations()["GET", path]["parameters"])
    [formats] = [each["schema"]["enum"] for each in parameters if each["name"] == "format"]
    return formats


def call_job_routes(service):
    job = service.run(binary=Path("/bin/true"), project="p", commit="abcd", repeat=2, edges=1,
                      stdin=("in", b"text"), labels="k=v", message="Why", commit_time="@0 +0000")
    path = f"/jobs/{job['id']}"
    for part in "", "/events", "/log", "/judgements", "/cases", "/functions/abcd/trend":
        service.get(path + part)
    for name in formats_of("/jobs/{job}/profile"):
        service.get(f"{path}/profile", format=name).expect(200)
    for name in formats_of("/jobs/{job}/layout"):
        service.get(f"{path}/layout", format=name).expect(200, 409)  # the program is stripped
    for name in formats_of("/compare"):
        service.get("/compare", base=job["id"], head=job["id"], format=name).expect(200)
    service.post(f"{path}/rerun", form={"what_if": "huge_pages"}, wait=100)
    service.post("/pieces/missing", form={"pieces": ("list", b"0" * 64 + b" 1")})
    service.get(f"{path}/layout")

    endless = service.enqueue(binary=Path("/bin/sleep"), args="1000")
    service.post(f"/jobs/{endless}/cancel")
    service.delete(f"/jobs/{endless}")
    service.submit(wait=100, binary=Path("/bin/false"))
    service.get("/jobs")
    service.get("/jobs", limit=1)


def call_project_routes(service):
    service.post("/projects", data={"name": "q"})
    service.request("PATCH", "/projects/q", data={"public": True})
    service.delete("/projects/q")
    for part in "", "/overview", "/rules", "/rules/scopes", "/acceptances", "/branches":
        service.get(f"/projects/p{part}")
    service.get("/projects/p/storage")
    for name in formats_of("/projects/{project}/trend"):
        service.get("/projects/p/trend", format=name).expect(200)
    for name in formats_of("/projects/{project}/gate"):
        service.get("/projects/p/gate", commit="abcd", format=name).expect(200)
    service.request("PUT", "/projects/p/rules", data={"rules": []})
    change = {"benchmark": "true", "in_force": [{"stat": "instructions", "ceiling": 1}]}
    service.post("/projects/p/rules/preview", data=change)
    service.request("PATCH", "/projects/p/rules", data=change)
    service.get("/projects/p/commits/abcd")
    accepted = service.post("/projects/p/acceptances",
                            form={"commit": "abcd", "benchmark": "true", "reason": "Why not"})
    service.get(f"/projects/p/judgements/{accepted.json['acceptances'][0]['judgement']}")
    service.delete(f"/projects/p/acceptances/{accepted.json['acceptances'][0]['id']}")
    service.post("/projects/p/revocations",
                 data={"acceptances": [accepted.json["acceptances"][0]["id"]]})
    for name in formats_of("/projects/{project}/rules/effective"):
        service.get("/projects/p/rules/effective", format=name).expect(200)
    renamed = service.post("/projects/p/renames", form={"from": "true", "to": "yes"})
    service.get("/projects/p/renames")
    service.delete(f"/projects/p/renames/{renamed.json['id']}")


def call_service_routes(service):
    token = service.post("/tokens", data={"name": "ci", "scope": "read", "project": "p"}).json
    service.delete(f"/tokens/{token['id']}")
    link = service.post("/session/links").json["url"]
    service.post("/session", data={"code": link.partition("#")[2]})
    service.delete("/session")
    for path in ("/session /projects /whoami /tokens /stats /workers /metrics /healthz /fetchline "
                 "/openapi.json").split():
        service.get(path)


def test_every_route_answers_as_it_says(service):
    call_job_routes(service)
    call_project_routes(service)
    call_service_routes(service)
    assert service.succeeded == set(operations())
