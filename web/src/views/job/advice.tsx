/** What to change, ranked by the misses involved, and what the change is predicted to gain. */
import { send } from "../../api/client";
import type { Job, Layout, LayoutAdvice, Prediction, Reply } from "../../api/types";
import * as format from "../../lib/format";
import { MAIN_STAT } from "../../lib/labels";
import { pages, withQuery } from "../../lib/urls";
import { ActionButton, Snippet } from "../../parts/controls";
import { Section } from "../../parts/page";
import { Empty, Loaded } from "../../parts/status";
import { type Column, Table } from "../../parts/table";
import { Delta, Name, Sentence, StateBadge, Term } from "../../parts/text";
import { useMay } from "../../state/context";
import { useLoad } from "../../state/load";
import { inCase } from "../../state/router";
import { Downloads, rerun } from "./head";

const REFRESH_SECONDS = 2;
const FILES = {
  lld: "A function order for lld",
  gold: "A section order for gold",
  "lld-call-graph": "A call graph for lld",
  bolt: "A profile for BOLT",
};
const WHAT_IF: Record<string, string> = {
  order: "The proposed order",
  huge_pages: "Code on huge pages",
  both: "The order, on huge pages",
};

/** The first piece of advice, for the top of the overview. */
export function TopAdvice({ job }: { job: Job }) {
  const top = useLoad<Reply<"getLayout">>(withQuery(`/jobs/${job.id}/layout`, inCase())).value
    ?.advice[0];
  if (!top) return null;
  return (
    <div class="notice quiet top-advice">
      <p>
        <Sentence text={top.summary} />
      </p>
      {top.steps.length > 0 && (
        <a class="button" href={pages.job(job.id, inCase({ tab: "advice" }))}>
          What to change
        </a>
      )}
    </div>
  );
}

function AdviceCard({ job, advice, first }: { job: Job; advice: LayoutAdvice; first: boolean }) {
  return (
    <li class="card padded">
      {advice.misses > 0 && (
        <p class="involved">
          <strong class="value">{format.number(advice.misses)}</strong>
          <span class="note">misses involved</span>
        </p>
      )}
      <div>
        <p class="summary">
          <Sentence text={advice.summary} />
        </p>
        <p class="row">
          {advice.functions.map(({ id, name, misses }) => (
            <a
              key={id}
              class="chip quiet"
              href={pages.job(job.id, inCase({ tab: "functions", function: id }))}
            >
              <Name text={name} /> <span class="note">{format.number(misses)}</span>
            </a>
          ))}
        </p>
        {advice.steps.length > 0 && (
          <details open={first}>
            <summary>How</summary>
            {advice.steps.map(({ text, flags }) => (
              <div key={text} class="step">
                <p>
                  <Sentence text={text} />
                </p>
                {flags && <Snippet text={flags} />}
              </div>
            ))}
          </details>
        )}
      </div>
    </li>
  );
}

const PREDICTION_COLUMNS: Column<Prediction>[] = [
  {
    head: "With",
    class: "wide",
    cell: ({ job, what_if, state }) => (
      <>
        <a href={pages.job(job, inCase())}>{WHAT_IF[what_if] ?? what_if}</a>{" "}
        {state !== "succeeded" && <StateBadge state={state} />}
      </>
    ),
  },
  ...[MAIN_STAT, "itlb.misses"].map((stat) => ({
    head: <Term stat={stat} />,
    class: "number",
    cell: ({ stats }: Prediction) => {
      const figure = stats?.[stat];
      return (
        figure && (
          <>
            {format.number(figure.predicted)}{" "}
            {figure.base !== null && (
              <Delta change={format.changeBetween(figure.base, figure.predicted)} />
            )}
          </>
        )
      );
    },
  })),
];

interface LayoutProps {
  job: Job;
  layout: Layout;
  mayRun: boolean;
}

function Predictions({ job, layout, mayRun, reload }: LayoutProps & { reload: () => void }) {
  const predict = (id: number, what_if: string) => () =>
    send<"rerunJob">("POST", `/jobs/${id}/rerun`, { what_if }).then(reload);
  const tools = mayRun && layout.what_if === "none" && (
    <>
      {layout.edges_job && (
        <ActionButton label="Predict the order" work={predict(layout.edges_job, "order")} />
      )}
      <ActionButton label="Predict huge pages" work={predict(job.id, "huge_pages")} />
    </>
  );
  return (
    <Section
      id="predictions"
      title="What if"
      note="The same upload, run again as if its code had moved."
      tools={tools}
    >
      {layout.predictions.length ? (
        <Table rows={layout.predictions} columns={PREDICTION_COLUMNS} />
      ) : (
        <Empty title="Nothing has been predicted yet" />
      )}
    </Section>
  );
}

function Ranked({ job, layout, mayRun }: LayoutProps) {
  const tools = layout.edges_job ? (
    <Downloads
      label={job.suite ? "Order files for the suite" : "Order files"}
      route={`/jobs/${layout.edges_job}/layout`}
      formats={FILES}
    />
  ) : (
    mayRun && (
      <ActionButton label="Rerun to get order files" work={() => rerun(job, { edges: true })} />
    )
  );
  return (
    <Section
      id="advice"
      title="What to change"
      note="The advice that involves the most misses comes first."
      tools={tools}
    >
      <ol class="advice">
        {layout.advice.map((advice, rank) => (
          <AdviceCard key={advice.summary} job={job} advice={advice} first={rank === 0} />
        ))}
      </ol>
    </Section>
  );
}

export function AdviceTab({ job }: { job: Job }) {
  const waiting = ({ state }: Prediction) => state === "queued" || state === "running";
  const load = useLoad<Reply<"getLayout">>(withQuery(`/jobs/${job.id}/layout`, inCase()), {
    refresh: ({ predictions }) => (predictions.some(waiting) ? REFRESH_SECONDS : 0),
  });
  const mayRun = useMay("submit", job.project) && !job.upload.expired;
  return (
    <Loaded load={load} what="the advice">
      {(layout) => (
        <>
          {layout.advice.length > 0 && <Ranked {...{ job, layout, mayRun }} />}
          <Predictions {...{ job, layout, mayRun }} reload={load.reload} />
        </>
      )}
    </Loaded>
  );
}
