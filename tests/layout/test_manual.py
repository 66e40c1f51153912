"""The manual's walk-through runs as it is printed, and the steps for huge pages give them."""

import os
import re
import shutil

import pytest

from support import layout_programs
from support.manual import code_blocks, run_commands
from support.relink import BOLT_FLAGS, LLD, RELOCATIONS, run
from support.tree import BIN, PREFIX

HUGE_BYTES = 2 << 20

# Prints where `main` is, and then its own mappings.
MAPPINGS = """
    int main(void) {
        printf("%p\\n", (void *)main);
        FILE *maps = fopen("/proc/self/smaps", "r");
        for (int byte; (byte = getc(maps)) != EOF;)
            putchar(byte);
    }"""


def test_commands_of_the_walk_through_make_programs_with_fewer_misses(tmp_path):
    layout_programs.scattered(tmp_path)
    script = "".join(text for language, text in code_blocks("docs/layout.md")
                     if language == "sh" and "fetchline-collect" in text)
    result = run_commands(script, tmp_path, PATH=f"{BIN}:{os.defpath}", PREFIX=PREFIX)

    def misses(level):
        counts = re.findall(rf"^{level} misses +([\d,]+)", result.stderr, re.MULTILINE)
        return [int(count.replace(",", "")) for count in counts]

    base, predicted, ordered, _, huge = misses("iTLB")
    assert max(predicted, ordered, huge) < 0.3 * base
    base, predicted, ordered, bolted, _ = misses("L1i")
    assert predicted == pytest.approx(ordered, rel=0.02)
    assert bolted < 0.7 * base
    assert run(["./app.huge"], tmp_path).stdout == run(["./app"], tmp_path).stdout


@pytest.fixture(scope="module")
def steps(scattered):
    [advice] = [item for item in scattered.run.profile["layout"]["advice"]
                if item["kind"] == "huge_pages"]
    return [step["flags"].split() for step in advice["steps"]]


@pytest.fixture
def program(tmp_path):
    shutil.copy(PREFIX / "share/fetchline/huge_code.c", tmp_path)
    return layout_programs.build(tmp_path, MAPPINGS)


def code_is_for_huge_pages(binary, may_stay_in_file=False):
    """Whether the kernel has a free one to give is not ours to decide."""
    address, maps = run([binary], binary.parent).stdout.decode().split("\n", 1)
    for start, end, inode, flags in re.findall(
            r"^(\w+)-(\w+) \S+ \S+ \S+ (\d+).*?^VmFlags:(.*?)$", maps, re.MULTILINE | re.DOTALL):
        if int(start, 16) <= int(address, 16) < int(end, 16):
            aligned = (int(start, 16) | int(end, 16)) % HUGE_BYTES == 0
            return aligned and (inode == "0" or may_stay_in_file) and "hg" in flags.split()
    raise AssertionError(maps)


@pytest.mark.parametrize("flags", ["-fuse-ld=bfd", "-fuse-ld=lld", "-fuse-ld=mold", "-static"])
def test_flags_in_the_advice_move_the_code_to_huge_pages(program, steps, flags):
    assert code_is_for_huge_pages(program.link("huge", flags, *steps[0]))


@pytest.mark.parametrize("flags", [[], ["-no-pie", "-fuse-ld=gold"]])
def test_code_that_shares_its_huge_page_with_data_stays_where_it_is(program, flags):
    assert not code_is_for_huge_pages(program.link("plain", "huge_code.c", *flags))


def test_flag_for_bolt_moves_the_code_to_huge_pages(program, steps):
    binary = program.link("base", *LLD, *RELOCATIONS)
    program.profile(binary, "--layout", binary.parent)
    rewritten, _ = program.bolt(binary, "bolt", f"-data={binary.parent}/bolt.fdata", *BOLT_FLAGS,
                                *steps[1])
    assert code_is_for_huge_pages(rewritten, may_stay_in_file=True)
