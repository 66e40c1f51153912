"""The dashboard's linter, types and unit tests, and what its build gives."""

import gzip
import json
import shutil
import subprocess

import pytest

from support.tree import PREFIX, ROOT

WEB = ROOT / "web"
INSTALLED = PREFIX / "share" / "fetchline" / "web"


def npm(*arguments):
    result = subprocess.run(["npm", *arguments], cwd=WEB, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def packages():
    npm("ci", "--prefer-offline", "--no-audit", "--no-fund")


def test_the_linter_and_formatter_find_nothing(packages):
    npm("run", "lint")


def test_the_types_are_sound(packages):
    npm("run", "types")


def test_the_types_fail_wherever_the_document_and_the_dashboard_disagree(packages, tmp_path):
    copy = tmp_path / "web"
    shutil.copytree(WEB, copy, ignore=shutil.ignore_patterns("node_modules"))
    (copy / "node_modules").symlink_to(WEB / "node_modules")
    document = json.loads((ROOT / "server" / "openapi.json").read_text())
    schemas = document["components"]["schemas"]
    del schemas["Profile"]["properties"]["miss_curve"]
    del schemas["Progress"]["properties"]["run"]
    schemas["JobState"]["enum"].append("paused")
    schemas["RulesChange"]["required"].append("inherit")
    (tmp_path / "server").mkdir()
    (tmp_path / "server" / "openapi.json").write_text(json.dumps(document))
    result = subprocess.run(["npm", "run", "types"], cwd=copy, capture_output=True, text=True)
    assert result.returncode != 0
    for complaint in "'miss_curve'", "job/live.tsx", "'paused'", "lib/rules.ts":
        assert complaint in result.stdout


def test_the_unit_tests_pass(packages):
    assert "flame graph" in npm("test")


def test_the_scripts_are_under_150_kb_gzipped():
    sizes = [len(gzip.compress(path.read_bytes())) for path in INSTALLED.glob("*.js")]
    assert 0 < sum(sizes) < 150_000


def test_every_bundled_library_has_its_licence_installed():
    notices = (INSTALLED / "licenses.txt").read_text()
    for name in json.loads((WEB / "package.json").read_text())["dependencies"]:
        assert (f"== {name} ==" in notices) == (name != "esbuild")


def test_the_lock_file_pins_contents_and_names_no_registry():
    locked = json.loads((WEB / "package-lock.json").read_text())["packages"]
    assert all("integrity" in entry and "resolved" not in entry
               for path, entry in locked.items() if path)
