/** The jobs, newest first, and the workers that run them. */
import { useState } from "preact/hooks";
import { JOB_STATES } from "../../api/choices";
import type { Job, Reply, Worker } from "../../api/types";
import * as format from "../../lib/format";
import { pages, withQuery } from "../../lib/urls";
import { Select } from "../../parts/controls";
import { PageHead, Section } from "../../parts/page";
import { Empty, Loaded } from "../../parts/status";
import { type Column, Table } from "../../parts/table";
import { Badge } from "../../parts/text";
import { useMay } from "../../state/context";
import { useLoad } from "../../state/load";
import { here, navigate, setQuery, useAddress, useParameter } from "../../state/router";
import { JobAction } from "../job/head";
import { RerunPanel } from "../job/rerun";
import { JOB_COLUMNS } from "./columns";
import { Room } from "./room";
import { Upload } from "./upload";

const PAGE = 25;
const everyFewSeconds = { refresh: () => 2 };

function Tick({ job, ticked }: { job: Job; ticked: number[] }) {
  const on = ticked.includes(job.id);
  const next = on ? ticked.filter((id) => id !== job.id) : [...ticked.slice(-1), job.id];
  return job.state === "succeeded" ? (
    <input
      type="checkbox"
      aria-label={`Compare job ${job.id}`}
      checked={on}
      onChange={() => setQuery({ tick: next.map(String) })}
    />
  ) : null;
}

/** It stays in sight, however far down the ticked jobs are. */
function Ticked({ ticked }: { ticked: number[] }) {
  const [base, head] = [Math.min(...ticked), Math.max(...ticked)];
  return (
    <div id="ticked" class="notice busy">
      <p>
        {base === head
          ? `Tick another job to compare it with job ${base}.`
          : `Jobs ${base} and ${head}`}
      </p>
      {base !== head && (
        <a class="button primary" href={pages.compare(base, head)}>
          Compare
        </a>
      )}
      <button type="button" onClick={() => setQuery({ tick: null })}>
        Untick
      </button>
    </div>
  );
}

function jobColumns(
  ticked: number[],
  reload: () => void,
  toRerun: (job: Job) => void,
): Column<Job>[] {
  return [
    { head: "", class: "tick", cell: (job) => <Tick job={job} ticked={ticked} /> },
    ...JOB_COLUMNS,
    {
      head: "",
      class: "action extra",
      cell: (job) => <JobAction job={job} canceled={reload} toRerun={() => toRerun(job)} />,
    },
  ];
}

function Filter({ name, choices }: { name: string; choices: readonly string[] }) {
  const choose = (value: string) =>
    navigate(here({ [name]: value, benchmark: null, before: null }));
  return (
    <Select
      label={format.capitalize(name)}
      value={useParameter(name)}
      choices={["", ...choices]}
      name={(choice) => choice || "All"}
      onChange={choose}
    />
  );
}

function Jobs() {
  const filter = {
    project: useParameter("project"),
    benchmark: useParameter("benchmark"),
    state: useParameter("state"),
    before: useParameter("before"),
  };
  const ticked = useAddress().searchParams.getAll("tick").map(Number);
  const page = useLoad<Reply<"listJobs">>(
    withQuery("/jobs", { ...filter, limit: PAGE }),
    everyFewSeconds,
  );
  const projects = useLoad<Reply<"listProjects">>("/projects").value?.projects ?? [];
  const [rerunning, setRerunning] = useState<Job>();
  const tools = (
    <>
      <Filter name="project" choices={projects.map(({ name }) => name)} />
      <Filter name="state" choices={JOB_STATES} />
    </>
  );
  return (
    <>
      {rerunning && (
        <RerunPanel key={rerunning.id} job={rerunning} close={() => setRerunning(undefined)} />
      )}
      <Section
        id="jobs"
        title={filter.benchmark || "Queue and history"}
        note="Tick two jobs to compare them."
        tools={tools}
      >
        <Loaded load={page} what="the jobs">
          {({ jobs, next }) => (
            <>
              {jobs.length ? (
                <Table
                  rows={jobs}
                  columns={jobColumns(ticked, page.reload, setRerunning)}
                  identify={({ id }) => id}
                />
              ) : (
                <Empty title="No jobs" />
              )}
              <div class="row pager">
                {filter.before && (
                  <a class="button" href={here({ before: null })}>
                    Newest
                  </a>
                )}
                {next && (
                  <a class="button" href={here({ before: jobs.at(-1)?.id })}>
                    Older
                  </a>
                )}
              </div>
            </>
          )}
        </Loaded>
      </Section>
      {ticked.length > 0 && <Ticked ticked={ticked} />}
    </>
  );
}

const WORKER_COLUMNS: Column<Worker>[] = [
  { head: "Worker", class: "title", cell: ({ name }) => name },
  {
    head: "State",
    cell: ({ busy, job }) => (
      <>
        <Badge tone={busy ? "busy" : "quiet"}>{busy ? "Busy" : "Idle"}</Badge>{" "}
        {job && <a href={pages.job(job)}>job {job}</a>}
      </>
    ),
  },
  {
    head: "Limits in force",
    class: "wide note",
    cell: ({ limits }) => <span class="clip">{limits.join(", ")}</span>,
  },
  {
    head: "Runs up to",
    class: "note extra",
    cell: ({ instruction_sets: sets }) => (
      <span title={sets.join(" ")}>
        {sets.filter((name) => name.startsWith("x86-64-")).pop() ?? "before AVX2"}
      </span>
    ),
  },
  { head: "Host", class: "note extra", cell: ({ host }) => host },
  { head: "Version", class: "number note extra", cell: ({ version }) => version },
];

function Workers() {
  const list = useLoad<Reply<"listWorkers">>("/workers", everyFewSeconds);
  return (
    <Section id="workers" title="Workers">
      <Loaded load={list} what="the workers">
        {({ workers }) =>
          workers.length ? (
            <Table rows={workers} columns={WORKER_COLUMNS} page={5} />
          ) : (
            <Empty title="No worker is connected">
              Jobs wait until one is. <code>fetchline-worker --check</code> says what a host lacks.
            </Empty>
          )
        }
      </Loaded>
    </Section>
  );
}

export function QueuePage() {
  return (
    <>
      <PageHead title="Jobs" />
      {useMay("submit") && <Upload />}
      <Room />
      <Workers />
      <Jobs />
    </>
  );
}
