"""Callgrind's two switches. tests/guests/probe/markers.c explains the scripts."""

import random
import re
import subprocess

import pytest

from support.probe import collect, work_instructions


@pytest.fixture
def program(guest):
    return guest("markers.c", "-static")


def random_script(seed):
    """Callgrind forgets open calls at a start or stop, so there is none inside `call`."""
    chance = random.Random(seed)

    def steps(count, markers):
        return [word for _ in range(count)
                for word in (chance.choice(markers), str(chance.randrange(1, 5000)))]

    script = ["7"]
    for _ in range(40):
        script += steps(4, ["start", "start", "stop", "toggle", "toggle", "start+toggle"])
        script += [chance.choice(["call", "thread"]), "11", *steps(2, ["toggle"]), "end"]
        script += [*steps(chance.randrange(2), ["toggle"]), chance.choice(["zero", "dump", "=a"])]
    return script


def work_under_callgrind(program, script, flags, output):
    subprocess.run(["valgrind", "--tool=callgrind", f"--callgrind-out-file={output}",
                    "--combine-dumps=yes", "--compress-strings=no", *flags, program, *script],
                   capture_output=True, check=True)
    without_calls = re.sub(r"(?m)^calls=.*\n.*\n", "", output.read_text())
    return sum(int(cost) for part in without_calls.split("\nfn=") if re.match(r"work\b", part)
               for cost in re.findall(r"(?m)^0 (\d+)$", part))


@pytest.mark.parametrize("seed, options, flags", [(seed, *row) for seed, row in enumerate([
    ("", ""),
    ("--instr-at-start=0", "--instr-atstart=no"),
    ("--instr-at-start=1 --collect-at-start=0", "--collect-atstart=no"),
    ("--instr-at-start=0 --collect-at-start=0", "--instr-atstart=no --collect-atstart=no"),
    ("--instr-at-start=1 --collect=measured", "--toggle-collect=measured"),
    ("--instr-at-start=0 --collect=measured", "--instr-atstart=no --toggle-collect=measured"),
])])
def test_random_markers_count_what_callgrind_counts(program, tmp_path, seed, options, flags):
    script = random_script(seed)
    expected = work_under_callgrind(program, script, flags.split(), tmp_path / "out")
    assert expected > 0
    run = collect(program, *script, options=options.split())
    assert run.instructions("work") == expected
    assert ("instr_at_start" in run.profile["model"]["options"]) == bool(options)


@pytest.mark.parametrize("script, counted", [
    ("1 start 20 stop 300 start 4000 stop", [20, 4000]),
    ("1 toggle 20 toggle 300 toggle 4000 toggle", [20, 4000]),
    ("stop 1 start 20 thread 300 end stop 4000", [20, 300]),
    ("toggle start 20 stop toggle 1 toggle start 300 stop toggle 4000", [20, 300]),
    ("1 start 20 toggle 300 toggle 4000 stop", [20, 4000]),
    # The toggles leave something out.
    ("start+toggle 20 toggle 300 stop 1 start+toggle 20 toggle 4000 stop", [300, 4000]),
    ("start+toggle 20 toggle 300 toggle 1 toggle 4000 stop", [300, 4000]),
    ("start+toggle 20 toggle 300 zero thread 4000 end =a stop", [4000]),
    # Both switches are flipped together.
    ("start+toggle 20 toggle+stop 1 start+toggle 300 toggle+stop", [20, 300]),
    ("start+toggle 20 stop toggle 1 start+toggle 300 stop toggle 4000", [20, 300]),
    ("start+toggle 20 toggle 300 toggle 4000 toggle+stop", [20, 4000]),
    ("start+toggle 20 toggle 1 zero toggle 300 =a toggle 4000 stop", [300]),
    ("start+toggle 20 thread 300 end fork 4000 end toggle+stop", [20, 300, 4000]),
    ("start+toggle 20 toggle 300", [20]),
    ("thread start+toggle 20 toggle 300 end stop", [20]),
])
def test_with_counting_off_at_the_start_the_markers_show_which_switch_is_meant(
        program, script, counted):
    run = collect(program, *script.split(), options=["--collect-at-start=0"])
    assert run.instructions("work") == sum(map(work_instructions, counted))
    assert run.stats["instructions"] == sum(
        row["stats"]["instructions"] for row in run.profile["functions"])


def test_without_instr_at_start_collect_only_narrows_what_the_markers_count(program):
    script = "call 1 end toggle 20 call 300 end toggle call 4000 end".split()
    run = collect(program, *script, options=["--collect-at-start=0", "--collect=measured"])
    assert run.instructions("work") == work_instructions(300)
