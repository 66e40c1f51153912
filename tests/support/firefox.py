"""Debian's Firefox under Selenium. Debian has no geckodriver, so this speaks Marionette, the
protocol that Firefox itself has for WebDriver's commands."""

import json
import os
import socket
import subprocess
import tempfile
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.remote.file_detector import UselessFileDetector

from support.browser import PATIENCE, Browser
from support.service import until

# Selenium's names for commands, and Marionette's.
COMMANDS = {
    "newSession": "NewSession", "get": "Navigate", "getCurrentUrl": "GetCurrentURL",
    "goBack": "Back", "setTimeouts": "SetTimeouts", "setWindowRect": "SetWindowRect",
    "w3cExecuteScript": "ExecuteScript", "actions": "PerformActions",
    "getCookies": "GetCookies", "deleteAllCookies": "DeleteAllCookies",
    "findChildElement": "FindElement", "findChildElements": "FindElements",
    "clickElement": "ElementClick", "sendKeysToElement": "ElementSendKeys",
    "clearElement": "ElementClear", "getElementText": "GetElementText",
    "getElementTagName": "GetElementTagName", "getElementAttribute": "GetElementAttribute",
    "getElementProperty": "GetElementProperty", "getElementRect": "GetElementRect",
    "getElementValueOfCssProperty": "GetElementCSSValue",
    "isElementSelected": "IsElementSelected", "isElementEnabled": "IsElementEnabled",
    "w3cAcceptAlert": "AcceptAlert", "w3cGetAlertText": "GetAlertText",
    "screenshot": "TakeScreenshot",
}

# Takes the errors of the pages at an address out of the console.
CONSOLE = """const errors = Services.console.getMessageArray().filter((each) =>
    each instanceof Ci.nsIScriptError && !(each.flags & (each.warningFlag | each.infoFlag)) &&
    each.sourceName.startsWith(arguments[0]));
Services.console.reset();
return errors.map((each) => each.errorMessage)"""


class Marionette:
    """Stands where Selenium has its connection to a driver."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), 2 * PATIENCE)
        self.stream = self.socket.makefile("rb")
        self.receive()

    def receive(self):
        length = b""
        while (byte := self.stream.read(1)) != b":":
            assert byte, "Firefox has gone"
            length += byte
        return json.loads(self.stream.read(int(length)))

    def call(self, name, parameters):
        """The error and the result, of which one is None."""
        message = json.dumps([0, 1, name, parameters]).encode()
        self.socket.sendall(b"%d:%s" % (len(message), message))
        return self.receive()[2:]

    def execute(self, command, parameters):
        parameters = {name: value for name, value in parameters.items() if name != "sessionId"}
        if command == "newSession":
            parameters = {"acceptInsecureCerts": True}
        text = parameters.get("text", "")
        if len(text) > 1 and text.endswith(Keys.ENTER):
            # Marionette types within one task, which gives a page no time to redraw in between.
            self.execute(command, {**parameters, "text": text[:-1]})
            parameters["text"] = Keys.ENTER
        if command.startswith("findChild"):
            parameters = {**parameters, "element": parameters["id"]}
        error, result = self.call(f"WebDriver:{COMMANDS[command]}", parameters)
        if error:
            return {"status": error["error"], "value": error}
        return result if isinstance(result, dict) and "value" in result else {"value": result}

    def close(self):
        self.stream.close()
        self.socket.close()


class Firefox(Browser):
    def start(self):
        folder = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="fl-")))
        # It resolves no name, so that it reaches only the addresses that a test gives it.
        preferences = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0,
                       "browser.download.folderList": 2,
                       "browser.download.dir": str(self.downloads),
                       "browser.download.alwaysOpenPanel": False,
                       "dom.ipc.processPrelaunch.enabled": False}
        (folder / "user.js").write_text("".join(
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
            for name, value in preferences.items()))
        process = subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", folder],
            env={"PATH": os.environ["PATH"], "HOME": str(folder),
                 "MOZ_REMOTE_ALLOW_SYSTEM_ACCESS": "1"},
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.cleanup.callback(process.wait, PATIENCE)
        self.cleanup.callback(process.terminate)

        def port():
            assert process.poll() is None, "Firefox did not start"
            file = folder / "MarionetteActivePort"
            return file.exists() and file.read_text()

        self.marionette = Marionette(int(until(port)))
        self.cleanup.callback(self.marionette.close)
        return webdriver.Remote(self.marionette, options=webdriver.FirefoxOptions(),
                                file_detector=UselessFileDetector())

    def emulate(self, width=1280, height=900):
        self.driver.set_window_rect(width=width, height=height)

    def errors(self):
        self.marionette.call("Marionette:SetContext", {"value": "chrome"})
        try:
            return self.run(CONSOLE, self.url)
        finally:
            self.marionette.call("Marionette:SetContext", {"value": "content"})
