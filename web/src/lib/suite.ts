/** The cases of a suite: how an address names one, and which of them come first. */
import type { BenchmarkState, Case, Change, SuiteState, Verdict } from "../api/types";
import { changeBetween } from "./format";

/** A name may have 4,096 bytes, which is more than proxies take in an address. */
const LONGEST_KEY = 200;

/** What `case` is in an address: the case's own name, or its benchmark if that name is long. */
export function caseKey(of: { case?: string | null; benchmark: string }): string | undefined {
  if (!of.case) return undefined;
  return of.case.length > LONGEST_KEY ? of.benchmark : of.case;
}

export function keyOf({ name, benchmark }: Case): string | undefined {
  return caseKey({ case: name, benchmark });
}

/** The gate's verdict, or without one how the case ended. */
export type Standing = Verdict | Case["state"] | "accepted";

const URGENCY: Record<Standing, number> = {
  failed: 9,
  regression: 8,
  pending: 7,
  missing: 6,
  not_comparable: 5,
  unstable: 4,
  no_baseline: 3,
  accepted: 2.5,
  skipped: 2,
  pass: 1,
  succeeded: 1,
};

/** The higher, the more it needs attention. */
export function urgency(standing?: Standing): number {
  return standing ? URGENCY[standing] : 0;
}

export type Counts = Partial<Record<Standing, number>>;

export function countStandings(standings: Standing[]): Counts {
  const counts: Counts = {};
  for (const standing of standings) counts[standing] = (counts[standing] ?? 0) + 1;
  return counts;
}

export function worstFirst(counts: Counts): [Standing, number][] {
  const entries = Object.entries(counts) as [Standing, number][];
  return entries.sort(([a], [b]) => urgency(b) - urgency(a));
}

/** A case that the suite's latest jobs did not give has only an old verdict, and so has none. */
export function currentVerdict({ latest }: BenchmarkState, suite?: SuiteState) {
  return latest && suite?.jobs.includes(latest.job) ? latest.verdict : undefined;
}

const byName = new Intl.Collator("en", { numeric: true }).compare;

/** How far it passed the baseline in the rule that it broke. A rise from 0 has no percentage. */
function excess({ latest }: BenchmarkState): number {
  return latest?.check ? Math.abs(latest.check.percent ?? Number.MAX_VALUE) : -1;
}

export function sortCases(cases: BenchmarkState[], suite?: SuiteState): BenchmarkState[] {
  const need = (each: BenchmarkState) => urgency(currentVerdict(each, suite));
  return [...cases].sort(
    (a, b) => need(b) - need(a) || excess(b) - excess(a) || byName(a.name, b.name),
  );
}

export interface CaseChange {
  head: Case;
  /** One for each statistic that was asked for. */
  changes: Change[];
}

/** The cases that both jobs measured, with the largest relative change in any of `stats` first. */
export function caseChanges(base: Case[], head: Case[], stats: string[]): CaseChange[] {
  const benchmarks = new Map(base.map((each) => [each.benchmark, each.stats]));
  const names = new Map(base.map((each) => [each.name, each.stats]));
  const size = ({ changes }: CaseChange) =>
    Math.max(...changes.map(({ percent }) => Math.abs(percent ?? Number.MAX_VALUE)));
  return head
    .flatMap((each) => {
      const [before, after] = [benchmarks.get(each.benchmark) ?? names.get(each.name), each.stats];
      if (!before || !after) return [];
      const changes = stats.map((stat) => changeBetween(before[stat] ?? 0, after[stat] ?? 0));
      return { head: each, changes };
    })
    .sort((a, b) => size(b) - size(a));
}

/** The measured cases of one job that the other did not measure. */
export function onlyIn(own: Case[], other: Case[]): Case[] {
  const measured = other.filter(({ stats }) => stats);
  const benchmarks = new Set(measured.map(({ benchmark }) => benchmark));
  const names = new Set(measured.map(({ name }) => name));
  return own.filter(
    (each) => each.stats && !benchmarks.has(each.benchmark) && !names.has(each.name),
  );
}
