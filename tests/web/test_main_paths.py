"""The main paths through the dashboard in Firefox, and over HTTPS behind nginx."""

import uuid
from contextlib import ExitStack

import pytest
from selenium.webdriver import Keys

from support.browser import Browser, patiently
from support.firefox import Firefox
from support.history import hash_of
from support.proxy import reverse_proxy
from support.service import Service
from support.web_app import build_app, send_history


@pytest.fixture(scope="module")
def service():
    with Service("--max-upload", "16M") as running:
        yield running


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    return build_app(folder / "before"), build_app(folder / "after", "-DWORSE")


@pytest.fixture(scope="module", params=["firefox", "https"])
def window(request, service, tmp_path_factory):
    with ExitStack() as stack:
        if request.param == "firefox":
            yield stack.enter_context(Firefox(service.url))
        else:
            url = stack.enter_context(reverse_proxy(service, tmp_path_factory.mktemp("nginx")))
            yield stack.enter_context(Browser(url))


@pytest.fixture
def project():
    return uuid.uuid4().hex


@pytest.fixture
def browser(visitor, service, project):
    """Signed in with the token of a project of its own."""
    visitor.open("/ui/")
    visitor.field("Token").send_keys(service.new_token("admin", project), Keys.ENTER)
    visitor.find("button", "Sign out")
    [cookie] = visitor.driver.get_cookies()
    assert cookie["secure"] == visitor.url.startswith("https:")
    return visitor


def test_a_regression_is_followed_to_its_line_and_accepted(browser, service, builds, project):
    send_history(service, project, *builds)
    browser.go(f"/ui/trend?project={project}")
    browser.find(".u-over")
    assert "Grow the left step" in browser.rows("#commits")[0][0]
    browser.go(f"/ui/?project={project}")
    browser.click(".benchmarks .verdict-link")
    assert "left.c:" in browser.rows("#suspects")[0][0]
    browser.find(".flame-graph g[name=step]")
    browser.click("#suspects a", "step")
    assert browser.rows("#callers")[0][0].startswith("left")
    assert len(browser.rows("#function-trend")) == 2

    browser.driver.back()
    browser.click("button", "Accept…")
    browser.field("Why is it worth it?").send_keys("A new feature", Keys.ENTER)
    browser.find("#verdict .badge", "Accepted")
    assert service.get(f"/projects/{project}/gate", commit=hash_of("b")).json["passed"]

    browser.go(f"/ui/settings?project={project}")
    browser.field("Public").click()
    browser.click("#general button", "Save")
    patiently(lambda: service.get(f"/projects/{project}").json["public"])
    service.delete(f"/projects/{project}").expect(204)


def test_a_program_is_uploaded_watched_rerun_and_downloaded(browser, service, builds, scratch):
    program = scratch / "app"
    program.write_bytes(builds[1].read_bytes() + bytes(2 << 20))  # past nginx's default limit
    browser.click("nav a", "Jobs")
    browser.field("Choose a file").send_keys(str(program))
    browser.field("Arguments").send_keys("spin", Keys.ENTER)
    browser.find("#live-pairs td", "step")
    browser.click("button", "Cancel")

    browser.click("button", "Rerun")
    browser.retype("Arguments", "")
    browser.retype("L1i cache", "64K,16", Keys.ENTER)
    browser.find("#top-functions")
    job = service.job(browser.path.rpartition("/")[2])
    assert (job["args"], job["options"]["l1i"]) == ([], "65536,16")
    for tab, drawn in [("Functions", "#functions td"), ("Flame graph", "g[name=main]"),
                       ("Evictions", ".matrix, .empty"), ("Advice", ".advice li")]:
        browser.click(".tabs a", tab)
        browser.find(drawn)
    browser.click("summary", "Download")
    browser.click(".menu a", "folded")
    assert browser.downloaded(f"job-{job['id']}.folded") == service.get(
        f"/jobs/{job['id']}/profile", format="folded").body
    browser.click("button", "Sign out")
    browser.find("h1", "Sign in")


def test_a_large_upload_that_is_refused_at_once_says_why(browser, service, builds, scratch):
    with open(scratch / "app", "wb") as program:
        program.write(builds[0].read_bytes())
        program.truncate(100 << 20)  # so large that the server hangs up without reading it
    browser.click("nav a", "Jobs")
    browser.field("Choose a file").send_keys(program.name)
    browser.click("button", "Profile")
    browser.find(".refusal", "limit")
    service.sql("DELETE FROM sessions")
    browser.click("button", "Profile")
    browser.find(".refusal", "You are not signed in")
    browser.find(".session-ended")
    assert all("/jobs" in error or "401" in error for error in browser.errors())


def test_a_file_that_was_rebuilt_is_not_sent(browser, service, builds, scratch, project):
    program = scratch / "app"
    program.write_bytes(builds[0].read_bytes())
    browser.click("nav a", "Jobs")
    browser.field("Choose a file").send_keys(str(program))
    browser.field("Benchmark").send_keys("kept")
    program.unlink()
    program.write_bytes(builds[1].read_bytes())
    browser.click("button", "Profile")
    assert "“app” has changed or gone since it was chosen" in browser.text(".refusal")
    browser.field("Choose a file").send_keys(str(program))
    patiently(lambda: not browser.now(".refusal"))
    browser.click("button", "Profile")
    browser.find("#top-functions")
    [job] = service.get("/jobs", project=project).json["jobs"]
    assert (job["benchmark"], job["upload"]["bytes"]) == ("kept", program.stat().st_size)
