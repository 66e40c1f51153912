/** Eviction pairs as a matrix, and the call paths behind a cell. */
import type { Evictions, Frame, FunctionPair } from "../api/types";
import type { Known } from "./names";

interface Party {
  id: string;
  name: string;
}

export interface Matrix {
  incoming: Party[];
  evicted: Party[];
  /** By pairKey(). */
  cells: Map<string, FunctionPair>;
  heaviest: number;
}

export function pairKey(pair: Pick<FunctionPair, "incoming_id" | "evicted_id">): string {
  return `${pair.incoming_id}-${pair.evicted_id}`;
}

/** Takes `pairs`, which come heaviest first, for as long as their functions fit on the two sides. */
export function evictionMatrix(pairs: FunctionPair[], size: number): Matrix {
  const incoming = new Map<string, string>();
  const evicted = new Map<string, string>();
  const cells = new Map<string, FunctionPair>();
  const fits = (side: Map<string, string>, id: string) => side.has(id) || side.size < size;
  for (const pair of pairs) {
    if (!fits(incoming, pair.incoming_id) || !fits(evicted, pair.evicted_id)) continue;
    incoming.set(pair.incoming_id, pair.incoming);
    evicted.set(pair.evicted_id, pair.evicted);
    cells.set(pairKey(pair), pair);
  }
  const parties = (side: Map<string, string>) => [...side].map(([id, name]) => ({ id, name }));
  return {
    incoming: parties(incoming),
    evicted: parties(evicted),
    cells,
    heaviest: pairs[0]?.count ?? 0,
  };
}

/** One pair of call paths, and how many of its functions' evictions came along it. */
export interface PairPath {
  count: number;
  incoming: Frame[];
  evicted: Frame[];
  truncated?: boolean;
}

/** The machine-level function that a path ends in. */
export function runningFunction(path: Frame[]): string {
  return path.find((frame) => !frame.inlined)?.function ?? path[0]?.function ?? "";
}

/** The heaviest paths along which `pair`, a row of `by_function`, really evicted. */
export function pathsOfPair(
  pair: FunctionPair,
  evictions: Evictions,
  functions: Known[],
): PairPath[] {
  const kept = evictions.by_function_paths;
  const index = evictions.by_function.indexOf(pair);
  const frames = (indexes: number[]) => indexes.flatMap((each) => kept?.frames[each] ?? []);
  const own = kept?.paths.filter((path) => path.pair === index) ?? [];
  if (own.length)
    return own.map(({ along, incoming, evicted, truncated }) => ({
      count: along,
      incoming: frames(incoming),
      evicted: frames(evicted),
      truncated,
    }));

  // The pairs of contexts have only names, which do not tell namesakes apart.
  const shared = (name: string, id: string) =>
    functions.some((row) => row.name === name && row.id !== id);
  if (shared(pair.incoming, pair.incoming_id) || shared(pair.evicted, pair.evicted_id)) return [];
  return evictions.pairs.filter(
    ({ incoming, evicted }) =>
      runningFunction(incoming) === pair.incoming && runningFunction(evicted) === pair.evicted,
  );
}

/** How many outer frames two paths share. The innermost frame never counts as shared. */
export function sharedFrames(a: Frame[], b: Frame[]): number {
  const same = (x?: Frame, y?: Frame) =>
    x?.function === y?.function && x?.module === y?.module && x?.offset === y?.offset;
  let count = 0;
  while (count < Math.min(a.length, b.length) - 1 && same(a.at(-1 - count), b.at(-1 - count)))
    count++;
  return count;
}
