/** A flame graph, callers on top. The frame in focus and the search are kept in the address. */
import flamegraph, { type Cell, type Chart } from "d3-flame-graph";
import { select } from "d3-selection";
import { useEffect, useMemo, useState } from "preact/hooks";
import { changeGrade, type FlameNode, largestChange, matchedValue, matches } from "../lib/flame";
import * as format from "../lib/format";
import { fitted, type Names } from "../lib/names";
import { Name } from "../parts/text";
import { useNames } from "../state/context";
import { setQuery, useParameter } from "../state/router";
import { onKeys, useWidth } from "./hooks";

const ROW_PIXELS = 20;
const LETTER_PIXELS = 6.7;
const LEAST_FRAME_PIXELS = 5;

/** For a difference: which build gives the widths. */
export type Widths = "head" | "base";

/** A chart, and what it shows now. */
interface Drawn {
  chart: Chart<FlameNode>;
  focus: number;
  term: string;
}

function sides(node: FlameNode["own"], widths: Widths): [base: number, head: number] {
  return widths === "head" ? [node.other, node.value] : [node.value, node.other];
}

/** By its kind, in a shade that goes with its name, so that the eye can part and follow frames. */
function plainColor({ name, module, inlined }: FlameNode): string {
  if (inlined) return "var(--flame-inlined)";
  const hash = [...name.slice(0, 40)].reduce((sum, letter) => sum + letter.charCodeAt(0), 0);
  const kind = module === "main" ? "main" : "library";
  return `color-mix(in srgb, var(--flame-${kind}), var(--flame-${kind}-deep) ${(hash % 5) * 25}%)`;
}

function color({ data, highlight }: Cell<FlameNode>, largest: number, widths?: Widths): string {
  if (highlight) return "var(--flame-match)";
  if (data.folded) return "var(--sunken)";
  if (!widths) return plainColor(data);
  const [base, head] = sides(data.own, widths);
  const grade = changeGrade(head - base, largest);
  return `var(--${grade ? `${grade > 0 ? "rise" : "fall"}-${Math.abs(grade)}` : "flame-library"})`;
}

function figures(node: FlameNode, total: number, widths?: Widths): string {
  if (node.folded)
    return `${format.number(node.value)} (${format.share(node.value, total)}), in callees too light or too deep to list`;
  if (!widths)
    return `${format.number(node.value)} (${format.share(node.value, total)}), ${format.number(node.own.value)} of its own`;
  const [base, head] = sides(node.own, widths);
  const change = format.changeBetween(...sides(node, widths));
  return `${format.number(change.base)} → ${format.number(change.head)} (${format.percentChange(change)}), ${format.signed(head - base)} of its own`;
}

function Legend({ widths }: { widths?: Widths }) {
  const entries = widths
    ? { "fall-3": "Fell", "flame-library": "Little change", "rise-3": "Rose" }
    : { "flame-main": "Program", "flame-library": "Library", "flame-inlined": "Inlined" };
  return (
    <ul class="legend">
      {Object.entries(entries).map(([name, text]) => (
        <li key={name}>
          <span class="swatch" style={{ background: `var(--${name})` }} /> {text}
        </li>
      ))}
    </ul>
  );
}

function arrowKeys(focus: Cell<FlameNode> | null | undefined) {
  const siblings = focus?.parent?.children ?? [];
  const place = focus ? siblings.indexOf(focus) : 0;
  const go = (cell?: Cell<FlameNode> | null) => cell && setQuery({ frame: cell.id || null });
  return onKeys({
    ArrowUp: () => go(focus?.parent),
    ArrowDown: () => go(focus?.children?.[0]),
    ArrowLeft: () => go(siblings[place - 1]),
    ArrowRight: () => go(siblings[place + 1]),
    Escape: () => setQuery({ frame: null }),
  });
}

/** The library marks its zoom on the nodes, so each chart gets its own. */
function copy(node: FlameNode): FlameNode {
  return { ...node, children: node.children.map(copy) };
}

function draw(
  box: HTMLElement,
  tree: FlameNode,
  width: number,
  names: Names,
  widths?: Widths,
): Drawn {
  const drawn = { chart: flamegraph<FlameNode>(), focus: 0, term: "" };
  const largest = largestChange(tree);
  drawn.chart
    .width(width)
    .cellHeight(ROW_PIXELS)
    .minFrameSize(LEAST_FRAME_PIXELS)
    .transitionDuration(0)
    .inverted(true)
    .resetHeightOnZoom(true)
    .setColorMapper((cell) => color(cell, largest, widths))
    .getName(({ data, x0, x1 }) =>
      fitted(names.readable(data.name), ((x1 - x0) * width) / LETTER_PIXELS - 1),
    )
    .setLabelHandler(({ data }) => data.name)
    .setSearchMatch(({ data }, text) => matches(data, text))
    .onClick(({ id }) => {
      drawn.focus = id;
      setQuery({ frame: id || null });
    });
  drawn.chart(select(box).datum(copy(tree)));
  return drawn;
}

interface FlameProps {
  tree: FlameNode;
  widths?: Widths;
  /** The function that a frame is, if it has a page. */
  find: (node: FlameNode) => { id: string; href: string } | undefined;
}

export function Flame({ tree, widths, find }: FlameProps) {
  const names = useNames();
  const [element, width] = useWidth();
  const [drawn, setDrawn] = useState<Drawn>();
  const [hovered, setHovered] = useState<FlameNode>();
  const frame = Number(useParameter("frame"));
  const term = useParameter("find").trim();

  useEffect(() => {
    const box = element.current;
    if (!box || !width) return undefined;
    const created = draw(box, tree, width, names, widths);
    created.chart.onHover(({ data }) => setHovered(data));
    setDrawn(created);
    return () => box.replaceChildren();
  }, [element, width, tree, names, widths]);

  const focus = useMemo(() => drawn?.chart.findById(frame), [drawn, frame]);
  useEffect(() => {
    if (!drawn) return;
    if (focus && focus.id !== drawn.focus) drawn.chart.zoomTo(focus);
    if (term !== drawn.term) drawn.chart.search(term);
    drawn.term = term;
  }, [drawn, focus, term]);

  const matched = useMemo(() => matchedValue(tree, term), [tree, term]);
  const shown = hovered ?? focus?.data ?? tree;
  const page = focus && find(focus.data)?.href;
  return (
    <div class="card flame">
      <div class="flame-bar">
        <p aria-live="polite">
          <Name text={shown.name} id={find(shown)?.id} />{" "}
          <span>{figures(shown, tree.value, widths)}</span>
        </p>
        {term && <span class="tag">{format.share(matched, tree.value)} match</span>}
        {page && <a href={page}>Open the function</a>}
        {frame > 0 && (
          <button type="button" class="plain link" onClick={() => setQuery({ frame: null })}>
            Reset zoom
          </button>
        )}
        <Legend widths={widths} />
      </div>
      <div
        ref={element}
        class="flame-graph"
        role="tree"
        tabIndex={0}
        aria-label="Flame graph. The arrow keys zoom to a caller, a callee or a neighbour."
        onKeyDown={arrowKeys(focus)}
        onKeyUp={() => setHovered(undefined)}
        onPointerLeave={() => setHovered(undefined)}
      />
    </div>
  );
}
