"""Functions, evictions, uploads, reruns, logs and ended sessions, in Chromium."""

import re
from contextlib import contextmanager
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys

from support.browser import patiently
from support.history import hash_of
from support.service import Service
from support.web_app import SOURCE, build_app, send_history
from support.worker import tar

REPOSITORY = "https://git.example.invalid/team/app"
TRUE = Path("/bin/true")
IN_SIGHT = """const {top, bottom, left, right} = arguments[0].getBoundingClientRect();
    return top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth"""


@pytest.fixture(scope="module")
def service():
    with Service() as running:
        yield running


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return build_app(tmp_path_factory.mktemp("app") / "after", "-DWORSE")


@pytest.fixture(scope="module")
def jobs(service, app):
    ids = send_history(service, "app", build_app(app.with_name("before")), app)
    service.request("PATCH", "/projects/app",
                    data={"repository": REPOSITORY, "source_root": str(SOURCE)}).expect(200)
    return ids


@pytest.fixture(autouse=True)
def free_worker(service):
    yield
    for job in service.get("/jobs", state="queued,running").json["jobs"]:
        service.post(f"/jobs/{job['id']}/cancel")


def step_of(profile, file):
    return next(row for row in profile["functions"]
                if row["name"] == "step" and row["file"].endswith(file))


def shown_job(browser, service, after=0):
    """The job whose page the browser comes to, once it has ended."""
    def number():
        found = re.match(r"/ui/jobs/(\d+)", browser.path)
        return found and int(found[1]) > after and int(found[1])
    return service.wait(patiently(number))


def latest(service):
    return service.get("/jobs", limit=1).json["jobs"][0]


def test_a_function_has_a_page_with_its_calls_lines_pairs_and_trend(browser, service, jobs):
    profile = service.profile(jobs[1])
    steps = [step_of(service.profile(job), "left.c") for job in jobs]
    misses = steps[1]["stats"]["l1i.misses"]
    browser.go(f"/ui/jobs/{jobs[1]}")
    browser.click("#top-functions a", "step left.c")
    browser.find("[data-stat='l1i.misses']", f"{misses:,}")
    assert browser.text("h1") == "step"
    assert browser.rows("#callers") == [["left at left.c:17", f"{misses:,}", "100%"]]
    browser.find("#callees .empty")
    assert browser.rows("#lines")[0][0] == "left.c:12"
    browser.find(f"#lines a[href='{REPOSITORY}/blob/{hash_of('b')}/left.c#L12']")
    browser.find(f".facts a[href='{REPOSITORY}/commit/{hash_of('b')}']")
    assert [row[1] for row in browser.rows("#pairs")] == [
        f"{pair['count']:,}" for pair in profile["evictions"]["l1i"]["by_function"]
        if steps[1]["id"] in (pair["incoming_id"], pair["evicted_id"])][:8]
    assert [row[1] for row in browser.rows("#function-trend")] == [
        f"{step['stats']['l1i.code_misses']:,}" for step in reversed(steps)]

    browser.click("#function-trend tr:last-child .number a")
    browser.find(".trail", f"Job {jobs[0]}")
    browser.click("#callers a", "left")
    browser.find("#callees a", "step left.c")
    browser.go(f"/ui/function?job={jobs[1]}&id=absent")
    browser.find(".empty", "lists no such function")


def test_namesakes_have_their_own_call_paths(browser, service, jobs):
    def ends():
        return browser.run("""return [...document.querySelectorAll('.paths')[0].children].map(
            (path) => path.querySelector('.place').innerText.split(':')[0])""")

    profile = service.profile(jobs[1])
    ids = {file: step_of(profile, file)["id"] for file in ("left.c", "right.c")}
    for view in (f"/ui/jobs/{jobs[1]}?tab=evictions", "/ui/compare?base={}&head={}".format(*jobs)):
        for incoming, evicted in ("left.c", "right.c"), ("right.c", "left.c"):
            browser.go(f"{view}&pair={ids[incoming]}-{ids[evicted]}")
            browser.find("#pair h3, .marked .pair", f"step {incoming} evicts step {evicted}")
            assert ends() == [incoming, evicted]

    evictions = profile["evictions"]["l1i"]
    lightest = evictions["by_function"][-1]
    [along, *_] = [path["along"] for path in evictions["by_function_paths"]["paths"]
                   if path["pair"] == len(evictions["by_function"]) - 1]
    browser.go(f"/ui/jobs/{jobs[1]}?tab=evictions"
               f"&pair={lightest['incoming_id']}-{lightest['evicted_id']}")
    assert browser.text("#pair summary").startswith(f"{along:,} (")


def test_the_live_table_lists_paths_and_a_double_click_only_cancels(browser, service, app):
    job = service.enqueue(binary=app, args="spin")
    browser.go(f"/ui/jobs/{job}")
    browser.find("#live-pairs h2", "pairs of call paths")
    assert re.search(r"main\+0x\w+ evicts main\+0x", browser.rows("#live-pairs")[0][0])
    ActionChains(browser.driver, duration=0).click(browser.find("button", "Cancel")).perform()
    browser.run("arguments[0].dispatchEvent(new MouseEvent('click', {detail: 2}))",
                browser.find("button", "Rerun"))
    browser.settle()
    assert not browser.now("#rerun") and latest(service)["id"] == job


def test_the_flame_graph_sets_folded_callees_apart(browser, service, app):
    job = service.run(binary=app, args="wide")["id"]
    nodes = service.profile(job)["contexts"]["nodes"]
    folded = sum(node["folded_stats"]["instructions"] for node in nodes if "folded" in node)
    total = sum(node["stats"]["instructions"] for node in nodes)
    browser.go(f"/ui/jobs/{job}?tab=flame&cost=instructions&find=folded")
    assert "no part of their caller’s own count" in browser.text("#folded")
    assert browser.text(".flame-bar .tag") == f"{100 * folded / total:.1f}% match"


@pytest.mark.parametrize("width", [390, 740, 1280])
def test_suspects_and_long_names_can_be_read_at_any_width(browser, jobs, width):
    def whole(element):
        return browser.run("""const {left, right} = arguments[0].getBoundingClientRect();
            const cell = arguments[0].closest('td');
            return right > left + 20 && right <= cell.getBoundingClientRect().right &&
                right <= innerWidth && arguments[0].scrollWidth <= right - left + 1""", element)

    browser.emulate(width=width)
    browser.go("/ui/compare?base={}&head={}".format(*jobs))
    assert whole(browser.find("#suspects .name", "step"))
    assert whole(browser.find("#suspects a.source", "left.c:12"))
    browser.go(f"/ui/jobs/{jobs[1]}?tab=functions&q=arrange&sort=name")
    assert [(name.text.replace("\n", ""), whole(name)) for name in browser.now("td .name")] == [
        (f"company::storage::arrange<…, company::storage::{order}, …>(…)", True)
        for order in ("ByAge", "ByName")]


def test_a_link_to_a_function_scrolls_to_it(browser, service, jobs):
    browser.emulate(width=390, height=600)
    functions = service.profile(jobs[1])["functions"]
    for row in functions[25], functions[-1]:
        browser.go("/ui/nowhere")
        browser.go(f"/ui/jobs/{jobs[1]}?tab=functions&function={row['id']}")
        patiently(lambda: browser.run(IN_SIGHT, browser.find("[aria-expanded=true]", row["name"])))
    browser.click(".detail a", "Open its page")
    browser.find("h1", row["name"])


def test_an_upload_and_a_rerun_take_options(browser, service, scratch):
    for name in "one", "two":
        (scratch / name).write_text(f"input {name}\n")
    browser.go("/ui/jobs")
    browser.field("Choose a file").send_keys("/bin/cat")
    browser.click("summary", "More options")
    offered = browser.field("CPU preset").text.split()[1:]
    assert f"one of {', '.join(offered)}, not" in service.submit(binary=TRUE, cpu="?").text
    browser.choose("CPU preset", "zen3")
    browser.choose("Clock", "Virtual")
    browser.field("Standard input").send_keys(str(scratch / "one"))
    browser.field("Runs").send_keys("2")
    browser.field("Warm-up").send_keys("true", Keys.ENTER)
    assert browser.text(".refusal").startswith("“Warm-up” needs “Load”, the command")
    browser.retype("Warm-up", "")
    browser.field("L1i cache").send_keys("16K,4", Keys.ENTER)
    first = shown_job(browser, service)
    assert first["options"].items() >= {
        "l1i": "16384,4", "l2": "524288,8", "clock": "virtual"}.items()
    browser.click(".tabs a", "Details")
    assert all(text in browser.text("#run") for text in (
        f"Standard input\n10 B\nSHA-256 {first['stdin']['sha256']}", "Repeat\n2 runs"))

    browser.click("button", "Rerun")
    browser.find("#rerun", "takes this job’s place")
    browser.retype("L2 cache", "7", Keys.ENTER)
    assert browser.text(".refusal").startswith("“L2 cache” must be")
    browser.retype("L2 cache", "2M,16")
    browser.field("Standard input").send_keys(str(scratch / "two"))
    browser.find("#rerun", "is an experiment")
    browser.field("Arguments").send_keys("-n", Keys.ENTER)
    second = shown_job(browser, service, after=first["id"])
    assert second["options"] == {**first["options"], "l2": "2097152,16"}
    assert "1\tinput two" in service.get(f"/jobs/{second['id']}/log").text
    assert browser.refusals() == [400, 400]

    browser.click("button", "Rerun")
    browser.choose("CPU preset", "granite-rapids")
    browser.field("iTLB entries").send_keys("8", Keys.ENTER)
    assert shown_job(browser, service, after=second["id"])["options"].items() >= {
        "l1i": "65536,16", "itlb_cap": 8, "clock": "virtual"}.items()


def test_a_preset_with_the_job_s_own_sizes_is_not_promised_to_be_an_experiment(browser, service):
    job = service.run(binary=TRUE, project="preset", commit=hash_of("a"))["id"]
    browser.go(f"/ui/jobs/{job}")
    browser.click("button", "Rerun")
    browser.choose("CPU preset", "zen4")
    browser.find("#rerun .outcome", "unless these values equal the job’s own")
    browser.click("button", "Start the rerun")
    assert shown_job(browser, service, after=job)["kind"] == "tracked"


def test_call_paths_are_left_out_of_an_upload_and_kept_by_its_rerun(browser, service, app):
    browser.open("/ui/jobs")
    browser.field("Choose a file").send_keys(str(app))
    browser.click("summary", "More options")
    browser.click("label", "Keep call paths")
    browser.click("button", "Profile")
    first = shown_job(browser, service)
    assert first["options"]["cct"] == 0
    function = step_of(service.profile(first["id"]), "left.c")["id"]
    browser.go(f"/ui/function?job={first['id']}&id={function}")
    browser.find(".empty", "Rerun the job with “Keep call paths")
    assert not browser.now("#pairs")

    browser.go(f"/ui/jobs/{first['id']}")
    browser.click("button", "Rerun")
    assert not browser.field("Keep call paths").is_selected()
    browser.click("label", "Keep call paths")
    browser.click("button", "Start the rerun")
    second = shown_job(browser, service, after=first["id"])
    assert second["options"] == {**first["options"], "cct": 1}


def test_a_bundle_is_known_by_its_contents_and_a_wrong_path_keeps_the_form(
        browser, service, scratch):
    (scratch / "artifact").write_bytes(tar({"bin/app": TRUE}))
    browser.go("/ui/jobs")
    browser.field("Choose a file").send_keys(str(scratch / "artifact"))
    browser.field("Benchmark").send_keys("kept")
    browser.field("Program in the bundle").send_keys("app", Keys.ENTER)
    browser.find(".notice.bad", "The job failed")
    failed = shown_job(browser, service)
    browser.retype("Program in the bundle", "bin/app", Keys.ENTER)
    job = shown_job(browser, service, after=failed["id"])
    assert (job["state"], job["benchmark"]) == ("succeeded", "kept")


def test_a_dropped_folder_is_called_one(browser, scratch):
    browser.go("/ui/jobs")
    for kind in "dragEnter", "dragOver", "drop":
        browser.driver.execute_cdp_cmd("Input.dispatchDragEvent", {
            "type": kind, "x": 300, "y": 300,
            "data": {"items": [], "files": [str(scratch)], "dragOperationsMask": 1}})
    assert f"“{scratch.name}” is a folder. Pack" in browser.text(".refusal")


@contextmanager
def slow_uploads(browser):
    browser.driver.set_network_conditions(latency=0, download_throughput=-1,
                                          upload_throughput=20_000)
    try:
        yield
    finally:
        browser.driver.delete_network_conditions()


def test_an_upload_can_be_canceled_and_leaves_the_reader_where_they_are(
        browser, service, jobs, scratch):
    (scratch / "large").write_bytes(TRUE.read_bytes() + bytes(20 << 20))
    before = latest(service)["id"]
    browser.go("/ui/jobs")
    browser.field("Choose a file").send_keys(str(scratch / "large"))
    with slow_uploads(browser):
        browser.click("button", "Profile")
        browser.click("button", "Cancel upload")
        browser.click("button", "Profile")
        browser.find("button", "Sending")
        browser.go("/ui/settings?project=app")
        browser.find(".toast", "Sending")
        assert latest(service)["id"] == before
    browser.find(".toast", f"“large” is job {before + 1}")
    assert browser.path == "/ui/settings?project=app"
    browser.click(".toast a", "Open")
    browser.find("h1", f"Job {before + 1}")
    assert not browser.now(".toast")


def test_compare_appears_in_sight(browser, jobs):
    browser.emulate(width=390, height=300)
    browser.go("/ui/jobs?project=app")
    for job in jobs:
        browser.run("arguments[0].scrollIntoView(); arguments[0].click()",
                    browser.find(f"[aria-label='Compare job {job}']"))
        browser.find("#ticked")
    assert browser.run(IN_SIGHT, browser.find("#ticked a", "Compare"))
    browser.click("#ticked a", "Compare")
    browser.find("#verdict")


def test_a_stripped_program_is_offered_no_order_files(browser, service):
    for edges in 0, 1:
        browser.go(f"/ui/jobs/{service.run(binary=TRUE, edges=edges)['id']}?tab=advice")
        assert "no symbol table" in browser.text("#stripped")
        assert [each.text for each in browser.now("section :is(header button, .menu)")] == [
            "Predict huge pages"]


def test_the_rerun_of_a_prediction_has_the_same_base(browser, service, app):
    def rerun(job, **options):
        return service.post(f"/jobs/{job}/rerun", data=options, wait=120).expect(200).json["id"]

    plain = service.run(binary=app)["id"]
    again = rerun(rerun(plain, what_if="huge_pages"))
    rerun(again, itlb_cap=8)
    browser.go(f"/ui/jobs/{plain}?tab=advice")
    other, second, first = browser.rows("#predictions")
    assert second == first and "−" in first[2]
    assert "No plain run has the same options" in other[0] and "%" not in other[2]
    browser.go(f"/ui/jobs/{again}?tab=advice")
    assert browser.rows("#predictions") == [other, first]


def test_the_log_has_colours_and_follows_until_the_reader_scrolls(browser, service):
    def from_end():
        return browser.run("const {scrollHeight, scrollTop, clientHeight} = arguments[0];"
                           "return scrollHeight - scrollTop - clientHeight", browser.find(".log"))

    def grown():
        text = browser.text(".log")
        patiently(lambda: browser.text(".log") != text)

    job = service.enqueue(binary=Path("/bin/bash"), args="""-c 'printf "\\033[31mred\\033[0m\\n"
        printf "%s\\n" {1..200}; while sleep 0.5; do printf "%s\\n" {1..5}; done'""")
    browser.go(f"/ui/jobs/{job}")
    assert browser.find(".log .ansi-1").get_attribute("textContent") == "red"
    assert "[31m" not in browser.text(".log")
    grown()
    assert from_end() < 2 < browser.run("return arguments[0].scrollTop", browser.find(".log"))
    browser.run("arguments[0].scrollTop = 0", browser.find(".log"))
    browser.find("button", "Go to the end")
    grown()
    assert browser.run("return arguments[0].scrollTop", browser.find(".log")) == 0
    browser.click("button", "Go to the end")
    patiently(lambda: from_end() < 2)


def test_an_ended_session_is_renewed_in_place(browser, service, jobs):
    browser.go(f"/ui/jobs/{jobs[0]}")
    browser.click("button", "Rerun")
    browser.retype("L1i cache", "8K,2")
    service.sql("DELETE FROM sessions")
    browser.click("summary", "Download")
    browser.click(".menu a", "pprof")
    browser.find(".toast .refusal")  # which shows once the page has read its session again
    assert "Could not download\nYou are not signed in. Sign in" in browser.text(".toast")
    browser.find(".session-ended")
    assert not browser.now("button", "Sign out")
    browser.click("button", "Start the rerun")
    browser.click("#rerun .refusal a", "Sign in")
    assert "Authorization" not in browser.text("body")
    ActionChains(browser.driver).send_keys(service.token, Keys.ENTER).perform()
    browser.find("button", "Sign out")
    assert not browser.now(".refusal")
    browser.click("button", "Start the rerun")
    assert shown_job(browser, service, after=jobs[1])["options"]["l1i"] == "8192,2"
    assert set(browser.refusals()) == {401}


def test_a_refusal_in_a_table_row_has_room(browser, service):
    job = service.enqueue(binary=Path("/bin/sleep"), args="1000")
    browser.emulate(width=740)
    browser.go("/ui/jobs")
    browser.find("#jobs button", "Cancel")
    browser.run("""const cancel = document.querySelector('#jobs .action button');
        return fetch(arguments[0], {method: 'DELETE'}).then(() => cancel.click())""",
                f"/jobs/{job}")
    refusal = browser.find(".refusal", f"no job {job}")
    assert refusal.size["width"] > 300 and browser.run(IN_SIGHT, refusal)
    assert browser.refusals() == [404]


def test_an_expired_profile_is_said_to_be_so_and_is_no_failure(browser, service, app):
    job, other = (service.run(binary=app, project="expiring", commit=hash_of(name))
                  for name in "ab")
    service.sql("UPDATE jobs SET detail_expired_at = '2026-03-04' WHERE id = %s;"
                "DELETE FROM measurement_profiles USING measurements"
                " WHERE id = measurement_id AND job_id = %s", job["id"], job["id"])
    words = f"The profile of job {job['id']} expired on 2026-03-04"
    for path in f"/ui/compare?base={job['id']}&head={other['id']}", f"/ui/jobs/{job['id']}":
        browser.go(path)
        browser.find(".expired", words)
        assert not browser.now(".failure")
    browser.find("[data-stat='l1i.misses']", f"{job['stats']['l1i.misses']:,}")
    assert not browser.now("a", "Flame graph") and not browser.now("a[download]")
    function = service.profile(other["id"])["functions"][0]["id"]
    browser.go(f"/ui/function?job={other['id']}&id={function}")
    assert "expired" in browser.rows("#function-trend")[1]
    assert set(browser.refusals()) == {410}
