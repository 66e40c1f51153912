/** The chart of a trend, with the controls around it and its points under it. */
import { useMemo } from "preact/hooks";
import type { Trend } from "../../api/types";
import { TrendChart } from "../../charts/trend";
import { type Backdrop, MOST_BRANCHES } from "../../charts/trend-plot";
import * as format from "../../lib/format";
import { comparedJobs } from "../../lib/judgement";
import { CODE_STAT, isIterationStat, MAIN_STAT, statLabel } from "../../lib/labels";
import {
  isNotable,
  panRange,
  type Range,
  rangeBetween,
  type Stop,
  stopName,
  stopNamed,
  timeline,
  zoomRange,
} from "../../lib/trend";
import { pages } from "../../lib/urls";
import { Select } from "../../parts/controls";
import { Section } from "../../parts/page";
import { LinkedCommit } from "../../parts/source";
import { Empty } from "../../parts/status";
import { here, navigate, setQuery, useParameter } from "../../state/router";
import { useTheme } from "../../state/theme";
import { Headline, StopTable } from "./stops";

/** Clears what only has a meaning among one set of points. */
export const NO_CHOICES = { from: null, to: null, pick: null };

interface BranchesProps {
  shown: string[];
  all: string[];
  show: (branches: string[]) => void;
}

function Branches({ shown, all, show }: BranchesProps) {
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
        <LinkedCommit commit={point.commit} message={point.message} />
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
      <a class="button" href={pages.commit(project, point.commit)}>
        Open commit
      </a>
      <a class="button primary" href={pages.job(point.job, { case: key })}>
        Open job
      </a>
    </div>
  );
}

function Key({ stat, backdrop }: { stat: string; backdrop: Backdrop }) {
  return (
    <div class="picked">
      <p class="note">Click a point for its job, or two to compare them. Drag or pinch to zoom.</p>
      <ul class="legend">
        {backdrop === "linked and range" && (
          <>
            <li>
              <span class="stroke series-0" /> {statLabel(stat)}
            </li>
            <li>
              <span class="stroke linked" /> L1i misses as linked, on the right axis
            </li>
          </>
        )}
        {backdrop !== "none" && (
          <li>
            <span class={backdrop === "range" ? "swatch range" : "swatch range linked"} /> Range of
            ordinary layouts
          </li>
        )}
        <li>
          <span class="triangle up" /> Step up
        </li>
        <li>
          <span class="triangle down" /> Step down
        </li>
        <li>
          <span class="triangle settled" /> Undone
        </li>
        <li>
          <span class="swatch accepted" /> Accepted
        </li>
        <li>
          <span class="dot" /> Other regression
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
  const pan = (way: number) => onZoom(panRange(range, way * Math.ceil((last - first) / 2), count));
  return (
    <div class="row">
      <span class="note">
        {whole ? "" : `${format.number(last - first + 1)} of `}
        {format.plural(count, "commit")}
      </span>
      {!whole && (
        <fieldset class="segments" aria-label="Pan">
          <button type="button" aria-label="Earlier" disabled={!first} onClick={() => pan(-1)}>
            ←
          </button>
          <button
            type="button"
            aria-label="Later"
            disabled={last === count - 1}
            onClick={() => pan(1)}
          >
            →
          </button>
        </fieldset>
      )}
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
function pick(stops: Stop[], stop: Stop | undefined, earlier: Stop | undefined, stat: string) {
  setQuery({ pick: earlier || !stop ? null : stopName(stops, stop) });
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

/** A trend of either kind of L1i misses can have what linking does to them behind it. */
function backdropOf(stops: Stop[], stat: string): Backdrop {
  if (stat === MAIN_STAT) return stops.some(({ point }) => point.high) ? "range" : "none";
  const differs = stops.some(({ point }) => point.high || point.linked);
  return stat === CODE_STAT && differs ? "linked and range" : "none";
}

/** The stops in the zoom, newest first; those with a mark; and how many steps go unmarked. */
function sortOut(stops: Stop[], [first, last]: Range) {
  const visible = stops.slice(first, last + 1).reverse();
  const lucky = visible.filter(({ point, step }) => point.step && !step).length;
  return { visible, notable: visible.filter(isNotable), lucky };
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
  const [from, to] = [useParameter("from"), useParameter("to")];
  const range = useMemo(() => rangeBetween(stops, from, to), [stops, from, to]);
  const picked = stopNamed(stops, useParameter("pick"));
  const { visible, notable, lucky } = useMemo(() => sortOut(stops, range), [stops, range]);
  const behind = useMemo(() => backdropOf(stops, stat), [stops, stat]);
  const alone = useParameter("alone") === "1";
  const backdrop = alone ? "none" : behind;
  const ends = (first?: Stop, last?: Stop) => ({
    from: first && stopName(stops, first),
    to: last && stopName(stops, last),
  });
  const onZoom = ([first, last]: Range) =>
    setQuery(last - first < stops.length - 1 ? ends(stops[first], stops[last]) : ends());
  // If an end of the zoom goes with its branch, the nearest stop that stays takes its place.
  const show = (branch: string[]) => {
    const staying = visible.filter((stop) => branch.includes(stop.branch));
    const zoomed = visible.length < stops.length;
    navigate(here({ branch, ...(zoomed ? ends(staying.at(-1), staying[0]) : ends()) }));
  };
  return (
    <>
      <Headline project={project} stops={stops} stat={stat} />
      <div class="card">
        <div class="chart-bar">
          <Branches shown={trends.map(({ branch }) => branch)} all={branches} show={show} />
          {behind !== "none" && (
            <label class="check behind">
              <input
                type="checkbox"
                checked={!alone}
                onChange={() => setQuery({ alone: alone ? null : 1 })}
              />
              {behind === "range" ? "Show the range" : "Show as linked"}
            </label>
          )}
          {stops.length > 0 && <Zoom range={range} count={stops.length} onZoom={onZoom} />}
        </div>
        {stops.length ? (
          <TrendChart
            key={theme}
            {...{ stops, range, backdrop, onZoom }}
            series={trends.length}
            picked={picked?.point.job ?? 0}
            onPick={(stop) => pick(stops, stop, picked, stat)}
          />
        ) : (
          <Empty title="This benchmark has no succeeded run of a commit on this branch" />
        )}
        {picked ? (
          <Picked project={project} stop={picked} stat={stat} />
        ) : (
          stops.length > 0 && <Key stat={stat} backdrop={backdrop} />
        )}
      </div>
      {lucky > 0 && (
        <p id="luck" class="note left-out">
          {lucky === 1 ? "1 step is" : `${format.number(lucky)} steps are`} not marked: another link
          of the same code could move the count as far, and the gate passed.{" "}
          <a href={here({ stat: CODE_STAT })}>Show {statLabel(CODE_STAT)}</a>
        </p>
      )}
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
