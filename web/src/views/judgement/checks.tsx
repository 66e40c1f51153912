/** Each rule that the gate applied, with the figures that it saw. */
import type { Check } from "../../api/types";
import * as format from "../../lib/format";
import { comparedJobs } from "../../lib/judgement";
import { pages } from "../../lib/urls";
import { Section } from "../../parts/page";
import { type Column, Table } from "../../parts/table";
import { Badge, Delta, Sentence, type Tone } from "../../parts/text";

const TONES: Record<Check["outcome"], Tone> = {
  pass: "good",
  broken: "bad",
  accepted: "quiet",
  unstable: "quiet",
  skipped: "quiet",
};

function Against({ check, caseKey }: { check: Check; caseKey?: string }) {
  const jobs = comparedJobs(check);
  return jobs ? <a href={pages.compare(...jobs, check.rule.stat, caseKey)}>job {jobs[0]}</a> : null;
}

const columns = (caseKey?: string): Column<Check>[] => [
  {
    head: "Outcome",
    cell: ({ outcome }) => <Badge tone={TONES[outcome]}>{format.capitalize(outcome)}</Badge>,
  },
  { head: "Rule", class: "wide", cell: ({ description }) => <Sentence text={description} /> },
  { head: "Against", class: "number", cell: (check) => <Against {...{ check, caseKey }} /> },
  { head: "Base", class: "number soft", cell: ({ base }) => base !== null && format.number(base) },
  { head: "Head", class: "number", cell: ({ head }) => format.number(head) },
  {
    head: "Change",
    class: "number",
    cell: ({ base, head, change, percent }) =>
      base !== null && change !== null && <Delta change={{ base, head, change, percent }} />,
  },
];

export function Checks({ checks, caseKey }: { checks: Check[]; caseKey?: string }) {
  return checks.length ? (
    <Section id="checks" title="Checks" note="Each rule that applies to this benchmark.">
      <Table rows={checks} columns={columns(caseKey)} />
    </Section>
  ) : null;
}
