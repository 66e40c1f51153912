"""The Debian package, built from the tests' tree and really installed."""

import json
import subprocess

import pytest

from support.tree import AS_ROOT, PREFIX, ROOT


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return subprocess.check_output(
        [ROOT / "deploy/debian/build-package", "--from", PREFIX, tmp_path_factory.mktemp("deb")],
        text=True).strip()


@pytest.fixture(scope="module")
def installed(package, tmp_path_factory):
    result = subprocess.run(
        [*AS_ROOT, ROOT / "tests/deploy/try-package", package, ROOT,
         tmp_path_factory.mktemp("layers")], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "Unknown key" not in result.stderr and "Failed to parse" not in result.stderr
    return dict(line.split("=", 1) for line in result.stdout.splitlines())


def test_package_holds_the_manual_and_names_what_it_needs(package):
    listing = subprocess.check_output(["dpkg-deb", "--contents", package], text=True)
    depends = subprocess.check_output(["dpkg-deb", "--field", package, "Depends"], text=True)
    for name in ("fetchline", "fetchline-collect", "fetchline-server", "fetchline-worker"):
        assert f"./usr/share/man/man1/{name}.1.gz\n" in listing
    for page in (ROOT / "docs").iterdir():
        assert f"./usr/share/doc/fetchline/{page.name}\n" in listing
    for name in ("bubblewrap", "postgresql-", "libseccomp2", "libmicrohttpd12", "libarchive13"):
        assert name in depends


def test_installed_package_profiles_a_program_and_serves_the_dashboard(installed):
    job = json.loads(installed["job"])
    assert job["state"] == "succeeded" and job["stats"]["instructions"] > 0
    assert "<script" in installed["dashboard"]


def test_units_run_server_and_worker_as_different_users(installed):
    assert installed["enabled"] == "enabled enabled"
    assert (installed["server_user"], installed["worker_user"]) == ("fetchline", "fetchline-worker")
    assert installed["worker_reads"] == ""


def test_apparmor_profile_comes_and_goes_with_the_package_where_it_is_needed(installed):
    assert (installed["profiles"], installed["profiles_left"]) == ("fetchline-worker loaded", "")


def test_purge_leaves_only_the_history(installed):
    assert installed["left_by_purge"] == "/var/lib/fetchline"
