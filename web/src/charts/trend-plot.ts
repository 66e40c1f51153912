/** Draws a trend on a canvas with uPlot. */
import uPlot from "uplot";
import * as format from "../lib/format";
import { isNotable, type Range, type Stop, seriesValues } from "../lib/trend";
import { backdropExtent, drawBackdrop, ownAxis } from "./trend-backdrop";

const DASHES = [[], [7, 4], [2, 3], [10, 3, 2, 3]];
export const MOST_BRANCHES = DASHES.length;
const FONT = '11px "Inter Variable", system-ui, sans-serif';
const LABELLED_STEPS = 12;
/** Past this many, a hairline is clearer, and much quicker to draw. */
const DENSE_POINTS = 500;
const SQUARE = "M-9 -9H9V9H-9Z";
const DOT = "M-4 0a4 4 0 0 0 8 0a4 4 0 0 0 -8 0";
const RING = "M-11 0a11 11 0 0 0 22 0a11 11 0 0 0 -22 0";
const day = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", year: "numeric" });

/** What is drawn behind the lines. */
export type Backdrop = "none" | "range" | "linked and range";

interface PlotSettings {
  stops: Stop[];
  series: number;
  width: number;
  backdrop: Backdrop;
  range: Range;
  /** The job that is picked when the plot is drawn. */
  picked: () => number;
  onCursor: (stop?: Stop) => void;
  onZoom: (range: Range) => void;
}

type Palette = (name: string) => string;

/** Where a stop is, in CSS pixels from the corner of the plotting area. */
export function position(plot: uPlot, { x, point }: Stop): { left: number; top: number } {
  return { left: plot.valToPos(x, "x"), top: plot.valToPos(point.value, "y") };
}

/** A rise that was accepted or undone is grey, and its label says which. */
function drawStep(canvas: CanvasRenderingContext2D, stop: Stop, labelled: boolean, paint: Palette) {
  const { step, outcome } = stop;
  if (!step) return;
  const settled = outcome && outcome.state !== "open";
  const label = labelled
    ? `${format.percentChange(step)}${settled ? ` ${outcome.state}` : ""}`
    : "";
  const tip = outcome ? -7 : 7;
  const shape = new Path2D(`M0 ${tip}L6.5 ${-tip * 0.65}H-6.5Z`);
  canvas.fillStyle = paint(settled ? "muted" : outcome ? "up" : "down");
  canvas.strokeStyle = paint("surface");
  canvas.lineWidth = 3;
  canvas.lineJoin = "round";
  canvas.stroke(shape);
  canvas.fill(shape);
  canvas.font = `600 ${FONT}`;
  canvas.textAlign = "center";
  canvas.textBaseline = "middle";
  // Rises are labelled above and falls below, so that neighbours do not collide.
  canvas.strokeText(label, 0, outcome ? -18 : 18);
  canvas.fillText(label, 0, outcome ? -18 : 18);
}

function shownStops({ scales }: uPlot, stops: Stop[], margin = 0): Stop[] {
  const first = Math.ceil(Math.max(0, (scales.x?.min ?? 0) - margin));
  return stops.slice(first, (scales.x?.max ?? stops.length) + 1 + margin);
}

function failedGate({ point }: Stop): boolean {
  return point.judgement?.verdict === "regression";
}

function outline(canvas: CanvasRenderingContext2D, shape: string, color: string) {
  canvas.strokeStyle = color;
  canvas.lineWidth = 1.5;
  canvas.stroke(new Path2D(shape));
}

/**
 * Triangles for steps, dots for the gate's other regressions, squares for accepted changes, a rule
 * for a break, and a ring for the pick.
 */
function drawMarks(plot: uPlot, stops: Stop[], picked: number, paint: Palette): void {
  const { ctx: canvas, bbox } = plot;
  const shown = shownStops(plot, stops);
  const sparse = shown.length <= DENSE_POINTS;
  const marked = shown.filter(
    (stop) => isNotable(stop) || stop.point.job === picked || (sparse && failedGate(stop)),
  );
  const labelled =
    marked.filter(({ step }) => step).length <= Math.min(LABELLED_STEPS, plot.width / 80);
  for (const stop of marked) {
    const { accepted, job } = stop.point;
    const { left, top } = position(plot, stop);
    canvas.save();
    canvas.translate(bbox.left, bbox.top);
    canvas.scale(uPlot.pxRatio, uPlot.pxRatio);
    canvas.translate(left, top);
    canvas.setLineDash([]);
    if (failedGate(stop) && !stop.step) {
      canvas.fillStyle = paint("up");
      canvas.fill(new Path2D(DOT));
    }
    drawStep(canvas, stop, labelled, paint);
    if (accepted) outline(canvas, SQUARE, paint("text"));
    if (job === picked) outline(canvas, RING, paint("accent"));
    if (stop.point.break) {
      const middle = plot.valToPos(stop.x - 0.5, "x") - left;
      canvas.setLineDash([3, 4]);
      outline(canvas, `M${middle} ${-top}v${bbox.height / uPlot.pxRatio}`, paint("muted"));
    }
    canvas.restore();
  }
}

function seriesOptions(index: number, stops: Stop[], paint: Palette): uPlot.Series {
  const own = stops.filter(({ series }) => series === index);
  const breaks = own.flatMap(({ point, x }, i) =>
    point.break ? [{ from: own[i - 1]?.x ?? x, to: x }] : [],
  );
  const color = paint(`series-${index}`);
  return {
    stroke: color,
    width: own.length > DENSE_POINTS ? 1 : 1.75,
    dash: DASHES[index],
    points: { size: 6, fill: color, space: 7 },
    gaps: (plot) =>
      breaks.map(({ from, to }) => [plot.valToPos(from, "x", true), plot.valToPos(to, "x", true)]),
  };
}

function commitLabel(stop?: Stop): string {
  if (!stop) return "";
  const { commit, time } = stop.point;
  return `${format.shortCommit(commit).slice(0, 12)}\n${day.format(new Date(time))}`;
}

function axisStyle(paint: Palette): uPlot.Axis {
  return { font: FONT, stroke: paint("muted"), ticks: { show: false } };
}

function axes(stops: Stop[], paint: Palette): uPlot.Axis[] {
  const shared = axisStyle(paint);
  return [
    {
      ...shared,
      grid: { show: false },
      size: 46,
      space: 90,
      incrs: [1, 10, 100, 1000, 10000, 100000].flatMap((unit) => [unit, 2 * unit, 5 * unit]),
      values: (_, splits) => splits.map((x) => commitLabel(stops[x])),
    },
    {
      ...shared,
      grid: { stroke: paint("line"), width: 1 },
      space: 44,
      size: (_, labels) => 16 + 7 * Math.max(3, ...(labels ?? []).map((text) => text.length)),
      values: (_, splits) => {
        const isShort = (value: number) => Number(value.toPrecision(3)) === value;
        return splits.map(splits.every(isShort) ? format.compact : format.number);
      },
    },
  ];
}

/** Some room above and below, never under 0, and at least 2% in all, so that a flat line is flat. */
function valueRange(low: number, high: number): [number, number] {
  const room = Math.max(0.1 * (high - low), 0.01 * high) || 1;
  return [Math.max(0, low - room), high + room];
}

/** With some room at each end. */
export function scaleOf([first, last]: Range): { min: number; max: number } {
  const room = Math.max(0.3, (last - first) / 100);
  return { min: first - room, max: last + room };
}

export function createPlot(box: HTMLElement, settings: PlotSettings): uPlot {
  const { stops, series, width, backdrop, picked, onCursor, onZoom } = settings;
  const style = getComputedStyle(box);
  const paint: Palette = (name) => style.getPropertyValue(`--${name}`);
  const values = seriesValues(stops, series);
  const select = (plot: uPlot) => {
    const { left, width: dragged } = plot.select;
    const first = Math.ceil(plot.posToVal(left, "x"));
    const last = Math.floor(plot.posToVal(left + dragged, "x"));
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    if (first < last) onZoom([first, last]);
  };
  const extent = (plot: uPlot) => backdropExtent(shownStops(plot, stops));
  const heights = (plot: uPlot, low: number, high: number) => {
    const [least, most] = backdrop === "range" ? extent(plot) : [low, high];
    return valueRange(Math.min(low, least), Math.max(high, most));
  };
  const apart = backdrop === "linked and range";
  let marks = [0, 1];
  // uPlot takes the places of an axis's marks on a scale that has a series.
  const right: uPlot.Axis = {
    ...axisStyle(paint),
    scale: "y",
    side: 1,
    size: 44,
    grid: { show: false },
    splits: (plot, _, low, high) => {
      marks = ownAxis(extent(plot)[1]);
      return marks.map((_mark, index) => low + ((high - low) * index) / (marks.length - 1));
    },
    values: () => marks.map(format.compact),
  };
  const drawBehind = (plot: uPlot) => {
    const { top, height } = plot.bbox;
    const y = (value: number) =>
      apart ? top + height * (1 - value / (marks.at(-1) ?? 1)) : plot.valToPos(value, "y", true);
    const shown = shownStops(plot, stops, 1);
    const line = apart ? paint("muted") : undefined;
    for (let index = 0; index < series; index++) {
      const own = shown.filter((stop) => stop.series === index);
      drawBackdrop(plot, own, { y, band: line ?? paint(`series-${index}`), line });
    }
  };
  const options: uPlot.Options = {
    width,
    height: width < 600 ? 260 : 340,
    padding: [20, apart ? 0 : 32, 0, 0],
    legend: { show: false },
    cursor: {
      y: false,
      points: { size: 10 },
      drag: { setScale: false, dist: 6 },
      bind: { dblclick: () => null },
    },
    scales: { x: { time: false, ...scaleOf(settings.range) }, y: { range: heights } },
    axes: [...axes(stops, paint), ...(apart ? [right] : [])],
    series: [{}, ...values.map((_, index) => seriesOptions(index, stops, paint))],
    hooks: {
      drawAxes: backdrop === "none" ? [] : [drawBehind],
      draw: [(plot) => drawMarks(plot, stops, picked(), paint)],
      setSelect: [select],
      setCursor: [({ cursor }) => onCursor(stops[cursor.idx ?? -1])],
    },
  };
  return new uPlot(options, [stops.map(({ x }) => x), ...values], box);
}
