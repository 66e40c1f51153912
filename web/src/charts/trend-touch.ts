/**
 * Fingers on a trend. Two zoom and pan. One pans, or if everything is shown, chooses a stretch as a
 * mouse does. The browser keeps vertical swipes, and a tap is a click.
 */
import type uPlot from "uplot";
import type { Range } from "../lib/trend";

const TAP_PIXELS = 8;

interface TouchSettings {
  count: number;
  range: () => Range;
  /** Called as the fingers move. The ends need not be whole numbers. */
  show: (range: Range) => void;
  onZoom: (range: Range) => void;
}

export function followTouches(plot: uPlot, { count, range, show, onZoom }: TouchSettings): void {
  const { over } = plot;
  /** For each finger, in pixels from the left: where it was when the last came or went, and is. */
  const fingers = new Map<number, { from: number; at: number }>();
  let start: Range = [0, 0];
  let shown: Range | undefined;
  let chosen: Range | undefined;
  const place = ({ clientX }: PointerEvent) => clientX - over.getBoundingClientRect().x;
  const select = (left: number, width: number) =>
    plot.setSelect({ left, width, top: 0, height: over.clientHeight }, false);
  const begin = () => {
    start = shown ?? range();
    chosen = undefined;
    select(0, 0);
    for (const finger of fingers.values()) finger.from = finger.at;
  };
  const move = () => {
    const [one, other = one] = fingers.values();
    if (!one || !other) return;
    const span = start[1] - start[0];
    if (one === other && !shown && !chosen && Math.abs(one.at - one.from) < TAP_PIXELS) return;
    if (one === other && !shown && span >= count - 1) {
      const [left, right] = [Math.min(one.from, one.at), Math.max(one.from, one.at)];
      select(left, right - left);
      chosen = [plot.posToVal(left, "x"), plot.posToVal(right, "x")];
      return;
    }
    const gap = (end: "from" | "at") => Math.max(TAP_PIXELS, Math.abs(one[end] - other[end]));
    const share = (end: "from" | "at") => (one[end] + other[end]) / 2 / over.clientWidth;
    const width = Math.min(count - 1, Math.max(1, (span * gap("from")) / gap("at")));
    const held = start[0] + share("from") * span;
    const first = Math.max(0, Math.min(count - 1 - width, held - share("at") * width));
    shown = [first, first + width];
    show(shown);
  };
  const end = (event: PointerEvent) => {
    if (!fingers.delete(event.pointerId)) return;
    const result = shown ?? (event.type === "pointerup" ? chosen : undefined);
    begin();
    if (fingers.size || !result) return;
    shown = undefined;
    const first = Math.max(0, Math.round(result[0]));
    const last = Math.min(count - 1, first + Math.round(result[1] - result[0]));
    if (first >= last) return;
    show([first, last]);
    onZoom([first, last]);
  };
  over.addEventListener("pointerdown", (event) => {
    if (event.pointerType === "mouse") return;
    fingers.set(event.pointerId, { from: place(event), at: place(event) });
    begin();
  });
  over.addEventListener("pointermove", (event) => {
    const finger = fingers.get(event.pointerId);
    if (!finger) return;
    finger.at = place(event);
    move();
  });
  over.addEventListener("pointerup", end);
  over.addEventListener("pointercancel", end);
}
