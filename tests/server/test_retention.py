"""The detail of old jobs and of idle branches expires if the operator asks. The rest stays."""

import random
import subprocess
from contextlib import closing
from pathlib import Path

import psycopg2
import pytest

from support.history import Project, hash_of
from support.openapi import CheckedService
from support.scripted_suites import SAME, SLOW, Suites
from support.service import until
from support.tree import BIN

PROFILES = "SELECT job_id FROM measurements JOIN measurement_profiles ON measurement_id = id"


def days_ago(service, days):
    return service.sql("SELECT iso_time(now() - %s * interval '1 day')", days)[0][0]


def sweep(service, *flags):
    """Restarts it with these flags, and gives the jobs that expired."""
    until(lambda: not service.sql("SELECT 1 FROM history_changes UNION ALL"
                                  " SELECT 1 FROM judgements WHERE revision = 0"))
    service.flags, seen = flags, len(service.log)
    service.restart()
    until(lambda: "jobs expired" in service.log[seen:] or "cannot tidy" in service.log, 60)
    return {job for job, in service.sql("SELECT id FROM jobs WHERE detail_expired_at IS NOT NULL")}


@pytest.fixture
def service(new_database):
    with CheckedService(database=new_database()) as running:
        yield running


@pytest.fixture
def project(service):
    return Project(service, service.run(binary=Path("/bin/true"))["id"])


def test_what_the_gate_still_needs_is_kept_and_each_flag_covers_only_its_own(service, project):
    def add(name, age, *ancestors, **columns):
        moment = days_ago(service, age)
        return project.add(name, 1000, ancestors, commit_time=moment,
                           **{"finished_at": moment, **columns})

    pinned, old = add("pinned", 100), add("old", 90, "pinned")
    fork = add("fork", 80, "old")
    later = add("later", 70, "fork")
    add("newest", 60, "later")
    failed = add("failed", 50, "newest", state="failed")
    add("open", 20, "fork", branch="open")
    add("open again", 1, "fork", branch="open")
    merged = {add("merged", 12, "later", branch="merged"), add("last", 9, "later", branch="merged")}
    add("waiting", 12, "fork", branch="waiting")
    add("running", 12, "fork", branch="waiting", state="running")
    project.set_rules({"stat": "l1i.misses", "percent": 1, "pin": hash_of("pinned"),
                       "benchmark": "another"}).expect(200)
    before = project.points(), project.gate("last").json

    assert sweep(service, "--keep-branch-profiles", 7) == merged
    expired = sweep(service, "--keep-profiles", 30)
    assert expired == merged | {old, later, failed} and not {pinned, fork} & expired
    assert not expired & {job for job, in service.sql(PROFILES)}
    assert (project.points(), project.gate("last").json) == before


def test_the_gates_reruns_stay_with_a_kept_job_and_an_expired_one_is_not_offered(service, project):
    def add(name, *ancestors, **columns):
        return project.add(name, 1000, ancestors, **columns)

    pinned, old = add("pinned"), add("old", "pinned")
    newest = add("newest", "old")
    reruns = {job: add("rerun", kind="baseline") for job in (pinned, old, newest)}
    options = {**service.job(newest)["options"], "edges": 1}
    edges = add("rerun", kind="experiment", options=options)
    for original, rerun in [*reruns.items(), (newest, edges)]:
        service.sql("UPDATE jobs SET rerun_of = %s WHERE id = %s", original, rerun)
    project.set_rules({"stat": "l1i.misses", "percent": 1, "pin": hash_of("pinned")}).expect(200)
    service.sql("UPDATE jobs SET finished_at = now() - interval '9 days' WHERE id > 1")
    assert service.get(f"/jobs/{newest}/layout").json["edges_job"] == edges

    assert sweep(service, "--keep-profiles", 7) == {old, reruns[old], edges}
    assert service.get(f"/jobs/{newest}/layout").json["edges_job"] is None


def test_every_route_says_that_the_detail_has_expired(service, project, counted):
    base, _, head = (
        service.run(binary=counted, project=project.name, commit=hash_of(name), edges=1)["id"]
        for name in "abc")
    [function, *_] = service.profile(base)["functions"]
    service.sql("UPDATE jobs SET finished_at = now() - interval '9 days' WHERE id < %s AND id > 1",
                head)
    before = service.job(base)
    assert sweep(service, "--keep-profiles", 7) == {base}

    after = service.job(base)
    assert {name for name in after if after[name] != before[name]} == {"detail_expired_at"}
    replies = [service.get(f"/jobs/{base}/{route}", format=form) for route, form in [
        ("log", None), ("profile", "json"), ("profile", "folded"), ("layout", "json"),
        ("layout", "lld")]]
    replies += [service.get("/compare", base=base, head=head),
                service.get("/compare", base=head, head=base),
                service.post(f"/jobs/{head}/rerun", data={"order_from": base})]
    for reply in replies:
        assert reply.expect(410).json["code"] == "detail_expired"
        assert f"of job {base} expired on {after['detail_expired_at'][:10]}" in reply.json["detail"]
    points = service.get(f"/jobs/{head}/functions/{function['id']}/trend").json["points"]
    assert [(point["expired"], point["ran"]) for point in points] == [
        (True, False), (False, True), (False, True)]
    assert dict(service.events(base))["progress"]["stats"] == before["stats"]
    assert not service.sql("SELECT 1 FROM job_output WHERE job_id = %s UNION ALL"
                           " SELECT 1 FROM job_pairs WHERE job_id = %s", base, base)

    for words in ["show", base], ["compare", base, head]:
        client = subprocess.run([BIN / "fetchline", *map(str, words)], capture_output=True,
                                text=True, env={"FETCHLINE_URL": service.url, "PATH": "/usr/bin",
                                                "FETCHLINE_TOKEN": service.token})
        assert client.returncode and f"The profile of job {base} expired" in client.stderr
    again = service.post(f"/jobs/{base}/rerun", wait=120).json
    assert service.profile(again["id"])["stats"] == before["stats"]


def test_the_gate_judges_against_an_expired_baseline_and_says_what_it_cannot_tell(serve):
    service = serve()
    project = Suites(service, None)
    base = project.run("a", {"one": SAME, "two": SAME})
    project.run("b", {"one": SAME, "two": SAME}, "a")
    service.sql("UPDATE jobs SET finished_at = now() - interval '9 days'")
    assert sweep(service, "--keep-profiles", 7) == {base}
    assert [case["stats"] for case in project.cases(base)] == [SAME["stats"]] * 2
    service.get(f"/jobs/{base}/profile", case="one").expect(410)

    project.run("c", {"one": SLOW, "two": SLOW}, "a", branch="late")
    note = f"The functions that changed cannot be named. The profile of job {base} expired"
    for form in "json", "text", "markdown", "junit":
        assert note in project.gate("c", format=form).expect(409).text
    judged = project.judged("c")["s/one"]
    assert (judged["verdict"], judged["explanation"]) == ("regression", None)
    assert note in service.get(f"{project.path}/judgements/{judged['id']}").text


def test_the_room_returns_to_the_file_system(service, project):
    old = days_ago(service, 9)
    jobs = [project.add(str(number), 1000, branch="old", finished_at=old) for number in range(8)]
    kept = {project.add(name, 1000): random.Random(name).randbytes(1 << 19) for name in "ab"}
    for job in [*jobs, *kept]:  # so those that stay lie at the end of the file
        service.sql("UPDATE measurement_profiles SET data = %s FROM measurements"
                    " WHERE id = measurement_id AND job_id = %s",
                    kept.get(job, bytes(1 << 20)), job)
    with closing(psycopg2.connect(service.database)) as reader:
        reader.set_session(isolation_level="REPEATABLE READ")
        reader.cursor().execute("SELECT 1")  # a snapshot that still sees what expires
        assert sweep(service, "--keep-profiles", 7) == set(jobs)
        until(lambda: service.sql("SELECT 1 FROM pg_stat_activity WHERE pid <> pg_backend_pid()"
                                  " AND datname = current_database() AND query ~ 'backend_xmin'"))
    until(lambda: "the stored profiles shrank" in service.log)
    assert service.sql("SELECT pg_table_size('measurement_profiles')")[0][0] < 2 << 20
    assert {job: bytes(data) for job, data in service.sql(
        PROFILES.replace("job_id", "job_id, data") + " WHERE job_id > 1")} == kept
    service.get(f"/jobs/{project.template}/profile").expect(200)
