/** What has no profile: a job that has not succeeded, or a case that failed or was skipped. */

import { useMemo, useState } from "preact/hooks";
import type { Case, ContextPair, Frame, Job, Progress } from "../../api/types";
import { runningFunction } from "../../lib/evictions";
import * as format from "../../lib/format";
import { pages } from "../../lib/urls";
import { CallPaths, PairName } from "../../parts/call-paths";
import { Figures, MissKinds } from "../../parts/figures";
import { Section } from "../../parts/page";
import { CaseName } from "../../parts/suite";
import { type Column, Opener, Table } from "../../parts/table";
import { NamesOf, Sentence, toneOf } from "../../parts/text";
import { useStore } from "../../state/store";
import { draft } from "../../state/upload";
import { Upload } from "../queue/upload";
import { Details } from "./details";
import { Log } from "./log";
import { ReuseSection } from "./overview";

const STAGES: Record<string, string> = {
  unpacking: "Unpacking the upload",
  setup: "Running the setup command",
  running: "Profiling",
  starting: "Starting the server",
  warmup: "Warming the server up",
  load: "Profiling the server under its load",
};

/** While a job runs, only its heaviest pairs of call paths are known. Several may share functions. */
function LivePairs({ pairs }: { pairs: ContextPair[] }) {
  const [open, setOpen] = useState<string>();
  const keyOf = ({ incoming, evicted }: ContextPair) =>
    [incoming, evicted].map((path) => path.map(({ offset }) => offset).join()).join(" ");
  const place = ([frame]: Frame[]) =>
    frame && (format.place(frame) || `${frame.module}+${frame.offset}`);
  const functions = useMemo(
    () =>
      pairs
        .flatMap((pair) => [...pair.incoming, ...pair.evicted])
        .map((frame) => ({ id: "", name: frame.function })),
    [pairs],
  );
  const columns: Column<ContextPair>[] = [
    {
      head: "Call paths that end in",
      class: "wide",
      cell: (pair) => (
        <>
          <Opener
            open={keyOf(pair) === open}
            toggle={() => setOpen(keyOf(pair) === open ? undefined : keyOf(pair))}
          >
            <PairName
              incoming={runningFunction(pair.incoming)}
              evicted={runningFunction(pair.evicted)}
            />
          </Opener>
          <p class="note">
            {place(pair.incoming)} evicts {place(pair.evicted)}
          </p>
        </>
      ),
    },
    { head: "Evictions", class: "number", cell: (pair) => format.number(pair.count) },
  ];
  return (
    <Section
      id="live-pairs"
      title="Heaviest pairs of call paths"
      note="L1i evictions between two instructions. The sums by function come when the job ends."
    >
      <NamesOf functions={functions}>
        <Table
          rows={pairs}
          columns={columns}
          detail={(pair) => keyOf(pair) === open && <CallPaths {...pair} />}
        />
      </NamesOf>
    </Section>
  );
}

/** A job that was sent from this window and failed brings its form back. */
function SendAgain({ job }: { job: Job }) {
  if (useStore(draft).job !== job.id || job.state !== "failed") return null;
  return (
    <Section title="Correct it, and send it again">
      <Upload />
    </Section>
  );
}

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
          <p class="lines">{error ? <Sentence text={error.detail} /> : skipped}</p>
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
      <SendAgain job={job} />
      {stats && <Figures stats={stats} />}
      {stats && (
        <div class="columns uneven">
          <Section title="Kinds of L1i miss">
            <MissKinds stats={stats} />
          </Section>
          {pairs.length > 0 && <LivePairs pairs={pairs} />}
        </div>
      )}
      {reuse && <ReuseSection reuse={reuse} options={job.options} />}
      {job.started_at && <Log job={job} />}
      {job.finished_at && <Details job={job} />}
    </>
  );
}
