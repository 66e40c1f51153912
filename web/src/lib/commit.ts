/** The benchmarks of a commit: grouped, searched and sorted. */
import type { CommitRow } from "../api/types";
import { searchBy, sortRows } from "./table";

/** What the table shows of it. A suite's name is above its cases. */
export function rowName(row: CommitRow): string {
  return row.case ?? row.benchmark;
}

/** "accepted" and "skipped" are told from the other passes. */
export function standingOf(row: CommitRow) {
  if (row.verdict !== "pass") return row.verdict;
  return row.acceptance ? "accepted" : row.skipped ? "skipped" : "pass";
}

/** What was not compared comes last, and a rise from 0 first. */
function figure(row: CommitRow, sort: string): number | undefined {
  if (sort === "time") return row.impact?.run_time_percent ?? undefined;
  const change = row.stats[sort];
  return change && (change.percent ?? Number.MAX_VALUE);
}

const byName = new Intl.Collator("en", { numeric: true }).compare;

/** `sort` is "name", "time", a statistic, or "verdict", which is the service's own order. */
export function sortCommitRows(rows: CommitRow[], sort: string, reversed: boolean): CommitRow[] {
  if (sort === "verdict" || sort === "name") {
    const sorted = [...rows];
    if (sort === "name") sorted.sort((a, b) => byName(rowName(a), rowName(b)));
    return reversed ? sorted.reverse() : sorted;
  }
  const last = reversed ? Infinity : -Infinity;
  return sortRows(rows, (row) => figure(row, sort) ?? last, reversed);
}

export function filterRows(rows: CommitRow[], query: string, standing: string): CommitRow[] {
  return searchBy(rows, query, (row) => `${row.benchmark} ${row.case ?? ""}`).filter(
    (row) => !standing || standingOf(row) === standing,
  );
}

/** The rows that are still accepted, by another acceptance than the one that was `undone`. */
export function stillAccepted(rows: CommitRow[], undone: CommitRow[]): CommitRow[] {
  const revoked = new Map(undone.map((row) => [row.benchmark, row.acceptance?.id]));
  return rows.filter(
    (row) =>
      standingOf(row) === "accepted" &&
      revoked.has(row.benchmark) &&
      revoked.get(row.benchmark) !== row.acceptance?.id,
  );
}

/** By suite, and null for the other benchmarks. The groups are in the order of their first rows. */
export function groupRows(rows: CommitRow[]): [string | null, CommitRow[]][] {
  const groups = new Map<string | null, CommitRow[]>();
  for (const row of rows) {
    if (!groups.has(row.suite)) groups.set(row.suite, []);
    groups.get(row.suite)?.push(row);
  }
  return [...groups];
}
