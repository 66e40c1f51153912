/** Behind a trend: its L1i misses as linked, and the range that ordinary layouts give. */
import type uPlot from "uplot";
import type { Stop } from "../lib/trend";

/** The points of one branch that fall on one pixel. */
interface Column {
  x: number;
  least: number;
  most: number;
  low: number;
  high: number;
  afterBreak: boolean;
}

/** Merging them keeps a trend of 10,000 commits as quick to draw as the plot is wide. */
function columnsOf(plot: uPlot, stops: Stop[]): Column[] {
  const start = plot.valToPos(0, "x", true);
  const pitch = plot.valToPos(1, "x", true) - start;
  const columns: Column[] = [];
  for (const { x: index, point } of stops) {
    const { linked = point.value, low = Infinity, high = -Infinity } = point;
    const x = Math.round(start + index * pitch);
    const last = columns.at(-1);
    if (last?.x !== x) {
      columns.push({ x, least: linked, most: linked, low, high, afterBreak: Boolean(point.break) });
      continue;
    }
    last.least = Math.min(last.least, linked);
    last.most = Math.max(last.most, linked);
    last.low = Math.min(last.low, low);
    last.high = Math.max(last.high, high);
  }
  return columns;
}

/** The least and the greatest value that it would draw for these stops. */
export function backdropExtent(stops: Stop[]): [number, number] {
  let [least, most] = [Infinity, -Infinity];
  for (const { point } of stops) {
    least = Math.min(least, point.linked ?? point.value, point.low ?? least);
    most = Math.max(most, point.linked ?? point.value, point.high ?? most);
  }
  return [least, most];
}

/**
 * The marks of an axis from 0 that holds `most`, the last at its top. The count as linked can be a
 * hundred times the one that is judged, and on one axis would flatten it.
 */
export function ownAxis(most: number): number[] {
  const rough = Math.max(most, 4) / 4;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const gap = unit * ([1, 2, 5].find((factor) => factor * unit >= rough) ?? 10);
  return Array.from({ length: Math.max(1, Math.ceil(most / gap)) + 1 }, (_, index) => index * gap);
}

interface Style {
  /** From a count to the canvas's pixels. */
  y: (value: number) => number;
  band: string;
  /** Without this colour, only the range is drawn. */
  line?: string;
}

/** `stops` are those of one branch. */
export function drawBackdrop(plot: uPlot, stops: Stop[], { y, band, line }: Style): void {
  const { ctx: canvas, bbox } = plot;
  const columns = columnsOf(plot, stops);
  const reach = Math.max(0.5, (plot.valToPos(1, "x", true) - plot.valToPos(0, "x", true)) / 2);
  const [range, linked] = [new Path2D(), new Path2D()];
  columns.forEach(({ x, least, most, low, high, afterBreak }, index) => {
    const left = Math.round(((columns[index - 1]?.x ?? x - 2 * reach) + x) / 2);
    const right = Math.round(((columns[index + 1]?.x ?? x + 2 * reach) + x) / 2);
    if (low <= high) range.rect(left, y(high), right - left, Math.max(1, y(low) - y(high)));
    if (afterBreak) linked.moveTo(x, y(least));
    linked.lineTo(x, y(least));
    if (most > least) linked.lineTo(x, y(most));
  });
  canvas.save();
  canvas.beginPath();
  canvas.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  canvas.clip();
  canvas.globalAlpha = 0.12;
  canvas.fillStyle = band;
  canvas.fill(range);
  if (line) {
    canvas.globalAlpha = 0.55;
    canvas.strokeStyle = line;
    canvas.lineWidth = 1;
    canvas.setLineDash([]);
    canvas.stroke(linked);
  }
  canvas.restore();
}
