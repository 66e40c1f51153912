"""Code that is made, rewritten, loaded and unloaded at run time."""

import os
import shutil

import pytest

from support.probe import EXIT, EXIT_INSTRUCTIONS, assemble, collect, work_instructions


@pytest.mark.parametrize("scene", ["rewritten", "rewritten_through_another_mapping"])
def test_code_that_is_written_and_rewritten_is_counted_as_it_ran(guest, scene):
    profile = collect(guest("code.c"), scene).profile
    from_files = ("main", "libc.so.6", "ld-linux-x86-64.so.2", "vgpreload_core-amd64-linux.so")
    assert sum(row["stats"]["instructions"] for row in profile["functions"]
               if row["module"] not in from_files) == 1000 * (11 + 21)


def test_code_is_counted_exactly_once_the_ids_of_its_old_versions_are_used_again(tmp_path):
    """An id comes back after 131,072 rewrites, here often for the other function."""
    trips = 30000
    # Nops and a return, in instructions of other lengths each time. Five does not divide 131,072.
    versions = [("short", "90 66 90 c3", 3), ("short", "66 90 90 c3", 3),
                ("long", "90 66 90 90", 4), ("long", "66 90 90 90", 4), ("long", "90 90 66 90", 4)]
    calls = "".join(f"movl ${int.from_bytes(bytes.fromhex(code), 'little')}, {name}; call {name}\n"
                    for name, code, _ in versions)
    run = collect(assemble(f"""
        mov ${trips}, %ebx
    1:  {calls}
        dec %ebx; jnz 1b
        {EXIT}
        .section .rewritten, "awx"
        .type short, @function; short: .long 0; .size short, 4
        .type long, @function; long: .long 0; ret; .size long, 5
        """, tmp_path / "program"))
    assert run.instructions("short") == trips * 2 * 3
    assert run.instructions("long") == trips * 3 * 4
    each_trip = sum(2 + instructions for _, _, instructions in versions) + 2
    assert run.stats["instructions"] == 1 + trips * each_trip + EXIT_INSTRUCTIONS


def test_a_perf_map_names_generated_code(guest):
    run = collect(guest("code.c"), "named_in_perf_map")
    os.unlink(run.stdout.strip())
    assert run.instructions("compiled") == 1000 * 11


def test_libraries_at_one_address_are_told_apart_though_deleted_at_once(guest, tmp_path):
    libraries = [shutil.copy(guest("plugin.c", "-shared", "-fPIC", f"-Wl,-soname,{name}"),
                             tmp_path / name) for name in ("liba.so", "libb.so")]
    profile = collect(guest("code.c"), "libraries", *libraries, options=["--reference"]).profile
    assert {row["module"]: row["stats"]["instructions"] for row in profile["functions"]
            if row["name"] == "work" and row["module"] != "main"} == {
        "liba.so": work_instructions(1000), "libb.so": work_instructions(2000)}
