"""Starting, watching and backing up a server."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from support.counted import counted_instructions
from support.service import Service, until
from support.tree import BIN


def run_server(*flags):
    return subprocess.run([BIN / "fetchline-server", *map(str, flags)], capture_output=True,
                          text=True, timeout=120)


@pytest.mark.parametrize("flags, words", [
    (["--workers", "-1"], "--workers"), (["--max-upload", "big"], "--max-upload"),
    (["--listen", "8470"], "HOST:PORT"), (["--tls-key", "k"], "--tls-certificate"),
    (["--colour"], "--colour"), (["stray"], "stray")])
def test_a_bad_flag_is_named(scratch, flags, words):
    result = run_server("--data", scratch, "--listen", "127.0.0.1:0", *flags)
    assert result.returncode == 2 and words in result.stderr


def test_the_man_page_has_every_flag():
    page = (BIN.parent / "share/man/man1/fetchline-server.1").read_text().replace("\\-", "-")
    flags = set(re.findall(r"--[a-z-]+", run_server("--help").stdout))
    assert len(flags) > 20 and flags <= set(re.findall(r"--[a-z-]+", page))
    assert run_server("--version").stdout.startswith("fetchline-server ")


def test_a_second_server_is_refused_the_data_directory_and_the_port(idle, scratch):
    second = run_server("--data", idle.data, "--listen", "127.0.0.1:0")
    assert second.returncode == 1 and "another fetchline-server" in second.stderr
    second = run_server("--data", scratch, "--listen", idle.listen)
    assert second.returncode == 1 and "in use" in second.stderr
    idle.get("/jobs").expect(200)


def test_the_data_directory_may_be_deep_and_closed_to_others(counted):
    service = Service(durable=True)
    service.folder.chmod(0o700)
    service.data = service.folder / ("a long name, with 'quotes' " * 6) / "data"
    with service:
        assert service.run(binary=counted)["stats"]["instructions"] == counted_instructions()
        children = service.children("postgres") + service.children("fetchline-worker")
        assert len(children) == 2
        for pid in children:
            assert re.search(r"Uid:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1] != "0"
    assert not any(os.path.exists(f"/proc/{pid}") for pid in children)


def test_promtool_accepts_the_metrics_and_the_log_follows_a_job(serve, counted):
    service = serve(workers=1)
    job = service.run(binary=counted)["id"]
    subprocess.run(["promtool", "check", "metrics"], input=service.get("/metrics").body, check=True)
    until(lambda: f"server info job={job} succeeded" in service.log)
    metrics = service.metrics()
    for stage in "queue", "transfer", "run", "symbolize", "store":
        assert metrics[f'fetchline_stage_seconds_count{{stage="{stage}"}}'] == 1
    assert (metrics["fetchline_workers"], metrics["fetchline_jobs_queued"]) == (1, 0)
    assert {"queued", "attempt", "succeeded"} <= set(
        re.findall(rf"server info job={job} (\w+)", service.log))


def test_a_backup_restores_jobs_uploads_and_tokens(service, counted, tmp_path):
    job, token = service.run(binary=counted, project="kept"), service.new_token("submit", "kept")
    backup = tmp_path / "backup"
    subprocess.run(["pg_dump", "--format=custom", "--file", backup, service.database], check=True)

    with Service("--restore", backup) as restored:
        client = restored.using(token)
        assert client.job(job["id"]) == job
        assert client.profile(job["id"]) == service.profile(job["id"])
        assert client.post(f"/jobs/{job['id']}/rerun", wait=120).json["stats"] == job["stats"]
        with pytest.raises(AssertionError, match="needs an empty database"):
            restored.restart()
        restored.process = None


@pytest.mark.parametrize("version, words", [
    ("11\n", "needs PostgreSQL 11, and there is no /usr/lib/postgresql/11/bin/postgres"),
    ("../../../tmp\n", "PG_VERSION is missing or damaged")])
def test_a_database_of_a_postgresql_that_is_not_installed_is_refused(version, words):
    with Service(workers=0) as service:
        service.stop()
        (service.data / "postgres/cluster/PG_VERSION").write_text(version)
        result = run_server("--data", service.data, "--listen", "127.0.0.1:0")
    assert result.returncode == 1 and words in result.stderr


def test_a_database_in_another_encoding_is_refused(cluster, scratch):
    cluster.sql("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    result = run_server("--data", scratch, "--listen", "127.0.0.1:0",
                        "--database", f"{cluster.database} dbname=latin")
    assert result.returncode == 1 and "is in LATIN1, and must be in UTF8" in result.stderr


def test_a_database_from_a_later_release_is_refused(serve, scratch):
    service = serve()
    service.sql("INSERT INTO schema_versions VALUES (999)")
    result = run_server("--data", scratch, "--listen", "127.0.0.1:0",
                        "--database", service.database)
    assert result.returncode == 1 and "upgrade this server" in result.stderr
