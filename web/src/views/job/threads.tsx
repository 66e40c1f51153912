/** Threads and marked regions, each of which opens to its own histograms. */
import type { Profile, Reuse, Stats, StoredOptions } from "../../api/types";
import { Histograms } from "../../charts/histograms";
import * as format from "../../lib/format";
import { MAIN_STAT } from "../../lib/labels";
import { Section } from "../../parts/page";
import { Empty } from "../../parts/status";
import { type Column, Opener, Table } from "../../parts/table";
import { Name } from "../../parts/text";
import { setQuery, useParameter } from "../../state/router";
import { shareColumn, statColumns } from "./columns";

interface Part {
  name: string;
  note: string;
  stats: Stats;
  reuse: Reuse;
}

interface PartsProps {
  kind: "thread" | "region";
  parts: Part[];
  total: number;
  options: StoredOptions;
}

function Parts({ kind, parts, total, options }: PartsProps) {
  const place = Number(useParameter(kind) || -1);
  const open = parts[place];
  const columns: Column<Part>[] = [
    {
      head: format.capitalize(kind),
      class: "wide",
      cell: (part) => (
        <Opener
          open={part === open}
          toggle={() => setQuery({ [kind]: part === open ? null : parts.indexOf(part) })}
        >
          <Name text={part.name} />
          <span class="place">{part.note}</span>
        </Opener>
      ),
    },
    ...statColumns([MAIN_STAT]),
    shareColumn((part) => part.stats[MAIN_STAT] ?? 0, total),
    ...statColumns(["l1i.mpki", "itlb.misses", "l2.misses", "instructions"]),
  ];
  const detail = (part: Part) =>
    part === open && <Histograms head={part.reuse} options={options} />;
  return <Table rows={parts} columns={columns} reach={open && place} detail={detail} />;
}

export function ThreadsTab({ profile, options }: { profile: Profile; options: StoredOptions }) {
  const total = profile.stats[MAIN_STAT] ?? 0;
  const threads = profile.threads.map((row) => ({
    ...row,
    name: row.program,
    note: `process ${row.process}, thread ${row.thread}`,
  }));
  const regions = profile.regions.map((row) => ({
    ...row,
    note: format.plural(row.dumps, "dump"),
  }));
  return (
    <>
      <Section
        id="threads"
        title={format.plural(threads.length, "thread")}
        note="Each thread has its own caches, which are empty when it starts."
      >
        <Parts kind="thread" parts={threads} total={total} options={options} />
      </Section>
      <Section
        id="regions"
        title="Regions"
        note={
          profile.folded.regions &&
          "The program named more regions than a profile holds. The later ones count only toward the totals."
        }
      >
        {regions.length ? (
          <Parts kind="region" parts={regions} total={total} options={options} />
        ) : (
          <Empty title="The program marked no regions">
            It can end one with <code>CALLGRIND_DUMP_STATS_AT("name")</code>.
          </Empty>
        )}
      </Section>
    </>
  );
}
