/** The functions behind a change. */
import type { Comparison, FunctionChange, Run, Suspect } from "../../api/types";
import * as format from "../../lib/format";
import { MAIN_STAT } from "../../lib/labels";
import { caseKey } from "../../lib/suite";
import { searchRows } from "../../lib/table";
import { pages } from "../../lib/urls";
import { Search } from "../../parts/controls";
import { Section } from "../../parts/page";
import { SourceLines } from "../../parts/source";
import { Empty } from "../../parts/status";
import { Bar, type Column, Table } from "../../parts/table";
import { Delta, direction, FunctionName, Sentence, Term } from "../../parts/text";
import { useParameter } from "../../state/router";

const NO_CHANGE = format.changeBetween(0, 0);

export function inRun(run: Run, id: string): string {
  return pages.function(run.job, id, { case: caseKey(run) });
}

function functionColumn({ base, head }: Comparison): Column<FunctionChange> {
  return {
    head: "Function",
    class: "wide",
    cell: (row) => (
      <a class="quiet opened" href={inRun(row.status === "removed" ? base : head, row.id)}>
        <FunctionName row={row} />
        {(row.status === "added" || row.status === "removed") && (
          <span class="tag">{row.status}</span>
        )}
      </a>
    ),
  };
}

function changeColumns(rows: FunctionChange[], stat: string): Column<FunctionChange>[] {
  const of = (row: FunctionChange) => row.stats[stat] ?? NO_CHANGE;
  const largest = Math.max(...rows.map((row) => Math.abs(of(row).change)));
  return [
    { head: "Base", class: "number soft extra", cell: (row) => format.number(of(row).base) },
    { head: "Head", class: "number soft extra", cell: (row) => format.number(of(row).head) },
    {
      head: <Term stat={stat} />,
      class: "number share",
      cell: (row) => (
        <>
          <span class={direction(of(row).change)}>{format.signed(of(row).change)}</span>
          <Bar part={of(row).change} whole={largest} tone={direction(of(row).change)} />
        </>
      ),
    },
  ];
}

export function Suspects({ comparison }: { comparison: Comparison }) {
  const suspects = comparison.suspects.filter(({ reason }) => reason !== "affected");
  if (!suspects.length) return null;
  const stat = suspects[0]?.stats[comparison.stat] ? comparison.stat : MAIN_STAT;
  const named = functionColumn(comparison);
  const columns: Column<Suspect>[] = [
    {
      ...named,
      cell: (row) => (
        <>
          {named.cell(row)}
          {row.lines.length > 0 && (
            <p class="note busiest">
              Busiest lines:{" "}
              <SourceLines
                places={row.lines.slice(0, 2).map((line) => ({ ...line, module: row.module }))}
              />
            </p>
          )}
          <p class="soft instead-of-spare">
            <Sentence text={row.description} />
          </p>
        </>
      ),
    },
    {
      head: "What it did",
      class: "spare prose",
      cell: (row) => <Sentence text={row.description} />,
    },
    ...changeColumns(suspects, stat),
  ];
  return (
    <Section
      id="suspects"
      title="Suspects"
      note="Functions whose code changed, or that ran more or less than before."
    >
      <Table rows={suspects} columns={columns} page={5} />
    </Section>
  );
}

export function FunctionChanges({ comparison }: { comparison: Comparison }) {
  const { added, removed, changed } = comparison.function_counts;
  const moved = comparison.functions.filter(({ status }) => status !== "same");
  const stat = useParameter("stat") ? comparison.stat : MAIN_STAT;
  const rows = searchRows(moved, useParameter("q"));
  const counts = `${format.number(changed)} changed, ${format.number(added)} added, ${format.number(removed)} removed.`;
  const cut =
    moved.length < added + removed + changed
      ? ` The ${format.number(moved.length)} that moved most are listed.`
      : "";
  const columns: Column<FunctionChange>[] = [
    functionColumn(comparison),
    { head: "Size", class: "number spare", cell: (row) => <Delta change={row.size} /> },
    {
      head: <Term stat="instructions" />,
      class: "number spare",
      cell: (row) => <Delta change={row.stats.instructions ?? NO_CHANGE} />,
    },
    ...changeColumns(moved, stat),
  ];
  return (
    <Section
      id="functions"
      title="Functions by change"
      note={counts + cut}
      tools={<Search name="q" label="Search names and files" />}
    >
      {rows.length ? (
        <Table rows={rows} columns={columns} page={10} />
      ) : (
        <Empty title={moved.length ? "No function matches" : "No function changed"} />
      )}
    </Section>
  );
}
