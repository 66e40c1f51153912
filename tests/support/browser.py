"""Headless Chromium, and the demonstration project for it to look at."""

import os
import re
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import Keys
from selenium.webdriver.chrome.service import Service as Driver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from support.service import until
from support.tree import ROOT

PATIENCE = 90  # seconds
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--disable-dev-shm-usage", "--hide-scrollbars", "--disable-smooth-scrolling",
         "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,BackForwardCache",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

# The elements that match a selector, are shown, and hold some text.
FIND = """return [...document.querySelectorAll(arguments[0])].filter(
    (each) => each.getClientRects().length && each.textContent.includes(arguments[1]))"""


def fill_demo(service):
    """Runs the quick start's script, waits for its jobs, and returns the link that it printed."""
    output = subprocess.check_output(
        [ROOT / "deploy" / "demo" / "fill"], text=True,
        env={**os.environ, "FETCHLINE_URL": service.url, "FETCHLINE_TOKEN": service.token})
    for job in service.get("/jobs", project="demo").json["jobs"]:
        assert service.wait(job["id"])["state"] == "succeeded"
    return re.search(r"http\S+", output).group()


def patiently(attempt):
    """Polls until the attempt gives something true. The page may redraw under it."""
    def once():
        try:
            return attempt()
        except StaleElementReferenceException:
            return None
    return until(once, PATIENCE)


class Browser:
    """A window on the service at `url`. Whatever looks for an element waits for it."""

    def __init__(self, url):
        self.url = url
        with ExitStack() as self.cleanup:
            self.downloads = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory()))
            self.driver = self.start()
            self.driver.set_script_timeout(PATIENCE)
            self.emulate()
            self.cleanup = self.cleanup.pop_all()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cleanup.close()

    def start(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        options.set_capability("acceptInsecureCerts", self.url.startswith("https:"))
        options.add_experimental_option("prefs",
                                        {"download.default_directory": str(self.downloads)})
        driver = webdriver.Chrome(service=Driver(shutil.which("chromedriver")), options=options)
        self.cleanup.callback(driver.quit)
        return driver

    def emulate(self, width=1280, height=900, theme="light"):
        """Sets the size of the window, and the system's theme."""
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": theme},
                         {"name": "prefers-reduced-motion", "value": "reduce"}]})

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def open(self, path):
        self.driver.get(path if "://" in path else self.url + path)
        self.settle()

    def go(self, path):
        """Changes the view as the Back button does, which is quicker than loading the page."""
        self.run("history.pushState(null, '', arguments[0]); dispatchEvent(new Event('popstate'))",
                 path)
        self.settle()

    def settle(self):
        """Waits until nothing is loading, and the charts have had their frames to draw."""
        self.find("main > :not(.loading)")
        patiently(lambda: not self.now(".loading"))
        self.run("return (async () => { for (let frames = 4; frames--;)"
                 " await new Promise(requestAnimationFrame) })()")

    @property
    def path(self):
        return self.driver.current_url.removeprefix(self.url)

    def sign_in(self, service):
        self.driver.get(service.post("/session/links").expect(201).json["url"])
        self.find("button", "Sign out")

    def forget(self):
        """Drops the session, and the chosen theme."""
        self.driver.get(f"{self.url}/ui/assets/licenses.txt")
        self.driver.delete_all_cookies()
        self.run("localStorage.clear()")

    def now(self, selector, text=""):
        return self.run(FIND, selector, text)

    def find(self, selector, text=""):
        return patiently(lambda: self.now(selector, text))[0]

    def text(self, selector):
        return patiently(lambda: self.find(selector).text)

    def rows(self, within):
        """The text of each cell of each row of the first table there."""
        return patiently(lambda: self.run(
            "return [...arguments[0].rows].map((row) => [...row.cells].map("
            "(cell) => cell.innerText.replace(/\\s+/g, ' ').trim()))",
            self.find(f"{within} tbody")))

    def click(self, selector, text=""):
        patiently(lambda: self.find(selector, text).click() or True)

    def field(self, label):
        return self.find("label", label).find_element(By.CSS_SELECTOR, "input, select")

    def retype(self, label, *keys):
        field = self.field(label)
        field.send_keys(Keys.CONTROL, "a")
        field.send_keys(Keys.DELETE, *keys)

    def downloaded(self, name):
        """The contents of a file that the page saves."""
        file = self.downloads / name
        return patiently(lambda: file.exists() and file.read_bytes())

    def choose(self, label, value):
        Select(self.field(label)).select_by_visible_text(value)

    def errors(self):
        """The console's warnings and errors since the last call. The dashboard names its icon, so
        a look for favicon.ico comes from some other page, at a time of the browser's choosing."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["level"] in ("WARNING", "SEVERE")
                and "/favicon.ico" not in entry["message"]]

    def refusals(self):
        """The statuses of the requests that failed since the last call, which the console notes."""
        return [int(line.partition("status of ")[2][:3]) for line in self.errors()]
