"""The worker's AppArmor profile: read by the real parser, and installed on a simulated host."""

import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from support.tree import AS_ROOT, BIN, BUILD, PREFIX, ROOT

INSTALL = PREFIX / "share/fetchline/apparmor/install-profile"
PARSER = "/sbin/apparmor_parser"


@pytest.fixture
def profiles(tmp_path):
    (tmp_path / "apparmor.d").mkdir()
    return tmp_path / "apparmor.d"


def restricted(profiles, *command):
    return subprocess.run([*AS_ROOT, ROOT / "tests/deploy/restricted-host", profiles, *command],
                          capture_output=True, text=True)


def compiled_names(profile):
    """Debian 12's parser is older than the rule userns, and checks all the rest."""
    if not Path("/etc/apparmor.d/abi/4.0").exists():
        profile = profile.replace("abi/4.0", "abi/3.0").replace("userns,", "")
    parser = [PARSER, "--skip-kernel-load", "--skip-cache"]
    subprocess.run(parser, input=profile, text=True, check=True)
    return subprocess.check_output([*parser, "--names"], input=profile, text=True).split()


def test_the_packaged_worker_gets_the_shipped_profile(profiles):
    assert restricted(profiles, INSTALL).returncode == 0
    shipped = (ROOT / "deploy/apparmor/fetchline-worker").read_text()
    assert (profiles / "loaded").read_text() == shipped
    assert (profiles / "fetchline-worker").read_text() == shipped
    assert "\n  userns,\n" in shipped and compiled_names(shipped) == ["fetchline-worker"]


def test_the_workers_check_names_the_cause_and_a_command_that_cures_it(profiles, tmp_path):
    worker = shutil.copytree(PREFIX, tmp_path / "it's here") / "bin/fetchline-worker"
    check = restricted(profiles, worker, "--check")
    assert check.returncode == 1
    assert "kernel.apparmor_restrict_unprivileged_userns is 1" in check.stdout

    cure = re.search(r"run: sudo (.*)", check.stdout).group(1)
    cured = restricted(profiles, "sh", "-c", cure)
    assert cured.returncode == 0, cured.stderr
    profile = (profiles / "loaded").read_text()
    [name] = compiled_names(profile)
    assert f'profile {name} "{worker}" ' in profile and name != "fetchline-worker"
    assert (profiles / name).read_text() == profile


def test_quickstart_installs_the_profile_and_goes_on(profiles, scratch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = restricted(
            profiles, "setpriv", f"--reuid={BUILD.stat().st_uid}", "--reset-env",
            ROOT / "deploy/quickstart", "--build", BUILD, "--data", scratch / "data", "--listen",
            f"127.0.0.1:{taken.getsockname()[1]}")
    assert "was profiled in the sandbox" in result.stdout, result.stderr
    assert f'"{BIN}/fetchline-worker"' in (profiles / "loaded").read_text()


@pytest.mark.parametrize("path", ["/opt/**", '/a" {} profile b "/c', "/a\nb", "/@{HOME}", "/a|b"])
def test_a_path_that_would_be_read_as_a_pattern_or_a_rule_is_refused(profiles, path):
    result = restricted(profiles, INSTALL, path)
    assert result.returncode == 1 and "a profile cannot name" in result.stderr
    assert not list(profiles.iterdir())


def test_a_host_without_the_restriction_is_left_alone(profiles):
    result = restricted(profiles, "sh", "-c", 'echo 0 >"$1" && "$0"', INSTALL,
                        "/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
    assert result.returncode == 0 and "needs no profile" in result.stdout
    assert not list(profiles.iterdir())
