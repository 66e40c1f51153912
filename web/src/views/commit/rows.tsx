/** The table of a commit's benchmarks, or of the cases of one of its suites. */
import type { ComponentChildren } from "preact";
import type { CommitRow } from "../../api/types";
import { rowName, sortCommitRows } from "../../lib/commit";
import * as format from "../../lib/format";
import { CODE_STAT, MAIN_STAT, statLabel } from "../../lib/labels";
import { pages } from "../../lib/urls";
import { CaseName } from "../../parts/suite";
import { type Column, Table } from "../../parts/table";
import { Delta, direction, Sentence, StateBadge, Term } from "../../parts/text";
import { VerdictLink } from "../../parts/verdict";
import { setQuery, useChoice, useParameter } from "../../state/router";
import { type Decision, DecisionButtons } from "./accept";

const STATS = [CODE_STAT, MAIN_STAT, "instructions"];
export const SORTS = ["verdict", "name", ...STATS, "time"];
const TIME = "Misses’ time, at most";
const TIME_MEANING =
  "The most that the change in misses can add to the run time, or save. It leaves out the time of added instructions.";

export function sortLabel(sort: string): string {
  return { verdict: "Verdict", name: "Name", time: TIME }[sort] ?? statLabel(sort);
}

function Subject({ project, row }: { project: string; row: CommitRow }) {
  const { id, benchmark, baseline, verdict, acceptance, impact } = row;
  const href = id
    ? pages.judgement(project, id)
    : pages.trend({ project, benchmark, branch: baseline?.branch });
  const plainPass = verdict === "pass" && !acceptance && !row.skipped;
  const broken = [row.headline, ...row.also_broken].join("; ");
  const finding = verdict === "regression" ? broken : plainPass ? null : row.detail;
  return (
    <>
      <a href={href}>
        <CaseName name={rowName(row)} />
      </a>
      {[finding, row.notes[0]].map(
        (text) =>
          text && (
            <p class="note clamped">
              <Sentence text={text} />
            </p>
          ),
      )}
      {impact?.warning && (
        <p class="note up" title={impact.warning.replaceAll("`", "")}>
          Instructions rose sharply, and no rule limits their rise.
        </p>
      )}
    </>
  );
}

/** A phone has no room for the table's head, so each figure has its label. */
function Figure({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <>
      <span class="note label">{label}</span>
      {children}
    </>
  );
}

function RunTime({ impact }: Pick<CommitRow, "impact">) {
  const percent = impact?.run_time_percent;
  return percent === undefined || percent === null ? null : (
    <Figure label={TIME}>
      <span class={`delta ${direction(percent)}`} title={impact?.summary.replaceAll("`", "")}>
        {format.signedBound(percent)}
      </span>
    </Figure>
  );
}

interface RowsProps {
  project: string;
  rows: CommitRow[];
  page: number;
  /** If the reader may accept. */
  decide?: (decision: Decision) => void;
}

export function CommitRows({ project, rows, page, decide }: RowsProps) {
  const sort = useChoice("sort", SORTS);
  const reversed = useParameter("reversed") === "1";
  const columns: Column<CommitRow>[] = [
    {
      name: "name",
      head: rows[0]?.case ? "Case" : "Benchmark",
      class: "wide",
      cell: (row) => <Subject project={project} row={row} />,
    },
    {
      name: "verdict",
      head: "Verdict",
      class: "outcome",
      cell: (row) =>
        row.id && !row.skipped ? (
          <VerdictLink project={project} judgement={{ ...row, id: row.id }} />
        ) : (
          <StateBadge state={row.skipped ? "skipped" : row.verdict} />
        ),
    },
    ...STATS.map((stat) => ({
      name: stat,
      head: <Term stat={stat} />,
      class: "number",
      cell: ({ stats: { [stat]: change } }: CommitRow) =>
        change && (
          <Figure label={statLabel(stat)}>
            <Delta change={change} />
            <p class="note">{format.number(change.head)}</p>
          </Figure>
        ),
    })),
    {
      name: "time",
      head: (
        <span class="term" title={TIME_MEANING}>
          {TIME}
        </span>
      ),
      class: "number",
      cell: ({ impact }) => <RunTime impact={impact} />,
    },
    {
      head: "",
      class: "action",
      cell: (row) => decide && <DecisionButtons rows={[row]} decide={decide} brief />,
    },
  ];
  const sorting = {
    name: sort,
    descending: (sort === "name") === reversed,
    choose: (name: string) =>
      setQuery({ sort: name, reversed: name === sort && !reversed ? 1 : null }),
  };
  return (
    <div class="commit-rows">
      <Table
        rows={sortCommitRows(rows, sort, reversed)}
        identify={(row) => `${row.benchmark} ${row.id}`}
        {...{ columns, sorting, page }}
      />
    </div>
  );
}
