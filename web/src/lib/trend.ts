/** The trends of several branches on one axis of commits. */
import type { Point, Trend } from "../api/types";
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
}

/** The first and last x that are shown. */
export type Range = [number, number];

/** Merges the trends by time. Each keeps its own order, which follows the commits' ancestry. */
export function timeline(trends: Trend[]): Stop[] {
  const cursors = trends.map((trend, series) => ({ trend, series, next: 0 }));
  const time = ({ trend, next }: (typeof cursors)[number]) =>
    Date.parse(trend.points[next]?.time ?? "");
  const stops: Stop[] = [];
  for (;;) {
    const open = cursors.filter(({ trend, next }) => next < trend.points.length);
    const cursor = open.length > 1 ? open.reduce((a, b) => (time(b) < time(a) ? b : a)) : open[0];
    const point = cursor?.trend.points[cursor.next];
    if (!cursor || !point) return stops;
    const { branch, benchmark } = cursor.trend;
    const key = caseKey({ case: point.case, benchmark });
    stops.push({ x: stops.length, series: cursor.series, branch, point, key });
    cursor.next++;
  }
}

/** One list of values for each trend. Undefined is another branch's commit, which a line spans. */
export function seriesValues(stops: Stop[], count: number): (number | undefined)[][] {
  return Array.from({ length: count }, (_, series) =>
    stops.map((stop) => (stop.series === series ? stop.point.value : undefined)),
  );
}

export function isNotable({ point }: Stop): boolean {
  return Boolean(point.step || point.break || point.accepted);
}

/** The range between two jobs' points. An end that is not on the axis stays at the axis's end. */
export function rangeOfJobs(stops: Stop[], from: number, to: number): Range {
  const first = stops.find(({ point }) => point.job === from)?.x ?? 0;
  const last = stops.find(({ point }) => point.job === to)?.x ?? stops.length - 1;
  return first <= last ? [first, last] : [last, first];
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
