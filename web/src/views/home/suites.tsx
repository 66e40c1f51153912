/** A suite on the front page, and the page that lists all its cases. */
import { readWholeOverview } from "../../api/overview";
import type { BenchmarkState, Overview, SuiteState } from "../../api/types";
import * as format from "../../lib/format";
import { currentVerdict, sortCases } from "../../lib/suite";
import { searchBy } from "../../lib/table";
import { pages, projectApi } from "../../lib/urls";
import { Search } from "../../parts/controls";
import { PageHead } from "../../parts/page";
import { Empty, Loaded } from "../../parts/status";
import { Tally } from "../../parts/suite";
import { Commit, When } from "../../parts/text";
import { useLoad } from "../../state/load";
import { here, navigate, useParameter } from "../../state/router";
import { BenchmarkTable, BranchChoice, isPending, MoreBranches } from "./benchmarks";

/** Reading every case is more work for the service than reading the front page. */
const REFRESH_SECONDS = 10;
const MATCHES = 10;

function LatestRun({ suite: { commit, jobs, time } }: { suite: SuiteState }) {
  return (
    <span class="row note">
      <Commit commit={commit} />
      <When time={time} />
      {jobs.map((job) => (
        <a key={job} href={pages.job(job)}>
          job {job}
        </a>
      ))}
    </span>
  );
}

interface GroupProps {
  overview: Overview;
  suite: SuiteState;
  /** Those to show. */
  cases: BenchmarkState[];
}

export function SuiteGroup({ overview, suite, cases }: GroupProps) {
  const address = { project: overview.project, suite: suite.name, branch: overview.branch };
  // A job that has no cases counts as one, and its own page says why.
  const only = (verdict: string | null) =>
    suite.cases ? pages.suite({ ...address, verdict }) : pages.job(suite.jobs[0] ?? 0);
  return (
    <div class="suite">
      <header class="row">
        <h3>
          <a class="quiet" href={pages.suite(address)}>
            {suite.name}
          </a>
        </h3>
        <span class="tag">suite</span>
        <Tally counts={suite.verdicts} href={only} />
        <LatestRun suite={suite} />
        <a href={pages.suite(address)}>
          {suite.cases > 1 ? `All ${format.plural(suite.cases, "case")}` : "All cases"}
        </a>
      </header>
      {cases.length > 0 && (
        <BenchmarkTable {...{ overview, suite }} rows={sortCases(cases, suite)} page={MATCHES} />
      )}
    </div>
  );
}

function Cases({ overview }: { overview: Overview }) {
  const [suite] = overview.suites;
  const verdict = useParameter("verdict");
  const rows = searchBy(overview.benchmarks, useParameter("q"), (each) => each.case ?? "").filter(
    (each) => !verdict || currentVerdict(each, suite) === verdict,
  );
  if (!suite && !overview.benchmarks.length)
    return <Empty title="No commit of this project has such a suite" />;
  return (
    <>
      {suite && (
        <div class="row">
          <Tally counts={suite.verdicts} chosen={verdict} href={(to) => here({ verdict: to })} />
          <LatestRun suite={suite} />
        </div>
      )}
      {rows.length ? (
        <BenchmarkTable {...{ overview, suite }} rows={sortCases(rows, suite)} page={100} />
      ) : (
        <Empty title={overview.benchmarks.length ? "No case matches" : "It has no cases yet"} />
      )}
      <MoreBranches overview={overview} />
    </>
  );
}

export function SuitePage() {
  const project = useParameter("project") || "default";
  const suite = useParameter("suite");
  const query = { suite, branch: useParameter("branch"), stat: "auto" };
  const load = useLoad(suite ? projectApi(project, "/overview", query) : null, {
    read: readWholeOverview,
    refresh: (value) => (isPending(value) ? REFRESH_SECONDS : 0),
  });
  if (!suite)
    return (
      <Empty title="No suite is chosen">
        <a href={pages.project(project)}>Go to the benchmarks</a>
      </Empty>
    );
  const actions = (
    <>
      {load.value && (
        <BranchChoice overview={load.value} onChange={(branch) => navigate(here({ branch }))} />
      )}
      <Search name="q" label="Filter cases" />
    </>
  );
  const trail = <a href={pages.project(project)}>{project}</a>;
  return (
    <>
      <PageHead title={suite} trail={trail} actions={actions} />
      <Loaded load={load} what="the suite">
        {(overview) => <Cases overview={overview} />}
      </Loaded>
    </>
  );
}
