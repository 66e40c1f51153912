/** One commit, for its reviewer: what the gate made of each benchmark, and what to do about it. */
import { useState } from "preact/hooks";
import { readUnlessAbsent } from "../../api/absent";
import type { CommitReport, CommitRow, Reply } from "../../api/types";
import { filterRows, groupRows, standingOf, stillAccepted } from "../../lib/commit";
import * as format from "../../lib/format";
import { commitLink } from "../../lib/repository";
import { countStandings } from "../../lib/suite";
import { pages, projectApi } from "../../lib/urls";
import { Search, Select } from "../../parts/controls";
import { PageHead, Section, useTitle } from "../../parts/page";
import { Empty, Loaded } from "../../parts/status";
import { Tally } from "../../parts/suite";
import { Commit, Sentence, Sentences, StateBadge, toneOf, When } from "../../parts/text";
import { useMay } from "../../state/context";
import { useLoad } from "../../state/load";
import { here, setQuery, useChoice, useParameter } from "../../state/router";
import { type Decision, DecisionButtons, DecisionForm, StillAccepted } from "./accept";
import { CommitRows, SORTS, sortLabel } from "./rows";

const PENDING_SECONDS = 2;
/** A rerun, a rule or someone else's acceptance can change any verdict. */
const SETTLED_SECONDS = 5;
const MOST_BASELINES = 3;

interface ReportProps {
  project: string;
  report: CommitReport;
}

function Head({ project, report: { gate, benchmarks } }: ReportProps) {
  const settings = useLoad<Reply<"getProject">>(projectApi(project)).value;
  const source = commitLink(settings, gate.commit);
  const mergedInto = useParameter("merged_into");
  const baselines = [...new Set(benchmarks.flatMap(({ baseline }) => baseline?.commit ?? []))];
  const trail = (
    <>
      <a href={pages.project(project)}>{project}</a>
      <a href={pages.branches(project)}>Branches</a>
      <a href={pages.project(project, gate.branch)}>{gate.branch}</a>
    </>
  );
  const actions = source && (
    <a class="button" href={source} rel="noreferrer">
      Open in the repository
    </a>
  );
  const title = format.firstLine(gate.message) || `Commit ${format.shortCommit(gate.commit)}`;
  return (
    <PageHead {...{ title, trail, actions }}>
      <span>
        <Commit commit={gate.commit} />
        {mergedInto && (
          <>
            merged into <Commit commit={mergedInto} />
          </>
        )}
      </span>
      <When time={gate.time} />
      {baselines.length > 0 && (
        <span>
          Judged against{" "}
          {baselines.slice(0, MOST_BASELINES).map((commit) => (
            <a key={commit} href={pages.commit(project, commit)}>
              <code>{format.shortCommit(commit)}</code>{" "}
            </a>
          ))}
          {baselines.length > MOST_BASELINES && "and others"}
        </span>
      )}
    </PageHead>
  );
}

function Tallied({ rows }: { rows: CommitRow[] }) {
  return (
    <Tally
      counts={countStandings(rows.map(standingOf))}
      chosen={useParameter("verdict")}
      href={(verdict) => here({ verdict })}
    />
  );
}

function Report({ project, report, reload }: ReportProps & { reload: () => void }) {
  const { gate, benchmarks, set_aside, likely_renames } = report;
  const [decision, setDecision] = useState<Decision>();
  const [undone, setUndone] = useState<CommitRow[]>([]);
  const decide = useMay("submit", project) ? setDecision : undefined;
  const shown = filterRows(benchmarks, useParameter("q"), useParameter("verdict"));
  const groups = groupRows(shown);
  const sort = useChoice("sort", SORTS);
  return (
    <>
      <Head project={project} report={report} />
      <div id="verdict" class={`notice verdict ${toneOf(gate.verdict)}`}>
        <div class="row">
          <StateBadge state={gate.verdict} />
          <p class="gate-summary">
            <Sentence text={gate.summary} />
          </p>
          {decide && (
            <span class="row">
              <DecisionButtons rows={shown} decide={decide} />
            </span>
          )}
        </div>
        <Sentences texts={[...set_aside, ...likely_renames].map(({ detail }) => detail)} />
      </div>
      <StillAccepted rows={stillAccepted(benchmarks, undone)} decide={setDecision} />
      {decision && (
        <DecisionForm
          {...{ project, decision, reload }}
          branch={gate.branch}
          close={() => setDecision(undefined)}
          onUndone={setUndone}
        />
      )}
      <div class="row commit-tools">
        <Tallied rows={benchmarks} />
        <Select
          label="Sort by"
          value={sort}
          choices={SORTS}
          name={sortLabel}
          onChange={(name) => setQuery({ sort: name, reversed: null })}
        />
        <Search name="q" label="Search by name" />
      </div>
      {!groups.length && <Empty title="Nothing matches" />}
      {groups.map(([suite, rows]) => (
        <Section
          key={suite ?? ""}
          title={suite ?? "Benchmarks"}
          note={
            suite &&
            rows[0]?.case &&
            `${format.plural(rows.length, "case")} of this suite${shown.length < benchmarks.length ? " matched" : ""}`
          }
          tools={decide && groups.length > 1 && <DecisionButtons rows={rows} decide={decide} />}
        >
          <CommitRows {...{ project, rows, decide }} page={suite && groups.length > 1 ? 10 : 50} />
        </Section>
      ))}
    </>
  );
}

function Absent({ project, commit }: { project: string; commit: string }) {
  useTitle("No such commit");
  return (
    <Empty title={commit ? `“${project}” has no jobs for ${commit}` : "No commit is chosen"}>
      {commit && "This page fills in when one is submitted. "}
      <a href={pages.branches(project)}>Go to the branches</a>
    </Empty>
  );
}

const readCommit = readUnlessAbsent<Reply<"getCommit">>;

export function CommitPage() {
  const project = useParameter("project") || "default";
  const commit = useParameter("commit");
  const url = projectApi(project, `/commits/${encodeURIComponent(commit)}`, {
    base: useParameter("base"),
    merged_into: useParameter("merged_into"),
    expect: useParameter("expect"),
  });
  const load = useLoad(commit ? url : null, {
    read: readCommit,
    refresh: (value) => (value?.gate.verdict === "pending" ? PENDING_SECONDS : SETTLED_SECONDS),
  });
  if (!commit) return <Absent project={project} commit={commit} />;
  return (
    <Loaded load={load} what="the commit">
      {(report) =>
        report ? (
          <Report key={url} {...{ project, report }} reload={load.reload} />
        ) : (
          <Absent project={project} commit={commit} />
        )
      }
    </Loaded>
  );
}
