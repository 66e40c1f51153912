"""The room that the service has left, and a project's quota, in Chromium."""

import pytest
from selenium.webdriver import Keys

from support.service import Client, Service, until
from support.storage import MIB, add, noise


@pytest.fixture(scope="module")
def service():
    with Service("--max-database", "32M", workers=0) as running:
        yield running


def test_an_operator_sets_a_quota_that_the_project_s_admin_only_sees(browser, service):
    add(service, noise(1, 2), "shop")
    browser.go("/ui/settings?project=shop")
    browser.find("#storage", "Its uploads take 2 MiB, and it has no quota.")
    browser.retype("Quota", "plenty", Keys.ENTER)
    browser.find("#storage .refusal", "must be a size")
    browser.refusals()
    browser.retype("Quota", "5 mb", Keys.ENTER)
    browser.find("#storage", "take 2 MiB of a quota of 5 MiB, so 3 MiB is left.")
    assert service.get("/projects/shop").json["quota"] == 5 * MIB

    browser.forget()
    browser.sign_in(Client(service.url, service.new_token("admin", "shop")))
    browser.go("/ui/settings?project=shop")
    assert "Set quota" not in browser.find("#storage", "a quota of 5 MiB").text


def test_the_jobs_page_says_when_uploads_are_refused(browser, service):
    browser.go("/ui/jobs")
    browser.find("#room.quiet", "The database takes about 16 MiB. About 16 MiB is left")
    add(service, noise(2, 15), "big")
    until(lambda: service.get("/healthz").json["storage"]["state"] == "full")
    browser.open("/ui/jobs")
    assert "Almost nothing is left" in browser.find("#room.bad", "Uploads are refused.").text
