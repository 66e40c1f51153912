"""Google Benchmark and snappy's suite, built from Debian's source packages."""

import fcntl
import shutil
from pathlib import Path

from support.debian_programs import debian_source
from support.relink import run
from support.tree import BUILD

SHARED = ["-lbenchmark", "-pthread"]


def source(package: str) -> Path:
    cache = BUILD / "debian"
    cache.mkdir(exist_ok=True)
    with open(cache / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return debian_source(package, cache)


def static_library(folder: Path) -> list:
    """The arguments that link a release build of the library into a program."""
    tree = source("benchmark")
    files = [file for file in sorted(tree.glob("src/*.cc")) if file.stem != "benchmark_main"]
    (folder / "library.cc").write_text("".join(f'#include "{file}"\n' for file in files))
    run(["g++", "-w", "-DNDEBUG", "-DHAVE_POSIX_REGEX", '-DBENCHMARK_VERSION="0"',
         f"-I{tree}/include", "-c", "library.cc"], folder)
    return [folder / "library.o", "-pthread"]


class Snappy:
    """A copy of the source in `folder`, where its programs must run to find their test data."""

    FILES = ["snappy", "snappy-sinksource", "snappy-stubs-internal", "snappy-test",
             "snappy_test_data", "snappy_benchmark"]

    def __init__(self, folder: Path):
        self.folder = Path(shutil.copytree(source("snappy"), folder / "snappy"))
        run(["cmake", "-B", "made", "-DSNAPPY_BUILD_TESTS=OFF", "-DSNAPPY_BUILD_BENCHMARKS=OFF"],
            self.folder)
        self.objects = {name: self.compile(name, name) for name in self.FILES}

    def compile(self, file: str, name: str) -> str:
        flags = [] if "test" in file else ["-O2", "-g"]  # those files only read the test data
        run(["g++", *flags, "-w", "-DNDEBUG", "-DHAVE_CONFIG_H", "-Imade", "-I.", "-c",
             f"{file}.cc", "-o", f"{name}.o"], self.folder)
        return f"{name}.o"

    def program(self, name: str, file: str = "", edit=None) -> Path:
        """The suite, after `edit` has changed the text of one file."""
        objects = dict(self.objects)
        if edit:
            path = self.folder / f"{file}.cc"
            text = path.read_text()
            assert edit(text) != text
            path.write_text(edit(text))
            objects[file] = self.compile(file, name)
            path.write_text(text)
        run(["g++", *objects.values(), "-lbenchmark_main", *SHARED, "-Wl,--as-needed", "-lz",
             "-o", name], self.folder)
        return self.folder / name
