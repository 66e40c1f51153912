/** Two jobs: the verdict and its cause first, and then the evidence. */
import type { Comparison, Reply, Run } from "../../api/types";
import { isIterationStat } from "../../lib/labels";
import { caseKey } from "../../lib/suite";
import { caseQuery, pages, withQuery } from "../../lib/urls";
import { Select } from "../../parts/controls";
import { PageHead } from "../../parts/page";
import { LinkedCommit, SourceOf } from "../../parts/source";
import { Empty, Loaded } from "../../parts/status";
import { Trail } from "../../parts/trail";
import { ImpactCard } from "../../parts/verdict";
import { useStatNames } from "../../state/context";
import { useLoad } from "../../state/load";
import { here, navigate, useParameter } from "../../state/router";
import { CaseChanges } from "./cases";
import { Evidence } from "./evidence";
import { ComparisonVerdict, SumCause } from "./verdict";

function Side({ label, run }: { label: string; run: Run }) {
  return (
    <div class="side">
      <span class="tag">{label}</span>
      <span class="clamped">
        <SourceOf project={run.project} commit={run.commit}>
          <LinkedCommit commit={run.commit} message={run.message} />
        </SourceOf>{" "}
        <span class="note">
          · {run.branch}, <a href={pages.job(run.job, { case: caseKey(run) })}>job {run.job}</a>
          {run.case && `, ${run.case}`}
        </span>
      </span>
    </div>
  );
}

function Body({ comparison, reload }: { comparison: Comparison; reload: () => void }) {
  const { base, head, asked_stat: stat } = comparison;
  const chosen = useParameter("stat") || undefined;
  const stats = useStatNames().filter((name) => name in comparison.stats);
  const [baseKey, headKey] = [caseKey(base), caseKey(head)];
  const suites = base.suite && head.suite;
  const trail = <Trail project={head.project} of={head} trend={{ stat }} />;
  const report = withQuery("/compare", {
    base: base.job,
    head: head.job,
    stat,
    ...caseQuery(headKey, baseKey),
    format: "markdown",
  });
  const actions = (
    <>
      <Select
        label="Statistic"
        value={stat}
        choices={stats}
        onChange={(name) => navigate(here({ stat: name }))}
      />
      {suites && headKey && (
        <a
          class="button"
          href={pages.compare(
            base.job,
            head.job,
            chosen && !isIterationStat(chosen) ? chosen : undefined,
          )}
        >
          All cases
        </a>
      )}
      <a class="button" href={pages.compare(head.job, base.job, stat, baseKey, headKey)}>
        Swap
      </a>
      <a class="button" href={report} download="comparison.md">
        Markdown
      </a>
    </>
  );
  return (
    <>
      <PageHead title="Comparison" trail={trail} actions={actions}>
        <div class="sides">
          <Side label="Base" run={base} />
          <Side label="Head" run={head} />
        </div>
      </PageHead>
      {suites && !headKey && !baseKey ? (
        <>
          <CaseChanges comparison={comparison} />
          <SumCause comparison={comparison} />
        </>
      ) : (
        <ComparisonVerdict comparison={comparison} reload={reload} />
      )}
      <ImpactCard impact={comparison.impact} />
      <Evidence comparison={comparison} />
    </>
  );
}

export function ComparePage() {
  const query = {
    base: useParameter("base"),
    head: useParameter("head"),
    stat: useParameter("stat"),
    case: useParameter("case"),
    base_case: useParameter("base_case"),
  };
  const load = useLoad<Reply<"compare">>(
    query.base && query.head ? withQuery("/compare", { ...query, by_stat: query.stat && 1 }) : null,
  );
  if (!query.base || !query.head)
    return (
      <Empty title="There is nothing to compare yet">
        Pick two points of a <a href={pages.home}>trend</a>, or two <a href={pages.queue()}>jobs</a>
        .
      </Empty>
    );
  return (
    <Loaded load={load} what="the comparison">
      {(comparison) => <Body comparison={comparison} reload={load.reload} />}
    </Loaded>
  );
}
