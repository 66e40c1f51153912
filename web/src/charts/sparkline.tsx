import type { Point } from "../api/types";
import { outcomeOf } from "../lib/steps";

const WIDTH = 132;
const HEIGHT = 28;
const MARGIN = 4;
/** The least span of the axis, as a share of the values, so that noise does not look like a step. */
const LEAST_SPAN = 0.1;

export function Sparkline({ points }: { points: Point[] }) {
  const values = points.map((point) => point.value);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const span = Math.max(high - low, high * LEAST_SPAN) || 1;
  const last = points.length - 1;
  const x = (i: number) => WIDTH - MARGIN - ((last - i) * (WIDTH - 2 * MARGIN)) / (last || 1);
  const y = (value: number) =>
    HEIGHT / 2 - ((value - (low + high) / 2) / span) * (HEIGHT - 2 * MARGIN);
  const path = points.map((p, i) => `${i && !p.break ? "L" : "M"}${x(i)} ${y(p.value)}`).join("");
  return (
    <svg class="sparkline" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img">
      <title>The latest commits</title>
      <path d={path} />
      {points.map((point, i) => {
        const { job, value } = point;
        const rose = point.step && outcomeOf(point, points.slice(i + 1));
        return rose || i === last ? (
          <circle
            key={job}
            class={rose && (rose.state === "open" ? "rose" : "rose settled")}
            cx={x(i)}
            cy={y(value)}
            r={rose ? 3 : 2}
          />
        ) : null;
      })}
    </svg>
  );
}
