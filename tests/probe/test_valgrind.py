"""What the build requires of Valgrind, tried on an altered copy of it under another prefix."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from support.probe import COLLECT, ENGINE_LIBRARY, collect
from support.tree import AS_ROOT, BUILD, PREFIX, ROOT

PRELOAD = Path(ENGINE_LIBRARY).name
ARCHIVES = Path(subprocess.check_output(["pkg-config", "--variable=libdir", "valgrind"],
                                        text=True).strip()) / "valgrind"
CORE = "libcoregrind-amd64-linux.a"


class Valgrind:
    """Version 3.99.0, with its preload library among its archives, as in some distributions."""

    def __init__(self, folder):
        self.build, self.archives = folder / "build", folder / "lib64/valgrind"
        self.archives.mkdir(parents=True)
        for file in [*ARCHIVES.glob("*-amd64-linux.a"), PREFIX / "libexec/fetchline" / PRELOAD]:
            (self.archives / file.name).symlink_to(file)
        text = Path(subprocess.check_output(["pkg-config", "--path", "valgrind"],
                                            text=True).strip()).read_text()
        for start, value in [("prefix=", folder), ("libdir=", folder / "lib64"),
                             ("includedir=", "/usr/include/valgrind"), ("Version: ", "3.99.0")]:
            text = re.sub(f"(?m)^{start}.*", f"{start}{value}", text)
        (folder / "valgrind.pc").write_text(text)
        self.environment = {**os.environ, "PKG_CONFIG_PATH": str(folder)}

    def run(self, *command):
        return subprocess.run(command, env=self.environment, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True)

    def configure(self, *options):
        return self.run("meson", "setup", self.build, ROOT, "-Dweb=false", "-Ddebug=false",
                        *options)


def test_an_untested_version_is_refused_with_the_way_to_go_on(tmp_path):
    result = Valgrind(tmp_path).configure()
    assert result.returncode != 0
    assert "not been tested with Valgrind 3.99.0, only with 3.19.0 and 3.24.0" in result.stdout
    assert "-Duntested_valgrind=true" in result.stdout


def test_a_missing_preload_library_is_refused(tmp_path):
    valgrind = Valgrind(tmp_path)
    (valgrind.archives / PRELOAD).unlink()
    result = valgrind.configure("-Duntested_valgrind=true")
    assert result.returncode != 0
    assert f"Valgrind has no {PRELOAD} in any of {tmp_path}/libexec/valgrind" in result.stdout


def test_another_valgrind_builds_when_asked_for_until_it_renames_a_function(tmp_path):
    valgrind = Valgrind(tmp_path)
    configured = valgrind.configure("-Duntested_valgrind=true")
    assert configured.returncode == 0, configured.stdout
    assert "WARNING: Fetchline has not been tested with Valgrind 3.99.0" in configured.stdout
    ninja = ["ninja", "-C", valgrind.build, "collector/probe/wrapped.txt",
             f"collector/probe/{PRELOAD}"]
    built = valgrind.run(*ninja)
    assert built.returncode == 0, built.stdout
    assert (valgrind.build / "collector/probe" / PRELOAD).read_bytes() == (
        valgrind.archives / PRELOAD).read_bytes()

    (valgrind.archives / CORE).unlink()
    subprocess.run(["objcopy", "--redefine-sym=vgPlain_di_notify_mmap=vgPlain_di_notify_map",
                    ARCHIVES / CORE, valgrind.archives / CORE], check=True)
    built = valgrind.run(*ninja)
    assert built.returncode != 0
    assert "replace vgPlain_di_notify_mmap: this Valgrind has no such function" in built.stdout


@pytest.mark.parametrize("added, removed, complaint", [
    (["vgPlain_no_such_thing"], [], "vgPlain_no_such_thing: this Valgrind has no such function"),
    (["_start_in_C_linux"], [], "_start_in_C_linux: this Valgrind never calls it from another"),
    (["vgPlain_strlen"], [], "vgPlain_strlen: no WRAP() defines its replacement"),
    ([], ["vgPlain_mkstemp"], "vgPlain_mkstemp: it is not in the list 'wrapped'"),
], ids=["wrong name", "no caller", "no replacement", "not listed"])
def test_a_replacement_that_would_have_no_effect_is_an_error(added, removed, complaint):
    names = set((BUILD / "collector/probe/wrapped.txt").read_text().split())
    result = subprocess.run(
        [ROOT / "collector/probe/valgrind/check-wrapped", "nm", BUILD / "collector/probe/probe",
         ARCHIVES / CORE, ARCHIVES / "libvex-amd64-linux.a", *names - set(removed), *added],
        capture_output=True, text=True)
    assert result.returncode == 1
    assert complaint in result.stderr and len(result.stderr.splitlines()) == 1


def test_counts_are_the_same_on_a_host_with_no_valgrind_at_the_usual_place(tmp_path):
    def run(hidden):
        script = tmp_path / "collect"
        script.write_text(f"""#!/bin/sh
            exec {" ".join(AS_ROOT)} unshare --mount sh -c \
                'mount -t tmpfs none {hidden} && exec setpriv --reuid {os.getuid()} env -i "$@"' \
                - {COLLECT} "$@"
        """)
        script.chmod(0o755)
        return collect("/usr/bin/env", "/usr/bin/env", collector=script)

    usual, without = run("/mnt"), run(Path(ENGINE_LIBRARY).parent)
    assert (without.stdout, without.stderr) == (f"LD_PRELOAD={ENGINE_LIBRARY}\n", "")
    assert without.stats == usual.stats
    assert [row["system"] for row in without.profile["modules"] if row["name"] == PRELOAD] == [True]
