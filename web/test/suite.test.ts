import assert from "node:assert/strict";
import { test } from "node:test";
import type { BenchmarkState, Case } from "../src/api/types";
import { statLabel } from "../src/lib/labels";
import { caseChanges, countStandings, sortCases, worstFirst } from "../src/lib/suite";
import { pages } from "../src/lib/urls";

function measured(name: string, count: number | null, benchmark = `s/${name}`): Case {
  const stats = count === null ? null : { instructions: count };
  const state = stats ? "succeeded" : "failed";
  return { name, benchmark, state, error: null, skipped: null, spread: null, stats };
}

test("verdicts are counted, the worst first", () => {
  assert.deepEqual(worstFirst(countStandings(["pass", "regression", "pass", "failed"])), [
    ["failed", 1],
    ["regression", 1],
    ["pass", 2],
  ]);
});

test("of the cases with one verdict, the largest regression comes first", () => {
  const cases = Object.entries({ a: undefined, b: 6, c: 90, d: null }).map(
    ([name, percent]) =>
      ({ name, latest: { check: percent === undefined ? null : { percent } } }) as BenchmarkState,
  );
  assert.deepEqual(
    sortCases(cases).map(({ name }) => name),
    ["d", "c", "b", "a"],
  );
});

test("cases are paired by benchmark or else by name, the largest change first", () => {
  const base = [measured("old", 100, "s/new"), measured("b", 100, "t/b"), measured("c", 0)];
  const head = [measured("new", 110), measured("b", 50), measured("c", 1), measured("added", 1)];
  const changes = caseChanges(
    [...base, measured("d", 1)],
    [...head, measured("d", null)],
    ["instructions"],
  );
  assert.deepEqual(
    changes.map((each) => [each.head.name, each.changes[0]?.percent]),
    [
      ["c", null],
      ["b", -50],
      ["new", 10],
    ],
  );
});

test("a comparison names the base's case only if it is another", () => {
  assert.equal(pages.compare(1, 2, undefined, "a", "a"), "/ui/compare?base=1&head=2&case=a");
  assert.match(pages.compare(1, 2, undefined, "a", "b"), /&case=a&base_case=b$/);
});

test("an iteration's statistic is named after the total", () => {
  assert.equal(statLabel("warm_iteration.l1i.misses"), "L1i misses in a warm iteration");
});
