/** The top of a comparison: the gate's verdict if the gate compared this pair, and the cause. */
import type { BriefJudgement, Comparison } from "../../api/types";
import * as format from "../../lib/format";
import { otherHeadline } from "../../lib/judgement";
import { longStatLabel } from "../../lib/labels";
import { pages } from "../../lib/urls";
import { Section } from "../../parts/page";
import { Sentence, Sentences } from "../../parts/text";
import { VerdictCard } from "../../parts/verdict";

interface ComparisonProps {
  comparison: Comparison;
}

interface VerdictProps extends ComparisonProps {
  reload: () => void;
}

function movement({ stats, asked_stat: stat }: Comparison): string {
  const change = stats[stat];
  return change ? `${longStatLabel(stat)} ${format.movement(change)}` : "";
}

function Cause({ comparison: { summary, advice, stat, asked_stat } }: ComparisonProps) {
  return (
    <>
      {stat !== asked_stat && (
        <p id="stand-in" class="note">
          Functions have no count of “{longStatLabel(asked_stat)}”, so they are weighed by the
          nearest one, “{longStatLabel(stat)}”.
        </p>
      )}
      <p class="summary">
        <Sentence text={summary} />
      </p>
      <Sentences texts={advice} />
    </>
  );
}

/** What changed between the two jobs and why, with no verdict. */
export function CauseCard({ comparison }: ComparisonProps) {
  return (
    <div id="cause" class="notice verdict quiet">
      <h3>{movement(comparison)}</h3>
      <Cause comparison={comparison} />
    </div>
  );
}

/** For two whole suites, which have no verdict. */
export function SumCause({ comparison }: ComparisonProps) {
  return (
    <Section
      id="sum"
      title="All cases together"
      note="The rest of this page compares the sums. The gate judges each case alone."
    >
      <Sentences texts={comparison.differences} />
      <CauseCard comparison={comparison} />
    </Section>
  );
}

function Judged({ comparison, judgement, reload }: VerdictProps & { judgement: BriefJudgement }) {
  const { base, head, differences, notes } = comparison;
  const headline = otherHeadline(judgement, comparison.asked_stat, base.job);
  const title = headline ?? movement(comparison);
  return (
    <>
      <VerdictCard project={head.project} {...{ judgement, title, reload }}>
        {!headline && <Cause comparison={comparison} />}
        <Sentences texts={[...differences, ...notes]} />
        <p class={headline ? undefined : "note"}>
          <Sentence text={judgement.detail} />{" "}
          <a href={pages.judgement(head.project, judgement.id)}>See the gate’s judgement</a>
        </p>
      </VerdictCard>
      {headline && <CauseCard comparison={comparison} />}
    </>
  );
}

function NotJudged({ comparison }: ComparisonProps) {
  const { head, judged, judgement, notes, differences } = comparison;
  return (
    <>
      <div id="not-judged" class="notice verdict caution">
        <div class="row">
          <h2>{judged ? "The gate no longer uses this pair" : "Not what the gate judged"}</h2>
          {judgement && (
            <a class="button primary" href={pages.judgement(head.project, judgement.id)}>
              See the gate’s judgement
            </a>
          )}
        </div>
        <Sentences texts={[...notes, ...differences]} />
      </div>
      <CauseCard comparison={comparison} />
    </>
  );
}

export function ComparisonVerdict({ comparison, reload }: VerdictProps) {
  const { judged, judgement } = comparison;
  return judged && judgement && !judgement.superseded_by ? (
    <Judged key={judgement.id} {...{ comparison, judgement, reload }} />
  ) : (
    <NotJudged comparison={comparison} />
  );
}
