/** A function's own count at the commits around its job's. */
import type { Job, Reply, FunctionTrend as Trend } from "../../api/types";
import { ChartFrame } from "../../charts/frame";
import * as format from "../../lib/format";
import { CODE_STAT, COSTS, MAIN_STAT, statLabel } from "../../lib/labels";
import { pages, withQuery } from "../../lib/urls";
import { Select } from "../../parts/controls";
import { Section } from "../../parts/page";
import { LinkedCommit } from "../../parts/source";
import { Empty, Loaded } from "../../parts/status";
import { type Column, Table } from "../../parts/table";
import { Delta, Sentence, Term } from "../../parts/text";
import { useLoad } from "../../state/load";
import { here, inCase, setQuery, useChoice, useParameter } from "../../state/router";

const STATS = [CODE_STAT, ...COSTS];

type Point = Trend["points"][number] & { value?: number; before?: number };

function toPoints({ points }: Trend, stat: string): Point[] {
  return points.map((point, index) => ({
    ...point,
    value: point.stats?.[stat],
    before: point.break ? undefined : points[index - 1]?.stats?.[stat],
  }));
}

function count({ value, ran, expired }: Point): string {
  if (expired) return "expired";
  return value === undefined ? "not listed" : ran ? format.number(value) : "did not run";
}

function Chart({ points, job, stat }: { points: Point[]; job: Job; stat: string }) {
  const top = Math.max(1, ...points.map(({ value }) => value ?? 0));
  const own = points.findIndex(({ commit }) => commit === job.commit);
  const readout = (column?: number) => {
    const point = points[column ?? -1];
    return point
      ? `${format.shortCommit(point.commit)}: ${count(point)}`
      : `${format.plural(points.length, "commit")}, the oldest first`;
  };
  return (
    <div class="card padded">
      <ChartFrame
        label={`${statLabel(stat)} by commit`}
        columns={points.length}
        bottom={[]}
        left={[0, 0.5, 1].map((at) => ({ at, text: format.compact(at * top) }))}
        marks={own < 0 ? [] : [{ at: own + 0.5, text: "This commit" }]}
        readout={readout}
      >
        {({ x, y }) => {
          const drawn = points.flatMap(({ value, before }, index) =>
            value === undefined
              ? []
              : { x: x(index + 0.5), y: y(value / top), joined: before !== undefined },
          );
          return (
            <g class="line">
              <path d={drawn.map((at) => `${at.joined ? "L" : "M"}${at.x} ${at.y}`).join("")} />
              {drawn.map((at) => (
                <circle key={at.x} cx={at.x} cy={at.y} r={2.5} />
              ))}
            </g>
          );
        }}
      </ChartFrame>
    </div>
  );
}

function columnsOf(stat: string): Column<Point>[] {
  return [
    {
      head: "Commit",
      class: "wide",
      cell: (point) => (
        <>
          <LinkedCommit commit={point.commit} message={point.message} />
          {point.break && (
            <p class="note">
              <Sentence text={point.break} />
            </p>
          )}
        </>
      ),
    },
    {
      head: <Term stat={stat} />,
      class: "number",
      cell: (point) =>
        point.ran ? (
          <a href={here({ job: point.job, pair: null })} title="Open the function at this commit">
            {count(point)}
          </a>
        ) : (
          <span class="note">{count(point)}</span>
        ),
    },
    {
      head: "Change",
      class: "number",
      cell: ({ value, before }) =>
        value !== undefined &&
        before !== undefined && <Delta change={format.changeBetween(before, value)} />,
    },
  ];
}

export function FunctionTrend({ job, id, cost }: { job: Job; id: string; cost: string }) {
  const isSum = !useParameter("case") && Boolean(job.suite);
  const url = withQuery(`/jobs/${job.id}/functions/${encodeURIComponent(id)}/trend`, inCase());
  const load = useLoad<Reply<"getFunctionTrend">>(isSum ? null : url);
  // Code misses, as in the benchmark's trend, unless the runs are from before they were counted.
  const hasCode = Boolean(job.stats && CODE_STAT in job.stats);
  const stat = useChoice("stat", [cost === MAIN_STAT && hasCode ? CODE_STAT : cost, ...STATS]);
  const tools = !isSum && (
    <Select
      label="Statistic"
      value={stat}
      choices={STATS}
      name={statLabel}
      onChange={(chosen) => setQuery({ stat: chosen })}
    />
  );
  const view = (trend: Trend) => {
    const points = toPoints(trend, stat);
    if (!points.length) return <Empty title="No commit of this benchmark has been profiled" />;
    return (
      <div class="columns uneven">
        <Chart points={points} job={job} stat={stat} />
        <Table
          rows={[...points].reverse()}
          columns={columnsOf(stat)}
          page={6}
          marked={({ commit }) => commit === job.commit}
        />
      </div>
    );
  };
  return (
    <Section
      id="function-trend"
      title="Its trend"
      note={`Its own count at the commits around this one, on ${job.branch}.`}
      tools={tools}
    >
      {isSum ? (
        <Empty title="The sum of a suite has no trend">
          <a href={pages.job(job.id)}>Choose a case</a>
        </Empty>
      ) : (
        <Loaded load={load} what="the trend">
          {view}
        </Loaded>
      )}
    </Section>
  );
}
