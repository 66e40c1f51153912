"""Real programs for the benchmarks, compiled file by file from Debian's source packages."""

import re
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from support import criterion
from support.relink import Program, run
from support.tree import WORKLOADS

CFLAGS = ["-O2", "-g", "-ffunction-sections", "-w"]


def debian_source(package: str, cache: Path) -> Path:
    """Unpacks a source package, with a sources list and state of its own for apt."""
    apt, sources = cache / "apt", cache / "source" / package
    private = [f"-oDir::Etc::SourceList={apt}/sources.list", f"-oDir::Etc::SourceParts={apt}/none",
               f"-oDir::State::Lists={apt}/lists", f"-oDir::Cache={apt}/cache"]
    if not list(apt.glob("lists/*Sources*")):
        for folder in ("none", "lists/partial", "cache/archives/partial"):
            (apt / folder).mkdir(parents=True, exist_ok=True)
        mirrors = run(["apt-get", "indextargets", "--format", "deb-src $(REPO_URI) $(RELEASE) main",
                       "Origin: Debian", "Component: main"], cache).stdout.splitlines()
        if not mirrors:
            sys.exit("apt knows no Debian mirror: run apt-get update first")
        (apt / "sources.list").write_bytes(b"\n".join(sorted(set(mirrors))) + b"\n")
        run(["apt-get", *private, "update"], cache)
    if not list(sources.glob("*/debian")):
        sources.mkdir(parents=True, exist_ok=True)
        run(["apt-get", *private, "source", package], sources)
    return next(sources.glob("*/debian")).parent


@dataclass
class Sources:
    """C files that are compiled in `folder`, what else they link with, and how to run them."""

    folder: Path
    files: list[Path]
    flags: list[str]
    libraries: list
    args: list[str] = field(default_factory=list)
    stdin: Path | None = None

    def compile(self, file: Path, output: Path, *flags: str, seconds: int = 600) -> Path:
        run(["prlimit", f"--cpu={seconds}", "gcc", *CFLAGS, *self.flags, *flags, "-c", file,
             "-o", output], self.folder)
        return output

    def objects(self) -> list[Path]:
        """One for each file. They are kept beside the sources for the next run."""
        def compiled(file: Path) -> Path:
            output = self.folder / "objects" / f"{file.stem}.o"
            return output if output.exists() else self.compile(file, output)

        (self.folder / "objects").mkdir(exist_ok=True)
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(compiled, self.files))

    def program(self, folder: Path) -> Program:
        return Program(folder, [*self.objects(), *self.libraries], self.args)


def sqlite(cache: Path, statements: int, threads: int = 0) -> Sources:
    source = debian_source("sqlite3", cache)
    if not (source / "sqlite3.c").exists():
        run(["./configure", "--disable-tcl"], source)
        run(["make", "sqlite3.c"], source)  # which gathers the separate files in tsrc/
    unwanted = {"shell", "tclsqlite", "geopoly"}  # programs, and a part of another file
    files = [file for file in sorted(source.glob("tsrc/*.c")) if file.stem not in unwanted]
    return Sources(source, [WORKLOADS / "statements.c", *files],
                   ["-Itsrc", "-DSQLITE_CORE", "-DNDEBUG"], ["-lm", "-pthread"],
                   [str(statements), str(threads)])


def bash(cache: Path) -> Sources:
    source = debian_source("bash", cache)
    if not (source / "bash").exists():
        run(["./configure", "--without-bash-malloc", "--disable-nls", "--disable-readline",
             "--disable-history", f"CFLAGS={' '.join(CFLAGS)}"], source)
        run(["make", "bash"], source)

    def variable(name: str) -> list[str]:
        rule = f"show: ; @printf '%s\\n' $({name})"
        return run(["make", "-s", "--eval", rule, "show"], source).stdout.decode().splitlines()

    files = [(source / name).with_suffix(".c") for name in variable("OBJECTS")]
    libraries = [source / name for name in (
        "builtins/libbuiltins.a", "lib/glob/libglob.a", "lib/sh/libsh.a",
        "lib/readline/libhistory.a", "lib/tilde/libtilde.a")]
    return Sources(source, files, variable("CCFLAGS"), libraries, stdin=WORKLOADS / "records.bash")


def lua(cache: Path, rounds: int) -> Sources:
    source = debian_source("lua5.4", cache) / "src"
    (source / "lua5.4-deb-multiarch.h").write_text('#define DEB_HOST_MULTIARCH "any"\n')
    files = [file for file in sorted(source.glob("*.c")) if file.stem != "luac"]
    return Sources(source, files, ["-DLUA_USE_POSIX"], ["-lm"], ["-", str(rounds)],
                   WORKLOADS / "templates.lua")


def shared_lua(cache: Path, rounds: int) -> tuple[Sources, Sources]:
    """The interpreter's main program, and the library that does its work."""
    whole = lua(cache, rounds)
    folder = whole.folder / "shared"
    folder.mkdir(exist_ok=True)
    main = whole.folder / "lua.c"
    return (replace(whole, folder=folder, files=[main]),
            replace(whole, folder=folder, files=[file for file in whole.files if file != main],
                    flags=[*whole.flags, "-fPIC"]))


def ninja(cache: Path) -> Sources:
    """It plans a build of 300 files, and runs none of it."""
    source = debian_source("ninja-build", cache)
    unwanted = re.compile(r"test|bench|win32|\.in$|^browse$")
    files = [file for file in sorted(source.glob("src/*.cc")) if not unwanted.search(file.stem)]
    plan = source / "plan"
    plan.mkdir(exist_ok=True)
    lines = ["flags = -O2 -Wall", "rule cc", "  command = cc $flags $extra -c $in -o $out",
             "  description = CC $out", "rule link", "  command = cc $in -o $out"]
    for index in range(300):
        lines += [f"build part{index}.c: phony", f"build out/{index % 9}/part{index}.o: cc "
                  f"part{index}.c | part{index // 2}.c", f"  extra = -DPART={index}"]
    lines.append("build all: link " + " ".join(f"out/{i % 9}/part{i}.o" for i in range(300)))
    (plan / "build.ninja").write_text("\n".join(lines) + "\n")
    return Sources(source, files, ["-DNDEBUG", "-DUSE_PPOLL"], ["-lstdc++", "-lm"],
                   ["-C", str(plan), "-n", "-j1"])


RUST_MANIFEST = """
package = { name = "search", version = "0.1.0", edition = "2021" }
dependencies = { regex = "*", serde_json = "*" }
"""


def rust_search(cache: Path, folder: Path, rounds: int) -> Program:
    """Debian's crates regex and serde_json, as `cargo build --release` compiles them."""
    crate = cache / "search"
    if not (crate / "link.txt").exists():
        for name, text in {".cargo/config.toml": criterion.CONFIG, "Cargo.toml": RUST_MANIFEST,
                           "src/main.rs": (WORKLOADS / "search.rs").read_text()}.items():
            (crate / name).parent.mkdir(parents=True, exist_ok=True)
            (crate / name).write_text(text)
        link = run(["cargo", "rustc", "--offline", "--release", "-j1", "--", "-Csave-temps",
                    "--print", "link-args"], crate).stdout
        (crate / "link.txt").write_bytes(link)
    words = shlex.split((crate / "link.txt").read_text())
    words = words[words.index("cc") + 1:]
    del words[words.index("-o"):words.index("-o") + 2]
    return Program(folder, [word for word in words if not word.startswith(("-B", "-fuse-ld"))],
                   [str(rounds)])


def postgresql(cache: Path, folder: Path) -> tuple[Program, Path]:
    """The server's objects, and the folder that this build is installed in."""
    version = max(int(path.name) for path in Path("/usr/lib/postgresql").iterdir())
    source = debian_source(f"postgresql-{version}", cache)
    installed, backend = source / "installed", source / "src/backend"
    if not installed.exists():
        run(["./configure", f"--prefix={installed}", "--without-readline", "--without-zlib",
             "--without-icu", "CFLAGS=-O2 -ffunction-sections"], source)
        run(["make", "-C", "src/backend", "generated-headers"], source)
        for part in ("backend", "backend/snowball", "include", "timezone", "pl/plpgsql",
                     "bin/initdb"):
            run(["make", "-C", f"src/{part}", "install"], source)
    listings = [*sorted(backend.glob("*/objfiles.txt")), source / "src/timezone/objfiles.txt"]
    objects = [source / name for listing in listings for name in listing.read_text().split()]
    libraries = [source / "src/common/libpgcommon_srv.a", source / "src/port/libpgport_srv.a"]
    return Program(folder, [*objects, *libraries, "-Wl,-E", "-lm", "-pthread"]), installed
