import assert from "node:assert/strict";
import { test } from "node:test";
import type { Frame, FunctionRow } from "../src/api/types";
import { callsOf } from "../src/lib/calls";
import { evictionMatrix, pathsOfPair, sharedFrames } from "../src/lib/evictions";
import {
  changeGrade,
  type FlameNode,
  flameTree,
  largestChange,
  MAX_DEPTH,
  matchedValue,
  type Profiled,
} from "../src/lib/flame";
import * as histogram from "../src/lib/histogram";
import { searchRows, sortRows } from "../src/lib/table";

/** "~f" is f, inlined, and "f#2" is another function called f. */
function frame(name: string): Frame {
  const inlined = name.startsWith("~");
  return {
    function: name.replace(/~|#.*/, ""),
    inlined,
    module: "main",
    offset: name,
    file: null,
    line: null,
  };
}

/** Each node is its parent, its function, its own misses, and its call site from the inside out. */
function contexts(...nodes: [number | null, string, number, ...string[]][]): Profiled {
  const frames: Frame[] = [];
  const add = (name: string) => frames.push(frame(name)) - 1;
  const functions = nodes.map(
    ([, id]) => ({ id, name: frame(id).function, module: "main", offset: id }) as FunctionRow,
  );
  const tree = {
    frames,
    nodes: nodes.map(([parent, name, misses, ...call], id) => ({
      id,
      parent,
      frame: add(name),
      call: call.map(add),
      stats: { misses },
    })),
  };
  return { functions, contexts: tree };
}

function outline({ name, value, other, children }: FlameNode): string {
  const below = children.length ? `(${children.map(outline).join(" ")})` : "";
  return `${name}=${value}${other ? `/${other}` : ""}${below}`;
}

test("a flame graph sums callees, merges call sites and shows inlined frames outermost first", () => {
  const tree = flameTree(
    contexts(
      [null, "main", 1],
      [0, "f", 2, "main"],
      [0, "f", 3, "main"],
      [0, "g", 10, "~inner", "~outer", "main"],
      [0, "idle", 0, "main"],
    ),
    "misses",
  );
  assert.equal(outline(tree), "all=16(main=16(outer=10(inner=10(g=10)) f=5))");
  assert.deepEqual(
    tree.children.map(({ own }) => own.value),
    [1],
  );
});

test("a difference matches paths across inlining, and counts what is gone in its caller", () => {
  const base = contexts([null, "main", 1], [0, "g", 4, "main"], [0, "gone", 7, "main"]);
  const head = contexts([null, "main", 1], [0, "g", 9, "~helper", "main"], [0, "new", 2, "main"]);
  assert.equal(outline(flameTree(head, "misses", base)), "all=12/12(main=12/12(g=9/4 new=2))");
  assert.equal(outline(flameTree(base, "misses", head)), "all=12/12(main=12/12(gone=7 g=4/9))");
  assert.equal(largestChange(flameTree(head, "misses", base)), 5);
});

test("a very deep chain is cut without losing a count", () => {
  const chain = Array.from({ length: 20_000 }, (_, i): [number | null, string, number] => [
    i ? i - 1 : null,
    `f${i}`,
    1,
  ]);
  const tree = flameTree(contexts(...chain), "misses");
  const depth = (node?: FlameNode): number => (node ? 1 + depth(node.children[0]) : 0);
  assert.deepEqual([tree.value, depth(tree)], [20_000, MAX_DEPTH + 2]);
});

test("a search of the flame graph counts nested matches once", () => {
  const tree = flameTree(contexts([null, "main", 1], [0, "Parse", 2], [1, "parse_x", 4]), "misses");
  assert.deepEqual(
    ["parse", "(", ""].map((term) => matchedValue(tree, term)),
    [6, 0, 0],
  );
});

test("a change is graded against the largest", () => {
  assert.deepEqual(
    [1000, 1005, 1010, 1100, 1500, 900, 0].map((head) => changeGrade(head - 1000, 1000)),
    [0, 0, 1, 2, 3, -2, -3],
  );
  assert.equal(changeGrade(0, 0), 0);
});

test("a cache's size is drawn where the first bin that misses starts", () => {
  const options = { l1i: "32768,8", l2: "1048576,8", l3: "33554432,16", itlb_cap: 64 };
  const lines = histogram.cacheMarks("line", options);
  assert.deepEqual(
    lines.map(({ size }) => histogram.distanceX(size)),
    [10, 15, 20],
  );
  assert.deepEqual([0, 1, 3, 10].map(histogram.binRange), ["0", "1", "4–7", "512–1,023"]);
  assert.deepEqual([0, 1, 10, 11, 31].map(histogram.edgeLabel), ["0", "1", "512", "1K", "1G"]);
  assert.deepEqual(histogram.cacheMarks("page", options), [{ name: "iTLB", size: 64, text: "64" }]);
  const reaching = (bin: number) => [{ bins: [...Array(bin).fill(0), 1], cold: 0 }];
  assert.deepEqual(
    [2, 10, 31].map((bin) => histogram.binsToDraw(reaching(bin), lines)),
    [11, 16, 32],
  );
});

test("the cumulative curve leaves out the cold accesses", () => {
  const counts = { bins: [5, 0, 3], cold: 2 };
  assert.deepEqual([histogram.cumulative(counts), histogram.accesses(counts)], [[5, 5, 8], 10]);
});

const pair = (incoming: string, evicted: string, count: number) => ({
  incoming,
  evicted,
  incoming_id: incoming,
  evicted_id: evicted,
  count,
});

test("the matrix holds the heaviest functions, and every listed pair among them", () => {
  const pairs = [pair("a", "b", 9), pair("b", "a", 8), pair("c", "a", 7), pair("a", "a", 1)];
  const { incoming, evicted, cells, heaviest } = evictionMatrix(pairs, 2);
  assert.deepEqual(
    [...incoming, ...evicted].map(({ name }) => name),
    ["a", "b", "b", "a"],
  );
  assert.deepEqual([[...cells.keys()], heaviest], [["a-b", "b-a", "a-a"], 9]);
});

test("a pair's call paths are found through inlined frames, and share their outer frames", () => {
  const path = (...names: string[]) => names.map(frame);
  const wanted = { count: 2, incoming: path("~x", "a", "main"), evicted: path("b", "main") };
  const other = { count: 3, incoming: path("b", "a", "main"), evicted: path("b", "main") };
  const listed = pair("a", "b", 2);
  const earlier = {
    total: 5,
    other: 0,
    pairs: [other, wanted],
    by_function: [listed],
    by_function_other: 3,
  };
  assert.deepEqual(pathsOfPair(listed, earlier, []), [wanted]);
  assert.deepEqual(pathsOfPair(listed, earlier, [{ id: "another", name: "b" }]), []);
  assert.equal(sharedFrames(wanted.incoming, wanted.evicted), 1);
  assert.equal(sharedFrames(wanted.incoming, wanted.incoming), 2);
});

test("a flame graph keeps namesakes apart, and folded callees out of a frame's own count", () => {
  const profile = contexts([null, "main", 10], [0, "step#1", 2, "main"], [0, "step#2", 3, "main"]);
  Object.assign(profile.contexts.nodes[0] ?? {}, { folded: 2, folded_stats: { misses: 9 } });
  const tree = flameTree(profile, "misses");
  assert.equal(outline(tree), "all=15(main=15([folded callees]=9 step=3 step=2))");
  assert.equal(tree.children[0]?.own.value, 1);
});

test("callers and callees count nothing twice through recursion, and leave namesakes out", () => {
  const profile = contexts(
    [null, "main", 1],
    [0, "f", 2, "main"],
    [1, "g", 4, "f"],
    [2, "f", 8, "g"],
    [3, "h", 16, "f"],
    [0, "f#2", 32, "main"],
  );
  const { callers, callees, total } = callsOf(profile, "f", "misses");
  assert.deepEqual(
    [callers, callees].map((calls) => calls.map(({ id, value }) => `${id}=${value}`)),
    [
      ["g=24", "main=6"],
      ["h=16", "g=4"],
    ],
  );
  assert.equal(total, 30);
});

test("rows are searched by every word, and sorted with ties in place", () => {
  const rows = [
    { name: "Parse", module: "main", file: "a.c", count: 1 },
    { name: "emit", module: "main", file: null, count: 10 },
    { name: "parse(int)", module: "libc.so.6", file: null, count: 1 },
  ];
  const names = (some: typeof rows) => some.map(({ name }) => name).join(" ");
  assert.equal(names(searchRows(rows, " PARSE ")), "Parse parse(int)");
  assert.equal(names(searchRows(rows, "libc parse(")), "parse(int)");
  assert.equal(names(sortRows(rows, (row) => row.count, false)), "emit Parse parse(int)");
  assert.equal(names(sortRows(rows, (row) => row.count, true)), "Parse parse(int) emit");
  assert.equal(
    names(sortRows(rows, (row) => row.name.toLowerCase(), false)),
    "emit Parse parse(int)",
  );
});
