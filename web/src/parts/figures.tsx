/** The headline figures of a job or a comparison. */
import type { Change, Stats } from "../api/types";
import * as format from "../lib/format";
import { CODE_STAT, MAIN_STAT, MISS_KINDS, statLabel } from "../lib/labels";
import { useDescription } from "../state/context";
import { Delta, Term } from "./text";

const HEADLINE = [
  MAIN_STAT,
  "l1i.mpki",
  "itlb.misses",
  "l2.misses",
  "instructions",
  "footprint.lines",
];
const compared = (stats: Record<string, Change>) => [
  MAIN_STAT,
  ...MISS_KINDS.slice(1),
  stats[CODE_STAT] ? CODE_STAT : "capacity.l1i.misses",
  "itlb.misses",
  "instructions",
];

function Figure({ stat, value, change }: { stat: string; value: number; change?: Change }) {
  return (
    <div class="figure">
      <dt>{statLabel(stat)}</dt>
      <dd class="value" data-stat={stat}>
        {format.number(value)}
      </dd>
      {change && (
        <dd>
          <Delta change={change} />{" "}
          {Boolean(change.percent) && <span class="note">was {format.number(change.base)}</span>}
        </dd>
      )}
      <dd class="note">{useDescription(stat)}</dd>
    </div>
  );
}

export function Figures({ stats }: { stats: Stats }) {
  return (
    <dl class="card figures">
      {HEADLINE.map((stat) => (
        <Figure key={stat} stat={stat} value={stats[stat] ?? 0} />
      ))}
    </dl>
  );
}

/** Each also as a share of the same in `whole`. */
export function FunctionFigures({ stats, whole }: { stats: Stats; whole: Stats }) {
  const shown = [
    MAIN_STAT,
    ...MISS_KINDS.slice(1),
    CODE_STAT in stats ? CODE_STAT : "l2.misses",
    "itlb.misses",
    "instructions",
  ];
  return (
    <dl class="card figures">
      {shown.map((stat) => (
        <div key={stat} class="figure">
          <dt>
            <Term stat={stat} />
          </dt>
          <dd class="value" data-stat={stat}>
            {format.number(stats[stat] ?? 0)}
          </dd>
          <dd>
            <span class="note">{format.share(stats[stat] ?? 0, whole[stat] ?? 0)} of all</span>
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function ChangedFigures({ stats }: { stats: Record<string, Change> }) {
  return (
    <dl class="card figures">
      {compared(stats).map((stat) => (
        <Figure key={stat} stat={stat} value={stats[stat]?.head ?? 0} change={stats[stat]} />
      ))}
    </dl>
  );
}

function Kind({ stat, index, stats }: { stat: string; index: number; stats: Stats }) {
  const count = stats[stat] ?? 0;
  return (
    <li>
      <span class={`swatch kind-${index}`} />
      <span>
        <strong>{statLabel(stat)}</strong>
        <span class="note">{useDescription(stat)}</span>
      </span>
      <span class="number" data-stat={stat}>
        {format.number(count)}
      </span>
      <span class="number note">{format.share(count, stats[MAIN_STAT] ?? 0)}</span>
    </li>
  );
}

export function MissKinds({ stats }: { stats: Stats }) {
  return (
    <div class="card padded kinds">
      <div class="stack" aria-hidden="true">
        {MISS_KINDS.map((stat, index) => (
          <span key={stat} class={`kind-${index}`} style={{ flexGrow: stats[stat] ?? 0 }} />
        ))}
      </div>
      <ul>
        {MISS_KINDS.map((stat, index) => (
          <Kind key={stat} stat={stat} index={index} stats={stats} />
        ))}
      </ul>
    </div>
  );
}
