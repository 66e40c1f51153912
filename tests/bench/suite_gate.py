#!/usr/bin/python3
"""The gate on snappy's Google Benchmark suite, and what a suite of 500 cases costs the server.

Each change is built from Debian's source package, sent through a server, and judged against the
plain build with the default rules. For the costs, a scripted worker gives the plain build's cases
again and again under other names, each copy with other counts so that none compresses away.
Times are the processor time of the server and its database.
"""

import argparse
import io
import json
import random
import re
import statistics
import sys
import tarfile
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from history import processor_seconds  # noqa: E402
from support.debian_programs import debian_source  # noqa: E402
from support.history import hash_of  # noqa: E402
from support.relink import LLD, run  # noqa: E402
from support.scripted_worker import ScriptedWorker  # noqa: E402
from support.service import Service, until  # noqa: E402

FILES = ["snappy.cc", "snappy-sinksource.cc", "snappy-stubs-internal.cc", "snappy-test.cc",
         "snappy_test_data.cc", "snappy_benchmark.cc"]
FLAGS = ["-O2", "-g", "-DNDEBUG", "-ffunction-sections", "-w", "-DHAVE_BUILTIN_EXPECT",
         "-DHAVE_BUILTIN_CTZ", "-DHAVE_SYS_UIO_H", "-DHAVE_SYS_TIME_H", "-DHAVE_SYS_RESOURCE_H"]
COUNTS = ("stats", "bins", "misses")
READ_ALL = "for (size_t i = 0; i < compressed_length; i++) (void)((volatile char *)compressed)[i];"

# A file, the start of a function's definition in it, and code to put before that.
HARMLESS = {
    "dead code": ("snappy.cc", "char* CompressFragment(",
                  'void Unused() { __asm__(".skip 5000, 0x90"); }'),
    "a heap that starts elsewhere": ("snappy.cc", "size_t MaxCompressedLength(",
                                     "void *kept = malloc(1000);"),
    "one more case, which runs first": (
        "snappy_benchmark.cc", "void BM_UFlat(",
        "void BM_New(benchmark::State& state) { for (auto _ : state) new std::string(999, 'x'); }"
        " BENCHMARK(BM_New);"),
}
# The start of a function's definition, code to put first in it, and the function that then has it.
HARMFUL = {
    "one more pass over the input": (
        "bool IsValidCompressedBuffer(", READ_ALL, "IsValidCompressedBuffer"),
    "the same, in another function": (
        "bool RawUncompressToIOVec(const char*", READ_ALL, "RawUncompressToIOVec"),
    "an inlined hash that takes longer": (
        "inline uint32_t HashBytes(", '__asm__ volatile(".rept 6; nop; .endr");',
        "CompressFragment"),
    "4 KiB of code, run once for each block": (
        "char* CompressFragment(", '__asm__ volatile(".rept 512; .nops 8; .endr");',
        "CompressFragment"),
}


class Snappy:
    def __init__(self, cache, folder):
        self.source, self.folder = debian_source("snappy", cache), folder
        header = (self.source / "snappy-stubs-public.h.in").read_text()
        (folder / "snappy-stubs-public.h").write_text(re.sub(r"\${\w+}", "1", header))
        self.objects = {name: self.compile(name, self.text(name), f"{name}.o") for name in FILES}

    def text(self, name):
        return (self.source / name).read_text()

    def compile(self, name, text, output):
        (self.folder / name).write_text(text)
        run(["g++", *FLAGS, "-I.", f"-I{self.source}", "-c", name, "-o", output], self.folder)
        return output

    def bundle(self, *flags, name=None, text=None):
        edited = {name: self.compile(name, text, "edited.o")} if name else {}
        run(["g++", *flags, "-o", "suite", *{**self.objects, **edited}.values(), "-lbenchmark",
             "-lbenchmark_main", "-pthread"], self.folder)
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as archive:
            archive.add(self.folder / "suite", "suite")
            archive.add(self.source / "testdata", "testdata")
        return "suite.tar", packed.getvalue()

    def edited(self, name, start, code, inside):
        text = self.text(name)
        place = text.index(f"\n{start}") + 1
        place = text.index("{\n", place) + 1 if inside else place
        return self.bundle(name=name, text=f"{text[:place]} {code} {text[place:]}")


def judge(service, title, bundle):
    """The judgements of the cases that the plain build has too."""
    service.run(bundle=bundle, command="suite", harness="auto", project="snappy", branch=title,
                commit=hash_of(title), ancestors=hash_of("plain"))
    gate = service.get("/projects/snappy/gate", commit=hash_of(title), wait=1800).json
    return [each for each in gate["benchmarks"] if each["baseline"]]


def largest_rise(judgements, stat):
    return max(each["stats"][stat]["percent"] for each in judgements)


def try_changes(service, snappy, plain, relinks):
    harmless = [(f"relink {seed}", snappy.bundle(*LLD, f"-Wl,--shuffle-sections=.text*={seed}"))
                for seed in range(1, relinks + 1)]
    harmless += [(title, snappy.edited(*edit, False)) for title, edit in HARMLESS.items()]
    for title, bundle in harmless:
        judged = judge(service, title, bundle)
        print(f"{title}: {sum(each['verdict'] != 'pass' for each in judged)} of {len(judged)} fail;"
              f" instructions at most {largest_rise(judged, 'instructions'):+.2f}%, cold code"
              f" misses {largest_rise(judged, 'cold_iteration.l1i.code_misses'):+.2f}%", flush=True)

    for title, (start, code, guilty) in HARMFUL.items():
        judged = judge(service, title, snappy.edited("snappy.cc", start, code, True))
        users = {case["name"] for case in plain["suite"]["cases"]
                 if any(guilty in row["name"] for row in case["functions"])}
        failed = [service.get(f"/projects/snappy/judgements/{each['id']}").json
                  for each in judged if each["verdict"] != "pass"]
        named = sum(guilty in each["explanation"]["suspects"][0]["name"] for each in failed)
        passed = [each for each in judged if each["case"] in users and each["verdict"] == "pass"]
        print(f"{title}: {len(users) - len(passed)} of the {len(users)} cases that use it fail, and"
              f" {sum(each['case'] not in users for each in failed)} others;"
              f" named first in {named}")
        for each in passed:
            print(f"    {each['case']} passes: {each['impact']['summary']}", flush=True)


def with_other_counts(node, scale, is_count=False):
    if isinstance(node, dict):
        return {name: with_other_counts(value, scale, is_count or name in COUNTS)
                if name != "iterations" else value for name, value in node.items()}
    if isinstance(node, list):
        return [with_other_counts(item, scale, is_count) for item in node]
    return type(node)(node * scale) if is_count and isinstance(node, (int, float)) else node


def enlarged(profile, count):
    cases, chance = profile["suite"]["cases"], random.Random(1)
    copies = [{**with_other_counts(cases[number % len(cases)], 1 + chance.random()),
               "name": f"{cases[number % len(cases)]['name']}/{number // len(cases)}"}
              for number in range(count)]
    return json.dumps({**profile, "suite": {**profile["suite"], "cases": copies}},
                      separators=(",", ":")).encode()


def timed(service, call):
    before = processor_seconds(service)
    call()
    return sum(now - before.get(pid, 0) for pid, now in processor_seconds(service).items())


def stored_bytes(service):
    """By table, with its indexes. The queue of changes is left out, since it empties."""
    until(lambda: not service.sql("SELECT 1 FROM history_changes"))
    service.sql("VACUUM")
    return dict(service.sql(
        "SELECT tablename, pg_total_relation_size(tablename::text) FROM pg_tables WHERE"
        " schemaname = 'public' AND tablename !~ '^(history_changes|segment_.*)$'"))


def measure_costs(text, commits):
    program, seconds = Path("/bin/true").read_bytes(), {"ingest": [], "first gate": []}
    with Service(workers=0) as service, ScriptedWorker(service) as worker:
        for number in range(commits + 1):
            commit = hash_of(str(number))
            job = service.enqueue(
                binary=("suite", program + bytes(number)), harness="auto", project="p",
                branch="main", commit=commit,
                ancestors=" ".join(hash_of(str(number - n)) for n in range(1, 100)))
            worker.take()
            seconds["ingest"].append(
                timed(service, lambda: (worker.succeed(text), service.wait(job))))
            seconds["first gate"].append(timed(service, lambda: service.get(
                "/projects/p/gate", commit=commit, format="text").expect(200)))
            if number == 0:
                before = stored_bytes(service)
        growth = {table: (size - before[table]) / commits
                  for table, size in stored_bytes(service).items()}
        print(f"\nA profile of {len(text) / 1e6:.1f} MB: the database grows by"
              f" {sum(growth.values()) / 1e6:.2f} MB for each commit")
        for table in sorted(growth, key=growth.get, reverse=True)[:6]:
            print(f"    {table}: {growth[table] / 1e6:.2f} MB")
        print(f"the gate of a commit with no baseline: {seconds['first gate'][0]:.2f} s")
        for title, path, query in [
                ("gate again", "/projects/p/gate", {"commit": commit, "format": "text"}),
                ("overview", "/projects/p/overview", {}),
                ("overview without cases", "/projects/p/overview", {"cases": 0}),
                ("cases", f"/jobs/{job}/cases", {}),
                ("one case's profile", f"/jobs/{job}/profile", {"case": "BM_UFlat/0/1"})]:
            seconds[title] = [timed(service, lambda: service.get(path, **query).expect(200))
                              for _ in range(5)]
    for title, samples in seconds.items():
        print(f"{title}: {statistics.median(samples):.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="a folder to keep sources in")
    parser.add_argument("--relinks", type=int, default=5)
    parser.add_argument("--commits", type=int, default=20)
    parser.add_argument("--only", choices=["changes", "costs"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Service() as service:
        snappy = Snappy(arguments.cache or Path(folder), Path(folder))
        plain = service.profile(service.run(bundle=snappy.bundle(), command="suite", harness="auto",
                                            project="snappy", commit=hash_of("plain"))["id"])
        if arguments.only != "costs":
            try_changes(service, snappy, plain, arguments.relinks)
    if arguments.only != "changes":
        measure_costs(enlarged(plain, 500), arguments.commits)


if __name__ == "__main__":
    main()
