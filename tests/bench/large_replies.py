#!/usr/bin/python3
"""The server's peak memory while it exports and compares a real profile of Clang compiling C++.

Each load meets a server that has just started. With --before, an earlier build gets the same loads
on the same database first.
"""

import argparse
import hashlib
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.service import Service  # noqa: E402
from support.tree import BIN  # noqa: E402

SOURCE = b"""
#include <iostream>
#include <map>
#include <regex>
int main(int, char **argv) {
    std::map<std::string, int> counts;
    for (std::string word; std::cin >> word;)
        counts[word] += std::regex_search(word, std::regex(argv[1]));
    for (const auto &[word, count] : counts)
        std::cout << word << ' ' << count << '\\n';
}
"""
FORMATS = ["json", "text", "pprof", "callgrind", "folded", "cctlib", "hpcrun"]
COMPARISON = "/compare?base=1&head=1"
FOLDED = "/jobs/1/profile?format=folded"
LOADS = {
    "One folded export": [FOLDED],
    "8 folded exports": [FOLDED] * 8,
    "4 comparisons": [COMPARISON] * 4,
    "Each format, and 4 comparisons": [
        *(f"/jobs/1/profile?format={name}" for name in FORMATS), *[COMPARISON] * 4],
}


class Build(Service):
    programs = BIN

    def command(self):
        return [str(self.programs / "fetchline-server"), *super().command()[1:]]


def profile_clang(service):
    text = subprocess.check_output(["clang++", "-std=c++17", "-E", "-x", "c++", "-"], input=SOURCE)
    job = service.enqueue(binary=Path("/usr/bin/clang").resolve(), stdin=("input", text),
                          args="-cc1 -std=c++17 -fcxx-exceptions -fexceptions -O1 -w -emit-obj"
                               " -x c++ -o out.o -")
    while not (ended := service.get(f"/jobs/{job}", wait=60).json)["finished_at"]:
        pass
    assert ended["state"] == "succeeded", ended["error"]


def download(service, path):
    """The status, size and hash. It reads only after a pause, as over a slow link."""
    with closing(service.connect()) as connection:
        response = service.send(connection, "GET", path)
        time.sleep(3)
        body = response.read()
        return response.status, len(body), hashlib.sha256(body).digest()


def measure(service, name, bodies):
    for load, paths in LOADS.items():
        service.restart()
        start = time.monotonic()
        with ThreadPoolExecutor(len(paths)) as pool:
            replies = list(pool.map(lambda path: download(service, path), paths))
        for path, (status, *body) in zip(paths, replies):
            assert status != 200 or path == COMPARISON or bodies.setdefault(path, body) == body
        print(f"| {name} | {load} | {service.memory('VmHWM') / 1e6:.0f} MB"
              f" | {service.memory() / 1e6:.0f} MB | {time.monotonic() - start:.0f} s"
              f" | {dict(Counter(reply[0] for reply in replies))} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--before", type=Path, metavar="PREFIX", help="where it is installed")
    before = parser.parse_args().before
    service, bodies = Build(), {}
    service.programs = before / "bin" if before else BIN
    with service:
        profile_clang(service)
        print("| Build | At once | Peak | Afterwards | Time | Replies |\n" + "| --- " * 6 + "|")
        if before:
            measure(service, "Before", bodies)
        service.programs = BIN
        measure(service, "This", bodies)
    for path, (size, _) in bodies.items():
        print(f"{path}: {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
