/** A trend's points in words and in tables. */
import * as format from "../../lib/format";
import { comparedJobs } from "../../lib/judgement";
import { longStatLabel } from "../../lib/labels";
import type { Outcome } from "../../lib/steps";
import type { Stop } from "../../lib/trend";
import { pages } from "../../lib/urls";
import { LinkedCommit } from "../../parts/source";
import { type Column, Table } from "../../parts/table";
import { Commit, Delta, PointNotes, Term, toneOf, When } from "../../parts/text";
import { VerdictLink } from "../../parts/verdict";

interface StopsProps {
  project: string;
  stops: Stop[];
  stat: string;
}

export function OutcomeTag({ outcome }: { outcome?: Outcome }) {
  return outcome && outcome.state !== "open" ? (
    <span class="tag">{format.capitalize(outcome.state)}</span>
  ) : null;
}

function Notes({ stop: { point, outcome } }: { stop: Stop }) {
  return (
    <>
      <PointNotes point={point} />
      {outcome?.by && (
        <p class="note">
          Undone by <Commit commit={outcome.by.commit} message={outcome.by.message} />
        </p>
      )}
    </>
  );
}

/** The latest step up that is still open, which is what a reader has mostly come for. */
export function Headline({ project, stops, stat }: StopsProps) {
  const stop =
    stops.findLast(({ outcome }) => outcome?.state === "open") ??
    stops.findLast(({ outcome }) => outcome);
  const { point, key, outcome } = stop ?? {};
  if (!stop || !point?.step || !point.step_from_job) return null;
  const { judgement } = point;
  const open = outcome?.state === "open";
  const bad = open && judgement && toneOf(judgement.verdict) === "bad";
  return (
    <div id="headline" class={`notice ${bad ? "bad" : "quiet"}`}>
      <div>
        <strong>
          {longStatLabel(stat)} {format.movement(point.step)}
        </strong>{" "}
        <OutcomeTag outcome={outcome} />
        <p>
          <LinkedCommit commit={point.commit} message={point.message} />
        </p>
        <Notes stop={stop} />
      </div>
      {judgement && open && <VerdictLink project={project} judgement={judgement} />}
      <a
        class={open ? "button primary" : "button"}
        href={pages.compare(point.step_from_job, point.job, stat, key)}
      >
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
      cell: (stop) => (
        <>
          <a class="quiet clamped" href={pages.commit(project, stop.point.commit)}>
            <Commit commit={stop.point.commit} message={stop.point.message} />{" "}
            {branches && <span class="tag">{stop.branch}</span>}{" "}
            <OutcomeTag outcome={stop.outcome} />
          </a>
          <Notes stop={stop} />
        </>
      ),
    },
    {
      head: <Term stat={stat} />,
      class: "number",
      cell: ({ point, key }) => (
        <a class="quiet" href={pages.job(point.job, { case: key })} title="Open the job">
          {format.number(point.value)}
        </a>
      ),
    },
    {
      head: "Change",
      class: "number",
      cell: ({ point: { judgement }, outcome }) =>
        judgement?.change && (
          <a
            class={outcome && outcome.state !== "open" ? "quiet settled" : "quiet"}
            href={pages.judgement(project, judgement.id)}
          >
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
      class: "number note spare",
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
