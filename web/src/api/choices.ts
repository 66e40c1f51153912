/** The API's fixed sets of values, in the order in which the dashboard shows them. */
import type { Grain, JobState, Level, Scope } from "./types";

/** A record must have every value of T and no other, which a list could not be made to. */
const keysOf = <T extends string>(all: Record<T, unknown>) => Object.keys(all) as T[];

export const LEVEL_NAMES: Record<Level, string> = { l1i: "L1i", l2: "L2", l3: "L3", itlb: "iTLB" };
export const LEVELS = keysOf<Level>(LEVEL_NAMES);
export const GRAINS = keysOf<Grain>({ instruction: 0, line: 0, page: 0, huge_page: 0 });
export const SCOPES = keysOf<Scope>({ read: 0, submit: 0, admin: 0 });
export const JOB_STATES = keysOf<JobState>({
  queued: 0,
  running: 0,
  succeeded: 0,
  failed: 0,
  canceled: 0,
});
export const PROCESSORS = ["zen3", "zen4", "zen5", "sapphire-rapids", "granite-rapids"];
