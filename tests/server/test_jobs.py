"""A job's life, with a real worker."""

import gzip
import json
from pathlib import Path

import pytest

from support.counted import counted_instructions
from support.hpcrun import read_hpcrun
from support.service import Service, until

SHELL = Path("/bin/dash")


def test_sqlite_posted_with_curl_is_profiled_and_outlives_a_restart():
    with Service() as service:
        job = service.curl("binary=@/usr/bin/sqlite3", "args=:memory: 'select 6 * 7'")
        assert job["state"] == "succeeded", job
        assert service.get(f"/jobs/{job['id']}/log").text == "42\n"
        profile = service.profile(job["id"])
        assert profile["stats"] == job["stats"]
        packed = service.get(f"/jobs/{job['id']}/profile", headers={"Accept-Encoding": "gzip"}).body
        assert len(packed) > 1 << 16 and json.loads(gzip.decompress(packed)) == profile
        histogram = profile["reuse"]["instruction"]
        assert sum(histogram["bins"]) + histogram["cold"] == job["stats"]["instructions"]
        pairs = profile["evictions"]["l1i"]["by_function"]
        assert any(pair["incoming"].startswith("sqlite3") for pair in pairs)

        token = service.token
        service.restart()
        assert service.token == token
        assert (service.job(job["id"]), service.profile(job["id"])) == (job, profile)

        assert {name: float(value) for name, value in service.sql(
            "SELECT name, value FROM job_stats")} == profile["stats"]
        assert {grain: {"bins": bins, "cold": cold} for grain, bins, cold in service.sql(
            "SELECT grain, bins, cold FROM job_histograms")} == profile["reuse"]
        assert service.sql(
            "SELECT count, evicted, incoming FROM job_pairs WHERE level = 'l1i' ORDER BY rank"
        ) == [(pair["count"], pair["evicted"], pair["incoming"]) for pair in pairs[:100]]


@pytest.fixture(scope="module")
def done(service, counted):
    return service.run(binary=counted, args="a b", commit="abcd", labels="a=1")


def test_the_counts_are_exact(done):
    assert done["stats"]["instructions"] == counted_instructions(2)
    assert done["seconds"].keys() == {"queue", "transfer", "run", "symbolize"}


@pytest.mark.parametrize("name, start", [
    ("TEXT", b""), ("pprof", b"\x1f\x8b"), ("callgrind", b"# callgrind"), ("cctlib", b"{"),
    ("folded", b"")])
def test_a_profile_comes_in_every_format(service, done, name, start):
    reply = service.get(f"/jobs/{done['id']}/profile", format=name).expect(200)
    assert reply.body and reply.body.startswith(start)
    assert name != "TEXT" or f"{counted_instructions(2):,}" in reply.text


def test_hpcrun_comes_as_a_file_with_the_jobs_totals(service, done):
    reply = service.get(f"/jobs/{done['id']}/profile", format="hpcrun").expect(200)
    assert reply.headers["Content-Type"] == "application/octet-stream"
    assert ".hpcrun" in reply.headers["Content-Disposition"]
    assert read_hpcrun(reply.body).totals.items() <= done["stats"].items()


@pytest.mark.parametrize("accepted, name, coding", [
    ("deflate, GZIP, br", "json", "gzip"), ("br;q=1, gzip;q=0.5", "callgrind", "gzip"),
    ("gzip;q=0.0, br", "json", None), ("gzip", "pprof", None)])
def test_a_profile_is_compressed_for_a_client_that_accepts_it(service, done, accepted, name,
                                                              coding):
    path = f"/jobs/{done['id']}/profile"
    reply = service.get(path, format=name, headers={"Accept-Encoding": accepted}).expect(200)
    assert reply.headers["Content-Encoding"] == coding
    assert (gzip.decompress(reply.body) if coding else reply.body) == service.get(
        path, format=name).body


def test_arguments_environment_and_input_reach_the_program(service):
    job = service.run(binary=SHELL, args=json.dumps(["-c", 'read x; echo "$x $A $0"', "a b"]),
                      env="A=é", stdin=("input", b"line\n"))
    assert service.get(f"/jobs/{job['id']}/log").text == "line é a b\n"


@pytest.mark.parametrize("script, fields, code", [
    ("exit 3", {}, "exit_status"),
    ("kill -SEGV $$", {}, "signal"),
    ("while :; do :; done", {"timeout": 5}, "timeout"),
])
def test_a_failed_job_says_why_and_keeps_its_log(service, script, fields, code):
    job = service.submit(wait=120, binary=SHELL, args=json.dumps(["-c", f"echo last; {script}"]),
                         **fields).expect(200).json
    assert (job["state"], job["error"]["code"], job["attempt"]) == ("failed", code, 1)
    assert job["stats"] is None
    assert service.get(f"/jobs/{job['id']}/log").text.startswith("last\n")
    assert service.get(f"/jobs/{job['id']}/profile").expect(409).json["code"] == "no_profile"


def test_a_running_job_streams_its_results_until_it_is_canceled(service, counted):
    job = service.enqueue(binary=SHELL, args="-c 'echo begun; while :; do :; done'")
    events = service.events(job)
    progress = next(data for name, data in events
                    if name == "progress" and data.get("stats", {}).get("instructions"))
    assert len(progress["reuse"]["line"]["bins"]) == 32 and "l1i" in progress["evictions"]
    until(lambda: service.get(f"/jobs/{job}/log").text == "begun\n")
    assert [worker["job"] for worker in service.get("/workers").json["workers"]] == [job]

    assert service.post(f"/jobs/{job}/cancel").expect(200).json["state"] == "canceled"
    assert list(events)[-1] == ("state", service.job(job))
    service.run(binary=counted)
    assert service.job(job)["state"] == "canceled"
    assert service.get(f"/jobs/{job}/log").text == "begun\n"


def test_the_events_of_an_ended_job_are_its_results_and_its_state(service, done):
    (first, progress), last = service.events(done["id"])
    assert (first, progress["stats"], last) == ("progress", done["stats"], ("state", done))
    assert progress["reuse"] == service.profile(done["id"])["reuse"]


def test_an_ended_job_cannot_be_canceled(service, done):
    assert service.post(f"/jobs/{done['id']}/cancel").expect(409).json["code"] == "job_ended"


def test_a_rerun_really_runs_and_stays_tracked(service, done):
    again = service.post(f"/jobs/{done['id']}/rerun", wait=120).expect(200).json
    assert (again["rerun_of"], again["attempt"]) == (done["id"], 1)
    for member in "kind", "stats", "commit", "labels", "args", "options", "upload":
        assert again[member] == done[member]


@pytest.mark.parametrize("sent", [
    {"form": {"l1i": "4K,2"}}, {"data": {"l1i": "4K,2"}}, {"body": b"l1i=4K%2C2"}])
def test_a_rerun_with_other_options_is_an_experiment(service, done, sent):
    other = service.post(f"/jobs/{done['id']}/rerun", wait=120, **sent).expect(200).json
    assert (other["kind"], other["options"]) == ("experiment", {**done["options"], "l1i": "4096,2"})
    assert service.post(f"/jobs/{other['id']}/rerun").expect(202).json["kind"] == "experiment"


@pytest.mark.parametrize("form", [
    {"args": "'x"}, {"env": "A=b"}, {"l1i": "7"}, {"binary": ("app", b"x")}])
def test_a_rerun_takes_only_sound_options(service, done, form):
    service.post(f"/jobs/{done['id']}/rerun", form=form).expect(400)


def test_a_rerun_with_other_input_is_an_experiment(service):
    def rerun(job, **form):
        again = service.post(f"/jobs/{job['id']}/rerun", form=form, wait=120).expect(200).json
        return again, (again["kind"], service.get(f"/jobs/{again['id']}/log").text)

    first = service.run(binary=Path("/bin/cat"), args="-n", stdin=("in", b"one\n"))
    assert rerun(first, args=" -n", stdin=("same", b"one\n"))[1] == ("tracked", "     1\tone\n")
    second, outcome = rerun(first, stdin=("in", b"two\n"))
    assert outcome == ("experiment", "     1\ttwo\n")
    assert rerun(second, args="[]")[1] == ("experiment", "two\n")
    assert rerun(first, stdin=("empty", b""))[0]["stdin"] is None


def test_jobs_are_filtered_and_paged(idle, counted):
    ids = [idle.enqueue(binary=counted, project="p" if n < 6 else "q", benchmark=f"a/{n % 2}",
                        branch="fix/a+b#1%20" if n < 5 else "main", commit=f"abcdef{n}0",
                        labels=f"third={n % 3}") for n in range(8)]
    idle.post(f"/jobs/{ids[1]}/cancel").expect(200)

    def found(**query):
        pages = [idle.get("/jobs", limit=2, **query).expect(200).json]
        while pages[-1]["next"]:
            pages.append(idle.get(pages[-1]["next"]).expect(200).json)
        assert all(len(page["jobs"]) == 2 for page in pages[:-1])
        return [ids.index(job["id"]) for page in pages for job in page["jobs"]]

    assert found() == [7, 6, 5, 4, 3, 2, 1, 0]
    assert found(project="q") == [7, 6]
    assert found(branch="fix/a+b#1%20", benchmark="a/0") == [4, 2, 0]
    assert found(commit="ABCDEF3") == [3]
    assert found(commit="ABC", labels="third") == found()
    assert found(labels="third,fourth") == []
    assert found(state="Canceled,failed") == [1]
    assert found(labels="third=0") == [6, 3, 0]
    assert found(kind="experiment") == found(project="none") == []


@pytest.mark.parametrize("method, path, status, code", [
    ("GET", "/jobs/999999", 404, "not_found"),
    ("GET", "/jobs/99999999999999999999", 404, "not_found"),
    ("GET", "/jobs/1/nothing", 404, "not_found"),
    ("PUT", "/jobs", 405, "method_not_allowed"),
    ("GET", "/projects/a%00b", 400, "bad_url"),
    ("GET", "/jobs?benchmark=%ff", 400, "bad_query"),
    ("GET", "/jobs?stat=queued", 400, "bad_query"),
    ("GET", "/jobs?limit=1&limit=2", 400, "bad_query"),
    ("GET", "/jobs?limit=1001", 400, "bad_query"),
    ("GET", "/jobs?state=done", 400, "bad_query"),
    ("GET", "/jobs?labels=%7B", 400, "bad_query"),
    ("GET", "/projects/default/gate?commit=HEAD", 400, "bad_query"),
    ("GET", "/projects/default/gate?commit=abcd&format=pdf", 400, "bad_format"),
    ("GET", "/jobs/1?wait=nan", 400, "bad_query"),
    ("GET", "/jobs/1/profile?format=pdf", 400, "bad_format"),
])
def test_a_bad_request_gets_a_problem(service, done, method, path, status, code):
    reply = service.request(method, path).expect(status)
    assert (reply.json["code"], reply.json["status"]) == (code, status)
    assert status != 405 or reply.headers["Allow"] == "POST, GET"


def test_the_catalogue_describes_every_statistic(service, done):
    catalogue = service.get("/stats").expect(200).json["stats"]
    numbers = {row["name"] for row in catalogue if row["number"]}
    of_cases = {name for name in numbers if "iteration" in name}
    assert numbers - of_cases == done["stats"].keys() and len(of_cases) == 13
