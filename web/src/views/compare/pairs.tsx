/** The eviction pairs that are new or grew, and the calls whose inlining changed. */
import { LEVEL_NAMES } from "../../api/choices";
import type { Comparison, InliningChange, PairChange, Sites } from "../../api/types";
import { pairKey } from "../../lib/evictions";
import * as format from "../../lib/format";
import { CallPaths, NoPaths, PairName } from "../../parts/call-paths";
import { Section } from "../../parts/page";
import { Empty } from "../../parts/status";
import { Bar, type Column, Opener, Table } from "../../parts/table";
import { Name } from "../../parts/text";
import { useLevel } from "../../state/measure";
import { setQuery, useParameter } from "../../state/router";
import { LevelChoice } from "../job/evictions";

function Paths({ pair }: { pair: PairChange }) {
  if (!pair.incoming_path.length) return <NoPaths />;
  return <CallPaths incoming={pair.incoming_path} evicted={pair.evicted_path} />;
}

function pairColumns(largest: number, open?: PairChange): Column<PairChange>[] {
  return [
    {
      head: "Pair",
      class: "wide",
      cell: (pair) => (
        <Opener
          open={pair === open}
          toggle={() => setQuery({ pair: pair === open ? null : pairKey(pair) })}
        >
          <PairName {...pair} />
          {pair.status === "new" && <span class="tag extra">new</span>}
        </Opener>
      ),
    },
    {
      head: "Base",
      class: "number soft extra",
      cell: ({ base, base_is_bound }) =>
        `${base_is_bound && base ? "≤ " : ""}${format.number(base)}`,
    },
    { head: "Head", class: "number soft extra", cell: ({ head }) => format.number(head) },
    {
      head: "Evictions",
      class: "number share",
      cell: ({ change }) => (
        <>
          <span class="up">{format.signed(change)}</span>
          <Bar part={change} whole={largest} tone="up" />
        </>
      ),
    },
  ];
}

export function PairChanges({ comparison }: { comparison: Comparison }) {
  const level = useLevel();
  const key = useParameter("pair");
  const { pairs, total } = comparison.evictions[level];
  const place = pairs.findIndex((pair) => pairKey(pair) === key);
  const open = pairs[place];
  const note = `${LEVEL_NAMES[level]} evictions went from ${format.number(total.base)} to ${format.number(total.head)}. Open a pair for its call paths.`;
  return (
    <Section id="pairs" title="Pairs that are new or grew" note={note} tools={<LevelChoice />}>
      {pairs.length ? (
        <Table
          rows={pairs}
          columns={pairColumns(pairs[0]?.change ?? 0, open)}
          page={5}
          reach={place}
          detail={(pair) => pair === open && <Paths pair={pair} />}
        />
      ) : (
        <Empty title="No pair is new or grew" />
      )}
    </Section>
  );
}

function sites({ inlined, called }: Sites): string {
  const parts = [
    inlined && `${format.number(inlined)} inlined`,
    called && `${format.number(called)} called`,
  ];
  return parts.filter(Boolean).join(", ") || "none";
}

const INLINING_COLUMNS: Column<InliningChange>[] = [
  {
    head: "Call",
    class: "wide",
    cell: ({ caller, callee, status }) => (
      <span class="pair">
        <Name text={callee} />{" "}
        <span class="note">
          {status === "inlined" ? "is now inlined into" : "is now called by"}
        </span>{" "}
        <Name text={caller} />
      </span>
    ),
  },
  { head: "Sites in base", class: "number soft extra", cell: ({ base }) => sites(base) },
  { head: "Sites in head", class: "number", cell: ({ head }) => sites(head) },
];

export function InliningChanges({ changes }: { changes: InliningChange[] }) {
  return changes.length ? (
    <Section id="inlining" title="Changed inlining">
      <Table rows={changes} columns={INLINING_COLUMNS} page={5} />
    </Section>
  ) : null;
}
