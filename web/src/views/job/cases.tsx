/** The cases of a suite's job, with their verdicts and the counts of one iteration. */
import { useMemo } from "preact/hooks";
import { readCases } from "../../api/cases";
import type { BriefJudgement, Case, Job } from "../../api/types";
import * as format from "../../lib/format";
import { CODE_STAT, ITERATION_COSTS, MAIN_STAT, PASSES, statLabel } from "../../lib/labels";
import { countStandings, keyOf, type Standing, urgency } from "../../lib/suite";
import { searchBy, sortRows } from "../../lib/table";
import { pages } from "../../lib/urls";
import { Search } from "../../parts/controls";
import { Section } from "../../parts/page";
import { Empty, Loaded, Refusal } from "../../parts/status";
import { CaseName, Tally } from "../../parts/suite";
import { type Column, Table } from "../../parts/table";
import { Sentence, StateBadge, Term } from "../../parts/text";
import { VerdictLink } from "../../parts/verdict";
import { useLoad } from "../../state/load";
import { here, setQuery, useChoice, useParameter } from "../../state/router";
import { useJudgements } from "../judgement/of-job";

interface Row extends Case {
  standing: Standing;
  judgement?: BriefJudgement;
}

const COSTS = ITERATION_COSTS.slice(0, 3);
const BY_ITERATION = COSTS.flatMap((cost) =>
  PASSES.map(({ prefix, label }) => ({ stat: prefix + cost, cost, pass: label })),
);
/** For marked cases, which have no iterations. */
const TOTALS = ["instructions", MAIN_STAT, CODE_STAT, "itlb.misses"].map((stat) => ({
  stat,
  cost: stat,
  pass: "",
}));

function toRows(cases: Case[], judgements: BriefJudgement[] = []): Row[] {
  const usual = judgements.filter(({ asked_base }) => !asked_base);
  const judged = new Map(usual.map((each) => [each.benchmark, each]));
  return cases.map((each) => {
    const judgement = each.state === "skipped" ? undefined : judged.get(each.benchmark);
    return { ...each, judgement, standing: judgement?.verdict ?? each.state };
  });
}

function NameCell({ job, row }: { job: Job; row: Row }) {
  const message = row.error?.detail ?? row.skipped;
  const headline = row.judgement?.headline;
  return (
    <>
      <a href={pages.job(job.id, { case: keyOf(row) })}>
        <CaseName name={row.name} />
      </a>
      {message && <p class="note case-name">{row.error ? <Sentence text={message} /> : message}</p>}
      {headline && (
        <p class="note">
          <Sentence text={headline} />
        </p>
      )}
    </>
  );
}

function CaseList({ job, rows }: { job: Job; rows: Row[] }) {
  const iterated = rows.some(({ stats }) => stats?.iterations);
  const counts = (iterated ? BY_ITERATION : TOTALS).filter(({ stat }) =>
    rows.some(({ stats }) => stats && stat in stats),
  );
  const stats = counts.map(({ stat }) => stat);
  const sort = useChoice("sort", ["verdict", "name", ...stats]);
  const reversed = useParameter("reversed") !== "";
  const verdict = useParameter("verdict");
  const key = (row: Row) => {
    if (sort === "name") return row.name.toLowerCase();
    return sort === "verdict" ? urgency(row.standing) : (row.stats?.[sort] ?? -1);
  };
  const matches = searchBy(rows, useParameter("q"), ({ name }) => name).filter(
    ({ standing }) => !verdict || standing === verdict,
  );
  const onPhone = stats.includes(sort) ? sort : stats[0];
  const columns: Column<Row>[] = [
    { name: "name", head: "Case", class: "wide", cell: (row) => <NameCell job={job} row={row} /> },
    {
      name: "verdict",
      head: rows.some(({ judgement }) => judgement) ? "Gate" : "State",
      cell: ({ judgement, state }) =>
        judgement ? (
          <VerdictLink project={job.project} judgement={judgement} />
        ) : (
          <StateBadge state={state} />
        ),
    },
    ...counts.map(({ stat, cost, pass }) => ({
      name: stat,
      head: (
        <Term stat={stat}>
          {statLabel(cost)} {pass && <span class="pass">{pass}</span>}
        </Term>
      ),
      class: stat === onPhone ? "number" : pass === "cold" ? "number extra" : "number spare",
      cell: ({ stats }: Row) => stats?.[stat] !== undefined && format.number(stats[stat]),
    })),
  ];
  const sorting = {
    name: sort,
    descending: (sort === "name") === reversed,
    choose: (name: string) =>
      setQuery({ sort: name, reversed: name === sort && !reversed ? 1 : null }),
  };
  const total = format.plural(rows.length, "case");
  return (
    <Section
      id="cases"
      title={matches.length < rows.length ? `${format.number(matches.length)} of ${total}` : total}
      note={
        iterated &&
        "The counts are for one iteration: the first, cold one, and the mean of the warm ones."
      }
      tools={
        <>
          <Tally
            counts={countStandings(rows.map(({ standing }) => standing))}
            chosen={verdict}
            href={(to) => here({ verdict: to })}
          />
          <Search name="q" label="Filter cases" />
        </>
      }
    >
      {matches.length ? (
        <Table rows={sortRows(matches, key, reversed)} {...{ columns, sorting }} page={100} />
      ) : (
        <Empty title="No case matches" />
      )}
    </Section>
  );
}

export function CasesTab({ job }: { job: Job }) {
  const cases = useLoad(`/jobs/${job.id}/cases`, { read: readCases });
  const { value, error } = useJudgements(job.id);
  // The list waits for the verdicts, since they decide its order.
  const rows = useMemo(
    () => (cases.value && (value || error) ? toRows(cases.value, value?.judgements) : undefined),
    [cases.value, value, error],
  );
  const later = value?.judgements.find(({ superseded_by }) => superseded_by)?.superseded_by;
  return (
    <>
      <Refusal error={error} />
      {later && (
        <div class="notice caution">
          <p>
            The gate now goes by a later run, <a href={pages.job(later)}>job {later}</a>.
          </p>
        </div>
      )}
      <Loaded load={{ ...cases, value: rows }} what="the cases">
        {(loaded) => <CaseList job={job} rows={loaded} />}
      </Loaded>
    </>
  );
}
