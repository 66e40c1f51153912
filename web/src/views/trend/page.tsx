/** One benchmark over its commits, on one branch or several. */
import { useLayoutEffect, useRef } from "preact/hooks";
import { getJson } from "../../api/client";
import { readWholeOverview } from "../../api/overview";
import type { Overview, Reply, Trend } from "../../api/types";
import { MOST_BRANCHES } from "../../charts/trend-plot";
import { CODE_STAT, isIterationStat, statLabel } from "../../lib/labels";
import { pages, projectApi } from "../../lib/urls";
import { Select } from "../../parts/controls";
import { PageHead } from "../../parts/page";
import { Loaded } from "../../parts/status";
import { CaseChooser } from "../../parts/suite";
import { useDescription, useStatNames } from "../../state/context";
import { useLoad } from "../../state/load";
import { here, navigate, useAddress, useParameter } from "../../state/router";
import { MoreBranches } from "../home/benchmarks";
import { FirstJob } from "../home/page";
import { History, NO_CHOICES } from "./history";

/** Reads several trends, whose addresses are separated by spaces. */
function readTrends(urls: string): Promise<Trend[]> {
  return Promise.all(urls.split(" ").map((url) => getJson<Reply<"getTrend">>(url)));
}

interface TrendProps {
  /** It leaves out the cases of suites. */
  overview: Overview;
  benchmark: string;
}

function BenchmarkTrend({ overview, benchmark }: TrendProps) {
  const { project } = overview;
  const plain = overview.benchmarks.find(({ name }) => name === benchmark);
  const stat = useParameter("stat") || (plain?.stat ?? CODE_STAT);
  const asked = [...new Set(useAddress().searchParams.getAll("branch").filter(Boolean))];
  const branches = asked.length ? asked.slice(0, MOST_BRANCHES) : [overview.branch];
  const url = (branch?: string, format?: string) =>
    projectApi(project, "/trend", { benchmark, branch, stat, format });
  const trends = useLoad(branches.map((branch) => url(branch)).join(" "), { read: readTrends });
  // The heading stays while another statistic or branch is read.
  const last = useRef<Trend>(undefined);
  last.current = trends.value?.[0] ?? last.current;
  const { suite, case: name } = (!plain && last.current) || {};
  const latest = overview.suites.find((each) => each.name === suite);
  const job = last.current?.points.at(-1)?.job;
  const choose = (chosen: string) => navigate(here({ benchmark: chosen, ...NO_CHOICES }));
  const stats = useStatNames().filter((each) => !plain || !isIterationStat(each));
  const trail = (
    <>
      <a href={pages.project(project)}>{project}</a>
      {suite && <a href={pages.suite({ project, suite, branch: branches[0] })}>{suite}</a>}
    </>
  );
  const actions = (
    <>
      {plain && (
        <Select
          label="Benchmark"
          value={benchmark}
          choices={[...overview.benchmarks, ...overview.suites].map((each) => each.name)}
          onChange={choose}
        />
      )}
      {name && job && (
        <CaseChooser
          {...{ job, benchmark }}
          count={latest?.cases}
          onChange={(chosen) => choose(chosen.benchmark)}
        />
      )}
      <Select
        label="Statistic"
        value={stat}
        choices={stats}
        onChange={(chosen) => navigate(here({ stat: chosen }))}
      />
      <a class="button" href={url(branches[0], "csv")} download="trend.csv">
        CSV
      </a>
    </>
  );
  return (
    <>
      <PageHead title={name ?? benchmark} trail={trail} actions={actions}>
        <span>{statLabel(stat)}</span>
        <span>{useDescription(stat)}</span>
      </PageHead>
      <Loaded load={trends} what="the trend">
        {(value) => (
          <History
            project={project}
            trends={value}
            branches={overview.branches.map((each) => each.name)}
            stat={stat}
          />
        )}
      </Loaded>
      <MoreBranches overview={overview} />
    </>
  );
}

/** A suite has no trend of its own, so its name leads to the list of its cases. */
function ToSuite({ project, suite }: { project: string; suite: string }) {
  const branch = useParameter("branch");
  useLayoutEffect(
    () => navigate(pages.suite({ project, suite, branch }), { replace: true }),
    [project, suite, branch],
  );
  return null;
}

export function TrendPage() {
  const project = useParameter("project") || "default";
  const asked = useParameter("benchmark");
  const load = useLoad(projectApi(project, "/overview", { stat: "auto", cases: 0 }), {
    read: readWholeOverview,
  });
  const view = (overview: Overview) => {
    const { benchmarks, suites, branches } = overview;
    const benchmark = asked || (benchmarks[0] ?? suites[0])?.name;
    if (!benchmark || !branches.length)
      return <FirstJob title="No commit has been profiled yet" project={project} />;
    const named = ({ name }: { name: string }) => name === benchmark;
    if (suites.some(named) && !benchmarks.some(named))
      return <ToSuite project={project} suite={benchmark} />;
    return <BenchmarkTrend overview={overview} benchmark={benchmark} />;
  };
  return (
    <Loaded load={load} what="the trend">
      {view}
    </Loaded>
  );
}
