"""Names, lines and inlined frames, from each compiler, linker and form of debug information."""

import json
import os
import shutil
import struct
from pathlib import Path

import pytest

from support.tree import GUESTS

# With one line of cache, every line of a function evicts the one before it.
EVERY_LINE = "--l1i 64,1"
C_NAMES = ["leaf", "middle", "hot", "main"]


def tagged(source, tag):
    lines = (GUESTS / "profile" / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"tag: {tag}" in line)


def rows(profile, name):
    return [row for row in profile["functions"] if row["name"] == name and row["module"] == "main"]


def assert_chain(profile, source, names):
    """The innermost frames of a miss in leaf(), which is inlined twice over."""
    chain = next(pair["incoming"] for pair in profile["evictions"]["l1i"]["pairs"]
                 if pair["incoming"][0]["function"] == names[0])
    assert [(frame["function"], frame["file"], frame["line"], frame["inlined"])
            for frame in chain[:4]] == [
        (name, str(GUESTS / "profile" / source), tagged(source, tag), tag in ("leaf", "middle"))
        for name, tag in zip(names, C_NAMES)]


@pytest.mark.parametrize("compiler", [
    "gcc -g", "gcc -gdwarf-4", "gcc -g -gsplit-dwarf", "gcc -gdwarf-4 -gsplit-dwarf", "gcc -g -gz",
    "gcc -g -Wl,--compress-debug-sections=zstd", "gcc -g -flto",
    "clang -gdwarf-5", "clang -gdwarf-5 -gsplit-dwarf", "clang -g -flto=thin -fuse-ld=lld",
    "clang -g -ffunction-sections -Wl,--gc-sections"])
def test_frames_have_files_lines_and_inlined_calls(bench, compiler):
    bench.build(f"{compiler} -O2 -c", "inlined.c", name="inlined.o")
    bench.run(*compiler.split(), "-O2", "inlined.o", "-o", "program")
    assert_chain(bench.profile("./program", options=EVERY_LINE), "inlined.c", C_NAMES)


@pytest.mark.parametrize("compiler, hot", [("g++", "main::{lambda()#1}::operator()() const"),
                                           ("clang++", "main::$_0::operator()() const")])
def test_cpp_frames_are_demangled_and_found_inside_lambdas(bench, compiler, hot):
    profile = bench.profile(bench.build(f"{compiler} -O2 -g", "inlined.cc"), options=EVERY_LINE)
    assert_chain(profile, "inlined.cc",
                 ["demo::leaf(int)", "demo::Stage<char>::middle()", hot, "main"])


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_every_chain_agrees_with_llvms_symbolizer(bench, compiler):
    profile = bench.profile(bench.build(f"{compiler} -O2 -g", "library.cc"),
                            options=f"{EVERY_LINE} --topn 10000 --collect main")
    ours = {}
    for pair in profile["evictions"]["l1i"]["pairs"]:
        for chain in (pair["evicted"], pair["incoming"]):
            frames = [frame for frame in chain if frame["offset"] == chain[0]["offset"]]
            depth = [frame["inlined"] for frame in frames].index(False) + 1
            if frames[0]["module"] == "main" and frames[0]["file"]:
                ours[frames[0]["offset"]] = [(frame["file"], frame["line"] or 0)
                                             for frame in frames[:depth]]
    answers = json.loads(bench.run("llvm-symbolizer", "--output-style=JSON", "--obj=program",
                                   *ours).stdout)
    assert len(ours) > 100 and max(map(len, ours.values())) > 5
    assert ours == {answer["Address"]: [(os.path.normpath(frame["FileName"]), frame["Line"])
                                        for frame in answer["Symbol"]] for answer in answers}


def test_rust_frames_have_no_hashes(bench):
    program = bench.build("rustc --edition 2021 -O -g", "inlined.rs")
    profile = bench.profile(program, options=EVERY_LINE)
    for row in profile["functions"] + [frame for pair in profile["evictions"]["l1i"]["pairs"]
                                       for frame in pair["incoming"]]:
        for key in {"name", "function"} & set(row):  # the newer mangling puts a type in brackets
            row[key] = row[key].replace("<inlined::demo::Stage>", "inlined::demo::Stage")
    assert_chain(profile, "inlined.rs", ["inlined::demo::leaf", "inlined::demo::Stage::middle",
                                         "inlined::demo::Stage::hot", "inlined::main"])
    [hot] = rows(profile, "inlined::demo::Stage::hot")
    assert hot["symbol"].startswith(("_ZN", "_R"))


def test_go_has_frames_and_keeps_its_names_when_stripped(bench):
    environment = {**os.environ, "GOCACHE": str(bench.folder / "cache"), "CGO_ENABLED": "0"}
    bench.run("go", "build", "-o", "program", bench.sources / "inlined.go", env=environment)
    profile = bench.profile("./program", options=EVERY_LINE)
    assert_chain(profile, "inlined.go", ["main.leaf", "main.middle", "main.cold", "main.main"])
    bench.run("strip", "program")
    assert rows(bench.profile("./program"), "main.cold")[0]["id"] == \
        rows(profile, "main.cold")[0]["id"]


@pytest.mark.parametrize("linker", ["", "-linkmode=external",
                                    "-linkmode=external -extldflags=-fuse-ld=lld"])
def test_a_position_independent_go_program_keeps_its_names_when_stripped(shared_bench, linker):
    bench = shared_bench
    bench.run("go", "build", "-buildmode=pie", f"-ldflags={linker}", "-o", "program",
              bench.sources / "inlined.go", env={**os.environ, "GOCACHE": str(bench.folder / "go")})
    [whole] = rows(bench.profile("./program"), "main.cold")
    bench.run("strip", "program")
    [stripped] = rows(bench.profile("./program"), "main.cold")
    assert (stripped["id"], stripped["offset"]) == (whole["id"], whole["offset"])


@pytest.mark.parametrize("flags", [
    "-fuse-ld=bfd", "-fuse-ld=gold", "-fuse-ld=lld", "-fuse-ld=mold", "-gz", "-gz=zlib-gnu",
    "-Wl,--compress-debug-sections=zstd"])
def test_kept_code_does_not_get_the_lines_of_a_discarded_function(bench, flags):
    """The linker puts the lines of unused() at address 0, from where they reach over main()."""
    (bench.folder / "gc.c").write_text(
        "void unused(void) {\n" + '__asm__(".fill 16, 1, 0x90");\n' * 1000 + "}\n"
        'int main(void) { __asm__(".rept 200; nop; .endr"); }\n')
    bench.run("gcc", "-O1", "-g", "-pie", "-ffunction-sections", "-Wl,--gc-sections", flags, "gc.c")
    [main] = rows(bench.profile("./a.out"), "main")
    assert [line["line"] for line in main["lines"]] == [1003]


def test_debug_information_that_unpacks_to_gigabytes_is_left_alone(bench):
    bench.build("gcc -O2 -g -Wl,--compress-debug-sections=zstd", "inlined.c")
    # A zstd frame of blocks that each repeat one byte, after the header of a compressed section.
    size, block = 5 << 30, 128 << 10
    blocks = [struct.pack("<I", block << 3 | 2 | last) for last in (0, 1)]
    packed = (struct.pack("<IIQQ", 2, 0, size, 1) + bytes.fromhex("28b52ffd0038")
              + blocks[0] * (size // block - 1) + blocks[1])
    image = bytearray((bench.folder / "program").read_bytes())
    [table], [count] = struct.unpack_from("<Q", image, 40), struct.unpack_from("<H", image, 60)
    compressed = next(header for header in range(table, table + 64 * count, 64)
                      if struct.unpack_from("<Q", image, header + 8)[0] & 0x800)
    struct.pack_into("<QQ", image, compressed + 24, len(image), len(packed))
    (bench.folder / "program").write_bytes(image + packed)

    profile = bench.profile("./program")
    assert rows(profile, "hot")[0]["line"] is None
    assert profile["usage"]["peak_rss_bytes"] < size // 10


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
@pytest.mark.parametrize("form", ["-pie", "-no-pie", "-static"])
def test_every_linker_gives_the_same_hot_function(bench, linker, form):
    profile = bench.profile(bench.build(f"gcc -O2 -fuse-ld={linker} {form}", "inlined.c"))
    hot = max(profile["functions"], key=lambda row: row["stats"]["instructions"])
    address = next(line.split()[0] for line in bench.run("nm", "program").stdout.splitlines()
                   if line.endswith(" hot"))
    assert (hot["name"], hot["module"], int(hot["offset"], 16)) == ("hot", "main", int(address, 16))
    assert hot["stats"]["instructions"] == 1000 * hot["stats"]["footprint.instructions"]
    assert not [row["name"] for row in profile["functions"] if row["name"].startswith("[main+")]


@pytest.mark.parametrize("flags", ["-fuse-ld=bfd", "-fuse-ld=gold", "-fuse-ld=lld", "-fuse-ld=mold",
                                   "-fcf-protection -Wl,-z,ibtplt"])
def test_a_plt_stub_is_named_for_its_target(bench, flags):
    program = bench.build(f"gcc -O2 -Wl,-z,now {flags}", "identity.c", "a/util.c", "b/util.c")
    [stub] = rows(bench.profile(program), "puts@plt")
    assert stub["stats"]["instructions"] == 2 * stub["stats"]["footprint.instructions"]


def split_debug(bench, flags, place):
    bench.build(f"gcc -O2 -g {flags}", "inlined.c")
    notes = bench.run("readelf", "-n", "program").stdout
    build_id = notes.split("Build ID: ")[-1].split()[0]
    debug = bench.folder / place.format(f"{build_id[:2]}/{build_id[2:]}")
    debug.parent.mkdir(parents=True, exist_ok=True)
    bench.run("objcopy", "--only-keep-debug", "program", debug)
    link = [] if ".build-id" in place else [f"--add-gnu-debuglink={debug}"]
    (bench.folder / "bin").mkdir(exist_ok=True)
    bench.run("objcopy", "--strip-all", *link, "program", "bin/stripped")
    return debug


@pytest.mark.parametrize("flags, place", [
    ("", "bin/symbols.dbg"), ("-Wl,--build-id=none", "bin/.debug/symbols.dbg"),
    ("", "usr/lib/debug/.build-id/{}.debug")])
def test_a_separate_debug_file_is_found_in_the_bundle(bench, flags, place):
    split_debug(bench, flags, place)
    assert_chain(bench.profile("bin/stripped", options=EVERY_LINE), "inlined.c", C_NAMES)


@pytest.mark.parametrize("flags", ["", "-Wl,--build-id=none"])
def test_the_debug_file_of_another_build_is_not_believed(bench, flags):
    debug = split_debug(bench, flags, "bin/symbols.dbg")
    shutil.copy(bench.folder / bench.build(f"gcc -O1 -g {flags}", "inlined.c"), debug)
    assert not rows(bench.profile("bin/stripped"), "hot")


def test_missing_split_dwarf_loses_only_inlined_frames(bench):
    program = bench.build("gcc -O2 -g -gsplit-dwarf", "inlined.c")
    for part in bench.folder.glob("*.dwo"):
        part.unlink()
    [hot] = rows(bench.profile(program), "hot")
    assert hot["lines"][0]["line"] == tagged("inlined.c", "leaf")


def test_a_stripped_program_keeps_the_bounds_of_its_functions(bench):
    [hot] = rows(bench.profile(bench.build("gcc -O2", "inlined.c")), "hot")
    bench.run("strip", "program")
    [row] = rows(bench.profile("./program"), f"[main+{hot['offset']}]")
    assert (row["size"], row["symbol"], row["file"]) == (hot["size"], None, None)
    assert row["stats"]["instructions"] == hot["stats"]["instructions"]


def test_debians_sqlite_gives_named_pairs(bench):
    profile = bench.profile("/usr/bin/sqlite3", ":memory:",
                            "select sum(length(hex(value))) from generate_series(1, 3000)",
                            options="--l1i 2K,2")
    pairs = profile["evictions"]["l1i"]["by_function"][:10]
    assert "sqlite3VdbeExec" in [pair["incoming"] for pair in pairs]
    modules = {module["name"]: module for module in profile["modules"]}
    assert modules["libsqlite3.so.0"]["system"]
    assert modules["main"]["build_id"] in bench.run("readelf", "-n", "/usr/bin/sqlite3").stdout


def test_lines_add_up_to_their_function(bench):
    [hot] = rows(bench.profile(bench.build("gcc -O2 -g", "inlined.c")), "hot")
    by_line = {line["line"]: line["stats"] for line in hot["lines"]}
    assert by_line[tagged("inlined.c", "leaf")]["instructions"] == 256_000
    assert by_line[tagged("inlined.c", "helper")]["instructions"] == 1000
    for name, total in hot["stats"].items():
        assert sum(stats[name] for stats in by_line.values()) == total


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_calls_say_which_edges_were_inlined(bench, compiler):
    def edges(attribute):
        program = bench.build(f"{compiler} -O2 -g -DHELPER={attribute}", "inlined.c")
        code_map = bench.profile(program)["code_map"]
        assert 0 < code_map["bytes"] < code_map["code_bytes"]
        return {(row["caller"], row["callee"]): row for row in code_map["calls"]}

    called, inlined = edges("noinline"), edges("always_inline")
    assert {edge: (row["inlined"], row["called"]) for edge, row in called.items()} == {
        ("main", "hot"): (0, 1), ("hot", "middle"): (1, 0), ("middle", "leaf"): (1, 0),
        ("hot", "helper"): (0, 1), ("hot", "pointed_at"): (0, 1), ("hot", "last"): (0, 1)}
    assert called["hot", "helper"]["called_at"] == [
        {"file": str(bench.sources / "inlined.c"), "line": tagged("inlined.c", "helper")}]
    assert (inlined["hot", "helper"]["inlined"], inlined["hot", "helper"]["called"]) == (1, 0)


def test_a_call_is_found_however_it_is_encoded(bench):
    profile = bench.profile(bench.build("gcc -O1 -g", "encodings.c"))
    assert {row["callee"]: row["called"] for row in profile["code_map"]["calls"]
            if row["caller"] == "caller"} == dict.fromkeys(
        ["plain", "bounded", "padded", "segmented", "per_thread", "bounded_pointer", "untracked",
         "short_tail"], 1)


def test_run_time_code_is_named_from_a_perf_map_written_afterwards(bench):
    profile = bench.profile(bench.build("gcc -O1", "jit.c"))
    Path(bench.printed.stdout.strip()).unlink()
    expected = {"py::long one": 200, "short.cold": 10, "[run-time code]": 5}
    assert {row["name"]: row["stats"]["instructions"] for row in profile["functions"]
            if row["module"] == "[jit]"} == expected
    frames = profile["contexts"]["frames"]
    assert {frames[node["frame"]]["function"]: node["stats"]["instructions"]
            for node in profile["contexts"]["nodes"]
            if frames[node["frame"]]["module"] == "[jit]"} == expected


def test_forked_children_share_one_copy_of_their_parents_perf_map(bench):
    program, peaks = bench.build("gcc -O1", "jit_forks.c"), []
    for children in 1, 50:
        profile = bench.profile(program, str(children))
        path = Path(bench.printed.stdout.strip())
        map_bytes = path.stat().st_size
        path.unlink()
        assert {row["name"] for row in profile["functions"] if row["module"] == "[jit]"} == {
            f"made_{7 * child}" for child in range(children)}
        peaks.append(profile["usage"]["peak_rss_bytes"])
    assert peaks[1] - peaks[0] < 25 * map_bytes


def test_a_library_that_is_overwritten_and_deleted_keeps_its_names(bench):
    libraries = [bench.build(f"gcc -O2 -g -shared -fPIC -Dstart_{side}=work -Dinit=init_{side}",
                             f"{side}/util.c", name=f"{side}.so") for side in "ab"]
    profile = bench.profile(bench.build("gcc -O1", "plugins.c"), "./plugin.so", *libraries)
    assert {row["name"]: (row["module"], row["stats"]["instructions"])
            for row in profile["functions"] if row["name"] in ("init_a", "init_b")} == {
        "init_a": ("plugin.so", 11), "init_b": ("plugin.so", 21)}


@pytest.mark.parametrize("glob", ["main::*operator()", "*operator()()?const", "_ZZ4main*"])
def test_collect_matches_a_name_with_or_without_parameters_or_mangled(bench, glob):
    profile = bench.profile(bench.build("g++ -O2", "inlined.cc"), options=f"--collect {glob}")
    assert profile["stats"]["instructions"] == 257_000
