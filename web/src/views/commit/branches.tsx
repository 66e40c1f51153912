/** A project's branches, each with the gate's state at its latest commit. */
import type { BranchState, GateState, Reply } from "../../api/types";
import * as format from "../../lib/format";
import { pages, projectApi } from "../../lib/urls";
import { Search } from "../../parts/controls";
import { PageHead } from "../../parts/page";
import { Empty, Loaded } from "../../parts/status";
import { Tally } from "../../parts/suite";
import { type Column, Table } from "../../parts/table";
import { StateBadge, When } from "../../parts/text";
import { useLoad } from "../../state/load";
import { here, useParameter } from "../../state/router";
import { FirstJob } from "../home/page";

const REFRESH_SECONDS = 5;
const PAGE = 20;

function Counts({ project, gate }: { project: string; gate: GateState }) {
  const { verdicts, accepted, commit } = gate;
  const counts = Object.entries({ ...verdicts, pass: (verdicts.pass ?? 0) - accepted, accepted });
  return (
    <Tally
      counts={Object.fromEntries(counts.filter(([, count]) => count))}
      href={(verdict) => pages.commit(project, commit, { verdict })}
    />
  );
}

const columns = (project: string, main: string): Column<BranchState>[] => [
  {
    head: "Branch",
    class: "branch",
    cell: ({ name }) => (
      <>
        <a href={pages.project(project, name)}>{name}</a>{" "}
        {name === main && <span class="tag">main branch</span>}
      </>
    ),
  },
  {
    head: "Gate",
    class: "outcome",
    cell: ({ gate }) =>
      gate ? (
        <a class="verdict-link" href={pages.commit(project, gate.commit)}>
          <StateBadge state={gate.verdict} />
        </a>
      ) : (
        <StateBadge state="canceled" />
      ),
  },
  {
    head: "Latest commit",
    class: "wide",
    cell: ({ gate }) =>
      gate && (
        <>
          <a class="quiet clamped" href={pages.commit(project, gate.commit)}>
            <code class="hash">{format.shortCommit(gate.commit)}</code>{" "}
            {format.firstLine(gate.message)}
          </a>
          <Counts project={project} gate={gate} />
        </>
      ),
  },
  {
    head: "Committed",
    class: "number note extra",
    cell: ({ gate }) => gate && <When time={gate.time} />,
  },
];

export function BranchesPage() {
  const project = useParameter("project") || "default";
  const search = useParameter("q").trim();
  // A new search starts at its first page.
  const [from, searched] = [Number(useParameter("skip")) || 0, useParameter("of")];
  const skip = searched === search ? from : 0;
  const url = projectApi(project, "/branches", { search, skip: skip || null, limit: PAGE });
  const load = useLoad<Reply<"listBranches">>(url, { refresh: () => REFRESH_SECONDS });
  const pager = (label: string, to: number) => (
    <a class="button" href={here({ skip: Math.max(0, to) || null, of: search })}>
      {label}
    </a>
  );
  const list = ({ branches, main_branch, count }: Reply<"listBranches">) => {
    if (!count && !search)
      return <FirstJob title="No commit has been profiled yet" project={project} />;
    if (!count) return <Empty title="No branch matches" />;
    return (
      <>
        <div id="branches">
          <Table rows={branches} columns={columns(project, main_branch)} identify={(b) => b.name} />
        </div>
        {(count > PAGE || skip > 0) && (
          <div class="row pager">
            <span class="note">{format.number(count)} branches</span>
            {skip > 0 && pager("Newer", skip - PAGE)}
            {skip + PAGE < count && pager("Older", skip + PAGE)}
          </div>
        )}
      </>
    );
  };
  return (
    <>
      <PageHead
        title="Branches"
        trail={<a href={pages.project(project)}>{project}</a>}
        actions={<Search name="q" label="Search branches" />}
      />
      <Loaded load={load} what="the branches">
        {list}
      </Loaded>
    </>
  );
}
