"""The installed tree, moved to another prefix, with the checkout out of sight."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.service import Service
from support.tree import BIN, PREFIX, ROOT

PROGRAMS = ["fetchline", "fetchline-collect", "fetchline-server", "fetchline-worker"]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """In a folder that only its owner can enter, with a space in its name."""
    return shutil.copytree(PREFIX, tmp_path_factory.mktemp("private") / "moved tree", symlinks=True)


def without_checkout():
    """A launcher that covers the checkout with an empty folder, for its command alone."""
    user = ["--user", "--map-current-user", "--keep-caps"] if os.geteuid() else []
    script = 'cd / && mount -t tmpfs none "$0" && exec setpriv --ambient-caps=-all "$@"'
    return ["unshare", *user, "--mount", "sh", "-c", script, ROOT]


def test_checkout_is_really_out_of_sight():
    assert subprocess.check_output([*without_checkout(), "ls", "-A", ROOT]) == b""


@pytest.mark.parametrize("name", PROGRAMS)
def test_program_has_help_a_version_and_a_man_page(prefix, name):
    def output(flag):
        return subprocess.check_output([*without_checkout(), prefix / "bin" / name, flag],
                                       text=True)

    assert name in output("--help")
    assert output("--version").startswith(f"{name} 0.")
    assert (prefix / "share/man/man1" / f"{name}.1").is_file()


@pytest.mark.parametrize("name", PROGRAMS)
def test_man_page_has_every_flag_of_the_help(name):
    def flags(text):
        return set(re.findall(r"--[a-z][a-z0-9-]*", text))

    helped = flags(subprocess.check_output([BIN / name, "--help"], text=True))
    page = (PREFIX / "share/man/man1" / f"{name}.1").read_text().replace("\\-", "-")
    assert helped - flags(page) == set()


def test_service_profiles_a_program_and_serves_the_dashboard(prefix):
    class Moved(Service):
        def command(self):
            return [word.replace(str(BIN), str(prefix / "bin")) for word in super().command()]

    with Moved(launcher=without_checkout()) as service:
        assert service.run(binary=Path("/usr/bin/true"))["stats"]["instructions"] > 0
        assert "<script" in service.get("/ui/").expect(200).text
        assert service.get("/fetchline").expect(200).text.startswith("#!/bin/sh")
