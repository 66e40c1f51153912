"""What holds for every profile, and for each format made from one."""

import json
import re
from collections import Counter

import pytest

COSTS = ["instructions", "l1i.misses", "l2.misses", "l3.misses", "itlb.misses"]
SMALL = "--l1i 1K,2 --l2 4K,4 --l3 16K,4 --itlb-cap 4"
# Leaves more contexts than a profile lists.
BUSY = ["/usr/bin/python3", "-I", "-S", "-c", "import argparse, json"]


@pytest.fixture(scope="module")
def program(shared_bench):
    return shared_bench.build("gcc -O2 -g", "inlined.c")


@pytest.fixture(scope="module")
def profile(shared_bench, program):
    return shared_bench.profile(program, options=SMALL)


@pytest.fixture(scope="module")
def busy(shared_bench):
    return shared_bench.profile(*BUSY, options="--clock virtual")


def totals(profile):
    return [profile["stats"][name] for name in COSTS]


def by_name(profile, name):
    counts = Counter()
    for row in profile["functions"]:
        counts[row["name"]] += row["stats"][name]
    return +counts


@pytest.mark.parametrize("which", ["profile", "busy"])
def test_every_table_adds_up(request, which):
    profile = request.getfixturevalue(which)
    for name in profile["functions"][0]["stats"]:
        assert sum(row["stats"][name] for row in profile["functions"]) == profile["stats"][name]
    nodes = profile["contexts"]["nodes"]
    assert [sum(node["stats"][name] for node in nodes) for name in COSTS] == totals(profile)
    assert all(node["id"] == index and (node["parent"] is None or node["parent"] < index)
               for index, node in enumerate(nodes))
    assert any("folded" in node for node in nodes) == (which == "busy")
    for level, table in profile["evictions"].items():
        assert table["total"] == profile["stats"][f"{level}.evictions"]
        for pairs, other in [("pairs", "other"), ("by_function", "by_function_other")]:
            assert sum(pair["count"] for pair in table[pairs]) + table[other] == table["total"]


def test_the_miss_curve_meets_a_fully_associative_cache(shared_bench, program):
    profile = shared_bench.profile(program, options="--l1i 2K,32")
    curve = {point["bytes"]: point["misses"] for point in profile["miss_curve"]}
    assert curve[2048] == profile["stats"]["l1i.misses"]
    assert curve[64 << 20] == profile["stats"]["footprint.lines"]


def test_topn_keeps_the_head_of_one_order(shared_bench, program, profile):
    def key(pair):
        return [-pair["count"]] + [
            [(frame["module"], int(frame["offset"], 16)) for frame in pair[side]
             if not frame["inlined"]] for side in ("incoming", "evicted")]

    everything = shared_bench.profile(program, options=f"{SMALL} --topn 10000")["evictions"]["l2"]
    assert everything["other"] == everything["by_function_other"] == 0
    assert everything["pairs"] == sorted(everything["pairs"], key=key)
    assert profile["evictions"]["l2"]["pairs"] == everything["pairs"][:100]
    assert profile["evictions"]["l2"]["by_function"] == everything["by_function"][:100]

    def machine_function(chain):
        return next(frame["function"] for frame in chain if not frame["inlined"])

    summed, listed = Counter(), Counter()
    for pair in everything["pairs"]:
        summed[machine_function(pair["evicted"]), machine_function(pair["incoming"])] += \
            pair["count"]
    for pair in everything["by_function"]:
        listed[pair["evicted"], pair["incoming"]] += pair["count"]
    assert listed == summed


def test_each_pair_of_functions_has_the_call_paths_that_evicted_most(shared_bench, program):
    def callers(chain):
        outer = next(index for index, frame in enumerate(chain) if not frame["inlined"])
        return chain[outer]["function"], json.dumps(chain[outer + 1:])

    table = shared_bench.profile(program, options=f"{SMALL} --topn 10000")["evictions"]["l2"]
    along = Counter()
    for pair in table["pairs"]:
        along[callers(pair["evicted"]), callers(pair["incoming"])] += pair["count"]
    frames, paths = (table["by_function_paths"][name] for name in ("frames", "paths"))
    kept = {index: [] for index in range(len(table["by_function"]))}
    for path in paths:
        chains = {side: [frames[index] for index in path[side]] for side in ("evicted", "incoming")}
        assert {"count": path["count"], **chains} in table["pairs"]
        kept[path["pair"]].append(path["along"])
    assert all(kept.values()) and any(len(counts) > 1 for counts in kept.values())
    ran_in_main = {row["name"] for row in shared_bench.profile(program)["functions"]
                   if row["module"] == "main"}
    for pair, counts in zip(table["by_function"], kept.values()):
        names = pair["evicted"], pair["incoming"]
        if ran_in_main.issuperset(names):
            assert counts == sorted((count for sides, count in along.items()
                                     if tuple(name for name, _ in sides) == names),
                                    reverse=True)[:3]


def test_cct_0_drops_contexts_and_pairs_and_keeps_the_counts(shared_bench, program, profile):
    flat = shared_bench.profile(program, options=f"{SMALL} --cct 0")
    assert (flat["stats"], flat["functions"]) == (profile["stats"], profile["functions"])
    assert flat["contexts"] == {"frames": [], "nodes": []}
    for table in flat["evictions"].values():
        assert (table["pairs"], table["by_function"], table["other"]) == ([], [], table["total"])


def test_equal_runs_give_equal_bytes_under_any_file_name(bench):
    texts = []
    for name in ("first", "other"):
        profile = bench.profile(bench.build("gcc -O2 -g", "inlined.c", name=name), options=SMALL)
        del profile["usage"], profile["program"], profile["threads"][0]["program"]
        texts.append(json.dumps(profile))
    assert texts[0] == texts[1]


@pytest.mark.parametrize("command, options", [(None, SMALL), (None, "--cct 0"),
                                              (BUSY, "--clock virtual")])
def test_pprof_shows_the_totals_and_each_function(shared_bench, program, command, options):
    command = command or [program]
    profile = shared_bench.profile(*command, options=options)
    path = shared_bench.export("pprof", *command, options=options)
    for name, choice in [("l1i.misses", []), ("instructions", ["-sample_index=instructions"])]:
        top = shared_bench.run("go", "tool", "pprof", "-top", "-nodefraction=0", *choice, path)
        assert top.stderr == ""
        assert f"of {profile['stats'][name]} total" in top.stdout
        flat = Counter()
        for count, function in re.findall(r"^ *(\d+) +\S+% +\S+% +\d+ +\S+% +(.+)$", top.stdout,
                                          re.MULTILINE):
            flat[function] += int(count)
        assert +flat == by_name(profile, name)


def annotated(bench, path, *flags):
    """Each line of callgrind_annotate's tables that has counts, by its label."""
    result = bench.run("callgrind_annotate", "--threshold=100", "--show-percs=no", *flags, path)
    assert result.stderr == ""
    return {label: [int(count.replace(",", "")) for count in counts.split()] for counts, label
            in re.findall(r"^ *((?:[\d,]+ +){5})(\S.*)$", result.stdout, re.MULTILINE)}


def test_callgrind_annotate_shows_the_totals_lines_and_calls(shared_bench, program, profile):
    path = shared_bench.export("callgrind", program, options=SMALL)
    own = annotated(shared_bench, path)
    assert own["PROGRAM TOTALS"] == totals(profile)
    assert next(counts for label, counts in own.items() if "tag: leaf" in label)[0] == 256_000

    instructions = by_name(profile, "instructions")
    inclusive = annotated(shared_bench, path, "--inclusive=yes", "--auto=no")
    assert next(counts for label, counts in inclusive.items() if ".c:main " in label)[0] == sum(
        instructions[name] for name in ("main", "hot", "helper", "pointed_at", "last"))


def test_folded_stacks_add_up_to_the_l1i_misses(shared_bench, program, busy):
    def stacks(*command, options):
        lines = shared_bench.export("folded", *command, options=options).read_text().splitlines()
        return [(stack, int(count)) for stack, count in (line.rsplit(" ", 1) for line in lines)]

    assert [count for stack, count in stacks(program, options="--l1i 64,1")
            if stack.startswith("_start;") and stack.endswith(";main;hot;helper")] == [1000]
    assert sum(count for _, count in stacks(*BUSY, options="--clock virtual")) == \
        busy["stats"]["l1i.misses"]


def test_cctlib_has_that_tools_objects_in_its_order(shared_bench, program):
    options = "--model capacity -l1i_cap 100 -topn 3"
    profile = shared_bench.profile(program, "a", "b", options=options)
    lines = shared_bench.export("cctlib", program, "a", "b", options=options).read_text()
    command, *histograms, l1i, l2, l3, itlb, usage = map(json.loads, lines.splitlines())

    assert command == {"exe": profile["program"]["name"], "args": "a b"}
    assert [(row["Source"], row["Metric"]) for row in histograms] == [
        (source, metric) for source in ("TID 0", "Whole program") for metric in (
            "InsReuse", "64B CacheLineReuse", "4K OS PageSizeReuse", "2M Huge PageSizeReuse")]
    assert histograms[5]["raw"] == profile["reuse"]["line"]["bins"]
    assert histograms[5]["Footprint"] == profile["stats"]["footprint.lines"]
    assert sum(histograms[5]["relative"]) == pytest.approx(1)
    assert [(row["Metric"], row["Capacity"]) for row in (l1i, l2, l3, itlb)] == [
        ("EvictionPairs_L1i", 100), ("EvictionPairs_L2", 65536), ("EvictionPairs_L3", 2097152),
        ("EvictionPairs_iTLB", 64)]
    assert l1i["TotalMisses"] == profile["stats"]["capacity.l1i.evictions"]
    assert l1i["pairs"] == [
        {"rank": rank, "count": pair["count"],
         "percentage": 100 * pair["count"] / l1i["TotalMisses"],
         **{side: [frame["function"] for frame in pair[side]] for side in ("evicted", "incoming")}}
        for rank, pair in enumerate(profile["evictions"]["l1i"]["pairs"], 1)]
    assert len(l1i["pairs"]) == 3
    assert set(usage) == {"utime", "stime", "RSS"} and usage["RSS"] > 1000


def test_the_text_report_prints_every_statistic_and_distribution(shared_bench, program, profile):
    text = shared_bench.export("text", program, options=SMALL).read_text()
    words = " ".join(text.split())
    stats = profile["stats"]
    for name, value in stats.items():
        assert f" {name} {value:{',' if isinstance(value, int) else '.3f'}} " in words
    share = 100 * stats["l1i.misses.conflict"] / stats["l1i.misses"]
    assert f"l1i.misses.conflict {stats['l1i.misses.conflict']:,} {share:.2f}% 100.00%" in words

    bins, cold = profile["reuse"]["instruction"]["bins"], profile["reuse"]["instruction"]["cold"]
    percent = 100 / (sum(bins) + cold)
    assert (f"[256, 512) {bins[9]:,} {percent * bins[9]:.2f}% {percent * sum(bins[:10]):.2f}%"
            in words)
    pair = profile["evictions"]["l1i"]["by_function"][0]
    assert f"{pair['incoming']} evicts {pair['evicted']}" in text
    summary = " ".join(shared_bench.printed.stderr.split())
    assert f"Instructions {stats['instructions']:,}" in summary


def test_the_text_report_names_a_module_only_where_it_tells_something(shared_bench, program):
    def functions(*command, options):
        text = shared_bench.export("text", *command, options=options).read_text()
        return text.split("\nFunctions\n")[1].split("\n\n")[0]

    assert "  hot\n" in functions(program, options="--collect hot")
    loop = ["/bin/sh", "-c", "i=0; while [ $i -lt 200 ]; do i=$((i + 1)); done"]
    table = functions("/usr/bin/env", *loop, options="--l1i 1K,1")
    assert "  [dash+0x" in table and "] (dash)" not in table and " (libc.so.6)\n" in table


def test_a_run_that_counted_nothing_says_what_to_check(shared_bench, program):
    profile = shared_bench.profile(program, options="--collect no_such_function")
    assert (profile["functions"], profile["contexts"]["nodes"]) == ([], [])
    assert "No function that ran matches the option `collect`" in shared_bench.printed.stderr


def test_the_text_report_lists_each_process(bench):
    text = bench.export("text", "/bin/sh", "-c", "/bin/true; /bin/true").read_text()
    table = text.split("\nThreads\n")[1].split("\n\n")[0].splitlines()[1:]
    assert [row.split()[-1] for row in table].count("true") == 2
    assert sum(float(row.split()[1].rstrip("%")) for row in table) == pytest.approx(100, abs=0.1)
