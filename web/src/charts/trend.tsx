/** The trend's plot, with its tooltip and keys. */
import { useEffect, useRef, useState } from "preact/hooks";
import type uPlot from "uplot";
import * as format from "../lib/format";
import { panRange, type Range, type Stop, zoomRange } from "../lib/trend";
import { Commit, Delta, PointNotes, StateBadge } from "../parts/text";
import { onKeys, useWidth } from "./hooks";
import { type Backdrop, createPlot, position, scaleOf } from "./trend-plot";
import { followTouches } from "./trend-touch";

const TOOLTIP_PIXELS = 280;

interface ChartProps {
  stops: Stop[];
  series: number;
  backdrop: Backdrop;
  range: Range;
  /** A job, or 0. */
  picked: number;
  onPick: (stop?: Stop) => void;
  onZoom: (range: Range) => void;
}

function Tooltip({ plot, stop, backdrop }: { plot: uPlot; stop: Stop; backdrop: Backdrop }) {
  const { point, branch } = stop;
  const { judgement } = point;
  const place = position(plot, stop);
  const x = plot.over.offsetLeft + place.left;
  const left = x > plot.width / 2 ? x - TOOLTIP_PIXELS - 28 : x + 28;
  const style = {
    [place.top < plot.over.clientHeight / 2 ? "bottom" : "top"]: "56px",
    width: `${TOOLTIP_PIXELS}px`,
    left: `${Math.max(0, Math.min(plot.width - TOOLTIP_PIXELS, left))}px`,
  };
  return (
    <div class="tooltip" role="status" style={style}>
      <p>
        <strong class="value">{format.number(point.value)}</strong>{" "}
        {judgement?.change && (
          <>
            <Delta change={judgement.change} />{" "}
            <span class="note">
              against <Commit commit={judgement.baseline_commit} />
            </span>
          </>
        )}
      </p>
      {backdrop !== "none" && (
        <p class="note">
          {backdrop !== "range" && `As linked: ${format.number(point.linked ?? point.value)}. `}
          {point.low !== undefined &&
            `Ordinary layouts: ${format.number(point.low)} to ${format.number(point.high ?? 0)}.`}
        </p>
      )}
      <p>
        <Commit commit={point.commit} message={point.message} />
      </p>
      <p class="note">
        {branch} · {format.date(point.time)} {judgement && <StateBadge state={judgement.verdict} />}
      </p>
      <PointNotes point={point} />
      {stop.outcome?.by && (
        <p class="note">
          Undone by <Commit commit={stop.outcome.by.commit} />
        </p>
      )}
    </div>
  );
}

function show(plot: uPlot, range: Range): void {
  const scale = scaleOf(range);
  const { min, max } = plot.scales.x ?? {};
  if (min !== scale.min || max !== scale.max) plot.batch(() => plot.setScale("x", scale));
}

/** Keeps a plot in step with the props. It is made again only for other points or another width. */
function usePlot(props: ChartProps, onCursor: (stop?: Stop) => void) {
  const {
    stops,
    series,
    backdrop,
    range: [first, last],
    picked,
  } = props;
  const [element, width] = useWidth();
  const [plot, setPlot] = useState<uPlot>();
  const latest = useRef(props);
  latest.current = props;
  /** The stop that the cursor is to stay on when the range changes, and not on its pixel. */
  const held = useRef<Stop>(undefined);

  useEffect(() => {
    if (!element.current || !width) return undefined;
    const created = createPlot(element.current, {
      stops,
      series,
      width,
      backdrop,
      range: latest.current.range,
      onCursor,
      picked: () => latest.current.picked,
      onZoom: (chosen) => latest.current.onZoom(chosen),
    });
    created.over.addEventListener("click", ({ clientX }) =>
      latest.current.onPick(
        stops[created.posToIdx(clientX - created.over.getBoundingClientRect().x)],
      ),
    );
    followTouches(created, {
      count: stops.length,
      range: () => latest.current.range,
      show: (range) => show(created, range),
      onZoom: (chosen) => latest.current.onZoom(chosen),
    });
    setPlot(created);
    return () => created.destroy();
  }, [element, width, stops, series, backdrop, onCursor]);

  useEffect(() => {
    if (!plot) return;
    show(plot, [first, last]);
    if (held.current) plot.setCursor(position(plot, held.current));
    held.current = undefined;
  }, [plot, first, last]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: the plot reads the pick as it draws
  useEffect(() => plot?.redraw(false), [picked]);

  return { element, plot, held };
}

/** A canvas cannot follow the style sheet, so give this the theme as its key. */
export function TrendChart(props: ChartProps) {
  const { stops, range, backdrop, picked, onPick, onZoom } = props;
  const [first, last] = range;
  const [cursor, setCursor] = useState<Stop>();
  const { element, plot, held } = usePlot(props, setCursor);
  const change = (to: Range, stop?: Stop) => {
    if (to[0] === first && to[1] === last) return;
    held.current = stop;
    onZoom(to);
  };
  const move = (x: number) => {
    const stop = stops[Math.max(0, Math.min(stops.length - 1, x))];
    if (!stop) return;
    const beyond = Math.min(0, stop.x - first) + Math.max(0, stop.x - last);
    if (beyond) change(panRange(range, beyond, stops.length), stop);
    else plot?.setCursor(position(plot, stop));
  };
  const zoom = (factor: number) => {
    const stop = cursor ?? stops.slice(first, last + 1).find(({ point }) => point.job === picked);
    change(zoomRange(range, stop?.x ?? (first + last) / 2, factor, stops.length), stop);
  };
  const keys = onKeys({
    ArrowLeft: () => move((cursor?.x ?? last + 1) - 1),
    ArrowRight: () => move((cursor?.x ?? first - 1) + 1),
    Home: () => move(first),
    End: () => move(last),
    Enter: () => onPick(cursor),
    Escape: () => onPick(undefined),
    "+": () => zoom(0.5),
    "=": () => zoom(0.5),
    "-": () => zoom(2),
  });
  return (
    <div
      class="trend-chart"
      role="slider"
      tabIndex={0}
      aria-label="Commits. Arrow keys move, Enter picks one, plus and minus zoom."
      aria-valuemin={0}
      aria-valuemax={stops.length - 1}
      aria-valuenow={cursor?.x ?? last}
      aria-valuetext={cursor && `${cursor.point.commit}: ${format.number(cursor.point.value)}`}
      onKeyDown={keys}
    >
      <div ref={element} />
      {plot && cursor && <Tooltip plot={plot} stop={cursor} backdrop={backdrop} />}
    </div>
  );
}
