"""What stands in for CCTLib: its tool's command line and output, and HPCToolkit's file."""

import json
import socket
from collections import Counter

import pytest

from support.hpcrun import PARTIAL_ROOT, read_hpcrun
from support.tree import BIN

LEVELS = {"EvictionPairs_L1i": "l1i", "EvictionPairs_L2": "l2", "EvictionPairs_L3": "l3",
          "EvictionPairs_iTLB": "itlb"}
ONLY_L1I = ("-t ins_reuse_client.so -cct 1 -l1i_cap 90 -l2_cap 1000000 -l3_cap 1000000 "
            "-itlb_cap 1000000")


@pytest.fixture(scope="module")
def program(shared_bench):
    return shared_bench.build("gcc -O1 -g", "rotation.c", name="rotation")


def levels_in(path):
    objects = map(json.loads, path.read_text().splitlines())
    return {LEVELS[row["Metric"]]: row for row in objects if row.get("Metric") in LEVELS}


def test_the_collector_takes_pins_command_line_and_names_its_output_alike(bench):
    (bench.folder / "pin").symlink_to(BIN / "fetchline-collect")
    for prefix, environment in [("insReuse.out.", {}),
                                ("mine.", {"INS_REUSE_CLIENT_OUTPUT_FILE": "mine."})]:
        done = bench.run("./pin", "-t", "clients/ins_reuse_client.so", "--", "/bin/echo", "hello",
                         env=environment)
        [output] = bench.folder.glob(f"{prefix}{socket.gethostname()}[0-9]*.json")
        l1i = levels_in(output)["l1i"]
        assert (done.stdout, l1i["Capacity"], l1i["pairs"]) == ("hello\n", 8192, [])


def test_a_level_that_evicts_nothing_has_no_misses(shared_bench, program):
    levels = levels_in(shared_bench.export("cctlib", program, options=ONLY_L1I))
    assert [row["Capacity"] for row in levels.values()] == [90, 1000000, 1000000, 1000000]
    assert levels.pop("l1i")["TotalMisses"] > 500 * 3 * 60
    assert [(row["TotalMisses"], row["pairs"]) for row in levels.values()] == [(0, [])] * 3


@pytest.mark.parametrize("model", ["cache", "capacity"])
def test_all_the_pairs_add_up_to_total_misses(shared_bench, program, model):
    options = f"--model {model} --l1i 128,1 {ONLY_L1I} --collect main -topn 10000"
    l1i = levels_in(shared_bench.export("cctlib", program, options=options))["l1i"]
    assert l1i["Capacity"] == {"cache": 2, "capacity": 90}[model]
    assert sum(pair["count"] for pair in l1i["pairs"]) == l1i["TotalMisses"]
    assert sum(pair["percentage"] for pair in l1i["pairs"]) == pytest.approx(100)


def test_a_format_does_not_choose_the_model(shared_bench, program):
    levels = levels_in(shared_bench.export("cctlib", program, options="--l1i 128,1 -l1i_cap 90"))
    assert levels["l1i"]["Capacity"] == 2


def test_functions_take_turns_among_equal_pairs(shared_bench, program):
    def pairs(top):
        options = f"{ONLY_L1I} --collect main -topn {top}"
        return levels_in(shared_bench.export("cctlib", program, options=options))["l1i"]["pairs"]

    def functions(pair):
        return pair["evicted"][0], pair["incoming"][0]

    few, everything = pairs(20), pairs(10000)
    assert few == everything[:20] and {pair["count"] for pair in few} == {500}
    assert set(map(functions, few)) == {functions(pair) for pair in everything
                                        if pair["count"] == 500}
    assert {"red", "green", "blue"} <= {name for pair in few for name in functions(pair)}


def test_hpcrun_has_each_call_at_its_site_and_each_context_at_its_function(shared_bench, program):
    measured = read_hpcrun(shared_bench.export("hpcrun", program).read_bytes())
    assert measured.facts["program-name"] == measured.modules[0] == "rotation"
    assert "libc.so.6" in measured.modules

    listing = shared_bench.run("objdump", "-d", program).stdout.splitlines()
    for name in "red", "green", "blue":
        [entry] = [int(line.split()[0], 16) for line in listing if line.endswith(f"<{name}>:")]
        [call] = [int(line.split(":")[0], 16) for line in listing if line.endswith(f"<{name}>")]
        [leaf] = [leaf for leaf in measured.leaves if leaf.path[-1] == ("rotation", entry)]
        assert leaf.costs["instructions"] == 500 * 61
        assert leaf.path[-2] == ("rotation", call + 1)
        assert [leaf.path[0][0], leaf.path[-3][0]] == ["rotation", "libc.so.6"]


@pytest.mark.parametrize("command, options, folds", [
    (["/bin/sh", "-c", "exec /bin/true"], "--cct 0", False),
    (["/usr/bin/python3", "-I", "-S", "-c", "import argparse, json"], "--clock virtual", True)])
def test_hpcrun_has_the_totals_and_each_functions_own_counts(shared_bench, command, options, folds):
    profile = shared_bench.profile(*command, options=options)
    measured = read_hpcrun(shared_bench.export("hpcrun", *command, options=options).read_bytes())
    assert any(leaf.path[0] == PARTIAL_ROOT for leaf in measured.leaves) == folds
    assert list(measured.totals) == ["instructions", *(f"{level}.misses"
                                                       for level in LEVELS.values())]
    for name, total in measured.totals.items():
        assert total == profile["stats"][name]
        expected, found = Counter(), Counter()
        for row in profile["functions"]:
            module = profile["program"]["name"] if row["module"] == "main" else row["module"]
            expected[module, int(row["offset"], 16)] += row["stats"][name]
        for leaf in measured.leaves:
            found[leaf.path[-1]] += leaf.costs[name]
        assert +found == +expected
