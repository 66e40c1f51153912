"""How a suite reads in the gate's reports, in a comparison, and through the client."""

import re
import xml.etree.ElementTree as ElementTree

import pytest

from support.history import Repository
from support.openapi import CheckedService
from support.scripted_suites import CRASHED, PROGRAM, Suites
from support.scripted_worker import small_profile

SCREEN = 24
NAMES = [f"case{number:03}" for number in range(500)]


def case(function="f", work=1000, lines=50, warm_misses=0, line=None):
    """Ten iterations. In each, `loop` runs 2,000 instructions, and `function` runs `work`."""
    def row(name, instructions, code_lines, misses):
        stats = {"instructions": 10 * instructions, "l1i.misses": misses, "l1i.code_misses": misses,
                 "footprint.instructions": 16 * code_lines}
        return {"name": name, "id": name, "module": "main", "stats": stats, "file": "a.c",
                "code_hash": f"{instructions}.{code_lines}",
                "lines": [{"file": "a.c", "line": line, "stats": stats}] if line else []}
    stats = {"iterations": 10, "footprint.instructions": 16 * (10 + lines)}
    for name, cold, warm in (("instructions", 2000 + work, 2000 + work),
                             ("l1i.misses", 10 + lines, warm_misses),
                             ("l1i.code_misses", 10 + lines, warm_misses)):
        stats |= {name: cold + 9 * warm, f"cold_iteration.{name}": cold,
                  f"warm_iteration.{name}": warm}
    return {"stats": stats, "reuse": small_profile()["reuse"],
            "functions": [row("loop", 2000, 10, 10 + 9 * warm_misses),
                          row(function, work, lines, lines)]}


@pytest.fixture(scope="module")
def service():
    with CheckedService(workers=0) as running:
        yield running


@pytest.fixture
def project(service):
    return Suites(service, None)


def text_of(project, commit):
    return project.gate(commit, format="text").text


def function_of(number):
    return "parse" if number < 80 else "print" if number < 83 else "f"


@pytest.fixture(scope="module")
def large(service):
    """A suite of 500 cases at the commit `a`. Of those, 80 use `parse`, and 3 use `print`."""
    project = Suites(service, None)
    project.cases_at_a = {name: case(function_of(number)) for number, name in enumerate(NAMES)}
    project.base = project.run("a", project.cases_at_a)
    return project


def test_500_new_cases_are_one_sentence(large):
    text = text_of(large, "a")
    assert text.startswith("Fetchline: no_baseline in 500 cases of `s`\n")
    assert "to compare with: `case000`, `case001`, `case002` and 497 more.\n" in text
    assert text.count("\n") < SCREEN


def test_500_cases_that_pass_fit_on_a_screen(large):
    large.run("same", {**large.cases_at_a, "case499": case(work=700)}, "a", branch="same")
    text = text_of(large, "same")
    assert "Suite `s`, 500 cases: pass" in text and text.count("\n") < SCREEN
    assert "Instructions changed most in `case499`, by -10.0%." in text
    assert re.findall(r"case\d+", text) == ["case499"]


def test_499_missing_cases_are_one_sentence(large):
    large.run("few", {"case000": case("parse")}, "a", branch="few")
    text = text_of(large, "few")
    assert re.search(r"the commit does not: (`case\d+`,? ){3}and 496 more\.\n", text)
    assert text.count("\n") < SCREEN


def test_cases_that_regress_for_one_reason_are_told_of_once(service, large):
    slower = {name: case(function_of(number), work=1300 + 3 * (82 - number))
              for number, name in enumerate(NAMES[:83])}
    head = large.run("slow", {**large.cases_at_a, **slower}, "a", branch="slow")
    text = text_of(large, "slow")
    assert text.startswith("Fetchline: regression in `s/case000` and 82 more cases, "
                           "instructions +18.2%\n")
    assert re.findall(r"Suite `s`, (\d+) cases: regression\n-+\n\nThey have one cause, in `(\w+)`",
                      text) == [("80", "parse"), ("3", "print")]
    assert text.count("- `parse` runs more, from 1,000 to 1,546 instructions per iteration.") == 1
    assert re.search(r"The first \(cold\) +3,546 +\+18.2% +60 +0% +60 +0%\n"
                     r" +Each later one \(warm\) +3,546 +\+18.2% +0 +0% +0 +0%\n"
                     r" +All 10 +35,460 ", text)
    assert re.search(r"Instructions \+18.1% +3,543 +3,543 +case001\n(.*\n){7} +and 71 more\n", text)
    assert re.findall(r"^  (\w+) +s \((\d+) cases\) +([\d,]+)", text, re.M) == [
        ("regression", "83", "4,980"), ("pass", "417", "25,020")]
    assert f"/ui/jobs/{head}?case=case000\n" in text and text.count("\n") < 5 * SCREEN

    judged = large.judged("slow")
    assert [judged[f"s/{name}"]["explanation"]["suspects"][0]["name"] for name in slower] == [
        function_of(number) for number in range(83)]
    junit = ElementTree.fromstring(large.gate("slow", format="junit").body)
    failures = {each.get("name"): each.findtext("failure") for each in junit.iter("testcase")}
    assert failures.keys() == {f"s/{name}" for name in NAMES}
    assert sum("`parse` runs more" in (each or "") for each in failures.values()) == 80

    compared = service.get("/compare", base=large.base, head=head, format="text").text
    assert compared.startswith("Fetchline: 83 of 500 cases changed\n")
    assert re.search(r"Case\n +3,546 +\+18.2% +60 +0% +0 +0% +case000\n(.*\n){19} +and 63 more\n",
                     compared)


def test_many_causes_with_long_names_fit_in_a_comment(project):
    names = [f"{number}|<b>".ljust(4000, "`") for number in range(60)]
    project.run("a", {name: case(name) for name in names})
    project.run("b", {name: case(name, work=2000) for name in names}, "a")
    markdown = project.gate("b", format="markdown").expect(409)
    assert len(markdown.body) < 60_000 and markdown.text.endswith(" -->\n")
    assert "50 more cases that did not simply pass" in markdown.text


def test_an_edit_to_one_line_is_one_cause_in_whichever_function_it_lands(project):
    functions = {"a": "sort<int>", "b": "sort<char>", "c": "other"}
    project.run("a", {name: case(each) for name, each in functions.items()})
    project.run("b", {name: case(each, work=2000, line=9 if name == "c" else 7)
                      for name, each in functions.items()}, "a")
    assert re.findall(r"^(?:Suite|Benchmark) .*", text_of(project, "b"), re.M) == [
        "Suite `s`, 2 cases: regression", "Benchmark `s/c`: regression"]


def listing(instructions, folded=()):
    """A case whose functions run these instructions, and whose profile has folded some of them."""
    def row(name, count, **members):
        return {"name": name, "id": name, "module": "main", "code_hash": name,
                "stats": {"instructions": count, "footprint.instructions": 10}, **members}
    rows = [row(name, count) for name, count in instructions.items() if name not in folded]
    if folded:
        rows.append(row("[other functions]", sum(instructions[name] for name in folded),
                        id="0" * 16, module="[other]", code_hash="", folded=len(folded)))
    return {"stats": {**small_profile()["stats"], "instructions": sum(instructions.values())},
            "functions": rows, "reuse": small_profile()["reuse"]}


@pytest.mark.parametrize("base, head", [("pq", ""), ("", "pq"), ("p", "q")])
def test_a_function_that_one_profile_folded_is_neither_new_nor_gone(service, project, base, head):
    counts = {"hot": 10_000, "p": 900, "q": 901, "r": 902}
    jobs = {"base": project.run("a", {"x": listing(counts, base)}),
            "head": project.run("b", {"x": listing({**counts, "hot": 12_000}, head)}, "a")}
    compared = service.get("/compare", case="x", **jobs).json
    assert [each["name"] for each in compared["suspects"]] == ["hot"]
    assert not {"added", "removed"} & {each["status"] for each in compared["functions"]}


def test_a_folded_function_that_became_hot_is_blamed_but_not_called_new(project):
    project.run("a", {"x": listing({"hot": 10_000, "p": 900, "q": 901}, "p")})
    project.run("b", {"x": listing({"hot": 10_000, "p": 5000, "q": 901}, "q")}, "a")
    assert "- `p` ran too little to be listed before, if at all, and now runs 5,000" in text_of(
        project, "b")


@pytest.mark.parametrize("warm_misses_before", [0, 100])
def test_a_larger_cold_iteration_is_explained_even_if_the_warm_ones_hide_it(project,
                                                                            warm_misses_before):
    project.run("a", {"x": case(warm_misses=warm_misses_before)})
    project.run("b", {"x": case(lines=100)}, "a")
    text = text_of(project, "b")
    assert "- `f` grew from 800 to 1,600 instructions of executed code. Shrink it" in text
    assert "This case fits in the cache once it is warm" in text


def test_cases_that_failed_alike_share_a_line_and_skipped_ones_are_skipped_tests(project):
    project.run("a", {"::skip": {"skipped": "no GPU"}, "ok": case(),
                      "odd": {"error": {"code": "case_error", "detail": "no\ndata"}},
                      **dict.fromkeys(NAMES[:20], CRASHED)})
    text = text_of(project, "a")
    assert text.startswith("Fetchline: failed in 21 cases of `s`\n")
    assert re.search(r"^- `case000`, `case001`, `case002` and 17 more: .*SIGSEGV`\n"
                     r"- `odd`: .*`no data`$", text, re.M)
    assert not re.search(r"^\s*::", text, re.M)
    junit = ElementTree.fromstring(project.gate("a", format="junit", strict=1).body)[0]
    assert [junit.get(name) for name in ("tests", "errors", "failures", "skipped")] == [
        "23", "21", "1", "1"]


def test_the_client_tells_of_a_suite_and_names_its_cases(service, project, tmp_path):
    repository = Repository.create(tmp_path / "repository", service)
    repository.project = repository.environment["FETCHLINE_PROJECT"] = project.name
    odd = "a b&c/é#"

    def run(cases, *options, **members):
        (repository.folder / "bench").write_bytes(PROGRAM + repository.commit("Work").encode())
        client = repository.start("fetchline", "run", *options, "./bench")
        assert client.stdout.readline(), client.stderr.read()
        order = project.finish(cases, **members)
        errors = client.communicate()[1]
        assert client.returncode == 0, errors
        return order, errors

    base, told = run({odd: case(), "bad\n::error::": CRASHED, "no": {"skipped": ""}},
                     "--harness", "auto", "--iterations", "7", "--cases", "*")
    assert (base["options"]["iterations"], base["options"]["cases"]) == (7, "*")
    assert "Cases: 1 measured, 1 failed, 1 skipped." in told
    assert told.endswith("\n> bad?::error::: killed by SIGSEGV\n")
    head, _ = run({odd: case(work=2000)}, "--harness", "auto", "--iterations", "7")

    shown = repository.fetchline("show", head["id"], "--case", odd).stdout
    assert re.search(r"instructions +4,000 +4,000 +40,000\n", shown)
    compared = repository.fetchline("compare", "--case", odd, base["id"], head["id"]).stdout
    assert "- `f` runs more, from 1,000 to 2,000 instructions per iteration." in compared
    for command in "show", "layout":
        refusal = repository.fetchline(command, head["id"], "--case", "a b", status=1).stderr
        assert f"The closest names are: `{odd}`." in refusal
    assert "`--harness auto`" in run(None, looks_like_suite="go")[1]


def test_a_rule_on_one_iteration_is_a_rule_on_instructions(project):
    project.set_rules({"stat": "instructions", "off": True},
                      {"stat": "warm_iteration.instructions", "percent": 200}).expect(200)
    project.run("a", {"x": case()})
    project.run("b", {"x": case(work=2000)}, "a")
    assert text_of(project, "b").startswith("Fetchline: pass\n")


def test_the_sum_of_a_suite_does_not_compare_with_a_whole_run(service, project):
    jobs = [project.run("a", {"x": case()}),
            project.run("b", None, "a", harness=None, clock="virtual")]
    for base, head in jobs, jobs[::-1]:
        text = service.get("/compare", base=base, head=head, format="text").text
        assert text.startswith("Fetchline: not_comparable") and "the other a whole run" in text


def test_accepting_a_case_by_its_own_name_gives_its_benchmark(project):
    project.run("a", {"x": case()})
    assert "Give its benchmark, `s/x`" in project.accept("a", benchmark="x").json["detail"]


@pytest.mark.parametrize("file, told", [("/usr/include/heap.h", True), ("a.c", False)])
def test_a_rise_in_libraries_alone_points_to_the_earlier_cases(project, file, told):
    for name, parent, work in ("a", "", 1000), ("b", "a", 2000):
        allocating = case("allocate", work=work)
        allocating["functions"][-1].update(file=file, line=1, code_hash="same")
        project.run(name, {"x": allocating}, parent)
    assert ("look at the cases before it" in text_of(project, "b")) == told


def test_the_lines_that_another_heap_adds_to_a_cold_iteration_fail_no_case(project):
    project.run("a", {"x": case(lines=59)})
    project.run("b", {"x": case(lines=96)}, "a")
    assert project.verdicts("b") == [("s/x", "pass")]
