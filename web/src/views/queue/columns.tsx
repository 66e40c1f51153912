/** What a list of jobs shows of each. */
import type { Job } from "../../api/types";
import * as format from "../../lib/format";
import { MAIN_STAT } from "../../lib/labels";
import { pages } from "../../lib/urls";
import type { Column } from "../../parts/table";
import { Commit, Sentence, StateBadge, Term, When } from "../../parts/text";
import { runTime } from "../job/head";

/** Sets a rerun apart from the job that it has its commit from, whose counts may differ. */
function Kind({ job: { kind, options } }: { job: Job }) {
  if (kind === "tracked") return null;
  return <span class="tag">{options.what_if === "none" ? kind : "prediction"}</span>;
}

function Cases({ job: { suite } }: { job: Job }) {
  if (!suite) return null;
  const failed = suite.failed ? `, ${format.number(suite.failed)} failed` : "";
  return <span class="tag">{format.plural(suite.cases, "case") + failed}</span>;
}

export const JOB_COLUMNS: Column<Job>[] = [
  { head: "Job", cell: ({ id }) => <a href={pages.job(id)}>{id}</a> },
  { head: "State", cell: ({ state }) => <StateBadge state={state} /> },
  {
    head: "Benchmark",
    class: "wide",
    cell: (job) => (
      <a class="quiet clip" href={pages.job(job.id)} tabIndex={-1}>
        <span class="note extra">{job.project} / </span>
        <strong>{job.benchmark}</strong> <Kind job={job} /> <Cases job={job} />{" "}
        <span class="soft">
          {job.error ? (
            <Sentence text={job.error.detail} />
          ) : (
            <Commit commit={job.commit} message={job.message} />
          )}
        </span>
      </a>
    ),
  },
  {
    head: <Term stat={MAIN_STAT} />,
    class: "number extra",
    cell: ({ stats }) => stats && format.number(stats[MAIN_STAT] ?? 0),
  },
  { head: "Ran for", class: "number note spare", cell: runTime },
  {
    head: "Submitted",
    class: "number note spare",
    cell: (job) => <When time={job.created_at} />,
  },
];
