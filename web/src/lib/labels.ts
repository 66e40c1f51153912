/** Short names for statistics. What each one means comes from the service's catalogue. */

const LABELS: Record<string, string> = {
  instructions: "Instructions",
  iterations: "Iterations",
  "l1i.misses": "L1i misses",
  "l1i.code_misses": "L1i code misses",
  "l1i.misses.cold": "Cold",
  "l1i.misses.capacity": "Capacity",
  "l1i.misses.conflict": "Conflict",
  "l1i.mpki": "L1i MPKI",
  "l2.misses": "L2 misses",
  "l3.misses": "L3 misses",
  "itlb.misses": "iTLB misses",
  "capacity.l1i.misses": "Capacity model",
  "footprint.lines": "Cache lines used",
};

export const MAIN_STAT = "l1i.misses";
/** What the default rule judges. Runs from before it was counted lack it. */
export const CODE_STAT = "l1i.code_misses";
export const MISS_KINDS = ["l1i.misses.cold", "l1i.misses.capacity", "l1i.misses.conflict"];
/** The statistics that functions and calling contexts have. */
export const COSTS = [MAIN_STAT, "itlb.misses", "l2.misses", "l3.misses", "instructions"];

/** The statistics that a case has for one iteration, under the prefix of each of the passes. */
export const ITERATION_COSTS = [
  "instructions",
  MAIN_STAT,
  CODE_STAT,
  "itlb.misses",
  "l2.misses",
  "l3.misses",
];
export const PASSES = [
  { prefix: "cold_iteration.", label: "cold" },
  { prefix: "warm_iteration.", label: "warm" },
];

/** Whether only the cases of a harness have it. */
export function isIterationStat(name: string): boolean {
  return name === "iterations" || PASSES.some(({ prefix }) => name.startsWith(prefix));
}

/** A kind of miss is known by one word only beside the others. */
export function longStatLabel(name: string): string {
  return MISS_KINDS.includes(name)
    ? `L1i ${statLabel(name).toLowerCase()} misses`
    : statLabel(name);
}

export function statLabel(name: string): string {
  const pass = PASSES.find(({ prefix }) => name.startsWith(prefix));
  if (pass) return `${statLabel(name.slice(pass.prefix.length))} in a ${pass.label} iteration`;
  return LABELS[name] ?? name;
}
