/** What has no profile: a job that has not succeeded, or a case that failed or was skipped. */
import type { Case, ContextPair, Job, Progress } from "../../api/types";
import { runningFunction } from "../../lib/evictions";
import * as format from "../../lib/format";
import { pages } from "../../lib/urls";
import { PairName } from "../../parts/call-paths";
import { Figures, MissKinds } from "../../parts/figures";
import { Section } from "../../parts/page";
import { CaseName } from "../../parts/suite";
import { type Column, Table } from "../../parts/table";
import { Sentence, toneOf } from "../../parts/text";
import { Details, Log } from "./details";
import { ReuseSection } from "./overview";

const STAGES: Record<string, string> = {
  unpacking: "Unpacking the upload",
  setup: "Running the setup command",
  running: "Profiling",
  starting: "Starting the server",
  warmup: "Warming the server up",
  load: "Profiling the server under its load",
};

const PAIR_COLUMNS: Column<ContextPair>[] = [
  {
    head: "Pair",
    class: "wide",
    cell: (pair) => (
      <PairName incoming={runningFunction(pair.incoming)} evicted={runningFunction(pair.evicted)} />
    ),
  },
  { head: "Evictions", class: "number", cell: (pair) => format.number(pair.count) },
];

function awaitsLoad(job: Job, progress?: Progress): boolean {
  return Boolean(job.load) && progress?.stage !== "load" && progress?.stage !== "done";
}

function Standing({ job, progress }: { job: Job; progress?: Progress }) {
  if (job.error)
    return (
      <>
        <strong>The job failed: {job.error.code.replaceAll("_", " ")}</strong>
        <p class="lines">
          <Sentence text={job.error.detail} />
        </p>
      </>
    );
  if (job.state === "canceled")
    return <strong>The job was canceled before it had a profile</strong>;
  if (job.state === "queued")
    return (
      <>
        <strong>Waiting for a worker</strong>
        <p>
          This page fills in when the job starts. <a href={pages.queue()}>See the queue</a>
        </p>
      </>
    );
  return (
    <>
      <strong>
        {progress?.case ? "Profiling the case" : (STAGES[progress?.stage ?? ""] ?? "Starting")}
        {job.repeat > 1 && `, run ${progress?.run ?? 1} of ${job.repeat}`}
      </strong>
      {progress?.case && (
        <p>
          <CaseName name={progress.case} />
        </p>
      )}
      <p>
        {awaitsLoad(job, progress)
          ? "Nothing is counted until the load begins."
          : "The figures below are those so far."}
      </p>
    </>
  );
}

export function Unmeasured({ job, chosen }: { job: Job; chosen: Case }) {
  const { error, skipped, state } = chosen;
  return (
    <>
      <div class={`notice ${toneOf(state)}`} role="status">
        <div>
          <strong>
            {error ? `The case failed: ${error.code.replaceAll("_", " ")}` : "The case was skipped"}
          </strong>
          <p class="lines">{error?.detail ?? skipped}</p>
        </div>
      </div>
      <Log job={job} />
      <Details job={job} chosen={chosen} />
    </>
  );
}

export function Unfinished({ job, progress }: { job: Job; progress?: Progress }) {
  const counting = job.state === "running" && !awaitsLoad(job, progress);
  const { stats, reuse, evictions } = (counting && progress) || {};
  const pairs = evictions?.l1i?.pairs ?? [];
  return (
    <>
      <div class={`notice ${toneOf(job.state)}`} role="status">
        <div>
          <Standing job={job} progress={progress} />
        </div>
      </div>
      {stats && <Figures stats={stats} />}
      {stats && (
        <div class="columns">
          <Section title="Kinds of L1i miss">
            <MissKinds stats={stats} />
          </Section>
          {pairs.length > 0 && (
            <Section title="Heaviest L1i evictions">
              <Table rows={pairs} columns={PAIR_COLUMNS} />
            </Section>
          )}
        </div>
      )}
      {reuse && <ReuseSection reuse={reuse} options={job.options} />}
      {job.started_at && <Log key={job.state} job={job} />}
      {job.finished_at && <Details job={job} />}
    </>
  );
}
