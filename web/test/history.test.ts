import assert from "node:assert/strict";
import { test } from "node:test";
import type { Point, Trend } from "../src/api/types";
import { changeBetween } from "../src/lib/format";
import { changeOf, fromDraft, newDraft, parseLimit, toDraft } from "../src/lib/rules";
import { isLuck, outcomeOf } from "../src/lib/steps";
import {
  panRange,
  rangeBetween,
  seriesValues,
  stopName,
  stopNamed,
  timeline,
  zoomRange,
} from "../src/lib/trend";

/** A point's job and value are the second of its commit. */
function trend(branch: string, ...seconds: number[]): Trend {
  const points = seconds.map((second) => ({
    commit: `c${second}`,
    job: second,
    value: second,
    time: new Date(1000 * second).toISOString(),
    message: null,
  }));
  return {
    project: "shop",
    benchmark: "bench",
    suite: null,
    case: null,
    branch,
    has_older: false,
    some_lack_stat: false,
    stat: "l1i.misses",
    points,
  };
}

test("branches are merged by time, and each keeps its own order", () => {
  const stops = timeline([trend("main", 1, 4, 2, 6), trend("topic", 3, 5)]);
  assert.deepEqual(
    stops.map(({ point }) => point.job),
    [1, 3, 4, 2, 5, 6],
  );
  assert.deepEqual(seriesValues(stops, 2)[1], [undefined, 3, undefined, undefined, 5, undefined]);
  assert.deepEqual(timeline([trend("main"), trend("topic")]), []);
});

test("a zoom stays on the axis", () => {
  assert.deepEqual(zoomRange([0, 100], 50, 0.5, 101), [25, 75]);
  assert.deepEqual(zoomRange([0, 100], 99, 0.5, 101), [50, 100]);
  assert.deepEqual(zoomRange([10, 90], 50, 2, 101), [0, 100]);
  assert.deepEqual(zoomRange([4, 5], 4, 0.5, 101), [4, 5]);
  assert.deepEqual(zoomRange([0, 0], 0, 2, 1), [0, 0]);
});

test("a shared zoom names commits or jobs, and outlives one that is gone", () => {
  const stops = timeline([trend("main", 10, 20, 30, 40)]);
  assert.deepEqual(rangeBetween(stops, "c20", "30"), [1, 2]);
  assert.deepEqual(rangeBetween(stops, "c30", "c20"), [1, 2]);
  assert.deepEqual(rangeBetween(stops, "c99", "c30"), [0, 2]);
  assert.deepEqual(panRange([1, 2], 5, 4), [2, 3]);
  const twice = timeline([trend("main", 1), trend("a,b", 1)]);
  assert.deepEqual(
    twice.map((stop) => stopNamed(twice, stopName(twice, stop))),
    twice,
  );
});

test("a step is undone by a return to the old level, but not by a dip or across a break", () => {
  const at = (value: number, more: Partial<Point> = {}) => ({ value, ...more }) as Point;
  const rise = at(200, { step: changeBetween(100, 200) });
  const fall = at(105, { step: changeBetween(200, 105) });
  assert.equal(outcomeOf(rise, [at(200), fall, at(300)])?.by, fall);
  assert.equal(outcomeOf(rise, [at(150), at(109), at(101)])?.by?.value, 109);
  for (const later of [[], [at(100), at(200)], [at(150)], [at(100, { break: "other options" })]])
    assert.equal(outcomeOf(rise, later)?.state, "open");
  assert.equal(outcomeOf(fall, []), undefined);

  const passed = { ...rise, low: 90, high: 210, judgement: { verdict: "pass" } } as Point;
  assert.equal(isLuck(passed, undefined, "l1i.misses"), true);
  assert.equal(isLuck({ ...passed, low: 190 }, undefined, "l1i.misses"), false);
  assert.equal(isLuck(passed, undefined, "l1i.code_misses"), false);
});

test("a limit is read as people type it, or refused", () => {
  const typed = ["5", " 2.5 % ", "+3%", "1,000", "1 000", "1e6", ".5", "0", ""];
  assert.deepEqual(typed.map(parseLimit), [5, 2.5, 3, 1000, 1000, 1e6, 0.5, 0, null]);
  for (const text of ["2,5", "0,100", "1.000,5", "-1", "five", "e5", "."])
    assert.throws(() => parseLimit(text), /is not a limit/, text);
});

test("a rule survives the form", () => {
  const rule = {
    stat: "l1i.misses",
    percent: 0,
    absolute: 1000,
    per_1000_instructions: 0.1,
    beyond_luck: true,
    ceiling: null,
    also: { stat: "c", percent: 1 },
    pin: "v1",
  };
  assert.deepEqual(fromDraft(toDraft(rule)), rule);
  const kinds = [rule, { ...rule, ceiling: 0 }, { stat: "c", ceiling: 0 }].map(toDraft);
  assert.deepEqual(
    kinds.map(({ kind }) => kind),
    ["rise", "rise above", "ceiling"],
  );
  assert.match(
    `${changeOf(null, [...kinds, newDraft("rise", "c")]).fault}`,
    /Rule 4: Give it a limit/,
  );
  assert.equal(fromDraft({ ...toDraft(rule), stat: "instructions" }).beyond_luck, false);
});
