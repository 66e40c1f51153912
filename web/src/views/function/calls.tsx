/** A function's callers and callees. */
import { useMemo } from "preact/hooks";
import type { Job, Profile } from "../../api/types";
import { type Call, callsOf } from "../../lib/calls";
import * as format from "../../lib/format";
import { pages } from "../../lib/urls";
import { Section } from "../../parts/page";
import { SourceLines } from "../../parts/source";
import { Empty } from "../../parts/status";
import { type Column, Table } from "../../parts/table";
import { Name, Term } from "../../parts/text";
import { inCase, useParameter } from "../../state/router";
import { NoContexts } from "../job/flame";

interface CallsProps {
  job: Job;
  profile: Profile;
  id: string;
  cost: string;
}

export function CallsSections({ job, profile, id, cost }: CallsProps) {
  const { callers, callees, total, folded } = useMemo(
    () => callsOf(profile, id, cost),
    [profile, id, cost],
  );
  const kept = inCase({ cost: useParameter("cost") });
  if (!profile.contexts.nodes.length) return <NoContexts />;
  const columns = (head: string): Column<Call>[] => [
    {
      head,
      class: "wide",
      cell: (call) => (
        <>
          {call.id ? (
            <a href={pages.function(job.id, call.id, kept)}>
              <Name text={call.frame.function} id={call.id} />
            </a>
          ) : (
            <Name text={call.frame.function} />
          )}
          {call.sites.some(({ file }) => file) && (
            <p class="note">
              at <SourceLines places={call.sites} />
            </p>
          )}
        </>
      ),
    },
    { head: <Term stat={cost} />, class: "number", cell: ({ value }) => format.number(value) },
    { head: "Share", class: "number note extra", cell: ({ value }) => format.share(value, total) },
  ];
  const anyFolded = profile.contexts.nodes.some((node) => node.folded);
  const light = anyFolded ? "The lightest calls of this profile were not kept." : undefined;
  return (
    <div class="columns uneven">
      <Section
        id="callers"
        title="Callers"
        note={`With all that it calls, it counts ${format.number(total)} on the paths that were kept.`}
      >
        {callers.length ? (
          <Table rows={callers} columns={columns("Caller")} page={8} />
        ) : (
          <Empty title="No caller is listed">{light}</Empty>
        )}
      </Section>
      <Section
        id="callees"
        title="Callees"
        note={`Each with all that it calls.${folded ? ` Another ${format.number(folded)} are in callees too light to list.` : ""}`}
      >
        {callees.length ? (
          <Table rows={callees} columns={columns("Callee")} page={8} />
        ) : (
          <Empty title="No callee is listed">{light}</Empty>
        )}
      </Section>
    </div>
  );
}
