"""The dashboard in Chromium, against the service and the demonstration project."""

import http.server
import json
import shutil
import subprocess
import threading
from pathlib import Path
from urllib.parse import quote, urlencode

import pytest
from selenium.webdriver import ActionChains, Keys

from support.browser import fill_demo, patiently
from support.history import Project
from support.probe import EXIT, assemble
from support.service import Service
from support.systems import oci_archive, with_libraries
from support.tree import GUESTS, ROOT

CODE = "l1i.code_misses"
TREND = "/ui/trend?project=demo&benchmark=orders/encode"
TABS = ["functions", "flame", "evictions", "advice", "log", "details"]


@pytest.fixture(scope="module")
def service():
    with Service() as running:
        yield running


@pytest.fixture(scope="module")
def link(service):
    return fill_demo(service)


@pytest.fixture(scope="module")
def points(service, link):
    return service.get("/projects/demo/trend", benchmark="orders/encode", stat=CODE).json["points"]


@pytest.fixture(scope="module")
def step(points):
    """The jobs on either side of the regression, which is in the case `encode`."""
    [index] = [i for i, point in enumerate(points) if point.get("step", {}).get("change", 0) > 0]
    return points[index - 1]["job"], points[index]["job"]


@pytest.fixture(scope="module")
def template(service):
    return service.run(binary=Path("/bin/true"))["id"]


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    program = tmp_path_factory.mktemp("guest") / "marked"
    subprocess.check_call(["clang", "-gdwarf-4", GUESTS / "web" / "marked.c", "-o", program])
    return program


def comparison_of(jobs, stat=None, case="encode"):
    return "/ui/compare?base={}&head={}".format(*jobs) + (f"&stat={stat}" if stat else "") + (
        f"&case={case}" if case else "")


def page_of(job):
    return f"/ui/jobs/{job}?case=encode"


def profile_of(service, job):
    return service.get(f"/jobs/{job}/profile", case="encode").expect(200).json


def figures(browser):
    browser.find("[data-stat]")
    return browser.run("return Object.fromEntries([...document.querySelectorAll('[data-stat]')]"
                       ".map((each) => [each.dataset.stat, +each.innerText.replaceAll(',', '')]))")


def at_point(browser, index, count):
    """Moves the pointer over one of the `count` points of the chart."""
    plot = browser.find(".u-over")
    across = (index + 0.3) / (count - 0.4) - 0.5
    return ActionChains(browser.driver, duration=0).move_to_element_with_offset(
        plot, int(across * plot.size["width"]), 0)


def test_an_empty_service_shows_a_curl_line_that_works(visitor, scratch):
    with Service() as empty:
        visitor.sign_in(empty)
        command = visitor.text(".snippet pre")
        (scratch / "app").symlink_to("/bin/true")
        subprocess.run(f"git() {{ echo abcd; }}; FETCHLINE_TOKEN={empty.token}; {command}",
                       shell=True, cwd=scratch, check=True, capture_output=True)
        assert visitor.rows(".benchmarks")[0][0] == "app"
        visitor.forget()


def test_a_job_shows_its_warnings_and_the_queue_each_workers_level(visitor, service, tmp_path):
    program = assemble(f"mov $323, %eax; syscall; {EXIT}", tmp_path / "program")
    job = service.run(binary=program, project="warned")["id"]
    visitor.sign_in(service)
    visitor.go(f"/ui/jobs/{job}")
    assert "userfaultfd (323) failed with ENOSYS" in visitor.text("#warnings")
    visitor.go("/ui/jobs")
    visitor.find("td", "x86-64-v")
    service.delete("/projects/warned").expect(200, 204)
    visitor.forget()


def test_a_job_with_no_commit_is_on_the_front_page_and_outlasts_a_lost_service(visitor):
    with Service(workers=0) as new:
        job = new.enqueue(binary=Path("/bin/true"))
        new.enqueue(binary=Path("/bin/true"), project="early", commit="abcd", branch="topic")
        visitor.sign_in(new)
        visitor.choose("Branch", "topic")
        visitor.find(".benchmarks .badge", "Pending")
        visitor.go("/ui/")
        assert visitor.rows(".latest-jobs")[0][:3] == [str(job), "Queued", "default / true"]

        visitor.click(".latest-jobs a", "true")
        visitor.find(".notice", "Waiting for a worker")
        new.stop()
        visitor.find(".failure", "cannot be reached")
        new.start()
        new.post(f"/jobs/{job}/cancel").expect(200)
        visitor.find(".notice", "was canceled")
        assert not visitor.now(".failure")
        visitor.forget()
    assert all("Failed to load resource" in line for line in visitor.errors())


def test_the_quick_start_leads_from_its_link_to_the_line_that_regressed(visitor, link):
    visitor.driver.get(link)
    visitor.click(".benchmarks a", "encode")
    assert "Inline append_escaped" in visitor.text(".notice")
    visitor.click("a", "See why")
    assert "Regression" in visitor.text("#verdict")
    assert "append_escaped is now inlined into encode_order" in visitor.text("#verdict")
    assert visitor.rows("#suspects")[0][0].startswith("encode_order")
    assert visitor.rows("#inlining")[0][1:] == ["60 called", "60 inlined"]

    assert "encode_order" in visitor.rows("#pairs")[0][0]
    visitor.click("#pairs .opener")
    assert all(name in visitor.text(".paths") for name in ("inlined", "handle_order", "orders.c:"))

    visitor.click("#suspects a", "encode_order")
    line = int(visitor.rows(".detail")[0][0].removeprefix("orders.c:"))
    source = (ROOT / "deploy" / "demo" / "orders.c").read_text().splitlines()
    assert "append_escaped" in next(text for text in source[line::-1] if text[:1].isupper())

    visitor.forget()
    visitor.driver.get(link)
    assert "used before" in visitor.text(".refusal")
    assert visitor.refusals() == [401]


def test_the_demonstration_has_one_regression_and_is_filled_once(service, link):
    jobs = service.get("/jobs", project="demo").json["jobs"]
    assert {(job["benchmark"], job["suite"]["succeeded"]) for job in jobs} == {("orders", 2)}
    assert len(jobs) == len({job["commit"] for job in jobs})
    failing = {job["message"] for job in jobs
               if not service.get("/projects/demo/gate", commit=job["commit"]).json["passed"]}
    assert failing == {"Inline append_escaped to save a call for each field"}
    fill_demo(service)
    assert service.get("/jobs", project="demo").json["jobs"] == jobs


def test_a_token_signs_in_at_the_view_that_was_asked_for(visitor, service, step):
    visitor.open(comparison_of(step))
    visitor.field("Token").send_keys("wrong", Keys.ENTER)
    assert "unknown" in visitor.text(".refusal")
    assert visitor.refusals() == [401]
    visitor.field("Token").clear()
    visitor.field("Token").send_keys(service.token, Keys.ENTER)
    visitor.find("#verdict")
    assert visitor.run("return document.cookie + localStorage.length") == "0"
    visitor.click("button", "Sign out")
    visitor.find("h1", "Sign in")


def test_a_page_on_another_port_cannot_write_with_the_cookie(browser, service):
    class Page(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<form method=post action="{service.url}/projects">'
                             '<button name=name value=forged>Go</button></form>'.encode())

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Page) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        browser.driver.get(f"http://127.0.0.1:{other.server_port}/")
        browser.click("button")
        browser.find("body", "only from this service's own pages")
        other.shutdown()
    service.get("/projects/forged").expect(404)
    assert 403 in browser.refusals()


def test_the_front_page_and_the_trend_show_the_figures_of_the_api(browser, points):
    encode = next(row for row in browser.rows(".benchmarks") if row[0] == "encode")
    assert (encode[2], encode[4]) == (f"{points[-1]['value']:,}", "Pass")
    browser.open(TREND)
    assert [row[:2] for row in browser.rows("#commits")] == [
        [f"{point['commit'][:7]} {point['message']}", f"{point['value']:,}"]
        for point in reversed(points)]


def test_the_job_page_shows_the_figures_of_the_api(browser, service, step):
    profile = profile_of(service, step[1])
    browser.open(page_of(step[1]))
    shown = figures(browser)
    assert len(shown) == 9
    assert shown == pytest.approx({name: profile["stats"][name] for name in shown}, abs=0.005)
    for grain, histogram in profile["reuse"].items():
        browser.find(f"[data-grain={grain}] .chart").send_keys(Keys.RIGHT * 4)
        browser.find(f"[data-grain={grain}]", f"Distance 4–7: {histogram['bins'][3]:,} accesses")
    browser.find("[data-grain=line] .mark", "L1i: 32 KiB")
    browser.find("#miss-curve .chart").send_keys(Keys.RIGHT * 10)
    browser.find("#miss-curve", f"32 KiB: {profile['miss_curve'][9]['misses']:,} misses")

    browser.click(".tabs a", "Functions")
    assert [(row[0].split()[0], row[1]) for row in browser.rows("#functions")] == [
        (row["name"], f"{row['stats']['l1i.misses']:,}") for row in profile["functions"][:50]]

    browser.click(".tabs a", "Evictions")
    pair = profile["evictions"]["l1i"]["by_function"][2]
    name = f"{pair['incoming']} evicts {pair['evicted']}"
    browser.click(f".matrix [title='{name}: {pair['count']:,}']")
    browser.find("#pair h3", name)
    assert pair["incoming"] in browser.text(".path")
    # How many of the outer frames are folded away depends on the depth of libc's printf.
    assert "handle_orders" in browser.find(".path + .path").get_attribute("textContent")


def test_the_comparison_shows_the_figures_of_the_api(browser, service, step):
    answer = service.get("/compare", base=step[0], head=step[1], case="encode").json
    browser.open(comparison_of(step))
    shown = figures(browser)
    assert shown == {name: answer["stats"][name]["head"] for name in shown}
    assert [row[-1].replace("−", "-") for row in browser.rows("#functions")] == [
        f"{row['change']:+,}" for row in answer["functions"][:10]]
    assert browser.rows("#suspects")[0][1] == answer["suspects"][0]["description"]
    misses = answer["stats"]["l1i.misses"]
    browser.find(".flame-bar", f"{misses['base']:,} → {misses['head']:,}")
    browser.find("g[name=encode_order] rect[fill='var(--rise-3)']")
    assert len(browser.now("#reuse .base .curve")) == len(browser.now("#reuse .head .curve")) == 4
    browser.click("#flame button", "Base")
    browser.find("g[name=append_escaped]")


def test_a_point_shows_its_commit_and_opens_its_job_or_a_comparison(browser, points):
    browser.open(TREND)
    at_point(browser, 2, len(points)).perform()
    browser.find(".tooltip", points[2]["message"])
    at_point(browser, 5, len(points)).click().perform()
    browser.find(f".picked a[href='{page_of(points[5]['job'])}']")
    at_point(browser, 1, len(points)).click().perform()
    browser.find("#not-judged")
    assert browser.path == comparison_of([points[1]["job"], points[5]["job"]], CODE)
    browser.driver.back()
    browser.find(".u-over")
    browser.settle()
    browser.find(".trend-chart").send_keys(Keys.END, Keys.LEFT, Keys.ENTER, Keys.ENTER)
    browser.find(".trail", f"Job {points[-2]['job']}")
    assert browser.path == page_of(points[-2]["job"])


def test_a_trend_keeps_its_zoom_branches_and_statistic_in_its_address(browser, service, points):
    browser.open(TREND)
    at_point(browser, 1.5, len(points)).click_and_hold().perform()
    at_point(browser, 4.5, len(points)).release().perform()
    browser.find(".chart-bar", f"3 of {len(points)} commits")
    assert "pick" not in browser.path
    browser.open(browser.path)
    assert len(browser.rows("#commits")) == 3

    browser.choose("Overlay", "call-escaping")
    browser.find(".chip", "call-escaping")
    browser.choose("Statistic", "instructions")
    browser.click("button", "All")
    browser.open(browser.path)
    newest = service.get("/projects/demo/trend", benchmark="orders/encode", branch="call-escaping",
                         stat="instructions").json["points"][-1]
    assert browser.rows("#commits")[0][1] == f"{newest['value']:,}"
    assert len(browser.now(".chip")) == 2


def test_functions_are_sorted_and_searched_from_the_keyboard(browser, service, step):
    functions = profile_of(service, step[1])["functions"]
    browser.open(f"{page_of(step[1])}&tab=functions")
    browser.find("th button", "Instructions").send_keys(Keys.ENTER)
    browser.find("th[aria-sort=descending]", "Instructions")
    busiest = max(functions, key=lambda row: row["stats"]["instructions"])
    assert browser.rows("#functions")[0][0].split()[0] == busiest["name"]
    ActionChains(browser.driver).send_keys("/", "SIGN_ORD").perform()
    browser.find("h2", "1 function")
    browser.open(browser.path)
    assert browser.rows("#functions")[0][0].startswith("sign_order")

    browser.open(f"{page_of(step[1])}&tab=functions&function={functions[-1]['id']}")
    browser.find(".opener[aria-expanded=true]", functions[-1]["name"])


def test_the_flame_graph_zooms_by_click_and_key_and_can_be_shared(browser, service, step):
    browser.open(f"{page_of(step[1])}&tab=flame&find=_order")
    misses = profile_of(service, step[1])["stats"]["l1i.misses"]
    browser.find(".flame-bar", f"{misses:,} (100%)")
    browser.find("g[name=encode_order] rect[fill='var(--flame-match)']")
    browser.click("g[name=encode_order]")
    browser.find("button", "Reset zoom")
    browser.open(browser.path)
    patiently(lambda: not browser.now("g[name=sign_order]"))
    browser.find(".flame-graph").send_keys(Keys.UP)
    browser.find(".flame-bar", "handle_order")
    browser.find("g[name=sign_order]")


def test_every_download_is_there(browser, step):
    browser.open(page_of(step[1]))
    browser.click("summary", "Download")
    assert browser.run("return Promise.all(arguments[0].map(async (a) => (await fetch(a)).status))",
                       browser.now(".menu a")) == [200] * 7
    assert all(a.get_attribute("href").endswith("&case=encode") for a in browser.now(".menu a"))


def test_the_advice_is_that_of_the_api_and_leads_to_a_prediction(browser, service, step):
    advice = service.get(f"/jobs/{step[1]}/layout", case="encode").json["advice"]
    browser.open(page_of(step[1]))
    browser.click("a", "What to change")
    browser.find(".advice")
    assert [each.text for each in browser.now(".advice .summary")] == [
        each["summary"].replace("`", "") for each in advice]
    browser.click("button", "Rerun to get order files")
    browser.click(".tabs:not(:has([aria-current][href*=advice])) a", "Advice")
    browser.click("button", "Predict the order")
    browser.find("#predictions .delta")
    [prediction] = service.get(browser.path[3:].partition("?")[0] + "/layout",
                               case="encode").json["predictions"]
    predicted = prediction["stats"]["l1i.misses"]["predicted"]
    assert browser.rows("#predictions")[0][1].startswith(f"{predicted:,} ")
    assert len(browser.now("#predictions .caution")) == len(prediction["caveats"]) > 0
    assert "a new order changes L1i misses by" in browser.text("#orders")
    assert "The program" in browser.text("#orders h3")

    browser.click("#predictions a", "The proposed order")
    browser.find(".notice", "These figures are a prediction")
    browser.find("h1", "encode")
    browser.go("/ui/jobs")
    assert [tag.text for tag in browser.now("#jobs .tag")][:4] == [
        "prediction", "2 cases", "experiment", "2 cases"]


def test_a_dropped_program_is_watched_until_it_finishes(browser, service, marked):
    blocker = service.enqueue(binary=Path("/bin/sleep"), args="1000")
    browser.open("/ui/jobs")
    browser.run("""const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(arguments[0])], 'dropped'));
        document.body.dispatchEvent(new DragEvent('drop', {dataTransfer, bubbles: true}))""",
                list(marked.read_bytes()))
    browser.field("Arguments").send_keys("spin", Keys.ENTER)
    browser.find(".notice", "Waiting for a worker")
    # What was shown is noted in the page, so that a slow test misses nothing.
    browser.run("""window.seen = [];
        new MutationObserver(() => document.querySelector('.notice.busy') && seen.push(
            document.querySelector('[data-stat=instructions]')?.innerText ?? '0'))
        .observe(document.body, {subtree: true, childList: true, characterData: true})""")
    service.post(f"/jobs/{blocker}/cancel").expect(200)
    browser.find("#top-functions")
    job = service.job(browser.path.rpartition("/")[2])
    assert (job["benchmark"], job["args"]) == ("dropped", ["spin"])
    so_far = max(int(text.replace(",", "")) for text in browser.run("return seen"))
    assert 0 < so_far <= figures(browser)["instructions"] == job["stats"]["instructions"]


def test_a_runtime_or_an_image_is_sent_from_the_form(browser, service, scratch):
    def submitted():
        browser.field("Arguments").send_keys(Keys.ENTER)
        browser.find("#top-functions")
        return service.job(browser.path.rpartition("/")[2])

    app = shutil.copy("/bin/true", scratch / "app")
    browser.open("/ui/jobs")
    browser.field("Choose a file").send_keys(str(app))
    browser.click("summary", "Built on another system")
    subprocess.run(browser.text(".runtime pre"), shell=True, cwd=scratch, check=True)
    browser.field("Runtime").send_keys(str(scratch / "runtime.tgz"))
    assert submitted()["runtime"]["bytes"] == (scratch / "runtime.tgz").stat().st_size

    (scratch / "image.tar").write_bytes(oci_archive(with_libraries("/bin/true"), Cmd=["true"]))
    browser.open("/ui/jobs")
    browser.field("Choose a file").send_keys(str(scratch / "image.tar"))
    browser.choose("The archive is", "A container image")
    job = submitted()
    assert job["image"]["sha256"] == job["upload"]["sha256"]


def test_a_server_shows_its_stage_and_its_load(browser, service):
    browser.open("/ui/jobs")
    browser.field("Choose a file").send_keys("/usr/bin/redis-server")
    browser.click("summary", "More options")
    browser.field("Warm-up").send_keys("sleep 1000")
    browser.field("Load").send_keys("true", Keys.ENTER)
    assert "Nothing is counted" in browser.find(".notice", "Warming the server up").text
    browser.click("button", "Cancel")
    assert "Warm-up\nsleep 1000\nLoad\ntrue" in browser.text("dl")


def test_a_profile_says_that_it_left_regions_out(browser, service, marked):
    for args, expected in ("", 0), ("name regions", 1):
        browser.open(f"/ui/jobs/{service.run(binary=marked, args=args)['id']}?tab=threads")
        assert len(browser.now("#regions p", "more regions than a profile holds")) == expected


def test_a_job_is_canceled_and_rerun(browser, service):
    job = service.enqueue(binary=Path("/bin/sleep"), args="1000")
    browser.open("/ui/jobs")
    browser.find("#workers a", f"job {job}")
    browser.click("#jobs button", "Cancel")
    patiently(lambda: browser.rows("#jobs")[0][1:3] == [str(job), "Canceled"])
    browser.click("#jobs button", "Rerun")
    browser.click("button", "Start the rerun")
    browser.find(".facts", f"rerun of job {job}")
    browser.click("button", "Cancel")
    browser.find(".notice", "was canceled")


def test_failures_say_why(browser, service):
    job = service.submit(wait=100, binary=Path("/bin/ls"), args="/absent").json
    browser.open(f"/ui/jobs/{job['id']}")
    assert job["error"]["detail"].replace("`", "") in browser.text(".notice.bad")
    assert "No such file" in browser.text(".log")
    browser.open("/ui/nowhere")
    browser.find(".empty", "no such page")
    browser.open("/ui/jobs/999999")
    assert "no job 999999" in browser.text(".failure")
    browser.open("/ui/jobs")
    browser.field("Choose a file").send_keys(str(ROOT / "LICENSE"))
    browser.click("button", "Profile")
    assert "“LICENSE” is not an ELF file" in browser.text(".refusal")
    assert browser.refusals() == [404, 400]


def test_a_regression_is_accepted_marked_and_revoked(browser, service, template):
    project = Project(service, template)
    jobs = project.add("a", 10_000), project.add("b", 20_000, ["a"])
    browser.open(comparison_of(jobs, case=None))
    browser.click("button", "Accept…")
    browser.field("Why is it worth it?").send_keys("A new feature", Keys.ENTER)
    browser.find("#verdict .badge", "Accepted")
    assert project.verdict("b") == (200, "pass")
    browser.click(".trail a", "bench")
    browser.find("#steps", "Accepted by admin: A new feature")
    browser.open(f"/ui/settings?project={project.name}")
    browser.click("#acceptances button", "Revoke")
    browser.find("#acceptances", "Revoked")
    assert project.verdict("b") == (409, "regression")


def test_tokens_are_made_and_revoked_and_a_project_made_public(browser, service, template):
    project = Project(service, template)
    project.add("a", 10_000)
    browser.open(f"/ui/settings?project={project.name}")
    browser.field("Name").send_keys("ci", Keys.ENTER)
    holder = service.using(browser.text("#tokens pre"))
    assert holder.get("/whoami").json.items() >= {"scope": "submit", "name": "ci"}.items()
    browser.click("#tokens button", "Revoke")
    browser.driver.switch_to.alert.accept()
    browser.find("#tokens", "Revoked")
    holder.get("/whoami").expect(401)

    browser.field("Public").click()
    browser.click("#general button", "Save")
    patiently(lambda: service.get(project.path).json["public"])
    browser.click("button", "Sign out")
    browser.find("a", "Sign in")
    browser.find(".benchmarks")
    assert [each.text for each in browser.now("h2")] == [project.name]
    browser.click("a", "Settings")
    browser.find("#rules td")
    assert not browser.now("main button")
    service.delete(project.path).expect(204)


def test_names_from_users_and_binaries_stay_text(browser, service, marked):
    names = {"project": "<b>p", "benchmark": "v<int>|x a/b 測定", "branch": "fix/a+b#1%20"}
    job = service.run(binary=marked, commit="abcd", message="<b>why</b>", **names)["id"]
    browser.open(f"/ui/jobs/{job}")
    browser.click(".trail a", names["benchmark"])
    browser.find("h1", names["benchmark"])
    browser.find(".chip", names["branch"])
    trend, page = f"/ui/trend?{urlencode(names, quote_via=quote)}", f"/ui/jobs/{job}?tab="
    for path, text in [(trend, "why"), ("/ui/jobs", "why"), (page + "log", "output"),
                       (page + "threads", "region"), (page + "functions&q=tagged", "tagged"),
                       (page + "flame&find=tagged&cost=l1i.misses", "why")]:
        browser.go(path)
        browser.find("main", f"<b>{text}</b>")
        assert not browser.now("b")
    browser.open(page + "threads&thread=1")
    assert len(browser.now(".detail .chart")) == 4


@pytest.mark.parametrize("theme, width", [("light", 400), ("dark", 1280)])
def test_every_view_fits_and_loads_only_from_the_service(browser, service, step, theme, width):
    [judgement] = service.get(f"/jobs/{step[1]}/judgements", case="encode").json["judgements"]
    browser.emulate(width=width, theme=theme)
    job = page_of(step[1])
    for path in ["/ui/", TREND, comparison_of(step), "/ui/jobs", "/ui/settings", job,
                 comparison_of(step[::-1]), f"/ui/judgement?project=demo&id={judgement['id']}",
                 "/ui/suite?project=demo&suite=orders", f"/ui/jobs/{step[1]}",
                 f"/ui/jobs/{step[1]}?tab=threads", comparison_of(step, case=None),
                 *(f"{job}&tab={tab}" for tab in TABS)]:
        browser.go(path)
        assert not browser.now(".failure"), path
        assert browser.run("""return [document.documentElement.scrollWidth,
            document.documentElement.dataset.theme,
            performance.getEntriesByType('resource').every(
                ({name}) => name.startsWith(location.origin))]""") == [width, theme, True], path


def test_the_chosen_theme_outlasts_the_page(browser):
    browser.click(".theme")
    browser.open("/ui/jobs")
    assert browser.run("return getComputedStyle(document.documentElement).colorScheme") == "dark"


def test_terms_are_explained_from_the_catalogue(browser, service, step):
    catalogue = {each["name"]: each["description"] for each in service.get("/stats").json["stats"]}
    browser.open(page_of(step[1]))
    assert all(catalogue[name] in browser.text("main") for name in figures(browser))
    browser.find(f"th [title={json.dumps(catalogue['l1i.misses'])}]")
