/** Calling contexts as the tree that a flame graph draws. */
import type { Frame, FunctionRow, Profile } from "../api/types";
import { idFinder } from "./calls";

/** Deeper callees are folded. */
export const MAX_DEPTH = 200;

export interface FlameNode {
  name: string;
  module: string;
  /** Of the function's entry, unless it is inlined. */
  offset: string;
  inlined: boolean;
  /** It stands for the callees that were too light, or too deep, to be listed. */
  folded: boolean;
  /** With its callees. */
  value: number;
  /** In a difference: the other build's value for the same path. */
  other: number;
  /** The same two, without callees. */
  own: { value: number; other: number };
  /** The heaviest first. */
  children: FlameNode[];
}

type Place = Pick<Frame, "function" | "module" | "offset" | "file" | "inlined">;

/** Frames with the same key are one function, or one inlined function. */
interface Callee {
  frame: Place;
  key: string;
}

const ROOT: Place = { function: "all", module: "", offset: "", file: null, inlined: false };
const FOLDED: Callee = { frame: { ...ROOT, function: "[folded callees]" }, key: "" };

class Branch {
  readonly children = new Map<string, Branch>();
  readonly depth: number;
  readonly own = { value: 0, other: 0 };

  constructor(
    readonly frame: Place,
    parent?: Branch,
  ) {
    this.depth = parent ? parent.depth + 1 : 0;
  }

  /** Calls to one function from several sites share a branch. */
  enter(callee: Callee | undefined): Branch {
    if (!callee || this.frame === FOLDED.frame) return this;
    const { frame, key } = this.depth === MAX_DEPTH ? FOLDED : callee;
    let child = this.children.get(key);
    if (!child) {
      child = new Branch(frame, this);
      this.children.set(key, child);
    }
    return child;
  }

  finish(): FlameNode {
    const all = [...this.children.values()].map((child) => child.finish());
    return {
      name: this.frame.function,
      module: this.frame.module,
      offset: this.frame.offset,
      inlined: this.frame.inlined,
      folded: this.frame === FOLDED.frame,
      value: all.reduce((sum, child) => sum + child.value, this.own.value),
      other: all.reduce((sum, child) => sum + child.other, this.own.other),
      own: this.own,
      children: all.filter((child) => child.value > 0).sort((a, b) => b.value - a.value),
    };
  }
}

export type Profiled = Pick<Profile, "contexts" | "functions">;

/** The names that more than one function has. */
function namesakes(functions: FunctionRow[]): Set<string> {
  const ids = new Map(functions.map(({ name, id }) => [name, id]));
  return new Set(functions.filter(({ name, id }) => ids.get(name) !== id).map(({ name }) => name));
}

export function hasFolded(node: FlameNode): boolean {
  return node.folded || node.children.some(hasFolded);
}

/**
 * The tree of `stat`. With `other`, each node also has that build's value, and inlined frames are
 * left out, so that a path still matches when the compiler changes its mind along it.
 */
export function flameTree(profile: Profiled, stat: string, other?: Profiled): FlameNode {
  const root = new Branch(ROOT);
  const shared = namesakes(other ? [...profile.functions, ...other.functions] : profile.functions);
  const add = ({ contexts: { frames, nodes }, functions }: Profiled, side: "value" | "other") => {
    const idAt = idFinder(functions.filter(({ name }) => shared.has(name)));
    const callees = frames.map((frame): Callee => {
      const id = !frame.inlined && shared.has(frame.function) ? idAt(frame) : "";
      return { frame, key: `${frame.inlined}\0${frame.module}\0${frame.function}\0${id}` };
    });
    const branches: Branch[] = [];
    for (const node of nodes) {
      let branch = branches[node.parent ?? -1] ?? root;
      for (const index of other ? [] : [...node.call].reverse())
        if (frames[index]?.inlined) branch = branch.enter(callees[index]);
      branch = branch.enter(callees[node.frame]);
      const folded = node.folded_stats?.[stat] ?? 0;
      branch.own[side] += (node.stats[stat] ?? 0) - folded;
      if (folded) branch.enter(FOLDED).own[side] += folded;
      branches.push(branch);
    }
  };
  add(profile, "value");
  if (other) add(other, "other");
  return root.finish();
}

/** The size of the largest difference in any one node's own count. */
export function largestChange({ own, children, folded }: FlameNode): number {
  if (folded) return 0;
  return children.reduce(
    (most, child) => Math.max(most, largestChange(child)),
    Math.abs(own.value - own.other),
  );
}

export function matches(node: FlameNode, term: string): boolean {
  return term !== "" && node.name.toLowerCase().includes(term.toLowerCase());
}

/** What lies under the nodes that match, with nested matches counted once. */
export function matchedValue(node: FlameNode, term: string): number {
  if (matches(node, term)) return node.value;
  return node.children.reduce((sum, child) => sum + matchedValue(child, term), 0);
}

/** From -3 to 3: a fall or a rise of at least 50%, 10% or 1% of the largest. */
export function changeGrade(change: number, largest: number): number {
  const size = Math.abs(change) / largest;
  const grade = [0.01, 0.1, 0.5].filter((step) => size >= step).length;
  return change < 0 ? 0 - grade : grade;
}
