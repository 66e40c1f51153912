"""Includes go one way, and each kind of code stays in its folder. See docs/architecture.md."""

import re
from pathlib import PurePath

import pytest

from support.tree import ROOT

# The lowest first. A folder may include itself and the layers before its own, and so the folders
# of one layer may not include each other.
COMMON = ["common/util", "common/profile", "common/profile/report common/protocol"]
SERVER = [*COMMON, "server/core", "server/runtime", "server/store server/compare", "server/gate",
          "server/report server/http server/dispatch", "server/api", "server"]
COLLECTOR = [*COMMON, "collector/model/base", "collector/ring collector/model/code",
             "collector/model/counts", "collector/model/plain", "collector/model/path_cache",
             "collector/model", "collector/codemap", "collector/profile", "collector/layout",
             "collector/run", "collector/suite", "collector/measure", "collector/root",
             "collector/job", "collector"]
PROBE = ["collector/ring collector/probe/valgrind", "collector/probe/machine",
         "collector/probe/link", "collector/probe/kernel", "collector/probe/schedule",
         "collector/probe/translator", "collector/probe"]
PROGRAMS = [SERVER, COLLECTOR, PROBE, [*COMMON, "worker"]]

SQL = re.compile(r'"[^"\n]*\b(SELECT|INSERT INTO|UPDATE \w+ SET|DELETE FROM)\b'
                 r"|\b(db_(query\w*|run|script)|PQ[a-z]\w*)\(")

SOURCES = {str(path.relative_to(ROOT)): path.read_text()
           for folder in ("common", "collector", "server", "worker")
           for path in sorted((ROOT / folder).rglob("*.[ch]"))}


def folder_of(name):
    return str(PurePath(name).parent)


def may_include(folder, other):
    for layers in PROGRAMS:
        ranks = {each: rank for rank, layer in enumerate(layers) for each in layer.split()}
        if folder in ranks and other in ranks and (other == folder or ranks[other] < ranks[folder]):
            return True
    return False


def wrong_includes(sources):
    return [(name, header) for name, text in sources.items()
            for header in re.findall(r'^#include "((?:common|collector|server|worker|\.\.)/.*)"',
                                     text, re.M)
            if not may_include(folder_of(name), folder_of(header))]


def test_includes_go_one_way():
    assert wrong_includes(SOURCES) == []


@pytest.mark.parametrize("name, header", [
    ("server/core/a.c", "server/store/db.h"), ("server/http/a.c", "server/report/json.h"),
    ("worker/a.c", "server/core/job.h"), ("collector/probe/a.c", "common/util/log.h"),
    ("server/new/a.c", "server/core/job.h"), ("server/core/a.c", "../store/db.h")])
def test_an_include_that_goes_the_wrong_way_is_caught(name, header):
    assert wrong_includes({name: f'#include "{header}"\n'}) == [(name, header)]


def test_all_sql_is_in_the_store():
    assert {folder_of(name) for name, text in SOURCES.items() if SQL.search(text)} == {
        "server/store"}


def test_judging_and_comparing_use_structs_and_no_json():
    folders = {folder_of(name) for name, text in SOURCES.items() if re.search(r"\bjson_", text)}
    assert "server/report" in folders
    assert not folders & {"server/core", "server/compare", "server/gate"}


def test_the_http_folder_is_transport_alone():
    assert not [name for name, text in SOURCES.items() if folder_of(name) == "server/http"
                and re.search(r'#include "server/(store|compare|gate)/', text)]
