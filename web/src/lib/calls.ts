/** Who calls a function and whom it calls, from the calling-context tree. */
import type { Frame, FunctionRow, Profile } from "../api/types";

export interface Call {
  /** The other function, at its entry. */
  frame: Frame;
  /** Absent if the profile does not list that function. */
  id?: string;
  /** What ran under these calls, with all that the callee calls in turn. */
  value: number;
  /** The call sites, the costliest first. */
  sites: Frame[];
}

export interface Calls {
  callers: Call[];
  callees: Call[];
  /** The function with all that it calls. */
  total: number;
  /** The part of that in callees which were too light to be listed. */
  folded: number;
}

const entryKey = ({ module, offset }: Pick<Frame, "module" | "offset">) => `${module}+${offset}`;

/** Gives the id of the function that has its entry at a frame. Names would confuse namesakes. */
export function idFinder(functions: FunctionRow[]) {
  let ids: Map<string, string> | undefined;
  return (frame: Pick<Frame, "module" | "offset">) => {
    if (!frame.offset) return undefined;
    ids ??= new Map(functions.map((row) => [entryKey(row), row.id]));
    return ids.get(entryKey(frame));
  };
}

class Tally {
  private readonly calls = new Map<string, Omit<Call, "sites"> & { sites: Map<Frame, number> }>();

  add(frame: Frame, id: string | undefined, site: Frame | undefined, value: number): void {
    const key = id ?? entryKey(frame);
    const call = this.calls.get(key) ?? { frame, id, value: 0, sites: new Map<Frame, number>() };
    this.calls.set(key, call);
    call.value += value;
    if (site) call.sites.set(site, (call.sites.get(site) ?? 0) + value);
  }

  finish(): Call[] {
    return [...this.calls.values()]
      .map((call) => ({
        ...call,
        sites: [...call.sites].sort((a, b) => b[1] - a[1]).map(([site]) => site),
      }))
      .sort((a, b) => b.value - a.value);
  }
}

/**
 * Each count goes to the innermost call of the function above it, so that recursion counts nothing
 * twice: the callers add up to `total`, and so do the callees, `folded` and the function's own.
 */
export function callsOf(
  { functions, contexts }: Pick<Profile, "functions" | "contexts">,
  id: string,
  stat: string,
): Calls {
  const { frames, nodes } = contexts;
  const idAt = idFinder(functions);
  const ids = nodes.map((node) => idAt(frames[node.frame] as Frame));
  const below = nodes.map((node) => node.stats[stat] ?? 0);
  for (const { id: index, parent } of [...nodes].reverse())
    if (parent !== null && ids[index] !== id)
      below[parent] = (below[parent] ?? 0) + (below[index] ?? 0);

  const [callers, callees] = [new Tally(), new Tally()];
  let [total, folded] = [0, 0];
  nodes.forEach((node, index) => {
    const value = below[index] ?? 0;
    const parent = nodes[node.parent ?? -1];
    // The outermost frame is in the caller's own source, and not in what was inlined there.
    const site = frames[node.call.at(-1) ?? -1];
    if (ids[index] === id) {
      total += value;
      folded += node.folded_stats?.[stat] ?? 0;
      if (parent) callers.add(frames[parent.frame] as Frame, ids[parent.id], site, value);
    } else if (parent && ids[parent.id] === id)
      callees.add(frames[node.frame] as Frame, ids[index], site, value);
  });
  return { callers: callers.finish(), callees: callees.finish(), total, folded };
}
