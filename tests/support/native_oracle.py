"""The model by brute force, over a run that is single-stepped on the real processor."""

import re
import subprocess
from bisect import bisect_right
from collections import Counter, defaultdict
from typing import NamedTuple

GRAINS = {"instruction": None, "line": 64, "page": 4096, "huge_page": 2 << 20}
FOOTPRINTS = dict(zip(GRAINS, ["instructions", "lines", "pages", "huge_pages"]))
CACHES = ["l1i", "l2", "l3"]


class Fetch(NamedTuple):
    address: int
    length: int
    callers: tuple  # the addresses of the calls, innermost first


def single_step(stepper, program, lengths=None):
    """The fetch stream of a program that has no recursion, and leaves functions by returning.

    `lengths` has those of the instructions that objdump may not know, by their addresses.
    """
    listing = subprocess.check_output(["objdump", "-dz", "--insn-width=16", program], text=True)
    code = {int(address, 16): (len(octets.split()), mnemonic) for address, octets, mnemonic
            in re.findall(r"^ +(\w+):\t([\w ]+)\t(\w+)", listing, re.MULTILINE)}
    # Of these, only one with `rep` can run twice in a row.
    code |= {address: (length, "rep") for address, length in (lengths or {}).items()}
    stream, callers = [], ()
    for word in subprocess.check_output([stepper, program]).split():
        address = int(word, 16)
        length, mnemonic = code[address]
        if mnemonic.startswith("rep") and stream[-1].address == address:
            continue
        stream.append(Fetch(address, length, callers))
        if mnemonic == "call":
            callers = (address, *callers)
        elif mnemonic == "ret":
            callers = callers[1:]
    return stream


def accesses(stream, size):
    """Each access of a grain, as its unit and its context."""
    for address, length, callers in stream:
        units = range(address // size, (address + length - 1) // size + 1) if size else [address]
        for unit in units:
            yield unit, (address, *callers)


def distances(units):
    """None for a first access."""
    stack, seen = [], set()
    for unit in units:
        distance = stack.index(unit) if unit in seen else None
        if distance is not None:
            del stack[distance]
        stack.insert(0, unit)
        seen.add(unit)
        yield distance


def simulate_cache(sequence, sets, ways):
    """The indexes of the accesses that miss, and the pairs (evicted, incoming)."""
    contents = defaultdict(dict)  # unit to context, oldest first
    misses, pairs = [], Counter()
    for index, (unit, context) in enumerate(sequence):
        entries = contents[unit % sets]
        if entries.pop(unit, None) is None:
            misses.append(index)
            if len(entries) == ways:
                pairs[entries.pop(next(iter(entries))), context] += 1
        entries[unit] = context
    return misses, pairs


def code_misses(stream, program, lines):
    """Moves each function to an address of its own, and counts in one set of `lines` ways."""
    table = subprocess.check_output(["nm", "-n", program], text=True)
    starts = [int(address, 16) for address in re.findall(r"^(\w+) [Tt] ", table, re.MULTILINE)]

    def moved(fetch):
        index = bisect_right(starts, fetch.address) - 1
        return fetch._replace(address=(index << 32) + fetch.address - starts[index])

    return len(simulate_cache(accesses(map(moved, stream), 64), 1, lines)[0])


class Expected:
    """`geometries` maps each cache to (bytes, ways), and `capacities` each level to its size."""

    def __init__(self, stream, geometries, capacities):
        self.stats, self.reuse, self.pairs = {"instructions": len(stream)}, {}, {}
        sequences = {grain: list(accesses(stream, size)) for grain, size in GRAINS.items()}
        found = {grain: list(distances(unit for unit, _ in sequence))
                 for grain, sequence in sequences.items()}
        for grain in GRAINS:
            bins = Counter(distance.bit_length() for distance in found[grain]
                           if distance is not None)
            cold = found[grain].count(None)
            self.reuse[grain] = {"bins": [bins[k] for k in range(32)], "cold": cold}
            self.stats[f"footprint.{FOOTPRINTS[grain]}"] = cold

        self._level("itlb", sequences["page"], 1, capacities["itlb"])
        sequence = sequences["line"]
        for level in CACHES:
            size, ways = geometries[level]
            misses = self._level(level, sequence, size // 64 // ways, ways)
            if level == "l1i":
                self._classify([found["line"][index] for index in misses], size // 64)
            sequence = [sequence[index] for index in misses]
            self.stats[f"capacity.{level}.misses"] = sum(
                distance is None or distance >= capacities[level]
                for distance in found["instruction"])

    def _level(self, level, sequence, sets, ways):
        misses, self.pairs[level] = simulate_cache(sequence, sets, ways)
        self.stats[f"{level}.misses"] = len(misses)
        self.stats[f"{level}.evictions"] = self.pairs[level].total()
        return misses

    def _classify(self, missed_distances, lines):
        kinds = Counter("cold" if distance is None else "capacity" if distance >= lines
                        else "conflict" for distance in missed_distances)
        for kind in ("cold", "capacity", "conflict"):
            self.stats[f"l1i.misses.{kind}"] = kinds[kind]
