/** What a flame graph or a table of pairs shows. Until one is chosen, each follows the view's `stat`. */
import { LEVELS } from "../api/choices";
import type { Level } from "../api/types";
import { COSTS } from "../lib/labels";
import { useChoice, useParameter } from "./router";

/** The choices, with the one first that is about the same level as `stat`, or is instructions too. */
function useNearest<T extends string>(name: string, choices: readonly T[]): T {
  const parts = useParameter("stat").split(".");
  const near = choices.filter((choice) => parts.includes(choice.split(".")[0] ?? ""));
  return useChoice(name, [...near, ...choices]);
}

export function useCost(): string {
  return useNearest("cost", COSTS);
}

export function useLevel(): Level {
  return useNearest("level", LEVELS);
}
