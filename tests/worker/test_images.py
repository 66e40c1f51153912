"""A job brings an OCI image as its root."""

import gzip
import json
import subprocess
import tarfile
from pathlib import Path

import pytest

from support.systems import (OciLayout, build, later_libc, library, modules, oci_archive,
                             with_libraries)
from support.worker import MIB, tar

SHELL = with_libraries("/bin/sh")
FOLDER = {"type": tarfile.DIRTYPE}


def link(target, kind=tarfile.SYMTYPE):
    return {"type": kind, "linkname": target}


def shell(worker, script, *layers, **fields):
    return worker.run(None, image=oci_archive(SHELL, *layers), command="sh", args=["-c", script],
                      **fields)


@pytest.fixture(scope="module")
def layout(tmp_path_factory):
    """An image that umoci has made, in which a second layer deletes a file of the first."""
    folder = tmp_path_factory.mktemp("image")
    libc = later_libc(folder)
    own = library(folder / "libown.so", "int own(void) { return 0; }")
    program = build(folder / "app", r"""#include <stdio.h>
        #include <stdlib.h>
        int own(void);
        int main(int argc, char **argv) {
            printf("%s %s\n", argv[argc - 1], getenv("COLOUR"));
            fflush(stdout);
            quick_exit(own() || system("echo $PWD *"));
        }""", own, libc)
    (folder / "layer.tar").write_bytes(tar({
        **SHELL, "lib/x86_64-linux-gnu/libc.so.6": libc, "usr/local/lib/libown.so": own,
        "usr/bin/app": program, "opt/bin/bench": link("/usr/bin/app"),
        "srv/old": "", "srv/kept": "",
    }, executable=True))
    image = f"--image={folder}/layout:one"
    for words in (["init", f"--layout={folder}/layout"], ["new", image],
                  ["raw", "add-layer", image, folder / "layer.tar"],
                  ["insert", "--rootless", image, "--whiteout", "/srv/old"],
                  ["config", image, "--architecture=amd64", "--config.workingdir=/srv",
                   "--config.env=PATH=/opt/bin", "--config.env=COLOUR=red",
                   "--config.env=LD_LIBRARY_PATH=/usr/local/lib", "--config.entrypoint=bench",
                   "--config.cmd=usual"]):
        subprocess.run(["umoci", *words], check=True, capture_output=True)
    return folder / "layout"


def saved(layout, path, kind, *flags):
    subprocess.run(["skopeo", "--insecure-policy", "--tmpdir", path.parent, "copy", "--quiet",
                    *flags, f"oci:{layout}:one", f"{kind}:{path}"], check=True)
    return path.read_bytes()


def test_every_kind_of_archive_gives_the_same_profile(worker, layout, tmp_path):
    docker = saved(layout, tmp_path / "docker.tar", "docker-archive")
    oci = saved(layout, tmp_path / "oci.tar", "oci-archive")
    zstd = saved(layout, tmp_path / "zstd.tar", "oci-archive", "--dest-compress-format=zstd")
    assert b"tar+zstd" in zstd
    answers = [worker.run(None, image=archive)
               for archive in (docker, gzip.compress(docker, 1), oci, zstd)]
    assert [answer.text for answer in answers] == ["usual red\n/srv kept\n"] * 4
    assert all(answer.profile == answers[0].profile for answer in answers)
    assert {name: (module["system"], "sha256" in module)
            for name, module in modules(answers[0].profile).items() if "vgpreload" not in name} == {
        "main": (False, False), "libown.so": (False, False), "libc.so.6": (True, True),
        "ld-linux-x86-64.so.2": (True, True), "sh": (True, True)}


def test_the_jobs_fields_prevail_over_the_images(worker, layout, tmp_path):
    image = saved(layout, tmp_path / "oci.tar", "oci-archive")
    assert worker.run(None, image=image, args=["given"], env=["COLOUR=blue"],
                      setup=["/bin/sh", "-c", ": >made"]).text == "given blue\n/srv kept made\n"
    assert worker.run(None, image=image, command="/usr/bin/app").text.startswith("/usr/bin/app red")
    assert worker.run(Path("/bin/pwd"), image=image).text == "/work\n"
    for command in ("bench", "/opt/bin/bench", "run"):
        assert worker.run(tar({"run": "#!/bin/sh\nbench"}), image=image,
                          command=command).text.endswith(" red\n/work run\n")
    refusal = worker.run(None, image=image, command="ls")
    assert refusal.code == "bad_image" and "on its PATH, /opt/bin" in refusal.detail
    assert "send it as `image`" in worker.run(image, command="usr/bin/app").detail


def test_layers_hide_replace_and_link_what_is_below_them(worker):
    answer = shell(
        worker, """echo /t/* /t/*/*; for f in hard soft to-file; do read -r x </t/$f; echo $x; done
        while read -r x; do echo ${x%%:*}; done </etc/passwd""",
        {"t/gone/deep/x": "", "t/opaque/old": "", "t/opaque/sub/old": "", "t/to-file/x": "",
         "t/to-folder": "", "t/real/data": "first\n", "t/alias": link("/t/real"),
         "t/hard": link("t/real/data", tarfile.LNKTYPE), "t/soft": link("../../../t/real/data"),
         "t/pipe": {"type": tarfile.FIFOTYPE}, "t/closed": {**FOLDER, "mode": 0},
         "etc/passwd": "root:x:0:0::/:/bin/sh"},
        b"",
        {"t/opaque/new": "", "t/opaque/.wh..wh..opq": "", "t/.wh.gone": "", "t/to-file": "file\n",
         "t/to-file/.wh.x": "", "t/to-folder": FOLDER, "t/to-folder/in": "", "t/closed/in": "",
         "t/alias/data": "second\n", "t/same": "", "t/.wh.same": "", "t/.wh..": "", "t/.wh...": ""})
    assert answer.text.split() == [f"/t/{name}" for name in (
        "alias closed hard opaque real same soft to-file to-folder "
        "alias/data closed/in opaque/new real/data to-folder/in").split()] + [
        "first", "second", "file", "root", "fetchline"]


def test_an_image_cannot_touch_the_sandboxs_own_folders(worker):
    answer = shell(
        worker,
        "echo /* /fetchline/b* /dev/nul*; read -r x </sys/devices/system/cpu/online; echo $x",
        {"old": "", "way": link("/fetchline/bin"), "way/fetchline-collect": "x", "proc": "x",
         "out": link("/proc/1/fd"), "out/3": "x", "fetchline-staging/index.json": "x",
         "copy": link("fetchline/bin/fetchline-collect", tarfile.LNKTYPE), "work": link("/"),
         "sys/devices/system/cpu/online": "0-99", "dev/null2": "", ".wh.fetchline": ""},
        {".wh..wh..opq": "", **SHELL})
    assert answer.text == ("/bin /dev /etc /fetchline /lib /lib64 /proc /sys /tmp /work "
                           "/fetchline/bin /dev/null\n0\n")


def test_the_image_for_this_platform_is_taken_from_an_index(worker):
    layout = OciLayout()
    ours, tuned = (layout.image(SHELL, Cmd=["sh", "-c", f"echo {word}"]) for word in ("v1", "v3"))
    tuned["platform"]["variant"] = "v3"
    attestation = {**layout.image({}), "platform": {"architecture": "unknown", "os": "unknown"}}
    absent = {"digest": "sha256:" + "0" * 64, "platform": {"architecture": "s390x", "os": "linux"}}
    index = layout.blob({"manifests": [layout.image({}, architecture="arm64"), tuned, absent, ours,
                                       attestation]})
    assert worker.run(None, image=layout.archive(index, index)).text == "v1\n"


def test_dockers_older_archive_may_link_a_layer_that_comes_twice(worker):
    config = {"architecture": "amd64", "config": {"Cmd": ["sh", "-c", "echo /t/*"]}}
    layers = ["a/layer.tar", "b/layer.tar", "c/layer.tar"]
    assert worker.run(None, image=tar({
        "a/layer.tar": tar({**SHELL, "t/x": ""}, executable=True),
        "b/layer.tar": tar({".wh.t": ""}),
        "c/layer.tar": link("../a/layer.tar"), "config.json": json.dumps(config),
        "index.json": '{"manifests": null}',
        "manifest.json": json.dumps([{"Config": "config.json", "Layers": layers}]),
    })).text == "/t/x\n"


def two_images():
    layout = OciLayout()
    return layout.archive(layout.image({}, Cmd=["a"]), layout.image({}, Cmd=["b"]))


def docker_manifest(**image):
    return tar({"manifest.json": json.dumps([image]), "c": "{}"})


CYCLE = json.dumps({"manifests": [{"digest": "index.json"}]})
BAD = {
    "cannot be read": lambda: b"text" * 500,
    "Truncated": lambda: oci_archive(SHELL)[:100_000],
    "`docker export`": lambda: tar({"bin/sh": ""}),
    "is for linux/arm64": lambda: oci_archive({}, architecture="arm64"),
    "more than one image": two_images,
    "no ENTRYPOINT or CMD": lambda: oci_archive({}),
    "does not have the digest": lambda: oci_archive(tar({"a": "before"})).replace(b"before",
                                                                                  b"after!"),
    "outside its root": lambda: oci_archive({"a/../../b": ""}),
    "in the place of its root": lambda: oci_archive({".": link("/proc")}),
    '"h" that cannot be unpacked': lambda: oci_archive({"h": link("none", tarfile.LNKTYPE)}),
    "as JSON": lambda: tar({"index.json": "{"}),
    "more than 1024 manifests": lambda: tar({"index.json": CYCLE, "blobs/index.json": CYCLE}),
    'lacks "../../etc/passwd"': lambda: docker_manifest(Config="c", Layers=["../../etc/passwd"]),
    "257 layers": lambda: docker_manifest(Config="c", Layers=["c"] * 257),
    "more than 100000 entries": lambda: oci_archive(
        *[tar({f"dev/{n}": "" for n in range(500)})] * 201),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_image_is_refused_with_its_cause(worker, cause):
    answer = worker.run(None, image=BAD[cause]())
    assert answer.code == "bad_image" and cause in answer.detail, answer.result


def test_an_image_counts_towards_the_disk_limit(worker):
    big = {"big": bytes(12 * MIB)}
    assert shell(worker, ":", tar(big), disk=20 * MIB).code is None
    assert shell(worker, ":", big, big, disk=20 * MIB).code == "disk_limit"
    assert shell(worker, "head -c 12M /dev/zero >/more", big, with_libraries("/usr/bin/head"),
                 disk=20 * MIB).code == "disk_limit"


@pytest.mark.parametrize("excess, code", [
    ("memset(malloc(400 << 20), 1, 400 << 20);", "memory_limit"),
    ("for (int i = 0; i < 270 && fork() > 0; i++);", "process_limit"),
    ("for (int i = 0; i < 9000; i++) mkstemp((char[]){\"XXXXXX\"});", "disk_limit")])
def test_the_limits_hold_for_a_job_that_closes_its_root(worker, tmp_path, excess, code):
    headers = [f"-include{name}.h" for name in ("stdlib", "string", "sys/stat", "unistd")]
    program = build(tmp_path / "act", f'int main(void) {{ chmod("/", 0); {excess} pause(); }}',
                    "-static", "-O0", *headers)
    assert worker.run(None, image=oci_archive({"act": program}, WorkingDir="/tmp"), command="/act",
                      setup=["/act"], memory=256 * MIB, disk=16 * MIB, timeout=60).code == code
