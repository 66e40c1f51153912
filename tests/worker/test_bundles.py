"""Bundles: their formats, libraries, `setup` and `inputs`, and all that is refused."""

import io
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

from support.worker import MIB, tar

CAT = Path("/usr/bin/cat")
TRUE = Path("/usr/bin/true")
FILES = {"bin/cat": CAT, "data/測定 é.txt": "found\n"}


def zip_of(entries):
    """Without modes, as Windows and CI artifact stores make them."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content.read_bytes() if isinstance(content, Path) else content)
    return stream.getvalue()


def zstd(data):
    return subprocess.check_output(["zstd"], input=data)


def link(target, kind=tarfile.SYMTYPE):
    return {"type": kind, "linkname": target}


def test_every_format_gives_the_same_profile(worker):
    bundles = [tar(FILES), tar(FILES, "w:gz"), tar(FILES, "w:xz"), zstd(tar(FILES)), zip_of(FILES),
               tar({f"./{name}": content for name, content in FILES.items()})]
    answers = [worker.run(bundle, command="bin/cat", args=["data/測定 é.txt"]) for bundle in bundles]
    assert [answer.text for answer in answers] == ["found\n"] * len(bundles)
    assert all(answer.profile == answers[0].profile for answer in answers)


@pytest.mark.parametrize("pack", [
    "tar -c --format=pax --sparse .", "tar -c --listed-incremental=../state .",
    "tar -c data .", "tar -c . | pzstd", "zip -qry ../z.zip . && cat ../z.zip",
])
def test_archive_as_a_real_tool_writes_it_is_unpacked(worker, tmp_path, pack):
    make = """mkdir -p root/data; cd root; cp /usr/bin/cat .; echo text >data/a; ln data/a hard
              ln -s data/a soft; truncate -s 64K hole; echo end >>hole"""
    bundle = subprocess.check_output(f"{make}; {pack}", shell=True, cwd=tmp_path)
    answer = worker.run(bundle, command="cat", args=["hard", "soft", "hole"])
    assert answer.text == "text\ntext\n" + "\0" * 65536 + "end\n"


def test_spelling_of_the_command_does_not_change_the_profile(worker):
    first, second = (worker.run(tar(FILES), command=command).profile
                     for command in ("bin/cat", "./bin//cat"))
    assert first == second
    assert first["program"]["name"].endswith("cat")


def test_links_inside_and_read_only_folders_are_unpacked(worker):
    bundle = tar({".": {"type": tarfile.DIRTYPE, "mode": 0o555},
                  "data": {"type": tarfile.DIRTYPE, "mode": 0o500},
                  "data/a": "text\n", "data/b": link("data/a", tarfile.LNKTYPE),
                  "bin/c": link("../data/a"), "run": "#!/bin/sh\ncat data/b bin/c && : >new\n"})
    assert worker.run(bundle, command="run").text == "text\ntext\n"


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    """A program that needs libanswer.so.1 and has no search path of its own."""
    folder = tmp_path_factory.mktemp("linked")
    (folder / "answer.c").write_text("int answer(void) { return 0; }")
    (folder / "app.c").write_text("int answer(void); int main(void) { return answer(); }")
    subprocess.run("gcc -shared -fPIC -Wl,-soname,libanswer.so.1 -o libanswer.so.1.0 answer.c && "
                   "gcc -o app app.c libanswer.so.1.0", shell=True, check=True, cwd=folder)
    return folder


@pytest.mark.parametrize("folder", [".", "build/src/lib"])
def test_bundled_library_is_found(worker, linked, folder):
    bundle = tar({"app": linked / "app", f"{folder}/libanswer.so.1.0": linked / "libanswer.so.1.0",
                  f"{folder}/libanswer.so.1": link("libanswer.so.1.0")})
    profile = worker.run(bundle, command="app", env=["LD_LIBRARY_PATH=/work/other"]).profile
    assert [module["system"] for module in profile["modules"]
            if module["name"].startswith("libanswer")] == [False]
    assert "answer" in [function["name"] for function in profile["functions"]]


def test_library_left_out_is_named(worker, linked):
    answer = worker.run(linked / "app")
    assert answer.code == "missing_library"
    assert "libanswer.so.1" in answer.detail and "bundle" in answer.detail


def test_setup_prepares_the_same_sandbox_and_is_not_counted(worker):
    def profile(trips):
        script = f"#!/bin/sh\nfor i in $(seq {trips}); do :; done; echo $WORD >made\n"
        answer = worker.run(tar({"cat": CAT, "prepare": script}), command="cat", args=["made", "-"],
                            setup=["prepare"], env=["WORD=ready"], stdin=b"input\n")
        assert answer.text == "ready\ninput\n"
        return answer.profile

    assert profile(1) == profile(10_000)


def test_setup_may_make_the_command(worker):
    assert worker.run(tar({}), command="made", setup=["cp", "/usr/bin/true", "made"]).code is None


@pytest.mark.parametrize("setup, cause", [
    (["sh", "-c", "echo why; exit 4"], "code 4"),
    (["sh", "-c", "echo why; kill -SEGV $$"], "signal 11"),
    (["no-such-program"], "no-such-program"),
])
def test_failed_setup_says_why_and_nothing_is_profiled(worker, setup, cause):
    answer = worker.shell("echo profiled", setup=setup)
    assert answer.code == "setup_failed"
    assert cause in answer.detail
    assert answer.log == (b"why\n" if len(setup) > 1 else b"")


def test_inputs_hash_follows_the_inputs_and_nothing_else(worker):
    def digest(entries, inputs=("data", "size"), pack=tar):
        return worker.run(pack(entries), command="x", inputs=inputs,
                          setup=["false"]).result["inputs_hash"]

    files = {"app": "build 1", "data/a": "1", "data/deep/b": "2", "size": "3"}
    same = [digest(files), digest({**files, "app": "build 2"}), digest(files, pack=zip_of),
            digest(dict(reversed(files.items()))), digest(files, ["./size", "data/", "data/a"])]
    renamed = {name.replace("/a", "/c"): content for name, content in files.items()}
    different = [digest({**files, "data/deep/b": "changed"}), digest({**files, "data/new": ""}),
                 digest(renamed), digest(files, ["data"])]
    assert len(set(same)) == 1
    assert len({same[0], *different}) == 1 + len(different)
    assert digest(files, []) is None


REFUSED = {
    "no archive": (TRUE.read_bytes(), {}, "upload a single program as `binary`"),
    "cut short": (tar(FILES, "w:gz")[:-2000], {}, "cannot be read"),
    "bzip2": (tar(FILES, "w:bz2"), {}, "plain, gzip, xz or zstd"),
    "dot dot": (tar({"a/../../x": ""}), {}, '"a/../../x" lies outside'),
    "dot dot in a zip": (zip_of({"../x": ""}), {}, '"../x" lies outside'),
    "absolute": (tar({"/tmp/x": ""}), {}, '"/tmp/x" lies outside'),
    "absolute link": (tar({"x": link("/tmp")}), {}, 'link to "/tmp"'),
    "outward link": (tar({"a/x": link("../../tmp")}), {}, 'link to "../../tmp"'),
    "outward hard link": (tar({"x": link("../tmp/y", tarfile.LNKTYPE)}), {}, "outside"),
    "through a link": (tar({"a": link("."), "a/b": link("..")}), {}, "cannot be unpacked"),
    "pipe": (tar({"x": {"type": tarfile.FIFOTYPE}}), {}, "device, pipe or socket"),
    "device": (tar({"x": {"type": tarfile.CHRTYPE}}), {}, "device, pipe or socket"),
    "no command": (tar({"other": ""}), {}, 'no "app", which `command` names'),
    "command deeper": (tar({"dist/app": TRUE}), {}, 'Did you mean "dist/app"?'),
    "command outside": (tar(FILES), {"command": "../usr/bin/true"}, "which `command` names"),
    "command installed": (tar(FILES), {"command": "perl"}, "a #! script that starts it"),
    "command a folder": (tar({"app/x": ""}), {}, "is not a program"),
    "command a text": (tar({"app": "text"}), {}, "is not a program"),
    "no input": (tar({"app": TRUE}), {"inputs": ["data"]}, 'no "data", which `inputs` names'),
}


@pytest.mark.parametrize("case", REFUSED)
def test_bad_bundle_is_refused_with_the_cause(worker, case):
    bundle, fields, cause = REFUSED[case]
    answer = worker.run(bundle, **{"command": "app", **fields})
    assert answer.code == "bad_bundle", answer.result
    assert cause in answer.detail


def test_bundle_with_too_many_entries_is_refused(worker):
    folder = tarfile.TarInfo("folder")
    folder.type = tarfile.DIRTYPE
    answer = worker.run(zstd(folder.tobuf() * 100_001), command="app")
    assert answer.code == "bad_bundle"
    assert "more than 100000 entries" in answer.detail


def test_small_archive_of_a_huge_file_is_refused(worker, tmp_path):
    with (tmp_path / "hole").open("wb") as file:
        file.truncate(100 << 30)
    sparse = subprocess.check_output(["tar", "--sparse", "-c", "hole"], cwd=tmp_path)
    for bundle in (sparse, zip_of({"zeros": bytes(32 * MIB)})):
        assert len(bundle) < MIB
        answer = worker.run(bundle, command="app", disk=16 * MIB)
        assert answer.code == "disk_limit"
        assert "unpacked bundle" in answer.detail


def test_names_in_a_zip_may_be_in_code_page_437(worker):
    name, stream = bytes(range(128, 256, 2)), io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.write(CAT, "cat")
        archive.writestr("x" * len(name), "even ")
        archive.writestr("y" * len(name), "odd")
    names = [name, bytes(byte + 1 for byte in name)]
    bundle = stream.getvalue().replace(b"x" * 64, names[0]).replace(b"y" * 64, names[1])
    assert worker.run(bundle, command="cat",
                      args=[each.decode("cp437") for each in names]).text == "even odd"


def test_what_a_desktop_leaves_among_the_inputs_is_deleted(worker):
    def listed(litter, *named):
        answer = worker.run(tar({"ls": Path("/bin/ls"), "data/a": "", "data/._b": "", **litter}),
                            command="ls", args=["-A", "data"], inputs=["data", *named])
        return answer.text, answer.result["inputs_hash"]

    litter = {"data/.DS_Store": "x", "data/._a": "x", "data/Thumbs.db": "x"}
    assert listed(litter) == listed({})
    assert listed(litter, "data/Thumbs.db")[0].split() == ["._b", "Thumbs.db", "a"]
