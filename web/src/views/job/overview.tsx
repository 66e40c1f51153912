/** A profile at a glance: what to do, where the misses are, and of what kind. */
import type {
  FunctionPair,
  FunctionRow,
  Job,
  Profile,
  Reuse,
  StoredOptions,
} from "../../api/types";
import { HistogramLegend, Histograms } from "../../charts/histograms";
import { MissCurve } from "../../charts/miss-curve";
import { pairKey } from "../../lib/evictions";
import * as format from "../../lib/format";
import { MAIN_STAT } from "../../lib/labels";
import { pages } from "../../lib/urls";
import { PairName } from "../../parts/call-paths";
import { MissKinds } from "../../parts/figures";
import { Section } from "../../parts/page";
import { Empty } from "../../parts/status";
import { Iterations } from "../../parts/suite";
import { type Column, Table } from "../../parts/table";
import { Name } from "../../parts/text";
import { useDescription } from "../../state/context";
import { inCase } from "../../state/router";
import { TopAdvice } from "./advice";
import { shareColumn, statColumns } from "./columns";

const TOP = 6;

interface ProfileProps {
  job: Job;
  profile: Profile;
}

export function ReuseSection({ reuse, options }: { reuse: Reuse; options: StoredOptions }) {
  const note = `${useDescription("reuse")}. What lies right of a cache’s size cannot fit in it.`;
  return (
    <Section id="reuse" title="Reuse distance" note={note} tools={<HistogramLegend />}>
      <Histograms head={reuse} options={options} />
    </Section>
  );
}

function TopFunctions({ job, profile }: ProfileProps) {
  const columns: Column<FunctionRow>[] = [
    {
      head: "Function",
      class: "wide",
      cell: (row) => (
        <a class="quiet opened" href={pages.function(job.id, row.id, inCase())}>
          <Name text={row.name} id={row.id} />
        </a>
      ),
    },
    ...statColumns([MAIN_STAT]),
    shareColumn((row) => row.stats[MAIN_STAT] ?? 0, profile.stats[MAIN_STAT] ?? 0),
  ];
  const all = <a href={pages.job(job.id, inCase({ tab: "functions" }))}>All functions</a>;
  return (
    <Section id="top-functions" title="Where the misses are" tools={all}>
      <Table rows={profile.functions.slice(0, TOP)} columns={columns} />
    </Section>
  );
}

function TopPairs({ job, profile }: ProfileProps) {
  const { by_function: pairs, total } = profile.evictions.l1i;
  const columns: Column<FunctionPair>[] = [
    {
      head: "Pair",
      class: "wide",
      cell: (pair) => (
        <a
          class="quiet"
          href={pages.job(job.id, inCase({ tab: "evictions", pair: pairKey(pair) }))}
        >
          <PairName {...pair} />
        </a>
      ),
    },
    { head: "Evictions", class: "number", cell: ({ count }) => format.number(count) },
    { head: "Share", class: "number note extra", cell: ({ count }) => format.share(count, total) },
  ];
  const all = <a href={pages.job(job.id, inCase({ tab: "evictions" }))}>All pairs</a>;
  return (
    <Section id="top-pairs" title="Who evicts whom" tools={all}>
      {pairs.length ? (
        <Table rows={pairs.slice(0, TOP)} columns={columns} />
      ) : (
        <Empty title="No L1i eviction is listed" />
      )}
    </Section>
  );
}

export function Overview({ job, profile }: ProfileProps) {
  return (
    <>
      <TopAdvice job={job} />
      <Iterations stats={profile.stats} />
      <div class="columns">
        <TopFunctions job={job} profile={profile} />
        <TopPairs job={job} profile={profile} />
        <Section
          title="Kinds of L1i miss"
          note="To cut capacity misses, shrink the hot code. To cut conflict misses, reorder it."
        >
          <MissKinds stats={profile.stats} />
        </Section>
        <Section id="miss-curve" title="Miss-ratio curve" note={`${useDescription("miss_curve")}.`}>
          <MissCurve curve={profile.miss_curve} options={job.options} />
        </Section>
      </div>
      <ReuseSection reuse={profile.reuse} options={job.options} />
    </>
  );
}
