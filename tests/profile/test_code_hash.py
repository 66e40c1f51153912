"""What a profile says about a function's machine code, and about whose it is."""

import pytest

OWN = {"main", "_look_up", "scale", "address"}


def rows_of(bench, compiler, padding=16, factor=77):
    program = bench.build(f'{compiler} -O2 -DPADDING="{padding}" -DFACTOR={factor}', "moved.c")
    return bench.profile(program)["functions"]


def member(rows, name):
    return {row["name"]: row[name] for row in rows if row["name"] in OWN}


@pytest.mark.parametrize("compiler", ["gcc -g", "gcc -fno-pie -no-pie", "clang -static",
                                      "gcc -fno-pie -no-pie -mcmodel=large"])
def test_the_hash_changes_with_the_code_and_not_with_its_place(bench, compiler):
    base, head = rows_of(bench, compiler), rows_of(bench, compiler, padding=70000, factor=79)
    assert all(member(base, "offset")[name] != member(head, "offset")[name]
               for name in OWN - {"main"})
    before, after = member(base, "code_hash"), member(head, "code_hash")
    assert len(set(before.values())) == len(OWN)
    assert {name for name in OWN if before[name] != after[name]} == {"scale"}
    assert not any("code_hash" in row for row in head if row["module"] != "main")


@pytest.mark.parametrize("compiler", ["gcc -static", "gcc -static-pie -fuse-ld=lld"])
def test_a_static_c_library_is_told_from_the_program(bench, compiler):
    rows = rows_of(bench, compiler)
    marked = {row["name"] for row in rows if row.get("static_libc")}
    assert not marked & OWN
    assert {"snprintf", "hack_digit"} <= marked
    # The name is __printf_fp_l in Debian 12's glibc, and __printf_fp_l_buffer in Debian 13's.
    assert any(name.startswith("__printf_fp_l") for name in marked)
