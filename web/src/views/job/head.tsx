/** What a job is, and what can be done with it. */
import { useState } from "preact/hooks";
import { send } from "../../api/client";
import type { Case, Job } from "../../api/types";
import * as format from "../../lib/format";
import { keyOf } from "../../lib/suite";
import { pages, type Query, withQuery } from "../../lib/urls";
import { ActionButton, Menu, onSingleClick } from "../../parts/controls";
import { PageHead } from "../../parts/page";
import { LinkedCommit } from "../../parts/source";
import { CaseChooser } from "../../parts/suite";
import { StateBadge, When } from "../../parts/text";
import { useMay } from "../../state/context";
import { inCase, navigate, useParameter } from "../../state/router";
import { JobVerdicts } from "../judgement/of-job";
import { RerunPanel } from "./rerun";

const DOWNLOADS = {
  json: "The whole profile",
  text: "A report to read",
  pprof: "For pprof",
  callgrind: "For KCachegrind",
  folded: "For speedscope and flamegraph.pl",
  cctlib: "As CCTLib writes it",
  hpcrun: "For HPCToolkit",
};

/** How long a job ran, or has run so far. */
export function runTime({ started_at, finished_at }: Job): string | null {
  const end = finished_at ? Date.parse(finished_at) : Date.now();
  return started_at && format.duration(Math.max(0, end - Date.parse(started_at)) / 1000);
}

interface ActionProps {
  job: Job;
  canceled?: () => void;
  /** Opens the form for a rerun. */
  toRerun: () => void;
}

/** Cancels a job that has not ended, and reruns one that has. */
export function JobAction({ job, canceled, toRerun }: ActionProps) {
  const cancel = () => send<"cancelJob">("POST", `/jobs/${job.id}/cancel`).then(canceled);
  if (!useMay("submit", job.project)) return null;
  if (!job.finished_at) return <ActionButton label="Cancel" work={cancel} />;
  return job.upload.expired ? null : (
    <button type="button" onClick={onSingleClick(toRerun)}>
      Rerun…
    </button>
  );
}

export function Downloads({
  label,
  route,
  query,
  formats,
}: {
  label: string;
  route: string;
  query?: Query;
  formats: Record<string, string>;
}) {
  return (
    <Menu label={label}>
      {Object.entries(formats).map(([name, text]) => (
        <a key={name} href={withQuery(route, { format: name, ...query })} download="">
          {name} <span class="note">{text}</span>
        </a>
      ))}
    </Menu>
  );
}

/** Where the other runs of the job's benchmark are. */
export function historyOf({ id, project, benchmark, branch, commit, options }: Job): string {
  if (!commit) return pages.queue({ project, benchmark });
  return options.harness === "auto"
    ? pages.suite({ project, suite: benchmark, branch })
    : pages.trend({ project, benchmark, branch, pick: id });
}

export function JobHead({ job, chosen }: { job: Job; chosen?: Case }) {
  const { id, project, benchmark, branch, commit, message } = job;
  const key = chosen && keyOf(chosen);
  const tab = useParameter("tab");
  const [rerunning, setRerunning] = useState(false);
  const trail = (
    <>
      <a href={pages.project(project)}>{project}</a>
      <a href={historyOf(job)}>{benchmark}</a>
      {chosen && <a href={pages.job(id)}>Job {id}</a>}
    </>
  );
  const actions = (
    <>
      {chosen && (
        <CaseChooser
          job={id}
          count={job.suite?.cases}
          benchmark={chosen.benchmark}
          onChange={(other) => navigate(pages.job(id, { case: keyOf(other), tab }))}
        />
      )}
      {chosen && commit && (
        <a
          class="button"
          href={pages.trend({ project, benchmark: chosen.benchmark, branch, pick: id })}
        >
          Trend
        </a>
      )}
      <JobAction job={job} toRerun={() => setRerunning(true)} />
      {(chosen ?? job).state === "succeeded" && !job.detail_expired_at && (
        <Downloads
          label="Download"
          route={`/jobs/${id}/profile`}
          query={{ case: key }}
          formats={DOWNLOADS}
        />
      )}
    </>
  );
  return (
    <>
      {" "}
      <PageHead
        title={chosen?.name ?? `Job ${id}`}
        trail={trail}
        badge={<StateBadge state={(chosen ?? job).state} />}
        actions={actions}
      >
        {(commit || message) && (
          <span>
            <LinkedCommit commit={commit} message={message} />
          </span>
        )}
        <span>{branch}</span>
        <When time={job.created_at} />
        {!chosen && job.started_at && job.finished_at && <span>ran for {runTime(job)}</span>}
        {job.rerun_of && (
          <span>
            rerun of <a href={pages.job(job.rerun_of, inCase())}>job {job.rerun_of}</a>
            {job.kind !== "tracked" && ", in no trend"}
          </span>
        )}
        {commit && job.kind === "tracked" && (chosen || !job.suite) && (
          <JobVerdicts key={job.state} project={project} job={id} caseKey={key} />
        )}
      </PageHead>
      {rerunning && <RerunPanel job={job} close={() => setRerunning(false)} />}
    </>
  );
}
