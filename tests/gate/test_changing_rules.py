"""Changing the rules in force for one scope, and the preview of that."""

import random

from support.history import hash_of
from support.scripted_suites import SAME, Suites
from support.service import Service

CODE, MISSES = "l1i.code_misses", "l1i.misses"


def in_force(project):
    """By benchmark, each rule without what says where it comes from."""
    listed = project.service.get(f"{project.path}/rules/effective").json["benchmarks"]
    return {each["name"]: [{**entry["rule"], "benchmark": None, "replaces": None}
                           for entry in each["rules"]] for each in listed}


def change(project, **body):
    return project.service.request("PATCH", f"{project.path}/rules", data=body)


def alike(rules):
    return set(map(str, rules))


def test_a_change_for_one_benchmark_gives_it_just_those_rules_and_no_other_any(project):
    for benchmark in "xy":
        project.add("a", 1, benchmark=benchmark)
    draw = random.Random(1)
    kinds = [{"percent": 5}, {"percent": 9}, {"ceiling": 7}, {"percent": 5, "pin": hash_of("a")}]

    def rules(count, choices):
        return [{"stat": draw.choice([CODE, MISSES, "l2.misses"]), **draw.choice(choices)}
                for _ in range(count)]

    for _ in range(40):
        project.set_rules(*[{**rule, "benchmark": draw.choice(["x", "y", None])} for rule in
                            rules(draw.randrange(5), [*kinds, {"off": True}])]).expect(200)
        before = in_force(project)
        wanted = [rule for rule in before["x"] if draw.random() < 0.7] + [
            {**dict.fromkeys("benchmark stat percent absolute ceiling also pin".split()),
             "off": False, "per_1000_instructions": None, "beyond_luck": False, "replaces": None,
             **rule} for rule in rules(draw.randrange(3), kinds)]
        change(project, benchmark="x", in_force=wanted).expect(200)
        after = in_force(project)
        assert (alike(after["x"]), after["y"]) == (alike(wanted), before["y"])


def test_a_ceiling_is_added_to_the_rules_that_go_on_following_the_project_s(project):
    project.add("a", 1)
    default = in_force(project)["bench"]
    stored = change(project, benchmark="bench", in_force=[*default, {"stat": MISSES, "ceiling": 9}])
    [rule] = stored.json["rules"]
    assert (rule["ceiling"], rule["replaces"], stored.json["warnings"]) == (9, "nothing", [])
    change(project, in_force=[{**default[0], "percent": 4}, default[1]]).expect(200)
    assert [rule["percent"] for rule in in_force(project)["bench"]] == [None, 4, 1.5]
    change(project, benchmark="bench", inherit=True).expect(200)
    assert [rule["percent"] for rule in in_force(project)["bench"]] == [4, 1.5]

    [warning] = project.set_rules({"stat": MISSES, "ceiling": 9}).json["warnings"]
    assert "switches off this rule, among others: L1i code misses may not rise" in warning


def test_a_benchmark_that_was_switched_off_stays_off_when_the_default_is_edited(project):
    for benchmark in "noisy", "plain":
        project.add("a", 1, benchmark=benchmark)
    project.set_rules({"benchmark": "noisy", "stat": MISSES, "off": True})
    code, luck = in_force(project)["plain"]
    change(project, in_force=[{**code, "percent": 4}, luck]).expect(200)
    assert in_force(project) == {"noisy": [], "plain": [{**code, "percent": 4}, luck]}


def test_a_case_keeps_its_suite_s_rules_when_the_default_is_edited():
    with Service(workers=0) as scripted:
        project = Suites(scripted, None)
        project.run("a", {"noisy": SAME}, benchmark="micro")
        for kind in {"percent": 7}, {"ceiling": 7, "replaces": "nothing"}:
            project.set_rules({"benchmark": "micro", "stat": CODE, **kind},
                              {"benchmark": "micro/noisy", "stat": MISSES, "off": True}).expect(200)
            before = in_force(project)["micro/noisy"]
            change(project, in_force=[{"stat": CODE, "percent": 4}]).expect(200)
            assert alike(in_force(project)["micro/noisy"]) == alike(before)


def test_a_benchmark_keeps_an_inherited_rule_when_the_default_beside_it_goes(project):
    for benchmark in "noisy", "plain":
        project.add("a", 1, benchmark=benchmark)
    ceiling = {"stat": CODE, "ceiling": 7}
    for in_its_place in [], [{"stat": CODE, "percent": 4}]:
        project.set_rules({"benchmark": "noisy", "stat": MISSES, "percent": 50},
                          {**ceiling, "replaces": "nothing"}).expect(200)
        before = in_force(project)["noisy"]
        assert [rule["ceiling"] for rule in before if rule["stat"] == CODE] == [7]
        change(project, in_force=[ceiling, *in_its_place]).expect(200)
        assert alike(in_force(project)["noisy"]) == alike(before)


def test_a_rule_that_names_a_benchmark_is_not_put_in_force_for_others(project):
    for benchmark in "xy":
        project.add("a", 1, benchmark=benchmark)
    rules = [{"benchmark": "x", "stat": CODE, "percent": 500}]
    for scope in None, "y":
        assert "Rule 1 is for `x`" in change(project, benchmark=scope, in_force=rules).expect(
            400).json["detail"]
    change(project, benchmark="x", in_force=rules).expect(200)


def test_a_change_that_names_no_benchmark_or_no_rules_is_refused(project):
    project.add("a", 1, benchmark="startup")
    assert "Did you mean `startup`?" in change(project, benchmark="start-up", in_force=[]).expect(
        400).json["detail"]
    for body in {}, {"in_force": [], "inherit": True}, {"benchmark": 1, "in_force": []}, {
            "in_force": [{"stat": MISSES, "off": True}]}, {"in_force": {}}:
        change(project, **body).expect(400)
    assert project.service.get(f"{project.path}/rules").json["rules"] == []


def test_a_preview_says_what_the_gate_will_and_changes_nothing(project):
    project.add("a", 10_000)
    project.add("b", 30_000, ["a"])
    project.add("c", 30_100, ["b"])
    body = {"in_force": [{"stat": CODE, "ceiling": 30_050}]}
    preview = project.service.post(f"{project.path}/rules/preview", data=body).expect(200).json
    assert preview["commits_tried"] == 3
    assert [(each["commit"], each["before"], each["after"]) for each in preview["commits"]] == [
        (hash_of("c"), "pass", "regression"), (hash_of("b"), "regression", "pass")]
    assert [project.verdict(name)[1] for name in "bc"] == ["regression", "pass"]
    change(project, **body).expect(200)
    assert [project.verdict(name)[1] for name in "bc"] == ["pass", "regression"]
