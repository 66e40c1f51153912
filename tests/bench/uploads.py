#!/usr/bin/python3
"""The bytes that consecutive builds cost on the wire and on disk, beside an earlier release's."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.history import Repository  # noqa: E402
from support.relay import relay_to  # noqa: E402
from support.service import Service  # noqa: E402
from support.tree import BIN  # noqa: E402

USED = "SELECT pg_database_size(current_database()), pg_current_wal_insert_lsn() - '0/0'"


class Release(Service):
    """The server in the folder `programs`. It has no worker, so only uploads are counted."""

    def __init__(self, programs):
        super().__init__(workers=0)
        self.programs = programs

    def command(self):
        return [str(self.programs / "fetchline-server") if word == str(BIN / "fetchline-server")
                else word for word in super().command()]


@contextmanager
def meter(programs):
    """Gives a folder, and a function that submits from it and returns wire, table and WAL bytes."""
    with Release(programs) as service, relay_to(service) as relay, \
            tempfile.TemporaryDirectory() as folder:
        repository = Repository.create(Path(folder) / "work", service)
        repository.commit("Start")

        def submit(*arguments, plain=False):
            [before] = service.sql(USED)
            if plain:
                repository.run("curl", "-sS", "--fail-with-body", "--oauth2-bearer", service.token,
                               f"-Fbinary=@{arguments[-1]}", f"{relay.url}/jobs")
            else:
                repository.run(programs / "fetchline", "run", "--no-wait", *arguments,
                               FETCHLINE_URL=relay.url)
            [after] = service.sql(USED)
            return [relay.take_count(), *(int(new - old) for old, new in zip(before, after))]

        yield repository.folder, submit


def all_builds(programs, builds, options, inputs):
    with meter(programs) as (folder, submit):
        for path in inputs:
            subprocess.run(["cp", "-RL", path, folder], check=True)
            options = [*options, "--input", path.name]
        costs = []
        for build in builds:
            shutil.copy(build, folder / "program")
            costs.append(submit(*options, "./program"))
    return [sum(column) for column in zip(*costs)]


def small_changes(programs, large, plain):
    """The costs of the program, of it with one byte changed, and then with one put in."""
    data = bytearray(large.read_bytes())
    with meter(programs) as (folder, submit):
        def send():
            (folder / "program").write_bytes(data)
            return submit("--no-runtime", "./program", plain=plain)

        yield send()
        data[len(data) // 2] ^= 1
        yield send()
        data.insert(len(data) // 3, 1)
        yield send()


def print_row(name, old, new):
    def megabytes(costs):
        return "".join(f"{cost / 1e6:9.2f}" for cost in costs)

    print(f"{name:34}{megabytes(old)}  {megabytes(new)}  {new[0] / old[0]:7.1%}"
          f"{sum(new[1:]) / sum(old[1:]):7.1%}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", type=Path, help="the bin folder of an earlier release")
    parser.add_argument("--builds", type=Path, help="a folder with a program for each build, "
                        "in order of path")
    parser.add_argument("--input", type=Path, action="append", default=[],
                        help="a file or folder that every build reads")
    parser.add_argument("--large", type=Path, help="a program to change one byte of")
    given = parser.parse_args()
    releases = given.earlier.resolve(), BIN
    columns = "     wire   tables      WAL  "
    print(f"{'MB':34}{'earlier':>27}{'this tree':>29}{'ratio':>16}\n"
          f"{'':34}{columns}{columns}   wire   disk")
    if given.builds:
        builds = sorted(path for path in given.builds.rglob("*") if path.is_file())
        for name, options, inputs in [
                ("programs, as lone files", ["--no-runtime"], []),
                ("programs, in bundles", ["--no-runtime", "--setup", "true"], []),
                ("with libraries", ["--libs"], []),
                ("with libraries and inputs", ["--libs"], given.input)]:
            print_row(f"{len(builds)} {name}",
                      *(all_builds(programs, builds, options, inputs) for programs in releases))
    for tool in ("client", "curl") if given.large else ():
        costs = [list(small_changes(programs, given.large, tool == "curl"))
                 for programs in releases]
        for name, old, new in zip(["first upload", "a byte changed", "a byte put in"], *costs):
            print_row(f"{tool}, {name}", old, new)


if __name__ == "__main__":
    main()
