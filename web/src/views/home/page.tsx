/** The front page: each project's benchmarks, and of each suite the cases that need attention. */
import { readWholeOverview } from "../../api/overview";
import type { BenchmarkState, Overview, Project, Reply } from "../../api/types";
import { submitCommand } from "../../lib/shell";
import { urgency } from "../../lib/suite";
import { searchBy, sortRows } from "../../lib/table";
import { pages, projectApi, withQuery } from "../../lib/urls";
import { Search, Snippet } from "../../parts/controls";
import { PageHead, Section } from "../../parts/page";
import { Empty, Loaded } from "../../parts/status";
import { Table } from "../../parts/table";
import { toneOf } from "../../parts/text";
import { useCaller } from "../../state/context";
import { useLoad } from "../../state/load";
import { here, navigate, useParameter } from "../../state/router";
import { JOB_COLUMNS } from "../queue/columns";
import { BenchmarkTable, BranchChoice, isPending, MoreBranches } from "./benchmarks";
import { SuiteGroup } from "./suites";

const REFRESH_SECONDS = 3;
const OPEN_PROJECTS = 20;
const LATEST_JOBS = 3;
/** So many suites show so many cases each. The other suites show only their verdicts. */
const OPEN_SUITES = 10;
const WORST_CASES = 5;

export function FirstJob({ title, project }: { title: string; project: string }) {
  return (
    <Empty title={title}>
      <p>
        Set <code>FETCHLINE_TOKEN</code> to your token, and send a program from its repository:
      </p>
      <Snippet text={submitCommand(location.origin, project)} />
      <p>
        Or <a href={pages.queue({ project })}>upload one here</a>.
      </p>
    </Empty>
  );
}

/** For a project that has no trend. */
function LatestJobs({ project }: { project: string }) {
  const list = useLoad<Reply<"listJobs">>(withQuery("/jobs", { project, limit: LATEST_JOBS }), {
    refresh: () => REFRESH_SECONDS,
  });
  return (
    <Loaded load={list} what="the jobs">
      {({ jobs }) =>
        jobs.length ? (
          <div class="latest-jobs">
            <Table rows={jobs} columns={JOB_COLUMNS} />
            <p class="note">
              Send a <code>commit</code> with a job to start a trend.
            </p>
          </div>
        ) : (
          <FirstJob title="Nothing has been profiled yet" project={project} />
        )
      }
    </Loaded>
  );
}

function isEmpty({ benchmarks, suites }: Overview): boolean {
  return !benchmarks.length && !suites.length;
}

function isFailing({ latest }: BenchmarkState): boolean {
  return latest !== null && toneOf(latest.verdict) === "bad";
}

function Benchmarks({ overview, filter }: { overview: Overview; filter: string }) {
  if (isEmpty(overview))
    return overview.branches.length ? (
      <Empty title={`Nothing has been profiled on ${overview.branch}`} />
    ) : (
      <LatestJobs project={overview.project} />
    );
  const matches = searchBy(
    overview.benchmarks,
    filter,
    (each) => `${each.name} ${each.case ?? ""}`,
  );
  const plain = sortRows(
    matches.filter((each) => !each.suite),
    (row) => Number(isFailing(row)),
    false,
  );
  const groups = sortRows(overview.suites, ({ verdict }) => urgency(verdict), false)
    .map((suite) => ({ suite, cases: matches.filter((each) => each.suite === suite.name) }))
    .filter(({ cases }) => !filter || cases.length);
  if (!plain.length && !groups.length) return <Empty title="Nothing matches" />;
  const blocks = groups.map(({ suite, cases }, index) => (
    <SuiteGroup
      key={suite.name}
      {...{ overview, suite }}
      cases={filter || index < OPEN_SUITES ? cases : []}
    />
  ));
  const table = plain.length > 0 && <BenchmarkTable overview={overview} rows={plain} />;
  const tableFirst = plain.some(isFailing);
  return (
    <div class="groups">
      {tableFirst && table}
      {blocks}
      {!tableFirst && table}
      <MoreBranches overview={overview} />
    </div>
  );
}

function ProjectSection({ project, branch }: { project: Project; branch: string }) {
  const filter = useParameter("q").trim();
  const query = { branch, stat: "auto", worst: filter ? null : WORST_CASES };
  const overview = useLoad(projectApi(project.name, "/overview", query), {
    read: readWholeOverview,
    refresh: (value) => (isEmpty(value) || isPending(value) ? REFRESH_SECONDS : 0),
  });
  const latest = overview.value?.branches.find(({ name }) => name === overview.value?.branch);
  const tools = (
    <>
      {overview.value && (
        <BranchChoice
          overview={overview.value}
          onChange={(chosen) => navigate(here({ project: project.name, branch: chosen }))}
        />
      )}
      {latest && <a href={pages.commit(project.name, latest.commit)}>Latest commit</a>}
      {Boolean(overview.value?.branches.length) && (
        <a href={pages.branches(project.name)}>Branches</a>
      )}
      <a href={pages.queue({ project: project.name })}>Jobs</a>
      <a href={pages.settings(project.name)}>Settings</a>
    </>
  );
  return (
    <Section title={project.name} tools={tools}>
      <Loaded load={overview} what="the benchmarks">
        {(value) => <Benchmarks overview={value} filter={filter} />}
      </Loaded>
    </Section>
  );
}

function Projects({ projects }: { projects: Project[] }) {
  const chosen = useParameter("project");
  const branch = useParameter("branch");
  const own = useCaller()?.project;
  if (!projects.length)
    return <FirstJob title="Profile your first program" project={own ?? "default"} />;
  const open = projects.filter(({ name }, i) => (chosen ? name === chosen : i < OPEN_PROJECTS));
  const others = projects.filter((project) => !open.includes(project));
  return (
    <>
      {!open.length && <Empty title={`There is no project “${chosen}” that you may read`} />}
      {open.map((project) => (
        <ProjectSection key={project.name} project={project} branch={chosen && branch} />
      ))}
      {others.length > 0 && (
        <Section title="Other projects">
          <div class="row">
            {others.map(({ name }) => (
              <a key={name} class="button" href={here({ project: name, branch: null })}>
                {name}
              </a>
            ))}
          </div>
        </Section>
      )}
    </>
  );
}

export function HomePage() {
  const list = useLoad<Reply<"listProjects">>("/projects", {
    refresh: ({ projects }) => (projects.length ? 0 : REFRESH_SECONDS),
  });
  return (
    <>
      <PageHead
        title="Projects"
        actions={
          Boolean(list.value?.projects.length) && (
            <Search name="q" label="Filter benchmarks and cases" />
          )
        }
      />
      <Loaded load={list} what="the projects">
        {({ projects }) => <Projects projects={projects} />}
      </Loaded>
    </>
  );
}
