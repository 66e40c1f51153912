"""The client sends what a program was linked with, and the gate never blames a commit for it."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support.history import Repository
from support.scripted_worker import ScriptedWorker
from support.service import Service
from support.systems import (LIBRARIES, LOADER, SYSTEM_C, build, later_libc, library, modules,
                             oci_archive, own_prefix, with_libraries)
from support.tree import AS_ROOT

STRICT = {"rules": [{"stat": "instructions", "percent": 5}]}
RUNS_AT_LOAD = "__attribute__((constructor)) void f(void) {}"
CALLS_WORK = "void work(void); int main(void) { work(); %s }"


def work(path, trips):
    return library(path, f"void work(void) {{ for (volatile int i = 0; i < {trips}; i++); }}")


@pytest.fixture
def repository(service, tmp_path):
    repository = Repository.create(tmp_path / "repository", service)
    repository.commit("First")
    service.post("/projects", data={"name": repository.project}).expect(201)
    service.request("PUT", f"/projects/{repository.project}/rules", data=STRICT).expect(200)
    return repository


def run(repository, *arguments, on=(), **variables):
    """The job, with its log. `on` is a command that enters another system."""
    job_id = repository.run(*on, "fetchline", "run", *arguments, **variables).stdout.strip()
    service = repository.service
    return {**service.job(job_id), "log": service.get(f"/jobs/{job_id}/log").text,
            "modules": modules(service.profile(job_id))}


def judge(repository):
    reply = repository.service.get(f"/projects/{repository.project}/gate", wait=120,
                                   commit=repository.git("rev-parse", "HEAD"))
    return reply.json["benchmarks"][0]


def system_with(libc):
    return ["bwrap", "--dev-bind", "/", "/", "--ro-bind", libc, (LIBRARIES / "libc.so.6").resolve()]


def of_the_build(job):
    return [name for name, module in job["modules"].items() if not module["system"]]


def conda_package(prefix, name, *files):
    (prefix / "conda-meta").mkdir(exist_ok=True)
    (prefix / "conda-meta" / f"{name}.json").write_text(json.dumps({"files": files}))


@pytest.mark.parametrize("options", [[], ["--libs"]], ids=["plain", "libs"])
def test_a_program_from_a_later_system_runs(repository, tmp_path, options):
    libc = later_libc(tmp_path)
    build(repository.folder / "app", SYSTEM_C, libc)
    job = run(repository, *options, "./app", "echo child", on=system_with(libc))
    assert job["log"] == f"{LIBRARIES}/libc.so.6 fetchline iconv\nchild\n"
    assert of_the_build(job) == ["main"] and "sha256" in job["modules"]["KOI8-R.so"]


def test_a_program_from_this_system_counts_as_it_does_with_no_runtime(repository):
    sent, left_out = run(repository, "true"), run(repository, "--no-runtime", "true")
    assert sent["runtime"] and not left_out["runtime"]
    assert (sent["stats"], sent["upload"]) == (left_out["stats"], left_out["upload"])
    assert run(repository, "true")["runtime"] == sent["runtime"]


def test_a_prefix_that_is_found_from_the_programs_own_place(repository, tmp_path):
    prefix = tmp_path / "my env"
    flags = own_prefix(prefix / "lib")
    packaged = library(prefix / "lib/libpackaged.so", RUNS_AT_LOAD)
    conda_package(prefix, "packaged", "lib/libpackaged.so")
    (prefix / "data").write_text("data")
    program = build(prefix / "bin/app", SYSTEM_C, *flags, "-Wl,--no-as-needed", packaged,
                    "-Wl,-rpath,$ORIGIN/../lib")
    job = run(repository, "--runtime", prefix / "data", program,
              f"cat '{prefix}/data'; echo $LD_LIBRARY_PATH")
    assert job["log"] == f"{prefix}/bin/../lib/libc.so.6 fetchline iconv\ndata\n"
    assert of_the_build(job) == ["main"] and "libpackaged.so" in job["modules"]


def test_a_musl_program_and_its_included_child_run(repository, tmp_path):
    loader = shutil.copy("/lib/ld-musl-x86_64.so.1", tmp_path)
    build(repository.folder / "app", SYSTEM_C, f"-Wl,--dynamic-linker={loader}",
          compiler="musl-gcc")
    build(repository.folder / "tools/child", SYSTEM_C, *own_prefix(tmp_path / "lib"),
          f"-Wl,-rpath,{tmp_path}/lib")
    assert run(repository, "--include", "tools", "./app", "tools/child")["log"] == (
        f"{loader} fetchline iconv\n{tmp_path}/lib/libc.so.6 fetchline iconv\n")


def test_the_projects_libraries_are_build_however_they_are_found(repository, tmp_path):
    def own(path, *flags):
        return build(path, RUNS_AT_LOAD, "-shared", *flags)

    here = repository.folder
    own(here / "sub/librelative.so")
    linked = [own(here / "out/origin.so", "-Wl,-soname,origin.so"),
              own(tmp_path / "libabsolute.so"),
              own(tmp_path / "path/libsearched.so.2", "-Wl,-soname,libsearched.so.2")]
    repository.commit("Link", {"app.c": "int main(void) {}"})
    repository.run("gcc", "-o", "out/app", "app.c", "-Wl,--no-as-needed,-rpath,$ORIGIN",
                   "sub/librelative.so", *linked)
    job = run(repository, "--env", f"LD_PRELOAD={own(tmp_path / 'early.so')}", "out/app",
              LD_LIBRARY_PATH=str(tmp_path / "path"))
    assert sorted(of_the_build(job)) == [
        "early.so", "libabsolute.so", "librelative.so", "libsearched.so.2", "main", "origin.so"]
    errors = repository.fetchline("run", "out/app", status=1).stderr
    assert "does not load here" in errors and "libsearched.so.2" in errors


def test_a_new_libc_is_not_blamed_and_hides_no_regression(repository, tmp_path):
    def submit(patch_level, trips):
        repository.commit(f"{patch_level} {trips}")
        libc = later_libc(tmp_path, patch_level)
        build(repository.folder / "app", CALLS_WORK % "", "-Wl,-rpath,$ORIGIN",
              work(repository.folder / "libwork.so", trips))
        return run(repository, "./app", on=system_with(libc))

    base, head = submit(0, 1000), submit(1, 1000)
    judged = judge(repository)
    assert judged["verdict"] == "pass" and "environment's `libc.so.6` changed" in judged["notes"][0]
    rerun = repository.service.job(judged["base_job"])
    assert (rerun["upload"], rerun["runtime"]) == (base["upload"], head["runtime"])
    submit(2, 100_000)
    assert judge(repository)["verdict"] == "regression"


def test_a_slower_package_is_not_blamed(repository, tmp_path):
    for trips, more in ((1000, ""), (100_000, "} void unused(void) {")):
        repository.commit(str(trips))
        build(repository.folder / "app", CALLS_WORK % more, f"-Wl,-rpath,{tmp_path}/env/lib",
              work(tmp_path / "env/lib/libwork.so", trips))
        conda_package(tmp_path / "env", "work", "lib/libwork.so")
        run(repository, "./app")
    judged = judge(repository)
    assert (judged["verdict"], judged["detail"]) == ("pass", "No rule is broken.")


def test_a_baseline_that_cannot_run_in_the_new_environment_does_not_compare(repository, tmp_path):
    for patch_level, prefix in enumerate([tmp_path / "old", tmp_path / "new"]):
        repository.commit(prefix.name)
        build(repository.folder / "app", SYSTEM_C, *own_prefix(prefix, patch_level),
              f"-Wl,-rpath,{prefix}")
        run(repository, "./app", "true")  # the child runs with the worker's libc.so.6
    judged = judge(repository)
    assert judged["verdict"] == "not_comparable" and "does not run in that of" in judged["detail"]


def test_another_c_library_does_not_compare(repository, tmp_path):
    loader = shutil.copy("/lib/ld-musl-x86_64.so.1", tmp_path)
    for compiler, flags in (("musl-gcc", [f"-Wl,--dynamic-linker={loader}"]), ("gcc", [])):
        repository.commit(compiler)
        build(repository.folder / "app", "int main(void) {}", *flags, compiler=compiler)
        run(repository, "./app")
    judged = judge(repository)
    assert judged["verdict"] == "not_comparable" and f"became `{LOADER.name}`" in judged["detail"]


@pytest.mark.parametrize("patch_level, verdict", [(0, "regression"), (1, "not_comparable")])
def test_a_new_compiler_is_blamed_only_on_the_same_system(repository, tmp_path, patch_level,
                                                          verdict):
    for compiler, level, trips in (("gcc", 0, 0), ("clang", patch_level, 100_000)):
        repository.commit(compiler)
        build(repository.folder / "app",
              f"int main(void) {{ for (volatile int i = {trips}; i--;); }}", compiler=compiler)
        run(repository, "./app", on=system_with(later_libc(tmp_path, level)))
    judged = judge(repository)
    assert judged["verdict"] == verdict
    assert ("the compiler changed" in judged["detail"]) == (verdict == "not_comparable")


def test_an_image_is_build_until_its_system_changes(repository, tmp_path):
    def submit(patch_level, trips, *arguments):
        repository.commit(f"{patch_level} {trips}")
        own = work(tmp_path / "librt.so", trips)  # glibc's is librt.so.1
        (repository.folder / "image.tar").write_bytes(oci_archive(
            {str(LOADER)[1:]: LOADER, f"{LIBRARIES}/libc.so.6": later_libc(tmp_path, patch_level)},
            {"app/librt.so": own, "app/bench": build(tmp_path / "bench", CALLS_WORK % "", own,
                                                     "-Wl,-rpath,/app")}, Cmd=["/app/bench"]))
        return run(repository, "--image", "image.tar", "--benchmark", "bench", *arguments)

    assert submit(0, 1000)["image"]["bytes"] == (repository.folder / "image.tar").stat().st_size
    submit(0, 100_000, "/app/bench")
    assert judge(repository)["verdict"] == "regression"
    submit(1, 200_000, "/app/bench")
    judged = judge(repository)
    assert judged["verdict"] == "not_comparable" and "`libc.so.6` changed" in judged["detail"]


def test_a_program_of_this_machine_runs_in_an_image_with_its_inputs(repository):
    (repository.folder / "image.tar").write_bytes(oci_archive(with_libraries("/bin/cat")))
    (repository.folder / "data").write_text("data")
    shutil.copy("/bin/cat", repository.folder / "app")
    for program in ("./app", "cat", "/bin/cat"):
        job = run(repository, "--image", "image.tar", "--input", "data", program, "data")
        assert job["log"] == "data" and job["image"]["sha256"] != job["upload"]["sha256"]


def test_a_worker_of_an_earlier_release_gets_no_runtime_and_no_image():
    with Service(workers=0) as service, ScriptedWorker(service) as worker:
        with_image = service.enqueue(image=("image.tar", b"x"))
        assert service.wait(with_image)["error"]["code"] == "worker_outdated"
        with_runtime = service.enqueue(binary=Path("/bin/true"), runtime=("runtime.tar", b"x"))
        assert "root" not in worker.take()
        worker.succeed()
        assert service.wait(with_runtime)["state"] == "succeeded"


def test_a_runtime_is_stored_once_and_goes_with_its_last_job(service):
    runtime = ("runtime.tar", bytes(1024))
    first = service.run(binary=Path("/bin/true"), runtime=runtime)
    second = service.wait(service.post(f"/jobs/{first['id']}/rerun").json["id"])
    assert second["runtime"] == first["runtime"]
    for job, stored in ((first, 1), (second, 0)):
        service.delete(f"/jobs/{job['id']}")
        assert len(service.sql("SELECT 1 FROM uploads WHERE sha256 = %s",
                               first["runtime"]["sha256"])) == stored


@pytest.mark.parametrize("fields, code", [
    ({"runtime": ("r", b"x")}, "bad_field"),
    ({"image": ("i", b"x"), "runtime": ("r", b"x")}, "bad_field"),
    ({"image": "image.tar"}, "bad_image"),
    ({"binary": Path("/bin/true"), "runtime": Path("/bin/true")}, "bad_runtime"),
    ({"binary": Path("/bin/true"), "image": ("i", b"x"), "command": "/bin/sh"}, "bad_field"),
])
def test_files_that_make_no_job_are_refused(service, fields, code):
    assert service.submit(**fields).expect(400).json["code"] == code


def pytest_generate_tests(metafunc):
    """The long form downloads the real systems."""
    if "builder" in metafunc.fixturenames:
        others = ["bullseye", "trixie", "conda"] * metafunc.config.getoption("--other-systems")
        metafunc.parametrize("builder", ["this", *others])


def test_a_cxx_program_runs_with_no_option(repository, scratch, builder):
    on, compiler = [], "g++"
    if builder == "conda":
        subprocess.run(["micromamba", "create", "-qy", "-p", scratch / "env", "-c", "conda-forge",
                        "gxx_linux-64"], check=True)
        compiler = scratch / "env/bin/x86_64-conda-linux-gnu-g++"
    elif builder != "this":
        subprocess.run([*AS_ROOT, "mmdebstrap", "--quiet", "--variant=essential",
                        "--include=g++,curl,git", builder, scratch / "root.tar"], check=True)
        (scratch / "root").mkdir()
        subprocess.run(["tar", "-xf", "root.tar", "--exclude=./dev/*", "-C", "root"],
                       cwd=scratch, check=True)
        client = shutil.which("fetchline", path=repository.environment["PATH"])
        on = ["bwrap", "--bind", scratch / "root", "/", "--proc", "/proc", "--dev", "/dev",
              "--ro-bind", client, "/usr/bin/fetchline", "--bind", *[repository.folder] * 2]
    repository.commit("Greet", {"app.cc": """#include <cstdlib>
        #include <iostream>
        #include <thread>
        int main() {
            std::thread([] { std::cout << std::strtol("42", nullptr, 10) << std::endl; }).join();
            return std::system("ls -d /usr");
        }"""})
    repository.run(*on, compiler, "-pthread", "-o", "app", "app.cc")
    job = run(repository, "./app", on=on)
    assert (job["log"], of_the_build(job)) == ("42\n/usr\n", ["main"])


def system_adding(folder, place):
    """This system, with `folder` as its `place`, which it need not have."""
    return ["bwrap", *[word for top in Path("/").iterdir() if top.exists()
                       for word in ("--dev-bind", top, top)], "--bind", folder, place]


def test_a_projects_library_may_have_the_name_of_a_systems(repository, tmp_path):
    names = ["libutil.so", "libutil.so.1", "librt.so", "libatomic.so", "libstd-extras.so"]
    own = [library(repository.folder / name, RUNS_AT_LOAD) for name in names]
    packaged_name = (LIBRARIES / "libz.so.1").resolve().name
    installed = library(tmp_path / "installed" / packaged_name, RUNS_AT_LOAD)
    build(repository.folder / "app", "int main(void) {}", "-Wl,--no-as-needed", *own, installed,
          "-Wl,-rpath,$ORIGIN:/usr/libexec")
    job = run(repository, "./app", on=system_adding(installed.parent, "/usr/libexec"))
    assert sorted(of_the_build(job)) == sorted([*names, packaged_name, "main"])


def test_all_outputs_of_the_programs_own_nix_package_are_build(repository, tmp_path):
    store = tmp_path / "nix/store"
    own_prefix(store / "aaaa-glibc-2.99/lib")
    linked = [library(store / "bbbb-shop-1.0-lib/lib/libshop.so", RUNS_AT_LOAD),
              library(store / "cccc-other-1.0/lib/libother.so", RUNS_AT_LOAD)]
    folders = ":".join(f"/nix/store/{path.name}/lib" for path in store.iterdir())
    build(store / "dddd-shop-1.0-bin/bin/shop", "int main(void) {}", "-Wl,--no-as-needed", *linked,
          f"-Wl,-rpath,{folders},--dynamic-linker=/nix/store/aaaa-glibc-2.99/lib/{LOADER.name}")
    job = run(repository, "/nix/store/dddd-shop-1.0-bin/bin/shop",
              on=system_adding(store.parent, "/nix"))
    assert sorted(of_the_build(job)) == ["libshop.so", "main"] and "libother.so" in job["modules"]


def test_a_plugin_of_the_system_comes_with_its_libraries(repository, tmp_path):
    prefix = tmp_path / "env"
    needed = [library(prefix / "lib/libpackaged.so", RUNS_AT_LOAD),
              library(prefix / "lib/plugins/libbeside.so", RUNS_AT_LOAD)]
    conda_package(prefix, "packaged", "lib/libpackaged.so")
    plugin = library(prefix / "lib/plugins/plugin.so", RUNS_AT_LOAD, "-Wl,--no-as-needed", *needed,
                     "-Wl,-rpath,$ORIGIN:$ORIGIN/..")
    build(repository.folder / "app", f'int main(void) {{ return !dlopen("{plugin}", RTLD_NOW); }}',
          "-includedlfcn.h")
    job = run(repository, "--runtime", plugin.parent, "./app")
    assert of_the_build(job) == ["main"] and {each.name for each in needed} < set(job["modules"])


def test_libs_with_no_runtime_bundles_all_but_the_c_library(repository):
    job = run(repository, "--libs", "--no-runtime", "ls", "fetchline-libs")
    assert "libselinux.so.1" in job["log"] and "libc.so" not in job["log"] and not job["runtime"]
