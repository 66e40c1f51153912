/** The gate's stored verdict, as a badge, as a link to its page, and as a card. */
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { send } from "../api/client";
import type { Acceptance, BriefJudgement, Impact, Reply, Verdict } from "../api/types";
import * as format from "../lib/format";
import { pages, projectApi } from "../lib/urls";
import { useCaller, useMay } from "../state/context";
import { useAction, useLoad } from "../state/load";
import { ActionButton, Form, Input } from "./controls";
import { Badge, Commit, Sentence, Sentences, StateBadge, toneOf, When } from "./text";

interface Outcome {
  verdict: Verdict;
  acceptance?: Acceptance | null;
}

function VerdictBadges({ verdict, acceptance }: Outcome) {
  return (
    <>
      <StateBadge state={verdict} />
      {acceptance && toneOf(verdict) !== "bad" && <Badge tone="quiet">Accepted</Badge>}
    </>
  );
}

interface LinkProps {
  project: string;
  judgement: Outcome & { id: number };
}

export function VerdictLink({ project, judgement }: LinkProps) {
  return (
    <a
      class="verdict-link"
      href={pages.judgement(project, judgement.id)}
      title="Open the gate’s judgement"
    >
      <VerdictBadges verdict={judgement.verdict} acceptance={judgement.acceptance} />
    </a>
  );
}

/** How much a change matters, and the warning about a large rise in instructions. */
export function ImpactCard({ impact }: { impact: Impact | null }) {
  return (
    impact && (
      <div id="impact" class={`notice verdict ${impact.warning ? "caution" : "quiet"}`}>
        <p>
          <Sentence text={impact.summary} />
        </p>
        {impact.warning && (
          <p>
            <strong>Warning:</strong> <Sentence text={impact.warning} />
          </p>
        )}
      </div>
    )
  );
}

interface ChangeProps {
  project: string;
  /** The judgement's. */
  id: number;
  done: () => void;
}

/** An acceptance covers every broken rule, and the card's title is about one at most. */
function BrokenRules({ project, id }: Omit<ChangeProps, "done">) {
  const { value } = useLoad<Reply<"getJudgement">>(projectApi(project, `/judgements/${id}`));
  const broken = value?.checks.filter(({ outcome }) => outcome === "broken") ?? [];
  return broken.length > 1 ? (
    <div id="broken-rules">
      <p>This accepts the breach of each of these rules:</p>
      <Sentences
        texts={broken.map(({ description, base, head }) => {
          const from = base === null ? "" : `${format.number(base)} → `;
          return `${description} (${from}${format.number(head)})`;
        })}
      />
    </div>
  ) : null;
}

function AcceptForm({ project, id, done }: ChangeProps) {
  const [reason, setReason] = useState("");
  const [by, setBy] = useState("");
  const action = useAction();
  const acceptance = { judgement: id, reason, by: by.trim() || undefined };
  const accept = () =>
    send<"accept">("POST", projectApi(project, "/acceptances"), acceptance).then(done);
  return (
    <Form class="fields accept" action={action} submit={accept}>
      <Input
        label="Why is it worth it?"
        name="reason"
        value={reason}
        onInput={setReason}
        required
      />
      <Input
        label="Accepted by"
        name="by"
        value={by}
        onInput={setBy}
        placeholder={useCaller()?.name}
      />
      <button type="submit" class="primary" disabled={action.busy}>
        Accept
      </button>
    </Form>
  );
}

/** An acceptance that was given on another judgement is revoked there, where its effect shows. */
function Accepted({ project, id, done, acceptance }: ChangeProps & { acceptance: Acceptance }) {
  const mayRevoke = useMay("submit", project);
  const origin = acceptance.judgement ?? id;
  const url = projectApi(project, `/acceptances/${acceptance.id}`);
  const revoke = () => send<"revokeAcceptance">("DELETE", url).then(done);
  return (
    <div class="row acceptance">
      <p>
        Accepted by {acceptance.by} <When time={acceptance.created_at} />: {acceptance.reason}
      </p>
      {origin === id ? (
        mayRevoke && <ActionButton label="Revoke" work={revoke} />
      ) : (
        <a href={pages.judgement(project, origin)}>
          See the acceptance at <Commit commit={acceptance.commit} />
        </a>
      )}
    </div>
  );
}

interface CardProps {
  project: string;
  judgement: Pick<BriefJudgement, "id" | "verdict" | "acceptance" | "superseded_by">;
  /** One of the API's sentences. */
  title?: string | null;
  reload: () => void;
  children: ComponentChildren;
}

export function VerdictCard({ project, judgement, title, reload, children }: CardProps) {
  const { id, verdict, acceptance, superseded_by } = judgement;
  const [accepting, setAccepting] = useState(false);
  const acceptable = useMay("submit", project) && verdict === "regression" && !superseded_by;
  const done = () => {
    setAccepting(false);
    reload();
  };
  return (
    <div id="verdict" class={`notice verdict ${superseded_by ? "quiet" : toneOf(verdict)}`}>
      <div class="row">
        <VerdictBadges verdict={verdict} acceptance={acceptance} />
        {title && (
          <h2>
            <Sentence text={title} />
          </h2>
        )}
        {acceptable && (
          <button type="button" aria-expanded={accepting} onClick={() => setAccepting(!accepting)}>
            Accept…
          </button>
        )}
      </div>
      {children}
      {acceptance && <Accepted {...{ project, id, done, acceptance }} />}
      {acceptable && accepting && (
        <>
          <BrokenRules project={project} id={id} />
          <AcceptForm {...{ project, id, done }} />
        </>
      )}
    </div>
  );
}
