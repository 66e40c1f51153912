"""What the client finds out and sends, and how it behaves when things go wrong."""

import hashlib
import http.client
import json
import os
import pty
import re
import shutil
import subprocess
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

import pytest

from support.history import Repository
from support.service import until
from support.tree import BIN, PREFIX


@pytest.fixture
def origin(service, tmp_path):
    """main has m0, m1 and m2; topic leaves it at m1 and has t0 and t1, and is checked out."""
    origin = Repository.create(tmp_path / "origin", service)
    origin.at = {name: origin.commit(name) for name in ("m0", "m1", "m2")}
    origin.git("checkout", "-b", "topic", origin.at["m1"])
    origin.at.update({name: origin.commit(name) for name in ("t0", "t1")})
    return origin


def place(repository, origin, *options, **variables):
    """The commit, branch and ancestors that the client sends, by their short names."""
    job_id = repository.fetchline("run", "--no-wait", *options, "true", **variables).stdout.strip()
    job = repository.service.job(job_id)
    repository.service.post(f"/jobs/{job_id}/cancel")
    names = {commit: name for name, commit in origin.at.items()}
    return names[job["commit"]], job["branch"], [names[commit] for commit in job["ancestors"]]


def last_job(origin):
    return origin.service.get("/jobs", project=origin.project).json["jobs"][0]


def merge_as_ci_does(origin, *clone_flags):
    origin.git("checkout", "-b", "merged", "main")
    origin.git("merge", "--no-ff", "topic")
    clone = origin.clone(*clone_flags)
    clone.git("checkout", "--detach")
    return clone, clone.git("rev-parse", "HEAD")


def test_a_branch_takes_its_baseline_from_the_merge_base(origin):
    assert place(origin, origin) == ("t1", "topic", ["m1", "m0"])
    assert place(origin, origin, "--base", "HEAD^") == ("t1", "topic", ["t0", "m1", "m0"])
    assert place(origin, origin, "--commit", "main") == ("m2", "main", ["m1", "m0"])
    assert place(origin, origin, "--commit", origin.at["m0"][:9].upper()) == ("m0", "main", [])


def test_a_detached_head_is_placed_or_a_branch_is_asked_for(origin):
    clone = origin.clone()
    clone.git("checkout", "--detach", origin.at["m1"])
    assert place(clone, origin) == ("m1", "main", ["m0"])
    clone.git("checkout", "--detach", origin.at["t0"])
    assert place(clone, origin) == ("t0", "topic", ["m1", "m0"])
    assert place(clone, origin, GITHUB_REF="refs/heads/a/b") == ("t0", "a/b", ["m1", "m0"])
    assert place(clone, origin, CI_COMMIT_BRANCH="c") == ("t0", "c", ["m1", "m0"])
    clone.commit("on no branch")
    assert "--branch" in clone.fetchline("run", "true", status=1).stderr


def test_a_main_branch_of_another_name_is_found(origin):
    origin.git("branch", "--move", "main", "master")
    assert place(origin, origin) == ("t1", "topic", ["m1", "m0"])
    origin.git("branch", "--move", "master", "trunk")
    origin.service.request("PATCH", f"/projects/{origin.project}", data={"main_branch": "trunk"})
    assert place(origin, origin) == ("t1", "topic", ["m1", "m0"])


def test_a_shallow_clone_says_what_to_fetch(origin):
    clone = origin.clone("--depth", 1)
    message = clone.fetchline("run", "true", status=1).stderr
    clone.git(*message.split("Run: git ")[1].split(" (")[0].split())
    assert place(clone, origin) == ("t1", "topic", ["m1", "m0"])
    assert place(origin.clone("--depth", 1, "--branch", "main"), origin) == ("m2", "main", ["m1"])


@pytest.mark.parametrize("flags, ancestors", [([], ["m2", "m1", "m0"]), (["--depth=1"], ["m2"])])
def test_the_merge_commit_of_a_ci_system_stands_for_the_head(origin, flags, ancestors):
    clone, merge = merge_as_ci_does(origin, *flags)
    github = dict(GITHUB_SHA=merge, GITHUB_REF="refs/pull/7/merge", GITHUB_BASE_REF="main")
    assert place(clone, origin, **github, GITHUB_HEAD_REF="topic") == ("t1", "topic", ancestors)
    assert place(clone, origin, **github, GITHUB_HEAD_REF="main") == ("t1", "pull/7", ancestors)
    assert place(clone, origin, CI_COMMIT_SHA=merge, CI_MERGE_REQUEST_SOURCE_BRANCH_NAME="topic",
                 CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=origin.at["t1"]) == ("t1", "topic", ancestors)


@pytest.mark.parametrize("fetched", ["upstream/main", "refs/remotes/upstream/main", "detached"])
def test_jenkins_may_name_another_remote_or_no_branch(origin, fetched):
    clone = origin.clone()
    clone.git("remote", "add", "upstream", origin.folder)
    clone.git("checkout", "--detach", "origin/main")
    assert place(clone, origin, JENKINS_URL="u", GIT_BRANCH=fetched)[1] == "main"


@pytest.mark.parametrize("variables, expected", [
    ("JENKINS_URL=u BRANCH_NAME=a/b GIT_BRANCH=a/b", ("a/b", ["m1", "m0"], [])),
    ("GIT_BRANCH=origin/a/b", ("a/b", ["m1", "m0"], [])),
    ("JENKINS_URL=u BRANCH_NAME=PR-7 CHANGE_ID=7 CHANGE_BRANCH=b CHANGE_TARGET=first",
     ("b", ["t0", "m1", "m0"], [7])),
    ("BUILDKITE_BRANCH=b BUILDKITE_PULL_REQUEST=false BUILDKITE_COMMIT=HEAD",
     ("b", ["m1", "m0"], [])),
    ("BUILDKITE_BRANCH=b BUILDKITE_PULL_REQUEST=7 BUILDKITE_PULL_REQUEST_BASE_BRANCH=first",
     ("b", ["t0", "m1", "m0"], [7])),
    ("BUILDKITE_BRANCH=main BUILDKITE_PULL_REQUEST=7 BUILDKITE_PULL_REQUEST_BASE_BRANCH=main",
     ("pull/7", ["m1", "m0"], [7])),
    ("BUILDKITE_BRANCH=v1 BUILDKITE_TAG=v1", ("v1", ["m1", "m0"], [])),
    ("CIRCLE_BRANCH=b CIRCLE_PULL_REQUEST=https://example.invalid/a1/b/pull/7",
     ("b", ["m1", "m0"], [7])),
    ("CIRCLE_TAG=v1", ("v1", ["m1", "m0"], [])),
])
def test_other_ci_systems_name_the_branch_of_a_detached_head(origin, variables, expected):
    origin.git("branch", "first", origin.at["t0"])
    origin.git("checkout", "--detach")
    origin.git("branch", "--delete", "--force", "topic")
    _, *placed = place(origin, origin, **dict(pair.split("=") for pair in variables.split()))
    assert (*placed, last_job(origin)["pull_requests"]) == expected


def test_a_variable_that_jenkins_uses_does_not_override_a_checked_out_branch(origin):
    assert place(origin, origin, BRANCH_NAME="other")[1] == "topic"


def test_the_merges_of_buildkite_and_jenkins_stand_for_the_head(origin):
    merged = ("t1", "topic", ["m2", "m1", "m0"])
    clone, _ = merge_as_ci_does(origin)
    assert place(clone, origin, BUILDKITE_BRANCH="topic", BUILDKITE_PULL_REQUEST="7",
                 BUILDKITE_PULL_REQUEST_BASE_BRANCH="main", BUILDKITE_COMMIT=origin.at["t1"],
                 BUILDKITE_PULL_REQUEST_USING_MERGE_REFSPEC="true") == merged
    assert last_job(origin)["merged_into"] == origin.at["m2"]

    jenkins = dict(JENKINS_URL="u", BRANCH_NAME="PR-7", CHANGE_ID="7", CHANGE_BRANCH="topic",
                   CHANGE_TARGET="main")
    clone.git("checkout", "--detach", origin.at["t1"])
    clone.git("merge", origin.at["m2"], EMAIL="nobody@nowhere")
    assert place(clone, origin, **jenkins) == merged
    assert last_job(origin)["merged_into"] == origin.at["m2"]
    clone.git("commit", "--amend", "--allow-empty", "--message", "The developer's own merge")
    origin.at["own"] = clone.git("rev-parse", "HEAD")
    assert place(clone, origin, **jenkins)[0] == "own"
    assert last_job(origin)["merged_into"] is None


def test_a_merge_build_is_known_as_one_when_its_head_is_named(origin):
    clone, merge = merge_as_ci_does(origin)
    assert place(clone, origin, "--commit", origin.at["t1"], GITHUB_SHA=merge,
                 GITHUB_HEAD_REF="topic") == ("t1", "topic", ["m2", "m1", "m0"])
    assert last_job(origin)["merged_into"] == origin.at["m2"]


def test_a_developers_own_merge_is_not_taken_for_the_ci_systems(origin):
    origin.git("merge", "--no-ff", "main")
    origin.at["own"] = origin.git("rev-parse", "HEAD")
    assert place(origin, origin, GITHUB_SHA="f" * 40, GITHUB_HEAD_REF="topic") == (
        "own", "topic", ["m2", "m1", "m0"])


def test_a_shallow_merge_request_uses_gitlabs_merge_base(origin):
    assert place(origin.clone("--depth", 1), origin, CI_MERGE_REQUEST_SOURCE_BRANCH_NAME="topic",
                 CI_MERGE_REQUEST_DIFF_BASE_SHA=origin.at["m1"]) == ("t1", "topic", ["m1"])


def test_outside_a_repository_the_options_say_where_a_build_is_from(service, origin, tmp_path):
    outside = Repository(tmp_path, service, origin.project)
    assert place(outside, origin, "--commit", origin.at["t1"], "--branch", "b",
                 "--base", origin.at["m0"]) == ("t1", "b", ["m0"])
    assert "not appear in any trend or gate" in outside.fetchline("run", "--no-wait", "true").stderr


def test_users_text_arrives_as_it_was_typed(origin):
    words = ["", "a b", '"\\$(x)\'', "@file;type=x", "<in", "1\n2\t\x01", "測定", "--l1i=3"]
    origin.git("checkout", "-b", "fix/a+b#1%20")
    origin.commit('@"quoted" \\n 測定')
    (origin.folder / 'in;"put", too').write_text("text")
    job = origin.service.job(origin.fetchline(
        "run", "--project", "a/b &c", "--benchmark=<v|x>", "--env", "A=1 2", "--env", "B=@\x1b",
        "--label", "k=v", "--stdin", 'in;"put", too', "--l1i_cap", 99, "--", "true", *words
    ).stdout.strip())
    assert (job["project"], job["benchmark"], job["branch"]) == ("a/b &c", "<v|x>", "fix/a+b#1%20")
    assert (job["args"], job["env"], job["labels"]) == (words, ["A=1 2", "B=@\x1b"], {"k": "v"})
    assert job["message"] == '@"quoted" \\n 測定'
    assert job["stdin"]["sha256"] == hashlib.sha256(b"text").hexdigest()
    assert int(job["options"]["l1i_cap"]) == 99
    assert "no_baseline" in origin.fetchline("gate", "--project", "a/b &c").stdout
    origin.fetchline("gate", "--project", "a/b &c", "--strict", status=3)


def test_a_commit_message_with_an_escape_code_is_no_obstacle(origin):
    origin.commit("Print \x1b[1m bold \x01")
    job = origin.service.job(origin.fetchline("run", "--no-wait", "true").stdout.strip())
    assert job["message"].startswith("Print ") and "u001b" not in job["message"]


def test_a_bundle_carries_libraries_and_data(origin, tmp_path):
    (tmp_path / "answer.c").write_text("int answer(void) { return 42; }")
    origin.run("gcc", "-shared", "-fPIC", "-o", tmp_path / "libanswer.so", tmp_path / "answer.c")
    (origin.folder / "my data").mkdir()
    origin.commit("Read", {"my data/x": "7", "app.c": """#include <stdio.h>
        int answer(void);
        int main(void) { printf("%d %c", answer(), fgetc(fopen("my data/x", "r"))); }"""})
    origin.run("gcc", "-o", "app", "app.c", f"-L{tmp_path}", "-lanswer")
    run = ["run", "--libs", "--input", "my data", "--", "./app"]
    assert "libanswer.so" in origin.fetchline(*run, status=1).stderr
    job = origin.fetchline(*run, LD_LIBRARY_PATH=str(tmp_path)).stdout.strip()
    assert origin.fetchline("show", "--log", job).stdout == "42 7"
    assert origin.fetchline("show", job, "--log").stdout == "42 7"

    base = origin.git("rev-parse", "HEAD")
    origin.commit("Other data", {"my data/x": "8"})
    origin.fetchline(*run, LD_LIBRARY_PATH=str(tmp_path))
    assert "`inputs` changed" in origin.fetchline("gate", "--base", base).stdout


def test_the_same_files_make_the_same_bundle(origin):
    def bundle_hash(names, umask, time, text="text"):
        shutil.rmtree(origin.folder / "data", ignore_errors=True)
        for name in names:
            origin.run("sh", "-c", f'umask {umask}; mkdir -p data; echo {text} >"data/$0"', name)
            os.utime(origin.folder / "data" / name, (time, time))
        origin.run("sh", "-c", f"umask {umask}; fetchline run --no-wait --input data true")
        return last_job(origin)["upload"]["sha256"]

    names = ["a", "B", "-c", "d e", "f\\n", "g\nh", "測"]
    first = bundle_hash(names, "022", 1_000_000_000)
    assert bundle_hash(names[::-1], "077", 1_500_000_000) == first
    assert bundle_hash(names, "022", 1_000_000_000, "other") != first

    spy = origin.folder / "spy" / "tar"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\n{shutil.which("tar")} "$@" && cp "$2" {origin.folder}\n')
    spy.chmod(0o755)
    origin.fetchline("run", "--no-wait", "--input", "data", "true", TZ="JST-9",
                     PATH=f"{spy.parent}:{origin.environment['PATH']}")
    with tarfile.open(origin.folder / "bundle.tar") as archive:
        assert archive.getnames() == sorted(
            [".", "./data", "./true", *(f"./data/{name}" for name in names)])
        assert {(each.mtime, each.uid, each.gid, each.uname) for each in archive} == {
            (946684800, 0, 0, "")}


def test_a_programs_output_cannot_command_a_terminal_or_a_ci_system(origin):
    written = "\x1b[2J\x9b £測\r\n ::error::a\nb\r::stop-commands::c ##[group]d std::e\t\\\n"
    shown = ["\\0033[2J\\0302\\0233 £測", " :\\0072error::a",
             "b\\0015::stop-commands::c \\0043#[group]d std::e\t\\"]
    failed = origin.fetchline("run", "--", "sh", "-c", 'printf %s "$0"; exit 1', written, status=1)
    assert f"> {shown[0]}\n>  ::error::a\n> {shown[2]}\n" in failed.stderr
    job = failed.stdout.strip()
    assert origin.fetchline("show", "--log", job, CI="true").stdout.splitlines() == shown

    screen, terminal = pty.openpty()
    subprocess.run([BIN / "fetchline", "show", "--log", job], env=origin.environment,
                   stdout=terminal, check=True)
    os.close(terminal)
    with open(screen) as lines:
        assert [lines.readline().rstrip("\n") for _ in shown] == shown

    for command, variables in (">log", {"CI": "true"}), ("| cat >log", {}):
        origin.run("sh", "-c", f"fetchline show --log {job} {command}", **variables)
        assert (origin.folder / "log").read_bytes() == written.encode()


def test_legs_are_renamed_and_their_rules_are_listed(origin):
    origin.fetchline("run", "--benchmark=-old", "--leg", "gcc 12", "true")
    assert last_job(origin)["benchmark"] == "-old@gcc 12"
    renamed = origin.fetchline("rename", "--", "-old@gcc 12", '-"new"')
    assert 'renamed -old@gcc 12 to -"new"' in renamed.stderr
    assert last_job(origin)["benchmark"] == '-"new"'
    assert "no benchmark" in origin.fetchline("rename", "a", "b", status=1).stderr
    assert '`-"new"`' in origin.fetchline("rules", "--in-force").stdout
    listed = origin.fetchline("rules", "--in-force", "--benchmark", "a&b", "--format", "json")
    assert [each["name"] for each in json.loads(listed.stdout)["benchmarks"]] == ["a&b"]


def test_a_gate_waits_for_a_new_project_and_ends_when_it_is_deleted(service, origin):
    with origin.start("fetchline", "gate", "--expect", 2, "--wait", 100) as client:
        assert "no project" in client.stderr.readline()
        origin.fetchline("run", "true")
        until(lambda: "http_waiters 1" in service.get("/metrics").text)
        service.delete(f"/projects/{origin.project}").expect(204)
        assert client.stderr.read().endswith("was deleted while its gate was waiting\n")
    assert client.returncode == 1


def test_a_job_ends_with_its_counts_and_options_may_follow_its_id(service, origin):
    runs = [origin.fetchline("run", "--", program) for program in ("true", "ls")]
    base, head = (run.stdout.strip() for run in runs)
    stats = service.job(head)["stats"]
    assert runs[1].stderr.endswith(
        f": {stats['l1i.misses']:,} L1i misses in {stats['instructions']:,} instructions\n")
    compared = json.loads(origin.fetchline("compare", base, "--format", "json", head).stdout)
    assert [str(compared[side]["job"]) for side in ("base", "head")] == [base, head]


def test_a_failed_job_shows_its_progress_and_output_and_is_an_error(origin):
    errors = origin.fetchline("run", "--", "sh", "-c", "echo oops; exit 7", status=1).stderr
    assert "queued job" in errors and "> oops" in errors and "status 7" in errors
    assert origin.fetchline("gate", status=1).stdout.startswith("Fetchline: failed")


MISLEADING_LABELS = [f"--label={name}" for name in (
    "detail=x", "state=succeeded", "id=0", "instructions=1", "l1i.misses=1", "stage=forged",
    "error.detail=x", "stats.instructions=1", "state queued=x", 'a\\nstate "=x')]


def test_labels_change_nothing_that_the_client_reports(service, origin):
    failed = origin.fetchline("run", *MISLEADING_LABELS, "false", status=1)
    job = service.job(failed.stdout.strip())
    assert len(job["labels"]) == len(MISLEADING_LABELS)
    assert failed.stderr.endswith(f"job {job['id']} failed: {job['error']['detail']}\n")
    passed = origin.fetchline("run", *MISLEADING_LABELS, "true")
    stats = service.job(passed.stdout.strip())["stats"]
    assert passed.stderr.endswith(
        f": {stats['l1i.misses']:,} L1i misses in {stats['instructions']:,} instructions\n")


def test_a_message_is_printed_as_one_line_that_cannot_control_the_terminal(origin):
    errors = origin.fetchline("run", "--no-wait", "--clock", 'a"\\n\\c\nb\x1b[2J\x9b', "true",
                              status=1).stderr
    assert r'a"\n\c b\0033[2J\0302\0233' in errors
    assert errors.count("\n") == 1 and errors[:-1].isprintable()


def test_names_with_quotes_and_backslashes_come_back_from_the_server_unchanged(service, origin):
    name = r'a "b" \n\\ \0101 \c 測定'
    token = {"FETCHLINE_TOKEN": service.new_token("submit", name), "FETCHLINE_PROJECT": ""}
    job = origin.fetchline("run", "true", **token).stdout.strip()
    assert service.job(job)["project"] == name
    accepted = origin.fetchline("accept", "--benchmark=true", "--reason=r", "--by", name, **token)
    assert accepted.stderr.endswith(f" on topic, as {name}\n")


def test_progress_is_shown_while_a_job_runs(service, origin):
    with origin.start("fetchline", "run", *MISLEADING_LABELS, "--",
                      "sh", "-c", "while :; do :; done") as client:
        job = client.stdout.readline().strip()
        try:
            assert any(re.search(r"running, [\d,]+ instructions", line) for line in client.stderr)
        finally:
            service.post(f"/jobs/{job}/cancel")
        assert "canceled" in client.stderr.read()
    assert client.returncode == 1


def test_a_gate_that_runs_out_of_time_is_an_error(origin):
    origin.fetchline("run", "--no-wait", "true")
    result = origin.fetchline("gate", "--expect", 2, "--wait", 1, status=1)
    assert "1 more expected" in result.stdout and "not all finished" in result.stderr
    assert "no jobs" in origin.fetchline("gate", "--commit", "main", status=1).stderr


def test_back_filling_passes_over_a_commit_that_does_not_build(origin):
    result = origin.fetchline(
        "backfill", "--last", 3, "--no-wait", "--build",
        'test -z "$FETCHLINE_TOKEN" && test "$(git log -1 --format=%s)" != t0', "true", status=1)
    jobs = [origin.service.job(job) for job in result.stdout.split()]
    assert [(job["message"], job["branch"]) for job in jobs] == [("m1", "main"), ("t1", "topic")]
    assert origin.at["t0"] in result.stderr


def test_rules_are_set_from_a_file_in_the_tokens_project(origin):
    token = {"FETCHLINE_TOKEN": origin.service.new_token("admin", "own") + "\r\n",
             "FETCHLINE_PROJECT": ""}
    (origin.folder / "rules.json").write_text('{"rules": [{"stat": "l2.misses", "percent": 2}]}')
    origin.fetchline("rules", "rules.json", **token)
    stored = origin.service.get("/projects/own/rules").json
    assert stored["rules"][0]["stat"] == "l2.misses"
    assert json.loads(origin.fetchline("rules", **token).stdout) == stored


@pytest.mark.parametrize("arguments, named", [
    ("", "Usage"), ("walk", "walk"), ("run", "program"), ("run --fast true", "--fast"),
    ("gate --wait", "value"), ("gate --expect two", "two"), ("gate --strict=0", "no value"),
    ("run --input ../x true", "inside"), ("compare 1", "two jobs"), ("accept", "--reason"),
    ("accept --reason r --judgement 1 --commit a", "no --commit"), ("rename a", "new"),
    ("rules --in-force file", "no file"), ("rules --benchmark b", "--in-force")])
def test_wrong_usage_exits_2(service, tmp_path, arguments, named):
    result = Repository(tmp_path, service, "p").fetchline(*arguments.split(), status=2)
    assert named in result.stderr


def test_a_refusal_is_shown_in_the_servers_words(origin):
    assert "l1i" in origin.fetchline("run", "--l1i", "big", "true", status=1).stderr
    assert "FETCHLINE_TOKEN" in origin.fetchline("show", 1, FETCHLINE_TOKEN="no", status=1).stderr


class LossyProxy(BaseHTTPRequestHandler):
    """Passes requests on, and loses the answer to the first submission."""

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        upstream = http.client.HTTPConnection(self.server.upstream)
        upstream.request(self.command, self.path, body, dict(self.headers))
        response = upstream.getresponse()
        answer = response.read()
        upstream.close()
        changes = self.command == "POST" and self.path != "/pieces/missing"
        self.server.posts += changes
        if not changes or self.server.posts > 1:
            self.send_response(response.status)
            self.send_header("Content-Type", response.headers["Content-Type"])
            self.end_headers()
            self.wfile.write(answer)

    do_GET = do_POST = relay


class JsonOnlyProxy(LossyProxy):
    """Drops the Accept header, so that the server answers as one without plain fields does."""

    def relay(self):
        del self.headers["Accept"]
        super().relay()

    do_GET = do_POST = relay


@contextmanager
def proxy_of(service, handler):
    with HTTPServer(("127.0.0.1", 0), handler) as proxy:
        proxy.upstream, proxy.posts = urlsplit(service.url).netloc, 0
        proxy.url = f"http://127.0.0.1:{proxy.server_port}/"
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


@pytest.mark.parametrize("arguments", [
    "run true", "accept --commit abcd --reason why", "layout 1 --what-if huge_pages",
    "gate --commit abcd", "show 999999"])
def test_an_older_server_is_named_before_anything_is_changed(service, tmp_path, arguments):
    with proxy_of(service, JsonOnlyProxy) as proxy:
        result = Repository(tmp_path, service, "p").fetchline(
            *arguments.split(), FETCHLINE_URL=proxy.url, status=1)
    assert "older than this client" in result.stderr and f"{proxy.url}fetchline" in result.stderr
    assert (proxy.posts, result.stdout) == (0, "")


def test_a_retry_after_a_lost_answer_makes_no_second_job(service, origin):
    with proxy_of(service, LossyProxy) as proxy:
        result = origin.fetchline("run", "--no-wait", "true", FETCHLINE_URL=proxy.url)
    assert proxy.posts == 2 and "trying again" in result.stderr
    jobs = service.get("/jobs", project=origin.project).json["jobs"]
    assert [job["id"] for job in jobs] == [int(result.stdout)]


def test_the_token_is_on_no_command_line_and_in_no_trace(service, origin, tmp_path):
    """The PATH holds only spies, so this also lists all that it needs to send a lone program."""
    spies, seen = tmp_path / "spies", tmp_path / "seen"
    spies.mkdir()
    for name in "awk cat curl date git grep mktemp od rm sed tr".split():
        (spies / name).write_text(
            f'#!/bin/sh\necho {name} "$@" >>{seen}\nexec {shutil.which(name)} "$@"\n')
        (spies / name).chmod(0o755)
    for shell, command in ("dash", ["run", "/bin/true"]), ("bash", ["gate"]):
        result = origin.run(shutil.which(shell), "-x", BIN / "fetchline", *command, PATH=str(spies))
        assert service.token not in result.stdout + result.stderr
        assert service.token.encode() not in seen.read_bytes()
    assert b"curl --disable" in seen.read_bytes()


def test_the_server_serves_the_installed_client_to_anyone(service):
    assert service.using(None).get("/fetchline").body == (BIN / "fetchline").read_bytes()
    assert (PREFIX / "share/man/man1/fetchline.1").is_file()
