/** A trend's points in words and in tables. */
import * as format from "../../lib/format";
import { comparedJobs } from "../../lib/judgement";
import { statLabel } from "../../lib/labels";
import type { Stop } from "../../lib/trend";
import { pages } from "../../lib/urls";
import { type Column, Table } from "../../parts/table";
import { Commit, Delta, PointNotes, Term, toneOf, When } from "../../parts/text";
import { VerdictLink } from "../../parts/verdict";

interface StopsProps {
  project: string;
  stops: Stop[];
  stat: string;
}

/** The latest step up, which is what a reader has mostly come for. */
export function Headline({ project, stops, stat }: StopsProps) {
  const { point, key } = stops.findLast((stop) => (stop.point.step?.change ?? 0) > 0) ?? {};
  if (!point?.step || !point.step_from_job) return null;
  const { judgement } = point;
  return (
    <div class={`notice ${judgement && toneOf(judgement.verdict) === "bad" ? "bad" : "quiet"}`}>
      <div>
        <strong>
          {statLabel(stat)} {format.movement(point.step)}
        </strong>
        <p>
          <Commit commit={point.commit} message={point.message} />
        </p>
        <PointNotes point={point} />
      </div>
      {judgement && <VerdictLink project={project} judgement={judgement} />}
      <a class="button primary" href={pages.compare(point.step_from_job, point.job, stat, key)}>
        See why
      </a>
    </div>
  );
}

export function StopTable({ project, stops, stat, branches }: StopsProps & { branches: boolean }) {
  const columns: Column<Stop>[] = [
    {
      head: "Commit",
      class: "wide",
      cell: ({ point, branch, key }) => (
        <>
          <a class="quiet clip" href={pages.job(point.job, { case: key })}>
            <Commit commit={point.commit} message={point.message} />{" "}
            {branches && <span class="tag">{branch}</span>}
          </a>
          <PointNotes point={point} />
        </>
      ),
    },
    {
      head: <Term stat={stat} />,
      class: "number",
      cell: ({ point }) => format.number(point.value),
    },
    {
      head: "Change",
      class: "number",
      cell: ({ point: { judgement } }) =>
        judgement?.change && (
          <a class="quiet" href={pages.judgement(project, judgement.id)}>
            <Delta change={judgement.change} />
          </a>
        ),
    },
    {
      head: "Gate",
      class: "extra",
      cell: ({ point: { judgement }, key }) =>
        judgement?.superseded_by ? (
          <a class="note" href={pages.job(judgement.superseded_by, { case: key })}>
            Replaced by job {judgement.superseded_by}
          </a>
        ) : (
          judgement && <VerdictLink project={project} judgement={judgement} />
        ),
    },
    {
      head: "Committed",
      class: "number note extra",
      cell: ({ point }) => <When time={point.time} />,
    },
    {
      head: "",
      class: "number extra",
      cell: ({ point: { judgement }, key }) => {
        const jobs = judgement && comparedJobs(judgement);
        return jobs && <a href={pages.compare(...jobs, stat, key)}>Compare</a>;
      },
    },
  ];
  return <Table rows={stops} columns={columns} page={15} />;
}
