"""On real programs, the path cache gives the reference path's profile, integer for integer."""

import pytest

from support.probe import collect

QUERY = ("with recursive n(i) as (select 1 union all select i + 1 from n where i < 1500) "
         "select count(distinct printf('%x', i * 7919)) from n")
SCRIPT = "my %h; eval { die } for 1..300; $h{$_ * 7919 % 1009}++ for 1..9000; print join ',', %h"

RUNS = {
    "sqlite3": (["sqlite3", ":memory:", QUERY], []),
    "sqlite3 in small caches": (["sqlite3", ":memory:", QUERY],
                                ["--l1i", "6K,4", "--l2", "16K,2", "--itlb-cap", "8",
                                 "--l1i-cap", "1000", "--edges", "1"]),
    "sqlite3 inside one function": (["sqlite3", ":memory:", QUERY],
                                    ["--collect", "sqlite3_str_*"]),
    "sqlite3 in the capacity model": (["sqlite3", ":memory:", QUERY],
                                      ["--model", "capacity", "--l1i-cap", "1000",
                                       "--l2-cap", "3000", "--topn", "1000"]),
    "perl with longjmp": (["perl", "-e", SCRIPT], []),
    "gzip": (["gzip", "-c", "/usr/bin/gzip"], []),
}


@pytest.mark.parametrize("name", RUNS)
def test_the_fast_path_gives_the_reference_profile(name):
    command, options = RUNS[name]
    options = ["--clock", "virtual", *options]
    fast = collect(*command, options=options)
    reference = collect(*command, options=[*options, "--reference"])
    assert fast.stats["instructions"] > 500_000
    assert fast.repeatable() == reference.repeatable()
