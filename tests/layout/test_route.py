"""The layout route, what-if reruns and the client, on a real service."""

import json
import os
import subprocess

import pytest

from support import layout_programs
from support.relink import LLD, run
from support.service import PATIENCE, Service
from support.tree import BIN

COMMIT = "ab" * 20


@pytest.fixture(scope="module")
def service():
    with Service() as running:
        yield running


def rerun(service, job, **options):
    answer = service.post(f"/jobs/{job['id']}/rerun", form=options, wait=PATIENCE).expect(200).json
    assert answer["state"] == "succeeded", answer["error"]
    return answer


def layout(service, job, **query):
    return service.get(f"/jobs/{job['id']}/layout", **query)


@pytest.fixture(scope="module")
def plain(service, scattered):
    return service.run(binary=scattered.binary, project="p", benchmark="b", commit=COMMIT)


@pytest.fixture(scope="module")
def counted(service, plain):
    return rerun(service, plain, edges=1)


@pytest.fixture(scope="module")
def what_if(service, counted):
    return rerun(service, counted, what_if="order")


def client(service, *words):
    environment = {**os.environ, "FETCHLINE_URL": service.url, "FETCHLINE_TOKEN": service.token}
    return subprocess.run([BIN / "fetchline", "layout", *map(str, words)], env=environment,
                          capture_output=True, text=True)


def test_job_without_edges_has_advice_and_offers_the_rerun(service, scattered):
    job = service.run(binary=scattered.binary)
    answer = layout(service, job).expect(200).json
    assert (answer["edges"], answer["edges_job"], answer["predictions"]) == (False, None, [])
    assert answer["advice"] == service.profile(job["id"])["layout"]["advice"] != []
    for refusal in (layout(service, job, format="lld"),
                    service.post(f"/jobs/{job['id']}/rerun", form={"what_if": "order"})):
        assert refusal.expect(409).json["code"] == "edges_needed"
        assert f"POST /jobs/{job['id']}/rerun with the field edges=1" in refusal.json["detail"]


def test_job_points_to_its_rerun_with_edges(service, plain, counted):
    assert layout(service, plain).json["edges_job"] == counted["id"]
    detail = layout(service, plain, format="bolt").json["detail"]
    assert f"Job {counted['id']} is such a run" in detail


def test_files_are_those_that_the_collector_writes(service, scattered, counted):
    graph = layout(service, counted, format="LLD-Call-Graph").expect(200)
    assert graph.text == (scattered.files / "lld-call-graph.txt").read_text()
    assert "lld-call-graph.txt" in graph.headers["Content-Disposition"]
    assert ".text.task_0\n" in layout(service, counted, format="gold").text
    assert " 1 task_0 0 0 " in layout(service, counted, format="bolt").text
    assert layout(service, counted, format="mold").expect(400).json["code"] == "bad_format"


def test_prediction_matches_the_relinked_upload(service, scattered, plain, counted, what_if):
    order = scattered.program.folder / "served.txt"
    order.write_text(layout(service, counted, format="lld").expect(200).text)
    relinked = service.run(
        binary=scattered.program.link("served", *LLD, f"-Wl,--symbol-ordering-file={order}"))
    for job in (plain, counted, what_if):
        [prediction] = [row for row in layout(service, job).json["predictions"]
                        if row["job"] == what_if["id"]]
        assert (prediction["base"], prediction["what_if"]) == (counted["id"], "order")
        for name, tolerance in (("l1i.misses", 0.02), ("itlb.misses", 0.10)):
            assert prediction["stats"][name] == {
                "base": counted["stats"][name],
                "predicted": pytest.approx(relinked["stats"][name], rel=tolerance)}
    assert layout(service, what_if, format="lld").expect(409).json["code"] == "what_if_run"


def test_what_if_run_enters_no_trend_or_gate(service, scattered, plain, what_if):
    again = rerun(service, what_if)
    assert again["stats"] == what_if["stats"] != plain["stats"]
    trend = service.get("/projects/p/trend", benchmark="b").expect(200).json
    assert [point["job"] for point in trend["points"]] == [plain["id"]]
    gate = service.get("/projects/p/gate", commit=COMMIT).expect(200).json
    assert [benchmark["job"] for benchmark in gate["benchmarks"]] == [plain["id"]]
    refusal = service.submit(binary=scattered.binary, what_if="huge_pages").expect(400)
    assert "/rerun" in refusal.json["detail"]


def test_stripped_upload_says_why_it_has_no_files(service, scattered, tmp_path):
    run(["strip", "-o", "program", scattered.binary], tmp_path)
    job = service.run(binary=tmp_path / "program", edges=1)
    assert layout(service, job, format="lld").expect(409).json["code"] == "no_symbols"


def test_layout_needs_the_right_to_read_the_project(service, plain):
    layout(service.using(None), plain).expect(401)
    layout(service.using(service.new_token("read", "another")), plain).expect(404)


def test_client_makes_the_rerun_once_and_prints_files_and_predictions(service, scattered):
    job = service.run(binary=scattered.binary)["id"]
    assert "A function order may help" in client(service, job).stdout
    first, second = (client(service, "--format", "lld", job) for _ in range(2))
    assert "again with edges=1" in first.stderr and "again" not in second.stderr
    assert "task_0" in first.stdout.split() and second.stdout == first.stdout
    predicted = client(service, "--what-if", "both", job)
    assert "Predicted for both" in predicted.stdout, predicted.stderr
    assert "iTLB misses, from " in predicted.stdout
    assert client(service, "--what-if", "order", "--format", "lld", job).returncode == 2


@pytest.fixture(scope="module")
def halves(service, library):
    """Two benchmarks of a program whose work is in a library."""
    bundle = library.program.folder / "bundle.tar"
    run(["tar", "-cf", bundle, "program", "libwork.so"], library.binary.parent)
    return [service.run(bundle=bundle, command="program", args=args, edges=1, itlb_cap=16)
            for args in ("0 4", "4 4")]


def test_library_has_files_and_a_prediction_of_its_own(service, halves):
    job = halves[0]
    assert [order["module"] for order in layout(service, job).json["orders"]] == [
        "main", "libwork.so"]
    assert layout(service, job, format="lld").text == "main\n"
    assert "task_0" in layout(service, job, format="lld", module="libwork.so").text.split()
    refusal = layout(service, job, format="bolt", module="libc.so.6").expect(404)
    assert "main, libwork.so" in refusal.json["detail"]
    predicted = rerun(service, job, what_if="order")
    assert predicted["stats"]["itlb.misses"] < job["stats"]["itlb.misses"] / 2


def test_client_fits_an_order_to_several_jobs_and_reports_on_an_old_one(service, halves, tmp_path):
    first, second = (job["id"] for job in halves)
    result = client(service, "--folder", tmp_path, "--order-from", first, second, first)
    assert "On a sample of 2 benchmarks" in result.stdout, result.stderr
    assert "The old order still has" in result.stdout
    assert {"task_0", "task_7"} <= set((tmp_path / "libwork.so/lld.txt").read_text().split())
    assert (tmp_path / "lld.txt").read_text() == "main\n"
    assert layout(service, halves[1]).json["edges_job"] == second

    tried = client(service, "--what-if", "order", "--order-from", first, "--format", "json", second)
    [library] = service.profile(json.loads(tried.stdout)["job"])["layout"]["libraries"]
    assert "task_0" in library["order"] and "task_7" not in library["order"]


def test_client_keeps_libraries_with_odd_names_apart(service, odd_libraries, tmp_path):
    bundle = tmp_path / "bundle.tar"
    run(["tar", "-cf", bundle, "program", *(row[0] for row in layout_programs.ODD_LIBRARIES)],
        odd_libraries.parent)
    job = service.run(bundle=bundle, command="program", edges=1)
    result = client(service, "--folder", tmp_path / "layout", job["id"])
    assert result.returncode == 0, result.stderr
    layout_programs.assert_odd_libraries_are_apart(tmp_path / "layout")


def test_other_jobs_must_be_of_the_project_and_have_edges(service, plain, counted, halves):
    for fields, status, words in (
            ({"fit_with": halves[0]["id"]}, 404, "has no job"),
            ({"order_from": plain["id"]}, 409, f"Job {plain['id']} cannot be used"),
            ({"fit_with": "1,x"}, 400, "ids of up to 8 jobs"),
            ({"fit_with": ",".join("1" * 9)}, 400, "ids of up to 8 jobs"),
            ({"fit_with": counted["id"], "what_if": "order"}, 400, "no what_if")):
        refusal = service.post(f"/jobs/{counted['id']}/rerun", form=fields).expect(status)
        assert words in refusal.json["detail"]


def test_caution_stands_beside_a_prediction_that_may_not_hold(service, scattered):
    job = service.run(binary=scattered.program.link("gnu", "-fuse-ld=bfd"), edges=1)
    assert client(service, "--what-if", "order", job["id"]).stdout.count("Caution: Neither") == 1
    answer = layout(service, job).json
    assert answer["predictions"][0]["caveats"] == answer["orders"][0]["caveats"] != []
