/** In a comparison of two whole suites: which cases changed, each with a link to its own. */
import { useMemo } from "preact/hooks";
import { readCases } from "../../api/cases";
import type { Case, Comparison } from "../../api/types";
import * as format from "../../lib/format";
import { CODE_STAT } from "../../lib/labels";
import { type CaseChange, caseChanges, keyOf, onlyIn } from "../../lib/suite";
import { searchBy } from "../../lib/table";
import { pages } from "../../lib/urls";
import { Search } from "../../parts/controls";
import { Section } from "../../parts/page";
import { Empty, Loaded } from "../../parts/status";
import { CaseName } from "../../parts/suite";
import { type Column, Table } from "../../parts/table";
import { Delta, Term } from "../../parts/text";
import { useLoad } from "../../state/load";
import { useParameter } from "../../state/router";

const MOST_NAMED = 5;

function Unpaired({ side, job, cases }: { side: string; job: number; cases: Case[] }) {
  return cases.length ? (
    <p class="row note unpaired">
      Measured only in the {side}:
      {cases.slice(0, MOST_NAMED).map((each) => (
        <a key={each.benchmark} href={pages.job(job, { case: keyOf(each) })}>
          <CaseName name={each.name} />
        </a>
      ))}
      {cases.length > MOST_NAMED && `and ${format.number(cases.length - MOST_NAMED)} more`}
    </p>
  ) : null;
}

export function CaseChanges({
  comparison: { base, head, asked_stat: stat },
}: {
  comparison: Comparison;
}) {
  const before = useLoad(`/jobs/${base.job}/cases`, { read: readCases });
  const after = useLoad(`/jobs/${head.job}/cases`, { read: readCases });
  const stats = useMemo(() => [...new Set([stat, CODE_STAT, "instructions"])], [stat]);
  const changes = useMemo(
    () => before.value && after.value && caseChanges(before.value, after.value, stats),
    [before.value, after.value, stats],
  );
  const query = useParameter("cases");
  const chosen = useParameter("stat") || undefined;
  const columns: Column<CaseChange>[] = [
    {
      head: "Case",
      class: "wide",
      cell: (row) => (
        <a href={pages.compare(base.job, head.job, chosen, keyOf(row.head))}>
          <CaseName name={row.head.name} />
        </a>
      ),
    },
    ...stats.flatMap((name, index): Column<CaseChange>[] => [
      {
        head: <Term stat={name} />,
        class: index ? "number soft spare" : "number soft",
        cell: ({ changes }) => changes[index] && format.number(changes[index].head),
      },
      {
        head: "Change",
        class: index ? "number extra" : "number",
        cell: ({ changes }) => changes[index] && <Delta change={changes[index]} />,
      },
    ]),
  ];
  return (
    <Section
      id="cases"
      title="Cases by change"
      note="Those that both jobs measured. Open one for its cause and its verdict."
      tools={<Search name="cases" label="Filter cases" />}
    >
      <Loaded load={{ ...(before.error ? before : after), value: changes }} what="the cases">
        {(all) => {
          const rows = searchBy(all, query, (row) => row.head.name);
          if (!rows.length) return <Empty title="No case matches" />;
          return <Table rows={rows} columns={columns} page={10} />;
        }}
      </Loaded>
      {before.value && after.value && (
        <>
          <Unpaired side="base" job={base.job} cases={onlyIn(before.value, after.value)} />
          <Unpaired side="head" job={head.job} cases={onlyIn(after.value, before.value)} />
        </>
      )}
    </Section>
  );
}
