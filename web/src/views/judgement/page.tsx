/** One stored judgement: the verdict, what it rests on, and the comparison that explains it. */
import { readUnlessAbsent } from "../../api/absent";
import type { Judgement, Reply } from "../../api/types";
import * as format from "../../lib/format";
import { explainingJobs } from "../../lib/judgement";
import { caseKey } from "../../lib/suite";
import { pages, projectApi, withQuery } from "../../lib/urls";
import { PageHead, Section, useTitle } from "../../parts/page";
import { LinkedCommit, SourceOf } from "../../parts/source";
import { Empty, Loaded } from "../../parts/status";
import { Commit, Sentence, Sentences } from "../../parts/text";
import { Trail } from "../../parts/trail";
import { ImpactCard, VerdictCard } from "../../parts/verdict";
import { useLoad } from "../../state/load";
import { useParameter } from "../../state/router";
import { Evidence } from "../compare/evidence";
import { CauseCard } from "../compare/verdict";
import { Checks } from "./checks";
import { JobVerdicts } from "./of-job";

const REFRESH_SECONDS = 2;

interface JudgementProps {
  project: string;
  judgement: Judgement;
}

interface UsedProps {
  label: string;
  commit: string | null;
  branch: string | null;
  job: number;
  /** The job whose counts the gate used, which is a rerun if it is not `job`. */
  used: number | null;
  name?: string;
}

function UsedJob({ label, commit, branch, job, used, name }: UsedProps) {
  const shown = used ?? job;
  return (
    <div class="side">
      <span class="tag">{label}</span>
      <span>
        <LinkedCommit commit={commit} /> on {branch},{" "}
        <a href={pages.job(shown, { case: name })}>job {shown}</a>
        {shown !== job && (
          <>
            , a rerun of <a href={pages.job(job, { case: name })}>job {job}</a>
          </>
        )}
      </span>
    </div>
  );
}

function Head({ project, judgement }: JudgementProps) {
  const { benchmark, branch, commit, job, baseline, base_job, head_job, asked_base } = judgement;
  const stat = judgement.check?.rule.stat;
  const key = caseKey(judgement);
  // The case may have had another name in the baseline's job, but its benchmark is the same.
  const baseKey = key && benchmark;
  const trail = <Trail project={project} of={judgement} trend={{ stat, pick: job }} />;
  const actions = (
    <>
      {judgement.verdict === "not_comparable" && baseline && job && !base_job && (
        <a class="button" href={pages.compare(baseline.job, job, undefined, key)}>
          Compare anyway
        </a>
      )}
      {commit && (
        <a class="button" href={pages.commit(project, commit, { base: asked_base })}>
          All of this commit
        </a>
      )}
    </>
  );
  return (
    <PageHead title="Judgement" trail={trail} actions={actions}>
      <div class="sides judged">
        {baseline && <UsedJob label="Baseline" {...baseline} used={base_job} name={baseKey} />}
        {job && <UsedJob label="Judged" {...{ commit, branch, job }} used={head_job} name={key} />}
        {asked_base && (
          <p class="note">
            The gate was given <Commit commit={asked_base} />
            as <code>base</code>.
          </p>
        )}
        {baseline && baseline.skipped > 0 && (
          <p class="note">
            The gate skipped {format.plural(baseline.skipped, "nearer commit")} with no run.
          </p>
        )}
      </div>
    </PageHead>
  );
}

function Superseded({ project, judgement, job }: JudgementProps & { job: number }) {
  return (
    <div id="superseded" class="notice caution">
      <div>
        <strong>The gate no longer uses this judgement</strong>
        <p>
          It uses the later run,{" "}
          <a href={pages.job(job, { case: caseKey(judgement) })}>job {job}</a>.
        </p>
      </div>
      {!judgement.suite && <JobVerdicts project={project} job={job} />}
    </div>
  );
}

interface ExplanationProps {
  jobs: [number, number];
  stat?: string;
  name?: string;
}

function Explanation({ jobs: [base, head], stat, name }: ExplanationProps) {
  const load = useLoad<Reply<"compare">>(withQuery("/compare", { base, head, stat, case: name }));
  return (
    <Loaded load={load} what="the comparison">
      {(comparison) => (
        <>
          <Section
            id="explanation"
            title="What changed"
            note={
              <>
                From <Commit commit={comparison.base.commit} />
                (job {base}) to <Commit commit={comparison.head.commit} />
                (job {head}).
              </>
            }
            tools={<a href={pages.compare(base, head, stat, name)}>Open as a comparison</a>}
          >
            <CauseCard comparison={comparison} />
          </Section>
          <Evidence comparison={comparison} />
        </>
      )}
    </Loaded>
  );
}

function Body({ project, judgement, id, reload }: JudgementProps & { id: number; reload(): void }) {
  const { headline, detail, notes, checks, check, superseded_by } = judgement;
  const jobs = explainingJobs(judgement);
  return (
    <>
      <SourceOf project={project} commit={judgement.commit}>
        <Head project={project} judgement={judgement} />
      </SourceOf>
      {superseded_by && <Superseded {...{ project, judgement }} job={superseded_by} />}
      <VerdictCard
        project={project}
        judgement={{ ...judgement, id }}
        title={headline}
        reload={reload}
      >
        <p>
          <Sentence text={detail} />
        </p>
        <Sentences texts={notes} />
      </VerdictCard>
      <ImpactCard impact={judgement.impact} />
      <Checks checks={checks} caseKey={caseKey(judgement)} />
      {jobs && <Explanation jobs={jobs} stat={check?.rule.stat} name={caseKey(judgement)} />}
    </>
  );
}

function Absent({ project }: { project: string }) {
  useTitle("No such judgement");
  return (
    <Empty title="There is no such judgement">
      A judgement is deleted with its job. <a href={pages.project(project)}>Go to the benchmarks</a>
    </Empty>
  );
}

const readJudgement = readUnlessAbsent<Reply<"getJudgement">>;

export function JudgementPage() {
  const project = useParameter("project") || "default";
  const id = Number(useParameter("id"));
  const load = useLoad(id ? projectApi(project, `/judgements/${id}`) : null, {
    read: readJudgement,
    refresh: (value) => (value?.verdict === "pending" ? REFRESH_SECONDS : 0),
  });
  if (!id || load.value === null) return <Absent project={project} />;
  return (
    <Loaded load={load} what="the judgement">
      {(judgement) =>
        judgement && <Body key={id} {...{ project, judgement, id }} reload={load.reload} />
      }
    </Loaded>
  );
}
