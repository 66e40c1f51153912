"""A job brings the loader and the libraries that its program was linked with."""

import hashlib
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from support.systems import (LIBRARIES, LOADER, SYSTEM_C, build, later_libc, library, modules,
                             own_prefix, with_libraries)
from support.tree import PREFIX
from support.worker import MIB, Worker, tar

TRUE = Path("/bin/true")
CHILDREN = "echo child; ls -d /usr"


def link(target):
    return {"type": tarfile.SYMTYPE, "linkname": target}


def at_own_paths(*files):
    return tar({str(path): path for path in files})


@pytest.fixture(scope="module")
def libc(tmp_path_factory):
    return later_libc(tmp_path_factory.mktemp("libc"))


@pytest.fixture(scope="module")
def program(libc):
    return build(libc.with_name("program"), SYSTEM_C, libc)


def later_system(libc, folder=LIBRARIES, **others):
    return tar({str(LOADER): LOADER, f"{folder}/libc.so.6": libc, **others})


def test_a_later_glibc_runs_the_program_and_its_children(worker, program, libc):
    refusal = worker.run(program)
    assert refusal.code == "missing_library"
    assert "GLIBC_2.99" in refusal.detail and "-F runtime=@runtime.tgz" in refusal.detail

    answer = worker.run(program, args=[CHILDREN], runtime=later_system(libc))
    assert answer.text == f"{LIBRARIES}/libc.so.6 fetchline iconv\nchild\n/usr\n"
    found = modules(answer.profile)
    assert found["libc.so.6"]["sha256"] == hashlib.sha256(libc.read_bytes()).hexdigest()
    assert [name for name, module in found.items() if not module["system"]] == ["main"]
    assert "sha256" not in found["ls"]
    assert ("main", "main") in [(each["module"], each["name"])
                                for each in answer.profile["functions"]]


def test_counts_repeat_and_setup_runs_once_for_each_run(worker, program, libc):
    answer = worker.run(tar({"app": program}), command="app", setup=["./app"], repeat=2,
                        runtime=later_system(libc))
    assert answer.text.count("fetchline iconv") == 4 and answer.text.count("[fetchline: run") == 2
    assert not answer.profile["repeat"]["unstable"]


def test_a_glibc_in_another_systems_folder_is_used_by_all(worker, program, libc):
    answer = worker.run(program, args=["ls /lib64/libc.so.6 /lib64/libselinux.so.1"],
                        runtime=later_system(libc, "/lib64"))
    assert answer.text.endswith("/lib64/libc.so.6\n/lib64/libselinux.so.1\n")


def test_what_the_worker_can_supply_changes_nothing(worker, tmp_path):
    (tmp_path / "versions").write_text("GLIBC_2.17 { global: *; };")
    earlier = library(tmp_path / "libc.so.6", "void f(void) {}", "-nostdlib",
                      f"-Wl,--version-script={tmp_path}/versions")
    plain = worker.run(TRUE).profile
    for runtime in (tar(with_libraries(TRUE)), later_system(earlier)):
        assert worker.run(TRUE, runtime=runtime).profile == plain


def test_an_earlier_library_replaces_the_workers_only_if_it_must(worker, tmp_path):
    libz = library(tmp_path / "libz.so.1",
                   'const char *zlibVersion(void) { return "ours"; } void extra(void) {}')

    def version(also):
        source = f"""#include <stdio.h>
            const char *zlibVersion(void); void extra(void);
            int main(void) {{ {also}; puts(zlibVersion()); }}"""
        return worker.run(build(tmp_path / "app", source, libz),
                          runtime=tar({f"{LIBRARIES}/libz.so.1": libz})).text

    assert version("").startswith("1.")
    assert version("extra()") == "ours\n"


@pytest.mark.parametrize("prefix", ["/nix/store/abc-glibc/lib", "/tmp/a b/lib", "/work/.env/lib",
                                    "/usr/lib/toolchain", "/usr/share/doc/lib"])
def test_a_loader_under_its_own_prefix_leaves_the_workers_programs_alone(worker, libc, tmp_path,
                                                                         prefix):
    program = build(tmp_path / "app", SYSTEM_C, libc, f"-Wl,-rpath,{prefix}",
                    f"-Wl,--dynamic-linker={prefix}/{LOADER.name}")
    answer = worker.run(program, args=["echo child $LD_LIBRARY_PATH"], runtime=tar(
        {f"{prefix}/{LOADER.name}": LOADER, f"{prefix}/libc.so.6": libc}))
    assert answer.text == f"{prefix}/libc.so.6 fetchline iconv\nchild\n"
    assert {module["name"] for module in answer.profile["modules"] if "sha256" in module} == {
        "libc.so.6", LOADER.name}


def test_a_libc_that_no_rpath_leads_to_is_put_on_the_search_path(worker, tmp_path):
    program = build(tmp_path / "app", SYSTEM_C, *own_prefix(tmp_path / "lib"))
    answer = worker.run(program, runtime=at_own_paths(*(tmp_path / "lib").iterdir()))
    assert answer.text.startswith(f"{tmp_path}/lib/libc.so.6 ")


def test_the_recipe_that_the_error_gives_works(worker, tmp_path):
    flags = own_prefix(tmp_path / "gcc" / "lib")
    (tmp_path / "gcc" / "bin").mkdir()
    program = build(tmp_path / "app", SYSTEM_C, *flags, f"-Wl,-rpath,{tmp_path}/gcc/bin/../lib")
    refusal = worker.run(program)
    assert refusal.code == "missing_library"
    [recipe] = [part for part in refusal.detail.split("`") if part.startswith("tar ")]
    subprocess.run(recipe, shell=True, cwd=tmp_path, check=True)
    answer = worker.run(program, runtime=(tmp_path / "runtime.tgz").read_bytes())
    assert answer.text.startswith(f"{tmp_path}/gcc/bin/../lib/libc.so.6 ")


def test_musl_runs_and_names_a_missing_library(worker, tmp_path):
    loader = Path(shutil.copy("/lib/ld-musl-x86_64.so.1", tmp_path))
    own = build(tmp_path / "lib" / "libown.so", "", "-shared", compiler="musl-gcc")
    program = build(tmp_path / "app", SYSTEM_C, f"-Wl,--dynamic-linker={loader}",
                    f"-L{own.parent}", "-Wl,--no-as-needed", "-lown", compiler="musl-gcc")
    refusal = worker.run(program, runtime=at_own_paths(loader))
    assert refusal.code == "missing_library" and "library libown.so," in refusal.detail
    answer = worker.run(program, args=[CHILDREN], runtime=at_own_paths(loader, own))
    assert answer.text == f"{loader} fetchline iconv\nchild\n/usr\n"


def test_a_library_that_only_the_builders_search_path_led_to_is_found(worker, tmp_path):
    answer = library(tmp_path / "libanswer.so.1", "int answer(void) { return 0; }")
    program = build(tmp_path / "app", "int answer(void); int main(void) { return answer(); }",
                    answer)
    for folder in ("/usr/local/lib", "/usr/lib64"):
        found = modules(worker.run(program, runtime=tar({
            f"{folder}/libanswer.so.1.2": answer,
            f"{folder}/libanswer.so.1": link("libanswer.so.1.2")})).profile)
        assert found["libanswer.so.1"]["system"]


def test_the_collector_cannot_load_a_library_in_the_jobs_root(program, libc, scratch):
    """It tries before each job, and here that succeeds because its guard is gone."""
    for folder in ("bin", "libexec"):
        shutil.copytree(PREFIX / folder, scratch / folder)
    (scratch / "libexec/fetchline/seal.so").unlink()
    with Worker(program=scratch / "bin/fetchline-worker") as unguarded:
        answer = unguarded.run(program, runtime=later_system(libc))
    assert answer.code == "internal" and "seal.so is not in force" in answer.detail


def test_the_jobs_own_root_confines_it_as_the_usual_one_does(worker, libc):
    answer = worker.shell("""
        for path in /x /usr/lib/x /usr/bin/x /fetchline/x /fetchline/worker/usr/lib/x /dev/x; do
            true 2>/dev/null >$path && echo wrote $path
        done
        chmod u+w / && mv /fetchline /moved 2>/dev/null && echo moved
        echo "[$LD_AUDIT]" /proc/1/fd/* /tmp/.[a-z]* /proc/self/fd/[3-9]
        grep -E 'CapEff|Seccomp:' /proc/self/status""", runtime=later_system(libc))
    assert answer.text == ("[] /proc/1/fd/* /tmp/.[a-z]* /proc/self/fd/3\n"
                           "CapEff:\t0000000000000000\nSeccomp:\t2\n")
    assert worker.shell("chmod u+w /; head -c 40M /dev/zero >/big", disk=32 * MIB,
                        runtime=later_system(libc)).code == "disk_limit"


@pytest.mark.parametrize("runtime, code, cause", [
    (b"not an archive" * 100, "bad_runtime", "cannot be read"),
    (tar({"../x": ""}), "bad_runtime", "outside its root"),
    (tar({"/fetchline/libexec/fetchline/probe": "x"}), "bad_runtime", "keeps /proc"),
    (tar({"/proc/1/x": "x"}), "bad_runtime", "keeps /proc"),
    (tar({"/bin/sh/x": "x"}), "bad_runtime", "Not a directory"),
    (tar({"a": link("a"), "a/b": ""}), "bad_runtime", "symbolic links"),
    (tar({"oci-layout": "{}"}), "bad_runtime", "as `image`"),
    (tar({"big": bytes(9 * MIB)}, "w:gz"), "disk_limit", "The runtime"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_runtime_is_refused_with_its_cause(worker, runtime, code, cause):
    answer = worker.run(TRUE, runtime=runtime, disk=8 * MIB)
    assert answer.code == code and cause in answer.detail, answer.result
