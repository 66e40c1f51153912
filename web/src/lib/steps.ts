/** What has become of a step in a trend. The service finds the steps. */
import type { Point } from "../api/types";
import { MAIN_STAT } from "./labels";

export interface Outcome {
  state: "open" | "accepted" | "undone";
  /** The point that undid it. */
  by?: Point;
}

/** So much of a rise may remain, and it still counts as undone. */
const REMAINDER = 0.1;

/**
 * Of a step up, given the points of its branch after it. It is undone by a step back down to the old
 * level, or by having drifted there by now. A passing dip is neither.
 */
export function outcomeOf(point: Point, later: Point[]): Outcome | undefined {
  const { step } = point;
  if (!step || step.change <= 0) return undefined;
  const level = step.base + REMAINDER * step.change;
  const end = later.findIndex((each) => each.break);
  const comparable = end < 0 ? later : later.slice(0, end);
  const stillUp = comparable.findLastIndex((each) => each.value > level);
  const by = comparable.find((each) => each.step && each.value <= level) ?? comparable[stillUp + 1];
  return by ? { state: "undone", by } : { state: point.accepted ? "accepted" : "open" };
}

/** A step in the count as linked that the gate let pass, and that another link could give too. */
export function isLuck(point: Point, before: Point | undefined, stat: string): boolean {
  const { step, judgement, accepted } = point;
  if (stat !== MAIN_STAT || !step || accepted || judgement?.verdict !== "pass") return false;
  const width = (each?: Point) => (each?.high ?? 0) - (each?.low ?? 0);
  return Math.abs(step.change) <= Math.max(width(point), width(before));
}
