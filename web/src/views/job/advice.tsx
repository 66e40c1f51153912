/** What to change, ranked by the misses involved, and what the change is predicted to gain. */
import { useMemo } from "preact/hooks";
import { send } from "../../api/client";
import type { Job, Layout, LayoutAdvice, LayoutOrder, Prediction, Reply } from "../../api/types";
import * as format from "../../lib/format";
import { MAIN_STAT } from "../../lib/labels";
import { pages, withQuery } from "../../lib/urls";
import { ActionButton, Snippet } from "../../parts/controls";
import { Section } from "../../parts/page";
import { Empty, Loaded } from "../../parts/status";
import { type Column, Table } from "../../parts/table";
import { Delta, Name, NamesOf, Sentence, StateBadge, Term } from "../../parts/text";
import { useMay } from "../../state/context";
import { useLoad } from "../../state/load";
import { inCase } from "../../state/router";
import { Downloads } from "./head";
import { Caveats, ORDER_FILES, Orders } from "./orders";
import { rerun } from "./rerun";

const REFRESH_SECONDS = 2;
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
            <a key={id} class="chip quiet" href={pages.function(job.id, id, inCase())}>
              <Name text={name} id={id} /> <span class="note">{format.number(misses)}</span>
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
    cell: ({ job, base, what_if, state, caveats }) => (
      <>
        <a href={pages.job(job, inCase())}>{WHAT_IF[what_if] ?? what_if}</a>{" "}
        {state !== "succeeded" && <StateBadge state={state} />}
        {base === null && <p class="note">No plain run has the same options to set beside it.</p>}
        <Caveats caveats={caveats} />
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
            {figure.base === null ? null : (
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
  files: Files;
  orders: LayoutOrder[];
  mayRun: boolean;
}

/** Whether there are order files, and if not, why. */
type Files = "ready" | "coming" | "need a rerun" | "stripped" | "unknown";

/** The files are those of this job, or of its rerun with edges once that has succeeded. */
function useFiles(layout?: Layout): { files: Files; orders: LayoutOrder[] } {
  const other = layout && layout.edges_job !== layout.job ? layout.edges_job : null;
  const run = useLoad<Reply<"getJob">>(other ? `/jobs/${other}` : null, {
    refresh: ({ finished_at }) => (finished_at ? 0 : REFRESH_SECONDS),
  }).value;
  // A suite's orders are for all its cases, so they are not in the layout of one.
  const isOfCase = !other && layout?.edges_job && !layout.edges && !layout.stripped;
  const theirs = useLoad<Reply<"getLayout">>(
    run?.state === "succeeded" || isOfCase ? `/jobs/${layout?.edges_job}/layout` : null,
  ).value;
  const state = (): Files => {
    if (layout?.stripped || theirs?.stripped) return "stripped";
    if (!other) return layout?.edges_job ? "ready" : "need a rerun";
    if (theirs) return "ready";
    if (!run || run.state === "succeeded") return "unknown";
    return run.finished_at ? "need a rerun" : "coming";
  };
  return { files: state(), orders: (theirs ?? layout)?.orders ?? [] };
}

function Predictions({ job, layout, files, mayRun, reload }: LayoutProps & { reload: () => void }) {
  const predict = (id: number, what_if: string) => () =>
    send<"rerunJob">("POST", `/jobs/${id}/rerun`, { what_if }).then(reload);
  const tools = mayRun && layout.what_if === "none" && (
    <>
      {files === "ready" && layout.edges_job && (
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

function OrderFiles({ job, layout, files, orders, mayRun }: LayoutProps) {
  if (files === "coming")
    return (
      <a href={pages.job(layout.edges_job ?? job.id)}>
        Job {layout.edges_job} is making the order files
      </a>
    );
  if (files === "need a rerun" && mayRun && layout.what_if === "none")
    return (
      <ActionButton label="Rerun to get order files" work={() => rerun(job, { edges: true })} />
    );
  return files === "ready" && orders.some(({ program }) => program) ? (
    <Downloads
      label={job.suite ? "Order files for the suite" : "Order files"}
      route={`/jobs/${layout.edges_job}/layout`}
      formats={ORDER_FILES}
    />
  ) : null;
}

function Ranked(props: LayoutProps) {
  const { job, layout, files } = props;
  const functions = useMemo(() => layout.advice.flatMap((advice) => advice.functions), [layout]);
  const tools = <OrderFiles {...props} />;
  return (
    <Section
      id="advice"
      title="What to change"
      note="The advice that involves the most misses comes first."
      tools={tools}
    >
      <ol class="advice">
        {files === "stripped" && (
          <li id="stripped" class="notice caution">
            This program has no symbol table, so it gets no order files and no predicted order: a
            linker could not be told its functions. Profile it before it is stripped.
          </li>
        )}
        <NamesOf functions={functions}>
          {layout.advice.map((advice, rank) => (
            <AdviceCard key={advice.summary} job={job} advice={advice} first={rank === 0} />
          ))}
        </NamesOf>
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
  const { files, orders } = useFiles(load.value);
  return (
    <Loaded load={load} what="the advice">
      {(layout) => (
        <>
          {layout.advice.length > 0 && <Ranked {...{ job, layout, files, orders, mayRun }} />}
          {layout.edges_job && <Orders job={layout.edges_job} orders={orders} />}
          <Predictions {...{ job, layout, files, orders, mayRun }} reload={load.reload} />
        </>
      )}
    </Loaded>
  );
}
