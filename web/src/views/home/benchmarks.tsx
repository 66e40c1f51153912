/** The table of benchmarks or cases: where each stands, and what last went wrong. */
import type { BenchmarkState, Overview, SuiteState } from "../../api/types";
import { Sparkline } from "../../charts/sparkline";
import * as format from "../../lib/format";
import { otherHeadline } from "../../lib/judgement";
import { CODE_STAT, MAIN_STAT, statLabel } from "../../lib/labels";
import { outcomeOf } from "../../lib/steps";
import { caseKey, currentVerdict } from "../../lib/suite";
import { pages } from "../../lib/urls";
import { Select } from "../../parts/controls";
import { CaseName } from "../../parts/suite";
import { type Column, Table } from "../../parts/table";
import { Commit, Delta, Sentence, Term, When } from "../../parts/text";
import { VerdictLink } from "../../parts/verdict";
import { OutcomeTag } from "../trend/stops";

export function isPending({ benchmarks, suites }: Overview): boolean {
  return (
    suites.some(({ verdicts }) => verdicts.pending) ||
    benchmarks.some(({ latest }) => latest?.verdict === "pending")
  );
}

export function BranchChoice(props: { overview: Overview; onChange: (branch: string) => void }) {
  const { main_branch, branch, branches } = props.overview;
  const choices = [...new Set([main_branch, branch, ...branches.map(({ name }) => name)])];
  return choices.length > 1 ? (
    <Select label="Branch" value={branch} choices={choices} onChange={props.onChange} />
  ) : null;
}

/** Says so if the service left some branches out of the list to choose from. */
export function MoreBranches({ overview }: { overview: Overview }) {
  return overview.has_more_branches ? (
    <p class="note more-branches">
      Only {format.number(overview.branches.length)} branches are listed: the main branch and the
      newest. To see another, set <code>branch</code> in this page’s address.
    </p>
  ) : null;
}

interface GateProps {
  project: string;
  benchmark: BenchmarkState;
  suite?: SuiteState;
}

function Gate({ project, benchmark, suite }: GateProps) {
  const { latest, stat, points } = benchmark;
  if (!latest) return <span class="note">Not run on this branch</span>;
  // A case that failed or skipped itself has no point, and its judgement says why.
  const unmeasured = benchmark.case && points.at(-1)?.job !== latest.job;
  const headline = unmeasured ? latest.detail : otherHeadline(latest, stat, latest.base_job);
  return (
    <>
      <VerdictLink project={project} judgement={latest} />
      {headline && (
        <p class="note clamped">
          <Sentence text={headline} />
        </p>
      )}
      {suite && !currentVerdict(benchmark, suite) && <p class="note">From an earlier run</p>}
    </>
  );
}

function LatestRise({ benchmark }: { benchmark: BenchmarkState }) {
  const { last_rise: point, no_rise_within: searched, points } = benchmark;
  const key = caseKey({ case: point?.case ?? benchmark.case, benchmark: benchmark.name });
  if (point?.step && point.step_from_job) {
    const later = points.slice(points.findIndex(({ job }) => job === point.job) + 1);
    const outcome = outcomeOf(point, later);
    return (
      <a
        class={outcome?.state === "open" ? "quiet clamped" : "quiet clamped settled"}
        href={pages.compare(point.step_from_job, point.job, benchmark.stat, key)}
      >
        <Delta change={point.step} /> <OutcomeTag outcome={outcome} />{" "}
        <Commit commit={point.commit} message={point.message} />
      </a>
    );
  }
  return searched ? (
    <span class="note">No step up in the latest {format.plural(searched, "commit")}</span>
  ) : (
    <span class="note spare">None</span>
  );
}

function columns({ overview, rows, suite }: TableProps): Column<BenchmarkState>[] {
  const { project, branch } = overview;
  const trend = ({ name }: BenchmarkState, stat?: string) =>
    pages.trend({ project, benchmark: name, branch, stat });
  const hasCode = rows.some(({ stat, points }) => stat === CODE_STAT && points.length);
  const shown = hasCode ? CODE_STAT : MAIN_STAT;
  return [
    {
      head: rows[0]?.case ? "Case" : "Benchmark",
      class: "title",
      // Most cases break a rule on their instructions, while their misses stay flat.
      cell: (benchmark) =>
        benchmark.case ? (
          <a href={trend(benchmark, benchmark.latest?.check?.rule.stat)}>
            <CaseName name={benchmark.case} />
          </a>
        ) : (
          <a href={trend(benchmark)}>{benchmark.name}</a>
        ),
    },
    {
      head: "Trend",
      cell: (benchmark) =>
        benchmark.points.length > 0 && (
          <a href={trend(benchmark, benchmark.stat)} tabIndex={-1}>
            <Sparkline points={benchmark.points} />
          </a>
        ),
    },
    {
      head: <Term stat={shown} />,
      class: "number",
      cell: ({ points, stat }) =>
        points.slice(-1).map(({ value }) => (
          <>
            {format.number(value)}
            <p class={stat === shown ? "note label" : "note"}>{statLabel(stat)}</p>
          </>
        )),
    },
    {
      head: "Change",
      class: "number",
      cell: ({ latest }) => latest?.change && <Delta change={latest.change} />,
    },
    { head: "Gate", cell: (benchmark) => <Gate {...{ project, benchmark, suite }} /> },
    {
      head: "Latest step up",
      class: "wide",
      cell: (benchmark) => benchmark.points.length > 0 && <LatestRise benchmark={benchmark} />,
    },
    {
      head: "Committed",
      class: "number note spare",
      cell: ({ latest }) => latest && <When time={latest.time} />,
    },
  ];
}

interface TableProps {
  overview: Overview;
  rows: BenchmarkState[];
  /** If the rows are its cases, and it has run on the branch. */
  suite?: SuiteState;
  page?: number;
}

export function BenchmarkTable({ page, ...props }: TableProps) {
  return (
    <div class="benchmarks">
      <Table rows={props.rows} columns={columns(props)} page={page} />
    </div>
  );
}
