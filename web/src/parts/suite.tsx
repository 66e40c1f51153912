/** Pieces that the views of suites and of their cases share. */
import type { Case, Change, Reply, Stats } from "../api/types";
import * as format from "../lib/format";
import { ITERATION_COSTS, PASSES } from "../lib/labels";
import { type Counts, type Standing, worstFirst } from "../lib/suite";
import { useLoad } from "../state/load";
import { Select } from "./controls";
import { Section } from "./page";
import { type Column, Table } from "./table";
import { Badge, Delta, Term, toneOf } from "./text";

/** In a longer menu, a case is harder to find than by the filter of a list. */
const MOST_CHOICES = 200;

export function CaseName({ name }: { name: string }) {
  return (
    <span class="case-name" title={name}>
      {name}
    </span>
  );
}

interface TallyProps {
  counts: Counts;
  /** The address that shows only these cases, or all of them again. */
  href: (only: Standing | null) => string;
  chosen?: string;
}

/** How many cases have each verdict. */
export function Tally({ counts, href, chosen }: TallyProps) {
  return (
    <span class="row tally">
      {worstFirst(counts).map(([standing, count]) => (
        <a
          key={standing}
          class="verdict-link"
          href={href(standing === chosen ? null : standing)}
          aria-current={standing === chosen ? "true" : undefined}
        >
          <Badge tone={toneOf(standing)}>
            {standing === "regression"
              ? format.plural(count, standing)
              : `${format.number(count)} ${standing === "pass" ? "passed" : standing.replace("_", " ")}`}
          </Badge>
        </a>
      ))}
      {chosen && <a href={href(null)}>Show all</a>}
    </span>
  );
}

interface ChooserProps {
  job: number;
  /** How many cases the job has, if that is known. */
  count?: number;
  benchmark: string;
  onChange: (chosen: Case) => void;
}

export function CaseChooser({ job, count = 0, benchmark, onChange }: ChooserProps) {
  const url = `/jobs/${job}/cases?limit=${MOST_CHOICES}`;
  const page = useLoad<Reply<"listCases">>(count > MOST_CHOICES ? null : url).value;
  const cases = new Map(page?.cases.map((each) => [each.benchmark, each]));
  return cases.size > 1 && !page?.next ? (
    <Select
      label="Case"
      value={benchmark}
      choices={[...cases.keys()]}
      name={(choice) => cases.get(choice)?.name ?? choice}
      onChange={(choice) => onChange(cases.get(choice) as Case)}
    />
  ) : null;
}

function Count({ count }: { count?: number | Change }) {
  if (count === undefined) return null;
  if (typeof count === "number") return <>{format.number(count)}</>;
  return (
    <>
      {format.number(count.head)}
      <p>
        <Delta change={count} />
      </p>
    </>
  );
}

/** The cold iteration beside a warm one, of a case or of a comparison. Nothing for other runs. */
export function Iterations({ stats }: { stats: Stats | Record<string, Change> }) {
  const { iterations } = stats;
  if (iterations === undefined) return null;
  const count = typeof iterations === "number" ? iterations : iterations.head;
  const passes = PASSES.filter(({ prefix }) => `${prefix}instructions` in stats);
  const columns: Column<(typeof passes)[number]>[] = [
    { head: "Iteration", class: "wide", cell: ({ label }) => format.capitalize(label) },
    ...ITERATION_COSTS.map((stat, index) => ({
      head: <Term stat={stat} />,
      class: index < 2 ? "number" : index < 4 ? "number extra" : "number spare",
      cell: ({ prefix }: { prefix: string }) => <Count count={stats[prefix + stat]} />,
    })),
  ];
  const note =
    count > 1
      ? `The first starts with empty caches, and “warm” is the mean of the rest. All other figures are sums over the ${format.number(count)} iterations.`
      : "The case ran once, starting with empty caches.";
  return (
    <Section id="iterations" title="One iteration" note={note}>
      <Table rows={passes} columns={columns} />
    </Section>
  );
}
