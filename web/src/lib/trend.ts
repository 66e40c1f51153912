/** The trends of several branches on one axis of commits. */
import type { Point, Trend } from "../api/types";
import { isLuck, type Outcome, outcomeOf } from "./steps";
import { caseKey } from "./suite";

/** A point, with its place on the axis. */
export interface Stop {
  x: number;
  /** The index of its trend. */
  series: number;
  branch: string;
  point: Point;
  /** In the trend of a case: what names it in the point's job. */
  key?: string;
  /** The point's step, unless that is only the luck of linking. */
  step?: Point["step"];
  /** Of a step up. */
  outcome?: Outcome;
}

/** The first and last x that are shown. */
export type Range = [number, number];

/** Merges the trends by time. Each keeps its own order, which follows the commits' ancestry. */
export function timeline(trends: Trend[]): Stop[] {
  const cursors = trends.map((trend, series) => ({ trend, series, next: 0 }));
  const time = ({ trend, next }: (typeof cursors)[number]) =>
    Date.parse(trend.points[next]?.time ?? "");
  const stops: Stop[] = [];
  let open = cursors.filter(({ trend }) => trend.points.length);
  for (;;) {
    const cursor = open.length > 1 ? open.reduce((a, b) => (time(b) < time(a) ? b : a)) : open[0];
    const point = cursor?.trend.points[cursor.next];
    if (!cursor || !point) return stops;
    const { branch, benchmark, points, stat } = cursor.trend;
    const key = point.case && caseKey({ case: point.case, benchmark });
    const step =
      point.step && !isLuck(point, points[cursor.next - 1], stat) ? point.step : undefined;
    const outcome = step && outcomeOf(point, points.slice(cursor.next + 1));
    stops.push({ x: stops.length, series: cursor.series, branch, point, key, step, outcome });
    if (++cursor.next === points.length) open = open.filter((each) => each !== cursor);
  }
}

/** One list of values for each trend. Undefined is another branch's commit, which a line spans. */
export function seriesValues(stops: Stop[], count: number): (number | undefined)[][] {
  return Array.from({ length: count }, (_, series) =>
    stops.map((stop) => (stop.series === series ? stop.point.value : undefined)),
  );
}

export function isNotable({ point, step }: Stop): boolean {
  return Boolean(step || point.break || point.accepted);
}

/**
 * What an address calls a stop: its commit, which outlasts a rerun, and its branch if another that
 * is shown has the commit too. No commit has a comma.
 */
export function stopName(stops: Stop[], { point: { commit }, branch, x }: Stop): string {
  return stops.find(({ point }) => point.commit === commit)?.x === x
    ? commit
    : `${commit},${branch}`;
}

/** The stop that an address names. A job's id will do too. */
export function stopNamed(stops: Stop[], name: string): Stop | undefined {
  if (!name) return undefined;
  const [commit, ...rest] = name.split(",");
  const branch = rest.join(",");
  return (
    (branch
      ? stops.find((stop) => stop.point.commit === commit && stop.branch === branch)
      : undefined) ??
    stops.find(({ point }) => point.commit === commit) ??
    stops.find(({ point }) => String(point.job) === name)
  );
}

/** The range between two named stops. An end that is not on the axis stays at the axis's end. */
export function rangeBetween(stops: Stop[], from: string, to: string): Range {
  const first = stopNamed(stops, from)?.x ?? 0;
  const last = stopNamed(stops, to)?.x ?? stops.length - 1;
  return first <= last ? [first, last] : [last, first];
}

/** Moves `range` by so many stops, and keeps it within `count`. */
export function panRange([first, last]: Range, by: number, count: number): Range {
  const start = Math.max(0, Math.min(count - 1 - (last - first), first + by));
  return [start, start + last - first];
}

/** Scales `range` around `centre`, and keeps it within `count` stops and at least two wide. */
export function zoomRange(
  [first, last]: Range,
  centre: number,
  factor: number,
  count: number,
): Range {
  const width = Math.min(count - 1, Math.max(1, Math.round((last - first) * factor)));
  const start = Math.max(0, Math.min(count - 1 - width, Math.round(centre - width / 2)));
  return [start, start + width];
}
