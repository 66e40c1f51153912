"""What a commit's reviewer and a project's admin do: commits, branches, trends, rules, settings."""

import hashlib
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from selenium.webdriver import ActionChains, Keys

from support.browser import patiently
from support.history import Project, hash_of
from support.scripted_suites import SAME, SLOW, Suites
from support.service import Service

CODE, MISSES, CONFLICT = "l1i.code_misses", "l1i.misses", "l1i.misses.conflict"


@pytest.fixture(scope="module")
def service():
    with Service() as running:
        yield running


@pytest.fixture(scope="module")
def template(service):
    return service.run(binary=Path("/bin/true"))["id"]


@pytest.fixture
def project(service, template, window):
    made = Project(service, template)
    yield made
    window.go("/ui/nothing")
    service.delete(made.path).expect(204, 404)


@pytest.fixture(scope="module")
def signed_in(window, service):
    window.sign_in(service)
    return window


@pytest.fixture
def browser(signed_in):
    """To save time, the page stays loaded and signed in from one test to the next."""
    signed_in.emulate()
    signed_in.go("/ui/nothing")
    yield signed_in
    assert signed_in.errors() == []


def view(name, project, **query):
    return f"/ui/{name}?project={project.name}" + "".join(f"&{k}={v}" for k, v in query.items())


def retype(field, text):
    field.send_keys(Keys.CONTROL, "a")
    field.send_keys(text)


def two_commits(project, **rises):
    for benchmark, misses in rises.items():
        project.add("a", 10_000, benchmark=benchmark)
        project.add("b", misses, ["a"], benchmark=benchmark, branch="topic", message="Go faster")


def listed(browser):
    return [each.text for each in browser.now(".commit-rows .case-name")]


def test_the_report_leads_to_a_commit_where_just_what_is_named_is_accepted(browser, service,
                                                                           project):
    two_commits(project, parse=20_000, render=40_000, idle=10_000)
    service.request("PATCH", project.path, data={"repository": "git@git.example:t/s.git"})
    report = project.gate("b", format="text").text
    browser.go(report.partition("Review this commit: ")[2].split()[0])
    browser.find("h1", "Go faster")
    browser.find(f"a[href='https://git.example/t/s/commit/{hash_of('b')}']")
    assert listed(browser) == ["render", "parse", "idle"]
    [render, *_] = project.gate("b").json["benchmarks"]
    assert browser.rows(".commit-rows")[0][1:6:4] == [
        "Regression", "+" + render["impact"]["summary"].partition("about ")[2].split()[0]]
    assert browser.rows(".commit-rows")[0][2] == "+300% 40,000"

    browser.click("#verdict button", "Accept 2 regressions")
    browser.click("#decision label", "render L1i code misses +300.0% (10,000 → 40,000)")
    project.add("a", 10_000, benchmark="late")
    project.add("b", 90_000, ["a"], benchmark="late", branch="topic")
    browser.field("Why is it worth it?").send_keys("Intended")
    browser.click("#decision button", "Accept 1 regression")
    browser.find(".tally", "1 accepted")
    accepted = service.get(f"{project.path}/acceptances").json["acceptances"]
    assert [each["benchmark"] for each in accepted] == ["parse"]

    browser.click(".commit-rows button", "Undo")
    assert "parse" in browser.text("#decision ul")
    browser.click("#decision button", "Undo 1 acceptance")
    browser.find(".tally", "3 regressions")
    browser.click(".commit-rows a", "parse")
    browser.find(f".judged a[href='https://git.example/t/s/commit/{hash_of('a')}']")


def test_accept_names_every_rule_that_it_excuses(browser, project):
    project.set_rules({"stat": "instructions", "ceiling": 5_000_000}).expect(200)
    base = project.add("a", 10_000)
    head = project.add("b", 10_000, ["a"], branch="topic",
                       stats={CODE: 20_000, "instructions": 9_000_000})
    browser.go(view("commit", project, commit=hash_of("b")))
    browser.click("#verdict button", "Accept 1 regression")
    for place in "#decision li", ".commit-rows td":
        browser.find(place, "nstructions at 9,000,000, with a ceiling of 5,000,000")
        browser.find(place, "L1i code misses +100.0%")

    browser.go(f"/ui/compare?base={base}&head={head}")
    browser.click("#verdict button", "Accept")
    browser.find("#broken-rules li", "may not go above 5,000,000")
    browser.find("#broken-rules li", "(10,000 → 20,000)")


def test_an_undo_says_when_another_acceptance_keeps_the_gate_open(browser, project):
    project.add("a", 10_000)
    for name, misses, ancestors in ("b", 20_000, ["a"]), ("c", 40_000, ["b", "a"]):
        project.add(name, misses, ancestors, branch="topic")
        project.accept(name).expect(201)
    browser.go(view("commit", project, commit=hash_of("b")))
    browser.click("#verdict button", "Undo")
    browser.find("#decision li", f"That was at {hash_of('c')[:7]}")
    browser.click("#decision button", "Undo 1 acceptance")
    browser.find("#still-accepted", "still passes 1 regression")
    assert project.verdict("b") == (200, "pass")
    browser.click("#still-accepted button", "Undo")
    browser.click("#decision button", "Undo 1 acceptance")
    browser.find(".tally", "1 regression")
    assert not browser.now("#still-accepted")


def test_a_commit_and_the_branches_update_by_themselves(browser, service, project):
    project.add("a", 10_000)
    job = project.add("b", 30_000, ["a"], branch="topic", state="running")
    browser.go(view("", project))
    browser.click("a", "Branches")
    assert [row[:2] for row in browser.rows("#branches")] == [
        ["main main branch", "No baseline"], ["topic", "Pending"]]
    service.delete(f"/jobs/{job}").expect(204)
    project.add("b", 30_000, ["a"], branch="topic", state="running")
    project.add("c", 10_000, ["a"], branch="other")
    browser.find("#branches a", "other")
    browser.click("#branches a", "Pending")
    browser.find("#verdict", "1 benchmark pending")
    project.add("b", 30_000, ["a"], branch="topic")
    browser.find("#verdict", "1 benchmark regressed")


def edit_rules(browser, project, name=""):
    browser.go(view("settings", project))
    browser.click("button", "Edit rules")
    if name:
        browser.field("Benchmark or suite").send_keys(name)
    browser.find(".rule-editor strong", name or "Every benchmark")


def save_rules(browser):
    browser.click("button:enabled", "Save rules")
    browser.find(".rule-scope")


def verdicts(project):
    return {each["benchmark"]: each["verdict"] for each in project.gate("b").json["benchmarks"]}


def test_a_rule_for_one_benchmark_is_previewed_and_leaves_the_others_alone(browser, project):
    two_commits(project, noisy=29_900, parse=29_900)
    edit_rules(browser, project, "noisy")
    retype(browser.field("Rise, in %"), "2,5")
    assert "Rule 1: “2,5” is not a limit" in browser.text("#preview .refusal")
    retype(browser.field("Rise, in %"), "500")
    browser.find("#preview td", "noisy would pass")
    browser.find("#preview li", "Gains L1i code misses may not rise by more than 500%")
    assert verdicts(project) == {"noisy": "regression", "parse": "regression"}
    save_rules(browser)
    assert verdicts(project) == {"noisy": "pass", "parse": "regression"}
    assert [row[1] for row in browser.rows(".rule-scope + .rule-scope")] == ["Benchmark", "Default"]


def test_a_ceiling_keeps_the_limits_on_a_rise_and_no_rule_means_no_failure(browser, project):
    two_commits(project, bench=104_000)
    edit_rules(browser, project, "bench")
    browser.click("button", "Add a ceiling")
    browser.field("Ceiling").send_keys("1,000,000")
    browser.find("#preview", "None of the latest 2 commits would change verdict.")
    save_rules(browser)
    assert verdicts(project) == {"bench": "regression"}
    assert [row[0] for row in browser.rows(".rule-scope + .rule-scope")] == [
        check["description"] for check in project.gate("b").json["benchmarks"][0]["checks"]]

    browser.click(".rule-scope button", "Edit")
    for _ in range(3):
        browser.click(".rule button", "Remove")
    browser.find("#preview", "1 of the latest 2 commits would change verdict.")
    save_rules(browser)
    browser.find(".rule-scope", "No rule is in force")
    assert verdicts(project) == {"bench": "pass"}


def test_a_double_click_removes_one_rule(browser, project):
    edit_rules(browser, project)
    ActionChains(browser.driver, duration=0).double_click(
        browser.find(".rule button", "Remove")).perform()
    browser.find("#preview li", "Loses")
    assert [each.text for each in browser.now(".rule h3")] == [
        "1. A limit on the rise in L1i misses"]


def test_a_misspelt_benchmark_and_rules_from_an_older_tab_are_not_saved(browser, service, project):
    two_commits(project, startup=10_000)
    edit_rules(browser, project)
    browser.field("Benchmark or suite").send_keys("start-up")
    assert "Did you mean startup?" in browser.text(".refusal")
    assert not browser.now("button", "Save rules")

    retype(browser.field("Benchmark or suite"), "startup")
    retype(browser.field("Rise, in %"), "9")
    browser.find("button:enabled", "Save rules")
    theirs = project.set_rules({"stat": "itlb.misses", "percent": 9}).json
    browser.click("button", "Save rules")
    browser.click("#preview button", "Start again from theirs")
    browser.find(".rule h3", "iTLB misses")
    assert service.get(f"{project.path}/rules").json == theirs
    assert set(browser.refusals()) == {400, 412}


def test_settings_from_an_older_tab_undo_nothing(browser, service, project):
    def set_elsewhere(**settings):
        service.request("PATCH", project.path, data=settings).expect(200)

    set_elsewhere(public=True)
    browser.go(view("settings", project))
    set_elsewhere(public=False)
    retype(browser.field("Main branch"), "trunk" + Keys.ENTER)
    browser.find("#general", "Saved")
    assert not browser.field("Public").is_selected()

    set_elsewhere(main_branch="theirs")
    retype(browser.field("Main branch"), "mine" + Keys.ENTER)
    assert "“Main branch” is now “theirs”" in browser.text("#general .refusal")
    assert service.get(project.path).json == {
        "name": project.name, "main_branch": "theirs", "public": False}


def test_an_acceptance_behind_a_hundred_newer_ones_can_be_revoked(browser, project):
    project.add_many([f"b{number}" for number in range(101)], 2, misses="number * 10000")
    commit = hashlib.md5(b"2").hexdigest()
    [oldest, *newer] = project.accept("", commit=commit).expect(201).json["acceptances"]
    assert len(newer) == 100
    browser.go(view("settings", project))
    browser.click("#acceptances button", "Older than these 100")
    browser.find("#acceptances button", "Newest")
    assert [row[0] for row in browser.rows("#acceptances")] == [oldest["benchmark"]]
    browser.click("#acceptances button", "Revoke")
    browser.find("#acceptances td", "Revoked")
    assert project.service.get(f"{project.path}/commits/{commit}").json["gate"]["verdicts"] == {
        "regression": 1, "pass": 100}


def test_a_token_for_all_projects_is_revoked_and_a_project_deleted(browser, service, project):
    holder = service.using(service.new_token("read"))
    browser.go(view("settings", project))
    assert [row[1] for row in browser.rows("#all-tokens")] == ["admin", "read"]
    browser.click("#all-tokens tr + tr button", "Revoke")
    browser.driver.switch_to.alert.accept()
    browser.find("#all-tokens", "Revoked")
    holder.get("/whoami").expect(401)

    browser.find("#delete button:disabled")
    browser.field("to confirm").send_keys(project.name, Keys.ENTER)
    browser.find("h1", "Projects")
    service.get(project.path).expect(404)


def history(project, *counts, **columns):
    """Commits "0", "1" and so on. Each has code misses, or those and its L1i misses."""
    for index, count in enumerate(counts):
        code, misses = count if isinstance(count, tuple) else (count, count)
        project.add(str(index), misses, [str(index - 1)], stats={CODE: code, CONFLICT: misses // 2},
                    commit_time=f"2020-01-{index + 1:02}", **columns)


def test_a_trend_shows_the_count_that_is_judged_and_marks_no_luck(browser, project):
    history(project, *[(10_000, 20_000)] * 2, *[(10_000, 30_000)] * 2,
            placement={"low": 18_000, "high": 33_000, "layouts": 8, "density": 0.3})
    browser.go(view("trend", project))
    browser.find(".legend", "as linked")
    browser.find(".trend-chart").send_keys(Keys.END)
    browser.find(".tooltip", "As linked: 30,000. Ordinary layouts: 18,000 to 33,000.")
    assert browser.text(".tooltip .value") == "10,000"
    browser.choose("Statistic", MISSES)
    browser.find("#luck", "1 step is not marked")
    assert not browser.now("#steps, #headline")

    project.set_rules({"stat": MISSES, "percent": 5})
    browser.go(view("trend", project))
    browser.find("#headline.bad", "L1i misses rose 50.0%")


def test_a_step_that_is_accepted_or_undone_says_so(browser, project):
    history(project, *[10_000] * 4, *[30_000] * 4)
    for change, state in [
            (lambda: None, "Regression"), (lambda: project.accept("4"), "Accepted"),
            (lambda: project.add("8", 10_100, ["7"], message="Revert"), "Undone by")]:
        change()
        browser.go(view("", project))
        assert browser.rows(".benchmarks")[0][5].startswith(
            "+200% " + {"Regression": hash_of("4")[:7]}.get(state, state.split()[0]))
        browser.go(view("trend", project))
        assert state in browser.text("#headline")
        assert bool(browser.now("#headline.bad")) == (state == "Regression")


def test_the_front_page_shows_the_whole_step_on_a_tablet(browser, project):
    history(project, 10_000, 30_000, message="Inline the scanner into each of the parser's rules")
    browser.emulate(width=740)
    browser.go(view("", project))
    step = browser.find(".benchmarks .wide a", "parser's rules")
    assert browser.run("const [a] = arguments; return [a.scrollHeight - a.clientHeight,"
                       " a.scrollWidth - a.clientWidth, a.getBoundingClientRect().right < 740]",
                       step) == [0, 0, True]


def test_a_comparison_keeps_the_statistic_that_was_chosen(browser, service, project):
    history(project, 10_000, 30_000)
    browser.go(view("trend", project, stat=CONFLICT))
    browser.click("a", "See why")
    browser.find("#cause h3", "L1i conflict misses")
    browser.choose("Statistic", "l2.mpki")
    browser.find("#stand-in", "L2 misses")
    browser.find("#pairs [aria-pressed=true]", "L2")
    assert browser.field("Show").get_attribute("value") == "l2.misses"
    for link in "Swap", "Markdown", "bench":
        assert "stat=l2.mpki" in browser.find("a", link).get_attribute("href")
    jobs = {side: ids[0] for side, ids in parse_qs(urlsplit(browser.path).query).items()}
    for stat in service.job(project.template)["stats"]:
        assert service.get("/compare", **{**jobs, "stat": stat}).json["asked_stat"] == stat


def shown_commits(browser):
    """The numbers of the first and the last that are in the zoom."""
    query = parse_qs(urlsplit(browser.path).query)
    numbers = {hash_of(str(number)): number for number in range(20)}
    return [numbers[query[end][0]] for end in ("from", "to") if end in query]


def test_a_zoom_outlasts_a_rerun_and_an_overlay_and_keeps_the_cursor(browser, project):
    history(project, *[10_000] * 12)
    project.add("side", 10_000, ["10"], branch="side")
    browser.go(view("trend", project))
    browser.find(".trend-chart").send_keys(Keys.END, Keys.LEFT * 4, "+")
    browser.find(".chart-bar", "7 of 12 commits")
    browser.settle()
    browser.find(".trend-chart").send_keys("+")
    browser.find(".chart-bar", "4 of 12 commits")
    browser.settle()
    assert hash_of("7")[:7] in browser.text(".tooltip p + p:not(.note)")
    assert shown_commits(browser) == [6, 9]

    project.add("6", 10_000, ["5"], commit_time="2020-01-07")
    browser.open(browser.path)
    browser.choose("Overlay", "side")
    browser.find(".chart-bar", "4 of 13 commits")
    rows = browser.run("return fetch(arguments[0]).then((reply) => reply.text())",
                       browser.find("a", "CSV")).splitlines()
    assert [row.split(",")[5] for row in rows] == ["branch", *["main"] * 12, "side"]


def touch(browser, *paths):
    """Moves a finger for each path, which is from one share of the plot's width to another."""
    box = browser.run("return document.querySelector('.u-over').getBoundingClientRect()")

    def send(kind, progress=None):
        browser.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [
            {"id": finger, "x": box["x"] + box["width"] * (start + progress * (end - start)),
             "y": box["y"] + 50}
            for finger, (start, end) in enumerate(paths) if kind != "touchEnd"]})

    send("touchStart", 0)
    for progress in 0.3, 0.6, 1:
        send("touchMove", progress)
    send("touchEnd")
    browser.settle()


def test_fingers_zoom_and_pan_a_trend(browser, project):
    history(project, *[10_000] * 13)
    browser.emulate(width=390)
    browser.go(view("trend", project))
    touch(browser, (0.4, 0.2), (0.6, 0.8))
    patiently(lambda: shown_commits(browser) == [4, 8])
    touch(browser, (0.25, 0.75))
    patiently(lambda: shown_commits(browser) == [2, 6])
    touch(browser, (0.1, 0.45), (0.9, 0.55))
    patiently(lambda: shown_commits(browser) == [])
    assert "pick" not in browser.path


def test_back_returns_to_the_same_place_in_a_long_table(browser, project):
    project.add_many(["bench"], 40)
    browser.go(view("trend", project))
    browser.click("#commits button", "Show more")
    link = browser.find("#commits a", "Change number 5")
    browser.run("arguments[0].scrollIntoView({block: 'center'})", link)
    top = browser.run("return scrollY")
    link.click()
    browser.find("h1", "Change number 5")
    browser.driver.back()
    browser.find("#commits a", "Change number 5")
    patiently(lambda: browser.run("return scrollY") == top > 900)


def test_a_visitor_sees_no_worker_s_host(browser, service, project):
    service.request("PATCH", project.path, data={"public": True})
    [worker] = service.get("/workers").json["workers"]
    [hidden] = service.using(None).get("/workers").json["workers"]
    assert worker["host"] in worker["name"]
    assert hidden == {**worker, "host": "", "name": f"worker {worker['id'][:8]}"}
    browser.forget()
    browser.open("/ui/jobs")
    assert hidden["name"] in browser.text("#workers")
    assert worker["name"] not in browser.text("#workers")
    browser.sign_in(service)


def test_a_suite_s_cases_are_grouped_searched_and_sorted(browser, service):
    with Service(workers=0) as scripted:
        project = Suites(scripted, None)
        project.run("a", dict.fromkeys(["c9", "c10", "gone"], SAME))
        project.run("b", {"c9": SAME, "c10": SLOW}, ["a"])
        browser.sign_in(scripted)
        browser.go(view("commit", project, commit=hash_of("b")[:8]))
        browser.find("section", "3 cases of this suite")
        assert listed(browser) == ["c10", "gone", "c9"]
        browser.click("th button", "Case")
        patiently(lambda: listed(browser) == ["c9", "c10", "gone"])
        browser.click("th button", "Instructions")
        patiently(lambda: listed(browser) == ["c10", "c9", "gone"])
        browser.find("input[type=search]").send_keys("C9")
        patiently(lambda: listed(browser) == ["c9"])
        browser.forget()
    browser.sign_in(service)
