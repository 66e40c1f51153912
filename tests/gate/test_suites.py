"""Suites in the server. A scripted worker gives each job the cases that the test chose."""

import copy
import csv
import hashlib
import io
from pathlib import Path

import pytest

from support.history import hash_of
from support.openapi import CheckedService
from support.scripted_suites import COLD, CRASHED, SAME, SLOW, Suites, measured
from support.scripted_worker import small_profile
from support.service import until


@pytest.fixture(scope="module")
def service():
    with CheckedService(workers=0) as running:
        running.sql("SELECT setval('measurements_id_seq', 1000000),"
                    " setval('judgements_id_seq', 2000000)")
        yield running


@pytest.fixture
def project(service):
    made = Suites(service, None)
    yield made
    service.delete(made.path).expect(204)


def test_a_job_lists_its_cases_and_gives_the_profile_of_each(service, project):
    job = project.run("a", {"z": SAME, "y": CRASHED, "x": {"skipped": "no GPU"}, "w": SLOW})
    assert service.job(job)["suite"] == {
        "harness": "go", "cases": 4, "succeeded": 2, "failed": 1, "skipped": 1}
    assert service.job(job)["stats"] == small_profile()["stats"]
    assert [(each["benchmark"], each["state"], each["error"], each["skipped"], each["stats"])
            for each in project.cases(job)] == [
        ("s/z", "succeeded", None, None, SAME["stats"]),
        ("s/y", "failed", CRASHED["error"], None, None),
        ("s/x", "skipped", None, "no GPU", None), ("s/w", "succeeded", None, None, SLOW["stats"])]
    first = service.get(f"/jobs/{job}/cases", limit=3).json
    assert first["cases"] + service.follow(first["next"])["cases"] == project.cases(job)

    unchecked, path = service.using(service.token), f"/jobs/{job}/profile"
    assert [each["name"] for each in unchecked.profile(job)["suite"]["cases"]] == list("zyxw")
    for name in "w", "s/w":
        profile = unchecked.get(path, case=name).expect(200).json
        assert (profile["case"], profile["functions"]) == ("w", SLOW["functions"])
        assert profile["model"]["options"]["harness"] == "auto"
    assert "13,000" in service.get(path, case="w", format="text").expect(200).text
    assert "SIGSEGV" in service.get(path, case="y").expect(409).json["detail"]
    assert "has no case `v`" in service.get(path, case="v").expect(404).json["detail"]
    service.get(f"/jobs/{job}/layout", case="w").expect(200)
    listed = service.get("/jobs", project=project.name, benchmark="s/w").json["jobs"]
    assert [each["id"] for each in listed] == [job]


@pytest.mark.parametrize("cases, code", [({}, "no_cases"), ({"a": {"stats": 1}}, "bad_result")])
def test_a_suite_with_no_case_or_a_malformed_one_fails(service, project, cases, code):
    assert service.job(project.run("a", cases))["error"]["code"] == code
    assert project.verdicts("a") == [("s", "failed")]


def test_each_case_has_its_own_verdict_explanation_and_trend(service, project):
    base = project.run("a", dict.fromkeys(["same", "slow", "big", "crash", "skip", "gone"], SAME))
    head = project.run("b", {"same": measured(work=11_500), "slow": SLOW,
                             "big": measured(lines=100), "crash": CRASHED,
                             "skip": {"skipped": "no GPU"}, "new": SAME}, "a")
    assert project.verdicts("b") == [
        ("s/big", "regression"), ("s/crash", "failed"), ("s/gone", "missing"),
        ("s/new", "no_baseline"), ("s/same", "pass"), ("s/skip", "pass"), ("s/slow", "regression")]
    assert project.gate("b").json["summary"].endswith("1 passed, 1 skipped.")
    judged = project.judged("b")
    assert (judged["s/big"]["cause"], judged["s/slow"]["cause"]) == ("code", "none")
    assert "hardly" not in judged["s/big"]["summary"]
    assert "SIGSEGV" in judged["s/crash"]["detail"]
    for name, stat in ("slow", "instructions"), ("big", COLD):
        each = judged[f"s/{name}"]
        assert (each["suite"], each["case"], each["check"]["rule"]["stat"]) == ("s", name, stat)
        assert each["explanation"]["suspects"][0]["name"] == "callee"
        assert each["explanation"]["advice"][0].startswith("`callee`")
        compared = service.get("/compare", base=base, head=head, case=name).json
        assert (compared["judged"], compared["judgement"]["id"]) == (True, each["id"])

    assert [(each["job"], each["case"], each["value"])
            for each in project.points(benchmark="s/slow", stat="instructions")] == [
        (base, "slow", 30_000), (head, "slow", 33_000)]
    assert [each["value"] for each in project.points(benchmark="s/big")] == [110, 160]
    other = service.get("/compare", base=base, head=head, base_case="gone", case="slow").json
    assert (other["judged"], other["base"]["case"]) == (False, "gone")


def test_a_few_misses_are_no_step_in_the_trend_of_a_case(project):
    for name, parent, lines in ("a", "", 272), ("b", "a", 278), ("c", "b", 300), ("d", "c", 306):
        project.run(name, {"x": measured(lines=lines)}, parent)
    assert [bool(each.get("step")) for each in project.points(benchmark="s/x")] == [
        False, False, True, False]
    assert project.overview()["benchmarks"][0]["last_rise"]["value"] == 360


def test_the_sum_enters_no_trend_and_gets_no_verdict(service, project):
    base = project.run("a", {"x": SAME})
    head = project.send("b", "a")
    assert project.verdicts("b") == project.verdicts("b", base=hash_of("a")) == [("s", "pending")]
    project.finish({"x": SAME}, stats={"instructions": 10 ** 9, "l1i.misses": 10 ** 6})
    assert project.verdicts("b") == project.verdicts("b", base=hash_of("a")) == [("s/x", "pass")]
    assert project.points(benchmark="s") == []
    listed = service.get(f"/jobs/{head}/judgements").json["judgements"]
    assert {each["benchmark"] for each in listed} == {"s/x"}
    assert "is a suite" in service.get("/compare", base=base, head=head).json["detail"]


def test_a_suite_that_fails_or_is_not_sent_is_reported_once(project):
    project.run("a", {"x": SAME, "y": SAME})
    project.send("b", "a")
    project.finish(fails=True)
    assert project.verdicts("b") == [("s", "failed")]
    project.run("c", {"x": SAME, "y": SAME}, "ba", benchmark="t")
    assert project.verdicts("c") == [
        ("s", "missing"), ("t/x", "no_baseline"), ("t/y", "no_baseline")]
    [likely] = project.gate("c").json["likely_renames"]
    assert (likely["from"], likely["to"]) == ("s", "t")


@pytest.mark.parametrize("ancestors", ["ba", ""])
@pytest.mark.parametrize("fails, verdict", [(False, "pass"), (True, "regression")])
def test_cases_wait_for_the_suite_of_their_baseline(project, ancestors, fails, verdict):
    project.run("a", {"x": SAME}, commit_time="@100 +0000")
    project.run("c", {"x": SLOW}, ancestors, commit_time="@300 +0000")
    assert project.verdicts("c") == [("s/x", "regression")]
    project.send("b", "a", commit_time="@200 +0000")
    assert project.verdicts("c") == [("s/x", "pending")]
    project.finish({"x": SLOW}, fails=fails)
    assert project.verdicts("c") == [("s/x", verdict)]


def test_a_pinned_rule_waits_for_the_pinned_suite(project):
    project.run("b", {"x": SLOW}, branch="other")
    project.run("c", {"x": SLOW}, "b")
    project.send("a", branch="release")
    project.set_rules({"benchmark": "s", "stat": "instructions", "percent": 1, "pin": hash_of("a")})
    assert project.verdicts("c") == [("s/x", "pending")]
    project.finish({"x": SAME})
    assert project.verdicts("c") == [("s/x", "regression")]


def test_expect_counts_jobs_or_exactly_the_cases(project):
    three = dict.fromkeys("xyz", SAME)
    project.run("a", three)
    project.run("a", three, benchmark="t")
    project.run("b", three, "a")
    assert [project.gate("b", expect=count).status for count in (1, 2, 3)] == [200, 425, 425]
    assert "counts a suite's job as one" in project.gate("b", expect=2).json["summary"]
    project.run("b", three, "a", benchmark="t")
    assert [project.gate("b", expect=count).status for count in (2, 3, 6)] == [200, 425, 200]


def test_shards_both_stand_and_a_filter_leaves_nothing_missing(project):
    project.run("a", dict.fromkeys(["x1", "x2", "y1", "y2"], SAME))
    project.run("b", {"x1": SLOW}, "a", cases="x*")
    assert project.verdicts("b") == [("s/x1", "regression"), ("s/x2", "missing")]
    assert project.gate("b", expect=2).status == 425
    project.send("b", "a", cases="y*")
    assert project.verdicts("b") == [("s", "pending"), ("s/x1", "regression"), ("s/x2", "missing")]
    project.finish({"y1": SAME, "y2": SAME})
    assert project.verdicts("b") == [
        ("s/x1", "regression"), ("s/x2", "missing"), ("s/y1", "pass"), ("s/y2", "pass")]
    assert project.gate("b", expect=2).json["set_aside"] == []
    assert not any("break" in point for point in project.points(benchmark="s/x1"))


def test_a_retry_replaces_every_case_and_another_leg_is_set_aside_once(service, project):
    project.run("a", dict.fromkeys("xyz", SAME))
    first = project.run("b", {"x": SLOW, "y": SLOW, "z": CRASHED}, "a", labels="os=linux")
    second = project.send("b", "a", labels="os=bsd")
    assert project.verdicts("b") == [("s", "pending")]
    project.finish({"x": SAME, "y": SAME})
    assert project.verdicts("b") == [("s/x", "pass"), ("s/y", "pass"), ("s/z", "missing")]
    [aside] = project.gate("b").json["set_aside"]
    assert (aside["differences"], aside["judgement"]["case"]) == (["labels"], "z")
    [earlier] = service.get(f"/jobs/{first}/judgements", case="z").json["judgements"]
    assert earlier["superseded_by"] == second
    service.delete(f"/jobs/{second}").expect(204)
    assert project.verdict("b") == (409, "failed")


def test_other_iterations_rerun_the_baseline_once_with_its_own_cases(service, project):
    project.run("a", dict.fromkeys("xyz", SAME), cases="?")
    longer = {"x": measured(iterations=20), "y": measured(13_000, iterations=20),
              "z": measured(iterations=20)}
    project.run("b", longer, "a", iterations=20)
    assert {verdict for _, verdict in project.verdicts("b")} == {"pending"}
    rerun = project.finish({"x": longer["x"], "y": longer["x"], "z": CRASHED})
    assert (rerun["options"]["iterations"], rerun["options"]["cases"]) == (20, "?")
    assert project.verdicts("b") == [
        ("s/x", "pass"), ("s/y", "regression"), ("s/z", "not_comparable")]
    assert project.judged("b")["s/y"]["explanation"]["base_job"] == rerun["id"]
    assert len(service.get("/jobs", project=project.name).json["jobs"]) == 3


def test_a_case_that_chose_other_iterations_does_not_compare(project):
    project.run("a", {"x": SAME, "y": SAME})
    project.run("b", {"x": SAME, "y": measured(90_000, iterations=30)}, "a")
    assert project.verdicts("b") == [("s/x", "pass"), ("s/y", "not_comparable")]
    assert "iterations changed from 10 to 30" in project.points(benchmark="s/y")[1]["break"]


def test_a_rise_in_cases_that_may_vary_is_confirmed_once_for_the_suite(service, project):
    def varying(work, spread=None):
        repeat = {"runs": 5, "unstable": True,
                  "spread": {"instructions": {"min": 20_000 + work - (spread or 0),
                                              "max": 20_000 + work}}}
        return measured(work, variation=["threads"], **{"repeat": repeat} if spread else {})

    project.run("a", dict.fromkeys("xyz", varying(10_000)))
    project.run("b", dict.fromkeys("xyz", varying(13_000)), "a")
    assert project.verdict("b") == (425, "pending")
    assert project.finish(dict.fromkeys("xyz", varying(10_000, 1)))["repeat"] == 5
    project.finish({"x": varying(10_000, 1), "y": varying(13_000, 1), "z": varying(13_000, 4000)})
    assert project.verdicts("b") == [("s/x", "pass"), ("s/y", "regression"), ("s/z", "unstable")]
    assert len(service.get("/jobs", project=project.name).json["jobs"]) == 4


def test_a_plain_job_says_that_it_looks_like_a_suite_and_can_become_one(service, project):
    plain = project.send("a", harness=None)
    project.finish(looks_like_suite="google-benchmark")
    hint = service.job(plain)["hint"]
    assert "Google Benchmark" in hint and "harness=auto" in hint
    assert project.judged("a")["s"]["notes"] == [hint]
    project.run("b", {"x": SAME}, "a")
    assert project.verdicts("b") == [("s/x", "no_baseline")]


def test_a_rerun_can_try_a_plain_job_as_a_suite(service, project):
    path = f"/jobs/{project.run('a', None, harness=None)}/rerun"
    assert "harness=auto" in service.post(path, form={"iterations": 3}).expect(400).json["detail"]
    rerun = service.post(path, form={"harness": "auto"}).expect(202).json
    assert (rerun["kind"], rerun["options"]["clock"]) == ("experiment", "virtual")
    project.finish({"x": SAME})
    assert [each["benchmark"] for each in project.cases(rerun["id"])] == ["s/x"]
    assert project.verdicts("a") == [("s", "no_baseline")]


def test_a_rule_for_the_suite_covers_its_cases_unless_they_have_their_own(service, project):
    project.run("a", dict.fromkeys("xy", SAME), leg="gcc")
    project.run("b", dict.fromkeys("xy", SLOW), "a", leg="gcc")
    reply = project.set_rules({"benchmark": "s@gcc", "stat": "instructions", "off": True},
                              {"benchmark": "s/y@gcc", "stat": "instructions", "percent": 9},
                              {"benchmark": "s@gcc", "stat": COLD, "percent": 50})
    assert reply.expect(200).json["warnings"] == []
    assert project.verdicts("b") == [("s/x@gcc", "pass"), ("s/y@gcc", "regression")]
    listed = service.get(f"{project.path}/rules/effective", benchmark="s@gcc").json["benchmarks"]
    assert [[rule["source"] for rule in each["rules"]] for each in listed] == [
        ["suite", "default", "default"], ["benchmark", "suite", "default", "default"]]


def test_the_regressions_of_a_large_suite_are_accepted_and_revoked_together(service, project):
    names = [f"case {number}" for number in range(300)]
    project.run("a", dict.fromkeys([*names, "same"], SAME))
    project.run("b", {**dict.fromkeys(names, SLOW), "same": SAME}, "a")
    client = copy.copy(project)  # checking replies of this size would take most of the time
    client.service = service.using(service.token)
    accepted = client.accept("b", benchmark="s").expect(201).json["acceptances"]
    assert sorted(each["benchmark"] for each in accepted) == sorted(f"s/{name}" for name in names)
    assert {each["suite"] for each in accepted} == {"s"}
    assert client.verdict("b") == (200, "pass")
    assert "No case of `s` regressed" in project.accept("b", benchmark="s").json["detail"]
    service.delete(f"{project.path}/acceptances/{accepted[7]['id']}", whole_suite=1).expect(200)
    assert "300 benchmarks regressed" in client.gate("b").json["summary"]
    assert len(client.accept("b").expect(201).json["acceptances"]) == 300


def shortened(name, kept):
    return f"{kept}~{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def test_any_name_makes_a_benchmark_of_its_own(service, project):
    long = "é" * 2000
    labels = {"=a,\"b\" <c>&d%20+/..": "=a,\"b\" <c>&d%20+/..", "f" * 249: "f" * 249,
              long + "1": shortened(long + "1", "é" * 116),
              long + "2": shortened(long + "2", "é" * 116),
              "a\nb": shortened("a\nb", "a b"), "a b": "a b", "a b ": shortened("a b ", "a b")}
    lookalike = labels["a\nb"]
    labels[lookalike] = shortened(lookalike, lookalike)
    results = {name: measured(work) for work, name in enumerate(labels)}
    job = project.run("a", results, leg="gcc")
    assert {each["name"]: each["benchmark"] for each in project.cases(job)} == {
        name: f"s/{label}@gcc" for name, label in labels.items()}
    for name, label in labels.items():
        benchmark = f"s/{label}@gcc"
        text = service.get(f"{project.path}/trend", benchmark=benchmark, stat="instructions",
                           format="csv").text
        [row] = csv.DictReader(io.StringIO(text))
        assert (row["benchmark"], int(row["value"])) == (
            benchmark, results[name]["stats"]["instructions"])
        [judged] = service.get(f"/jobs/{job}/judgements", case=benchmark).json["judgements"]
        assert judged["case"] == name
    reply = service.submit(binary=Path("/bin/true"), harness="auto", benchmark="b" * 201)
    assert "room for the names of the cases" in reply.expect(400).json["detail"]


def test_a_renamed_suite_takes_its_cases_rules_and_acceptances_along(service, project):
    long = "L" * 300
    project.run("a", {"old": SAME, "x": SAME, long: SAME})
    job = project.run("b", {"new": SAME, "x": SLOW, long: SAME}, "a")
    project.rename("s/x", "s/new").expect(409)
    project.rename("s/old", "s/new").expect(201)
    project.set_rules({"benchmark": "s/new", "stat": "instructions", "ceiling": 1})
    project.accept("b", benchmark="s/x").expect(201)
    project.rename("s", "suite@gcc").expect(201)
    expected = [(f"suite/{shortened(long, 'L' * 228)}@gcc", "pass"),
                ("suite/new@gcc", "regression"), ("suite/x@gcc", "pass")]
    assert project.verdicts("b") == expected
    compared = service.get("/compare", base=job - 1, head=job, case="new").json
    assert (compared["base"]["case"], compared["judged"]) == ("old", True)
    project.run("c", {"old": SAME, "x": SAME, long: SAME}, "a", branch="older")
    assert project.verdicts("c") == expected


def test_the_overview_groups_cases_by_suite(project):
    project.run("a", {"x": SAME, "y": SAME})
    project.run("a", {"x": SAME}, benchmark="t")
    project.run("a", None, benchmark="plain", harness=None)
    job = project.run("b", {"x": SAME, "y": SLOW}, "a")
    project.send("b", "a", benchmark="t")
    project.finish(fails=True)
    overview = project.overview()
    assert [(each["name"], each.get("suite"), each.get("case"), len(each["points"]))
            for each in overview["benchmarks"]] == [
        ("plain", None, None, 1), ("s/x", "s", "x", 2), ("s/y", "s", "y", 2), ("t/x", "t", "x", 1)]
    assert [(each["name"], each["jobs"], each["cases"], each["verdict"], each["verdicts"])
            for each in overview["suites"]] == [
        ("s", [job], 2, "regression", {"regression": 1, "pass": 1}),
        ("t", [job + 1], 0, "failed", {"failed": 1})]
    assert [each["name"] for each in project.overview(cases=0)["benchmarks"]] == ["plain"]
    page = project.overview(suite="s", limit=1)
    assert [each["name"] for each in page["suites"] + page["benchmarks"]
            + project.service.follow(page["next"])["benchmarks"]] == ["s", "s/x", "s/y"]


def test_the_overview_gives_the_worst_cases_of_each_suite_and_a_job_gives_one(service, project):
    project.run("a", dict.fromkeys("wxyz", SAME))
    job = project.run("b", {"w": SAME, "x": SAME, "y": SLOW, "z": CRASHED}, "a")
    project.run("b", {"x": SAME}, benchmark="t")
    for name in "pq":
        project.run("b", None, benchmark=name, harness=None)
    page = project.overview(worst=3, limit=1)
    assert [each["name"] for each in page["benchmarks"]] == ["s/z", "s/y", "s/w", "t/x", "p"]
    assert [each["name"] for each in service.follow(page["next"])["benchmarks"]] == ["q"]
    assert service.get(f"/jobs/{job}/cases", case="y").json["cases"] == project.cases(job)[2:3]
    service.get(f"/jobs/{job}/cases", case="v").expect(404)


def test_the_largest_regressions_are_the_worst_cases_even_once_accepted(project):
    project.run("a", dict.fromkeys("wxyz", SAME))
    project.run("b", {"w": SAME, "x": SLOW, "y": measured(work=90_000), "z": measured(lines=150)},
                "a")
    for _ in "regressed", "accepted":
        assert [each["case"] for each in project.overview(worst=2)["benchmarks"]] == ["y", "z"]
        project.accept("b")


def test_a_longer_hash_for_the_commit_leaves_each_case_its_state(project):
    project.run("a", {"x": SAME, "y": CRASHED}, commit=hash_of("a")[:10])
    project.run("a", {"x": SAME}, benchmark="t")
    assert project.verdicts("a") == [
        ("s/x", "no_baseline"), ("s/y", "failed"), ("t/x", "no_baseline")]


def test_the_uploads_of_each_shard_of_a_baseline_outlive_their_days(service, project):
    jobs = {(name, case): project.run(name, {case: SAME, **more}, parent, cases=f"{case}*")
            for name, parent, more in (("a", "", {"gone": SAME}), ("b", "a", {}), ("c", "b", {}))
            for case in "xy"}
    recent = project.run("d", {"x": SAME, "y": SAME}, "b", branch="topic")
    service.sql("UPDATE jobs SET created_at = now() - interval '31 days' WHERE id <> %s;"
                "UPDATE uploads SET used_at = created_at FROM jobs WHERE upload = sha256", recent)
    service.restart()

    def expired():
        return {key for key, job in jobs.items() if service.job(job)["upload"]["expired"]}
    until(lambda: {("a", "x"), ("a", "y")} <= expired())
    assert len(expired()) == 2
