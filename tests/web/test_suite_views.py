"""Suites in the dashboard: a real one of Google Benchmark, at two commits."""

import re
import subprocess
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from selenium.webdriver import Keys

from support.browser import patiently
from support.history import hash_of
from support.scripted_worker import ScriptedWorker, small_profile
from support.service import Service
from support.tree import GUESTS

SHIFTS = 120
ODD = "<b>scale</b> a+b&c=%20#/../測定"
LONG = "scale long " + "&" * 4000
COLUMNS = [f"{kind}_iteration.{stat}" for stat in ("instructions", "l1i.misses", "l1i.code_misses")
           for kind in ("cold", "warm")]


@pytest.fixture(scope="module")
def service():
    with Service() as running:
        yield running


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    for name, flags in ("base", []), ("head", ["-DWORSE"]):
        subprocess.check_call(["g++", "-O1", "-g", *flags, GUESTS / "web" / "suite.cc",
                               "-lbenchmark", "-o", folder / name])
    return folder / "base", folder / "head"


@pytest.fixture(scope="module")
def jobs(service, programs):
    fields = {"project": "p", "benchmark": "s", "branch": "main", "harness": "auto",
              "env": f"CASES={SHIFTS}"}
    base, head = (("suite", program.read_bytes()) for program in programs)
    return (service.run(binary=base, commit=hash_of("a"), **fields)["id"],
            service.run(binary=head, commit=hash_of("b"), ancestors=hash_of("a"), **fields)["id"])


def names(browser, within):
    return [each.get_attribute("title") for each in browser.now(f"{within} a .case-name")]


def shows(browser, within, expected):
    patiently(lambda: names(browser, within) == expected)


def follow(browser, selector, text=""):
    """The query of the view that the link leads to, which must load."""
    browser.click(selector, text)
    browser.settle()
    assert not browser.now(".failure, b")
    return {name: value for name, [value] in parse_qs(urlsplit(browser.path).query).items()}


def test_the_front_page_has_the_worst_cases_and_leads_to_the_rest(browser, jobs):
    browser.open("/ui/?project=p")
    assert [each.text for each in browser.now(".tally .badge")] == [
        "1 failed", "2 regressions", f"{SHIFTS} passed"]
    assert names(browser, ".suite") == ["fragile", LONG, ODD, "shift/0", "shift/1"]
    assert "<b>no</b> input" in browser.rows(".suite")[0][4]
    browser.find("[type=search]").send_keys("SHIFT/11")
    elevens = ["shift/11", *(f"shift/11{digit}" for digit in range(9))]
    shows(browser, ".suite", elevens)
    browser.open(browser.path)
    assert names(browser, ".suite") == elevens

    assert follow(browser, ".tally a", "2 regressions")["verdict"] == "regression"
    assert names(browser, "main") == [LONG, ODD]
    assert follow(browser, ".benchmarks a", ODD)["stat"] == "instructions"
    browser.driver.back()
    follow(browser, "a", "Show all")
    browser.click(".more", f"100 of {SHIFTS + 3}")
    shows(browser, "main", ["fragile", LONG, ODD, *(f"shift/{n}" for n in range(SHIFTS))])
    browser.go("/ui/trend?project=p&benchmark=s")
    assert browser.path == "/ui/suite?project=p&suite=s"


def test_a_job_lists_sorts_and_filters_its_cases(browser, service, jobs):
    cases = {each["name"]: each for each in service.get(f"/jobs/{jobs[1]}/cases").json["cases"]}
    browser.open(f"/ui/jobs/{jobs[1]}")
    failed, regressed, *_ = browser.rows("#cases")
    assert failed[1:] == ["Failed", *[""] * 6] and "<b>no</b> input" in failed[0]
    assert regressed[1] == "Regression"
    assert regressed[2:] == [f"{cases[ODD]['stats'][stat]:,.0f}" for stat in COLUMNS]

    browser.click("th button", "Instructions warm")
    browser.find("[type=search]").send_keys("shift 19")
    shows(browser, "#cases", ["shift/119", "shift/19"])
    browser.open(browser.path)
    assert names(browser, "#cases") == ["shift/119", "shift/19"]
    assert browser.text("#cases h2") == f"2 of {SHIFTS + 3} cases"

    browser.go(f"/ui/jobs/{jobs[1]}?verdict=failed")
    assert follow(browser, "#cases td a") == {"case": "fragile"}
    assert "<b>no</b> input" in browser.text(".notice.bad")
    browser.go(f"/ui/jobs/{jobs[1]}?case=absent")
    assert "no case" in browser.text(".failure") and browser.refusals() == [404]


@pytest.mark.parametrize("name", [ODD, LONG], ids=["odd", "long"])
def test_links_keep_the_case(browser, service, jobs, name):
    base, head = (service.get(f"/jobs/{job}/cases", case=name).json["cases"][0] for job in jobs)
    key = name if name == ODD else head["benchmark"]

    def shows_the_figures_of(case):
        assert browser.text("[data-stat=instructions]") == f"{case['stats']['instructions']:,}"

    browser.open(f"/ui/jobs/{jobs[1]}")
    assert follow(browser, "#cases td a", name) == {"case": key}
    assert [row[1] for row in browser.rows("#iterations")] == [
        f"{head['stats'][stat]:,.0f}" for stat in COLUMNS[:2]]
    for tab in "Functions", "Flame graph", "Evictions", "Advice", "Details":
        assert follow(browser, ".tabs a", tab)["case"] == key
        shows_the_figures_of(head)

    follow(browser, ".facts a", "Regression")
    assert browser.rows("#suspects")[0][0].startswith("scale")
    follow(browser, ".judged a", f"job {jobs[0]}")
    shows_the_figures_of(base)
    assert follow(browser, "a", "Trend")["benchmark"] == head["benchmark"]
    browser.choose("Statistic", COLUMNS[1])
    patiently(lambda: [row[1] for row in browser.rows("#commits")] == [
        f"{case['stats'][COLUMNS[1]]:,.0f}" for case in (head, base)])

    assert follow(browser, "#commits a", "Compare")["case"] == key
    browser.find("#verdict .badge", "Regression")
    follow(browser, "a", "Swap")
    shows_the_figures_of(base)
    follow(browser, "a", "All cases")
    assert set(names(browser, "#cases")[:2]) == {ODD, LONG}
    assert browser.text(".unpaired").split() == "Measured only in the head: fragile".split()
    follow(browser, "#cases td a", name)
    assert follow(browser, "#functions td a", "scale")["case"] == key
    assert len(browser.rows("#function-trend")) == 2
    assert follow(browser, ".trail a", "Functions")["case"] == key
    browser.choose("Case", "shift/7")
    browser.find("h1", "shift/7")
    assert browser.path == f"/ui/jobs/{jobs[0]}?case=shift%2F7&tab=functions"


def test_every_link_of_the_report_opens_its_page(browser, service, jobs):
    report = service.get("/projects/p/gate", commit=hash_of("b"), format="markdown").text
    links = set(re.findall(r"\]\((http[^)]+)\)", report))
    assert {urlsplit(link).path for link in links} == {
        "/ui/commit", "/ui/compare", "/ui/judgement", "/ui/trend", f"/ui/jobs/{jobs[1]}"}
    for link in links:
        browser.go(link)
        assert not browser.now(".failure, .empty:only-child"), link
        if re.search("case=|judgement|trend", link):
            assert any(name[:20] in browser.text(".page-head") for name in (ODD, LONG, "fragile"))
        else:
            browser.find("#cases, .commit-rows")


def test_the_default_rules_for_cases_are_edited_for_a_suite(browser, service, jobs):
    browser.open("/ui/settings?project=p")
    browser.click(".rule-scope button", "Edit")
    browser.find("[aria-label='Rule 3']", "Instructions")
    browser.find("[aria-label='Rule 3'] [name=percent]").send_keys("000")
    browser.find("#preview td", "would pass")
    browser.click("button", "Save rules")
    browser.find("#rules td", "5,000%")
    rules = service.get("/projects/p/rules").json
    assert rules["rules"] == [
        {**rules["default_for_cases"][0], "benchmark": "s", "percent": 5000, "replaces": "stat"}]


def test_a_program_that_looks_like_a_suite_says_so_and_the_form_sends_one(browser, programs):
    def upload():
        browser.go("/ui/jobs")
        browser.run("return document.querySelector('[type=file]')").send_keys(str(programs[0]))

    upload()
    browser.field("Arguments").send_keys("--benchmark_min_time=0.00001", Keys.ENTER)
    assert "harness" in browser.text("#hint")
    browser.click("button", "Rerun as a suite")
    shows(browser, "#cases", [ODD, LONG, "fragile"])

    upload()
    browser.field("Measure each case").click()
    browser.field("Iterations").send_keys("3")
    browser.field("Cases").send_keys("frag*", Keys.ENTER)
    shows(browser, "#cases", ["fragile"])
    browser.click("#cases td a")
    browser.find("#iterations", "the 3 iterations")


def test_a_running_suite_names_its_case(browser, service, programs):
    job = service.enqueue(binary=programs[0], harness="auto", cases="<b>*", iterations=1_000_000)
    browser.open(f"/ui/jobs/{job}")
    assert browser.text(".notice .case-name") == ODD
    service.post(f"/jobs/{job}/cancel").expect(200)


def test_a_waiting_suite_a_skipped_case_and_a_case_that_is_gone(visitor):
    profile = small_profile()
    measured = {"stats": profile["stats"], "reuse": profile["reuse"], "functions": []}
    with Service(workers=0) as new:
        def send(commit, **fields):
            return new.enqueue(binary=Path("/bin/true"), harness="auto", commit=commit, **fields)

        def finish(*cases):
            with ScriptedWorker(new) as worker:
                job = worker.take()
                worker.succeed({**profile, "model": {"version": 1, "options": job["options"]},
                                "suite": {"harness": "markers", "cases": cases}})
                new.wait(job["id"])

        send("aaaa")
        finish({"name": "gone", "error": {"code": "signal", "detail": "SIGSEGV"}},
               {"name": "kept", **measured})
        job = send("bbbb", branch="main", ancestors="aaaa")
        visitor.sign_in(new)
        visitor.find(".tally", "1 pending")
        finish({"name": "kept", **measured}, {"name": "shy", "skipped": "no GPU"})
        shows(visitor, ".suite", ["kept", "shy"])
        follow(visitor, "a", "All 2 cases")
        assert names(visitor, "main") == ["kept", "shy", "gone"]
        _, shy, gone = (row[4] for row in visitor.rows(".benchmarks"))
        assert "no GPU" in shy and "From an earlier run" in gone

        visitor.go(f"/ui/jobs/{job}")
        shy, kept = visitor.rows("#cases")
        assert shy[:2] == ["shy no GPU", "Skipped"]
        assert kept[2] == f"{profile['stats']['instructions']:,}"
        follow(visitor, "#cases td a", "shy")
        assert "no GPU" in visitor.text(".notice")
        visitor.forget()
