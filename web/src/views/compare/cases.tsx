/** In a comparison of two whole suites: which cases changed, each with a link to its own. */
import { useMemo } from "preact/hooks";
import { readCases } from "../../api/cases";
import type { Comparison } from "../../api/types";
import * as format from "../../lib/format";
import { CODE_STAT } from "../../lib/labels";
import { type CaseChange, caseChanges, keyOf } from "../../lib/suite";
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

export function CaseChanges({ comparison: { base, head, stat } }: { comparison: Comparison }) {
  const before = useLoad(`/jobs/${base.job}/cases`, { read: readCases });
  const after = useLoad(`/jobs/${head.job}/cases`, { read: readCases });
  const stats = useMemo(() => [...new Set([stat, CODE_STAT, "instructions"])], [stat]);
  const changes = useMemo(
    () => before.value && after.value && caseChanges(before.value, after.value, stats),
    [before.value, after.value, stats],
  );
  const query = useParameter("cases");
  const columns: Column<CaseChange>[] = [
    {
      head: "Case",
      class: "wide",
      cell: (row) => (
        <a href={pages.compare(base.job, head.job, stat, keyOf(row.head))}>
          <CaseName name={row.head.name} />
        </a>
      ),
    },
    ...stats.map((name, index) => ({
      head: <Term stat={name} />,
      class: index ? "number extra" : "number",
      cell: ({ changes }: CaseChange) =>
        changes.slice(index, index + 1).map((change) => (
          <>
            <span class="soft">{format.number(change.head)}</span> <Delta change={change} />
          </>
        )),
    })),
  ];
  return (
    <Section
      id="cases"
      title="Cases by change"
      note="Those that both jobs measured. The rest of this page compares the sums of all cases."
      tools={<Search name="cases" label="Filter cases" />}
    >
      <Loaded load={{ ...(before.error ? before : after), value: changes }} what="the cases">
        {(all) => {
          const rows = searchBy(all, query, (row) => row.head.name);
          if (!rows.length) return <Empty title="No case matches" />;
          return <Table rows={rows} columns={columns} page={10} />;
        }}
      </Loaded>
    </Section>
  );
}
