"""Snappy's own suite, unedited, from the client to the gate."""

import json
import re
import shutil

import pytest

from support.google_benchmark import Snappy
from support.history import Repository
from support.openapi import CheckedService


def slow_down_compression(source):
    """The cases that only decompress call this function too, but in their set-up."""
    return re.sub(r"^void RawCompress\([^{]*\{", r"""\g<0>
        for (size_t i = 0; i < input_length; i++)
            for (int pass = 0; pass < 2; pass++)
                (void)((const volatile char *)input)[i];""", source, flags=re.M)


def add_unused_code(source):
    return source.replace('#include "snappy.h"',
                          '#include "snappy.h"\nvoid unused() { asm(".fill 1000, 1, 0x90"); }', 1)


@pytest.fixture(scope="module")
def snappy(tmp_path_factory):
    return Snappy(tmp_path_factory.mktemp("snappy"))


@pytest.fixture(scope="module")
def repository(snappy):
    with CheckedService() as service:
        repository = Repository.create(snappy.folder.parent / "repository", service)
        shutil.copytree(snappy.folder / "testdata", repository.folder / "testdata")
        repository.base = push(repository, snappy.program("base"))
        yield repository


def push(repository, program, branch=None):
    """Returns the job's cases."""
    if branch:
        repository.git("checkout", "-b", branch, "main")
    repository.commit(f"Work on {branch}")
    shutil.copy(program, repository.folder / "snappy_benchmark")
    job = repository.fetchline("run", "--harness", "auto", "--iterations", 2, "--benchmark",
                               "snappy", "--input", "testdata", "./snappy_benchmark").stdout.strip()
    repository.service.wait(job)
    return repository.service.profile(job)["suite"]["cases"]


def verdicts(repository, status):
    gate = json.loads(repository.fetchline("gate", "--format", "json", status=status).stdout)
    return {each["benchmark"].removeprefix("snappy/"): each["verdict"]
            for each in gate["benchmarks"]}


def test_one_job_gives_every_case_and_the_same_counts_twice(snappy, repository):
    listed = repository.run("./snappy_benchmark", "--benchmark_list_tests").stdout.split()
    assert len(listed) > 50
    assert [case["name"] for case in repository.base if "stats" in case] == listed
    assert push(repository, snappy.folder / "base", "again") == repository.base


def test_code_that_only_moves_fails_no_case(snappy, repository):
    push(repository, snappy.program("moved", "snappy", add_unused_code), "moved")
    assert verdicts(repository, 0) == {case["name"]: "pass" for case in repository.base}


def test_a_slower_function_fails_the_cases_that_use_it_and_is_named(snappy, repository):
    push(repository, snappy.program("slow", "snappy", slow_down_compression), "slow")
    assert verdicts(repository, 3) == {
        case["name"]: "regression" if case["name"].startswith("BM_ZFlat") else "pass"
        for case in repository.base}
    report = repository.fetchline("gate", status=3).stdout
    assert re.search(r"What to change\n\.+\n\n- `snappy::RawCompress", report)
