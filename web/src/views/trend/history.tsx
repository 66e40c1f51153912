/** The chart of a trend, with the controls around it and its points under it. */
import { useMemo } from "preact/hooks";
import type { Trend } from "../../api/types";
import { TrendChart } from "../../charts/trend";
import { MOST_BRANCHES } from "../../charts/trend-plot";
import * as format from "../../lib/format";
import { comparedJobs } from "../../lib/judgement";
import { isIterationStat, MAIN_STAT, statLabel } from "../../lib/labels";
import {
  isNotable,
  type Range,
  rangeOfJobs,
  type Stop,
  timeline,
  zoomRange,
} from "../../lib/trend";
import { pages } from "../../lib/urls";
import { Select } from "../../parts/controls";
import { Section } from "../../parts/page";
import { Empty } from "../../parts/status";
import { Commit } from "../../parts/text";
import { here, navigate, setQuery, useParameter } from "../../state/router";
import { useTheme } from "../../state/theme";
import { Headline, StopTable } from "./stops";

/** Clears what only has a meaning among one set of points. */
export const NO_CHOICES = { from: null, to: null, pick: null };

function Branches({ shown, all }: { shown: string[]; all: string[] }) {
  const show = (branch: string[]) => navigate(here({ branch, ...NO_CHOICES }));
  const others = all.filter((name) => !shown.includes(name));
  return (
    <div class="row">
      {shown.map((name, index) => (
        <span key={name} class="chip">
          <span class={`stroke series-${index}`} />
          <span class="clip">{name}</span>
          {shown.length > 1 && (
            <button
              type="button"
              class="plain"
              aria-label={`Remove ${name}`}
              onClick={() => show(shown.filter((other) => other !== name))}
            >
              ×
            </button>
          )}
        </span>
      ))}
      {others.length > 0 && shown.length < MOST_BRANCHES && (
        <Select
          label="Overlay"
          value=""
          choices={others}
          name={(name) => name || "Choose a branch"}
          onChange={(name) => show([...shown, name])}
        />
      )}
    </div>
  );
}

function Picked({
  stop: { point, key },
  project,
  stat,
}: {
  stop: Stop;
  project: string;
  stat: string;
}) {
  const { judgement } = point;
  const jobs = judgement && comparedJobs(judgement);
  return (
    <div class="picked">
      <p class="clip">
        <Commit commit={point.commit} message={point.message} />
      </p>
      <span class="note">Pick a second point to compare, or</span>
      {jobs && (
        <a class="button" href={pages.compare(...jobs, stat, key)}>
          Compare with baseline
        </a>
      )}
      {judgement && (
        <a class="button" href={pages.judgement(project, judgement.id)}>
          Open judgement
        </a>
      )}
      <a class="button primary" href={pages.job(point.job, { case: key })}>
        Open job
      </a>
    </div>
  );
}

function Key() {
  return (
    <div class="picked">
      <p class="note">Click a point for its job, or two to compare them. Drag to zoom.</p>
      <ul class="legend">
        <li>
          <span class="triangle up" /> Step up
        </li>
        <li>
          <span class="triangle down" /> Step down
        </li>
        <li>
          <span class="swatch accepted" /> Accepted
        </li>
        <li>
          <span class="break" /> Not comparable
        </li>
      </ul>
    </div>
  );
}

interface ZoomProps {
  range: Range;
  count: number;
  onZoom: (range: Range) => void;
}

function Zoom({ range, count, onZoom }: ZoomProps) {
  const [first, last] = range;
  const whole = last - first === count - 1;
  const zoom = (factor: number) => onZoom(zoomRange(range, (first + last) / 2, factor, count));
  return (
    <div class="row">
      <span class="note">
        {whole ? "" : `${format.number(last - first + 1)} of `}
        {format.plural(count, "commit")}
      </span>
      <fieldset class="segments" aria-label="Zoom">
        <button
          type="button"
          aria-label="Zoom in"
          disabled={last - first < 2}
          onClick={() => zoom(0.5)}
        >
          +
        </button>
        <button type="button" aria-label="Zoom out" disabled={whole} onClick={() => zoom(2)}>
          −
        </button>
        <button type="button" disabled={whole} onClick={() => onZoom([0, count - 1])}>
          All
        </button>
      </fieldset>
    </div>
  );
}

/** A second pick leads to the comparison of the two, or to the job if it is the same point. */
function pick(stop: Stop | undefined, earlier: Stop | undefined, stat: string): void {
  setQuery({ pick: earlier ? null : stop?.point.job });
  if (!stop || !earlier) return;
  const [base, head] = earlier.x < stop.x ? [earlier, stop] : [stop, earlier];
  navigate(
    base === head
      ? pages.job(head.point.job, { case: head.key })
      : pages.compare(base.point.job, head.point.job, stat, head.key),
  );
}

function LeftOut({ trends, stat }: { trends: Trend[]; stat: string }) {
  return (
    <>
      {trends.some(({ some_lack_stat }) => some_lack_stat) && (
        <p id="lacking" class="note left-out">
          {isIterationStat(stat)
            ? `Runs that have no “${statLabel(stat)}” are left out.`
            : `Commits that were profiled before “${statLabel(stat)}” was counted are left out.`}{" "}
          <a href={here({ stat: MAIN_STAT, ...NO_CHOICES })}>Show {statLabel(MAIN_STAT)}</a>
        </p>
      )}
      {trends
        .filter(({ has_older }) => has_older)
        .map(({ branch, points }) => (
          <p key={branch} class="note left-out">
            This shows the latest {format.plural(points.length, "commit")} of {branch}. Older
            commits are left out.
          </p>
        ))}
    </>
  );
}

interface HistoryProps {
  project: string;
  trends: Trend[];
  /** All of the project's. */
  branches: string[];
  stat: string;
}

export function History({ project, trends, branches, stat }: HistoryProps) {
  const theme = useTheme();
  const stops = useMemo(() => timeline(trends), [trends]);
  const range = rangeOfJobs(stops, Number(useParameter("from")), Number(useParameter("to")));
  const pickedJob = Number(useParameter("pick"));
  const picked = stops.find(({ point }) => point.job === pickedJob);
  const visible = stops.slice(range[0], range[1] + 1).reverse();
  const notable = visible.filter(isNotable);
  const onZoom = ([first, last]: Range) =>
    setQuery({
      from: first > 0 ? stops[first]?.point.job : null,
      to: last < stops.length - 1 ? stops[last]?.point.job : null,
    });
  return (
    <>
      <Headline project={project} stops={stops} stat={stat} />
      <div class="card">
        <div class="chart-bar">
          <Branches shown={trends.map(({ branch }) => branch)} all={branches} />
          {stops.length > 0 && <Zoom range={range} count={stops.length} onZoom={onZoom} />}
        </div>
        {stops.length ? (
          <TrendChart
            key={theme}
            {...{ stops, range, onZoom }}
            series={trends.length}
            picked={pickedJob}
            onPick={(stop) => pick(stop, picked, stat)}
          />
        ) : (
          <Empty title="This benchmark has no succeeded run of a commit on this branch" />
        )}
        {picked ? <Picked project={project} stop={picked} stat={stat} /> : <Key />}
      </div>
      <LeftOut trends={trends} stat={stat} />
      {notable.length > 0 && (
        <Section
          id="steps"
          title="Steps"
          note="Commits at which the count moved to a new level, newest first."
        >
          <StopTable project={project} stops={notable} stat={stat} branches={trends.length > 1} />
        </Section>
      )}
      {visible.length > 0 && (
        <Section
          id="commits"
          title="Commits"
          note="Each change is measured against the baseline that the gate used for that commit."
        >
          <StopTable project={project} stops={visible} stat={stat} branches={trends.length > 1} />
        </Section>
      )}
    </>
  );
}
