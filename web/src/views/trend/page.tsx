/** One benchmark over its commits, on one branch or several. */
import { useLayoutEffect, useRef } from "preact/hooks";
import { getJson } from "../../api/client";
import { readWholeOverview } from "../../api/overview";
import type { Overview, Reply, Trend } from "../../api/types";
import { MOST_BRANCHES } from "../../charts/trend-plot";
import { CODE_STAT, isIterationStat, longStatLabel } from "../../lib/labels";
import { changeQuery, pages, projectApi, type Query } from "../../lib/urls";
import { Select } from "../../parts/controls";
import { PageHead } from "../../parts/page";
import { SourceOf } from "../../parts/source";
import { Loaded } from "../../parts/status";
import { CaseChooser } from "../../parts/suite";
import { useDescription, useStatNames } from "../../state/context";
import { useLoad } from "../../state/load";
import { here, navigate, useAddress, useParameter } from "../../state/router";
import { MoreBranches } from "../home/benchmarks";
import { FirstJob } from "../home/page";
import { History, NO_CHOICES } from "./history";

/**
 * Reads several trends, whose addresses are separated by spaces. If the service chooses the
 * statistic, it does so for the first.
 */
async function readTrends(urls: string): Promise<Trend[]> {
  const [first = "", ...others] = urls.split(" ");
  const lead = await getJson<Reply<"getTrend">>(first);
  const alike = (url: string) => changeQuery(new URL(url, location.href), { stat: lead.stat });
  return [lead, ...(await Promise.all(others.map((url) => getJson<Trend>(alike(url)))))];
}

interface TrendProps {
  /** It leaves out the cases of suites. */
  overview: Overview;
  benchmark: string;
}

function BenchmarkTrend({ overview, benchmark }: TrendProps) {
  const { project } = overview;
  const plain = overview.benchmarks.find(({ name }) => name === benchmark);
  const chosenStat = useParameter("stat");
  const asked = [...new Set(useAddress().searchParams.getAll("branch").filter(Boolean))];
  const branches = asked.length ? asked.slice(0, MOST_BRANCHES) : [overview.branch];
  const url = (query: Query) =>
    projectApi(project, "/trend", { benchmark, stat: chosenStat || "judged", linked: 1, ...query });
  const trends = useLoad(branches.map((branch) => url({ branch })).join(" "), { read: readTrends });
  // The heading stays while another statistic or branch is read.
  const last = useRef<Trend>(undefined);
  last.current = trends.value?.[0] ?? last.current;
  const stat = chosenStat || (last.current?.stat ?? plain?.stat ?? CODE_STAT);
  const [branch, ...overlaid] = branches;
  const csv = url({ branch, overlay: overlaid.join("\n"), stat, format: "csv" });
  const { suite, case: name } = (!plain && last.current) || {};
  const latest = overview.suites.find((each) => each.name === suite);
  const job = last.current?.points.at(-1)?.job;
  const choose = (chosen: string) => navigate(here({ benchmark: chosen, ...NO_CHOICES }));
  const stats = useStatNames().filter((each) => !plain || !isIterationStat(each));
  const trail = (
    <>
      <a href={pages.project(project)}>{project}</a>
      {suite && <a href={pages.suite({ project, suite, branch })}>{suite}</a>}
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
      <a class="button" href={csv} download="trend.csv">
        CSV
      </a>
    </>
  );
  return (
    <>
      <PageHead title={name ?? benchmark} trail={trail} actions={actions}>
        <span>{longStatLabel(stat)}</span>
        <span>{useDescription(stat)}</span>
      </PageHead>
      <Loaded load={trends} what="the trend">
        {(value) => (
          <SourceOf project={project} commit={value[0]?.points.at(-1)?.commit ?? null}>
            <History
              project={project}
              trends={value}
              branches={overview.branches.map((each) => each.name)}
              stat={stat}
            />
          </SourceOf>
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
  const load = useLoad(
    projectApi(project, "/overview", { stat: "auto", cases: 0, only_recent: 1 }),
    {
      read: readWholeOverview,
    },
  );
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
