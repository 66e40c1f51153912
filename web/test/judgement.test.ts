import assert from "node:assert/strict";
import { test } from "node:test";
import type { Check, Rule } from "../src/api/types";
import { explainingJobs, otherHeadline } from "../src/lib/judgement";

function check(base_job: number | null, limits: Partial<Rule> = {}): Check {
  const rule = { stat: "misses", percent: 5, ceiling: null, pin: null, ...limits } as Rule;
  const figures = { base: 1, head: 2, change: 1, percent: 100 };
  return { rule, description: "", outcome: "broken", base_job, head_job: 9, ...figures };
}

test("a verdict is explained by its check's pair, else by the baseline's, else by none", () => {
  assert.deepEqual(explainingJobs({ base_job: 7, head_job: 8, check: check(1) }), [1, 9]);
  assert.deepEqual(explainingJobs({ base_job: 7, head_job: 8, check: check(null) }), [7, 8]);
  assert.deepEqual(explainingJobs({ base_job: 7, head_job: 8, check: null }), [7, 8]);
  assert.equal(explainingJobs({ base_job: null, head_job: null, check: check(null) }), undefined);
});

test("the headline is shown when the verdict is about another figure than the view's", () => {
  const shown = (about: Check | null) =>
    otherHeadline({ check: about, headline: "h" }, "misses", 7);
  assert.deepEqual([null, check(7)].map(shown), [null, null]);
  const others = [{ pin: "v1" }, { ceiling: 0 }, { stat: "instructions" }];
  for (const other of [check(1), ...others.map((limits) => check(7, limits))])
    assert.equal(shown(other), "h");
});
