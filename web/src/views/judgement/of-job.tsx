/** Links to a job's judgements: the usual one, then one for each `base` that a gate was given. */
import type { Reply } from "../../api/types";
import { withQuery } from "../../lib/urls";
import { Refusal } from "../../parts/status";
import { Commit } from "../../parts/text";
import { VerdictLink } from "../../parts/verdict";
import { useLoad } from "../../state/load";

const REFRESH_SECONDS = 2;

/** Those of a job, or of one of its cases. */
export function useJudgements(job: number, caseKey?: string) {
  const url = withQuery(`/jobs/${job}/judgements`, { case: caseKey });
  return useLoad<Reply<"listJobJudgements">>(url, {
    refresh: ({ judgements }) =>
      judgements.some(({ verdict }) => verdict === "pending") ? REFRESH_SECONDS : 0,
  });
}

export function JobVerdicts(props: { project: string; job: number; caseKey?: string }) {
  const { project, job, caseKey } = props;
  const { value, error } = useJudgements(job, caseKey);
  if (!value) return <Refusal error={error} />;
  return (
    <>
      {value.judgements.map((judgement) => (
        <span key={judgement.id}>
          Gate{" "}
          {judgement.asked_base && (
            <>
              against <Commit commit={judgement.asked_base} />
            </>
          )}
          <VerdictLink project={project} judgement={judgement} />
          {judgement.superseded_by && " (replaced by a later run)"}
        </span>
      ))}
    </>
  );
}
