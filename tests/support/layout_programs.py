"""Small generated programs whose layout is bad in known ways."""

import random
from pathlib import Path

from support.relink import Program, run

PRELUDE = """
#include <stdio.h>
#ifdef CHOOSING
#include <stdlib.h>
#include <valgrind/callgrind.h>
#endif
/* Seven bytes for each step. */
#define WORK(steps) __asm__ volatile(".rept " #steps "; addq $0x10001, %0; .endr" : "+c"(x))
#define FUNCTION __attribute__((noipa)) long
volatile int never;
"""


def build(folder: Path, source: str, *flags: str) -> Program:
    (folder / "program.c").write_text(PRELUDE + source)
    run(["gcc", "-O2", "-ffunction-sections", "-fno-toplevel-reorder", *flags, "-c", "program.c"],
        folder)
    return Program(folder, ["program.o"])


def scattered(folder: Path, *flags: str, tasks: int = 12, steps: int = 20) -> Program:
    """Tasks run in random order, and each calls its own steps.

    With -DCHOOSING, two arguments give the first task that may run, and how many may. With a third,
    all tasks run first, and then the program zeroes the counts.

    The steps lie shuffled among functions that never run, and have paths that never run in line.
    """
    chance = random.Random(1)
    names = [[f"step_{task}_{step}" for step in range(steps)] for task in range(tasks)]
    parts = []
    for name in chance.sample(sum(names, []), tasks * steps):
        body = "".join(f"WORK({chance.randint(1, 4)}); if (__builtin_expect(never, 1)) "
                       f"WORK({chance.randint(8, 20)});" for _ in range(chance.randint(2, 6)))
        parts.append(f"FUNCTION {name}(long x) {{ {body} return x; }}")
        parts.append(f"FUNCTION unused_{name}(long x) {{ WORK({chance.randint(99, 400)}); "
                     "return x; }")
    for task, own in enumerate(names):
        calls = "".join(f"x = {name}(x);" for name in own)
        parts.append(f"FUNCTION task_{task}(long x) {{ {calls} return x + 1; }}")
    table = ", ".join(f"task_{task}" for task in range(tasks))
    parts.append(f"""
        static long (*const tasks[])(long) = {{{table}}};
        int main(int argc, char **argv) {{
            long x = 0;
        #ifdef CHOOSING
            int first = argc > 2 ? atoi(argv[1]) : 0, count = argc > 2 ? atoi(argv[2]) : {tasks};
            for (int i = 0; argc > 3 && i < 3000; i++)
                x = tasks[i % {tasks}](x);
            if (argc > 3)
                CALLGRIND_ZERO_STATS;
        #else
            enum {{ first = 0, count = {tasks} }};
        #endif
            for (unsigned i = 0, state = 1; i < 1500; i++) {{
                state = state * 1103515245 + 12345;
                x = tasks[first + (state >> 16) % count](x);
            }}
            printf("%ld\\n", x);
            return 0;
        }}""")
    return build(folder, "\n".join(parts), *flags)


# A library's file and soname, and the subfolder that its layout files go in.
ODD_LIBRARIES = [("...1", "..", "...layout"), ("..2", ".", "..layout"),
                 ("lld.txt", "", "lld.txt.layout"), ("advice.json", "", "advice.json.layout"),
                 ("main", "", "main"), ("main.layout", "", "main.layout.layout"),
                 ("a b*.so", "", "a b*.so")]


def odd_libraries(folder: Path) -> Path:
    """A program that opens each of ODD_LIBRARIES, and calls `work_N` in the Nth."""
    calls = ""
    for number, (file, soname, _) in enumerate(ODD_LIBRARIES):
        (folder / "work.c").write_text(f"int work_{number}(void) {{ return 0; }}")
        run(["gcc", "-shared", "-fuse-ld=lld", "-ffunction-sections", "work.c", "-o", file,
             f"-Wl,-soname={soname or file}"], folder)
        calls += f'((int (*)(void))dlsym(dlopen("$ORIGIN/{file}", RTLD_NOW), "work_{number}"))();'
    (folder / "main.c").write_text(f"#include <dlfcn.h>\nint main(void) {{ {calls} }}")
    run(["gcc", "-fuse-ld=lld", "-ffunction-sections", "main.c", "-o", "program"], folder)
    return folder / "program"


def assert_odd_libraries_are_apart(layout: Path) -> None:
    found = {file.parent: file.read_text().split() for file in layout.parent.rglob("bolt.fdata")}
    assert set(found) == {layout, *(layout / name for _, _, name in ODD_LIBRARIES)}
    assert "main" in found[layout]
    for number, (_, _, name) in enumerate(ODD_LIBRARIES):
        assert f"work_{number}" in found[layout / name]


def rivals(folder: Path) -> Program:
    """`left` and `right` lie 4 KiB apart, as they do in the order of their calls.

    In a direct-mapped cache of that size they evict each other, though all that runs would fit.
    """
    program = build(folder, """
        FUNCTION between(long x), right(long x);
        FUNCTION left(long x) { WORK(70); return between(x) + 1; }
        FUNCTION between(long x) {
            if (__builtin_expect(x >= 0, 1))
                return right(x) + 1;
            WORK(506);
            return x;
        }
        FUNCTION right(long x) { WORK(70); return x; }
        int main(void) {
            long x = 0;
            for (int i = 0; i < 5000; i++)
                x = left(x);
            printf("%ld\\n", x);
        }""")
    program.options = ["--l1i=4K,1"]
    return program


def methods(folder: Path) -> Program:
    """C++ constructors and methods of many sizes, each with a cold part. Half of them run."""
    chance = random.Random(2)
    parts, calls = ["__attribute__((noipa, cold)) long rare(long x) { return x + 1; }"], ""
    for index in range(100):
        def body() -> str:
            return (f'if (never) {{ x = rare(x); __asm__(".skip {chance.randint(1, 40)}, 0x90"); }}'
                    f'__asm__(".skip {chance.randint(1, 99)}, 0x90");')
        parts.append(f"""
            struct Class{index} {{ long x; Class{index}(long start); long get(); }};
            __attribute__((noipa)) Class{index}::Class{index}(long start) : x(start) {{ {body()} }}
            FUNCTION Class{index}::get() {{ {body()} return x + 1; }}""")
        calls += f"x = Class{index}(x).get();" * (index % 2)
    parts.append(f'int main() {{ long x = 0; while (x < 9000) {{ {calls} }} printf("%ld", x); }}')
    return build(folder, "\n".join(parts), "-xc++")


def shifted(folder: Path, order: Path, size: int) -> list[str]:
    """Flags for a link with this order, after a new function of `size` bytes."""
    (folder / "shift.s").write_text(f"""
        .section .text.shift, "axR"
        .type shift, @function
        shift: .skip {size}, 0xc3
        .size shift, {size}
        .section .note.GNU-stack, ""
    """)
    (folder / "shift.txt").write_text("shift\n" + order.read_text())
    return ["-Wl,--symbol-ordering-file=shift.txt", "shift.s"]


def namesakes(folder: Path) -> Program:
    """Many files have a hot static function of one name, each of another size."""
    chance, objects = random.Random(3), []
    source = "".join(f"""
        #if PART == {part}
        static FUNCTION helper(long x) {{ WORK({chance.randint(3, 60)}); return x; }}
        """ + "".join(f"FUNCTION own_{part}_{index}(long x) {{ WORK({chance.randint(3, 30)}); "
                      f"return helper(x) + 1; }} FUNCTION unused_{part}_{index}(long x) "
                      f"{{ WORK({chance.randint(50, 200)}); return x; }}" for index in range(6))
                     + "\n#endif\n" for part in range(6))
    names = [f"own_{part}_{index}" for part in range(6) for index in range(6)]
    source += f"""
        #if PART == 0
        long {", ".join(f"{name}(long)" for name in names)};
        int main(void) {{
            long x = 0;
            for (int i = 0; i < 300; i++) {{ {"".join(f"x = {name}(x);" for name in names)} }}
            printf("%ld\\n", x);
        }}
        #endif
    """
    for part in range(6):
        build(folder, source, f"-DPART={part}", "-fcommon")
        objects.append((folder / "program.o").rename(folder / f"part{part}.o"))
    # It nearly fits in 8 KiB, where lld's own order, which can move the namesakes, may be the best.
    return Program(folder, objects, options=["--l1i=4K,2"])
