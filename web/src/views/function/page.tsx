/** One function of a job: what it costs and where, who calls it, whom it evicts, and its trend. */
import { useMemo } from "preact/hooks";
import { LEVEL_NAMES } from "../../api/choices";
import type { FunctionRow, Job, Profile, Reply, Stats } from "../../api/types";
import { pairKey, pathsOfPair } from "../../lib/evictions";
import * as format from "../../lib/format";
import { COSTS, statLabel } from "../../lib/labels";
import { pages, withQuery } from "../../lib/urls";
import { PairName } from "../../parts/call-paths";
import { Select } from "../../parts/controls";
import { FunctionFigures } from "../../parts/figures";
import { PageHead, Section, useTitle } from "../../parts/page";
import { LinkedCommit, SourceLine, SourceOf } from "../../parts/source";
import { Empty, Loaded } from "../../parts/status";
import { type Column, Opener, Table } from "../../parts/table";
import { useNames } from "../../state/context";
import { useLoad } from "../../state/load";
import { useCost, useLevel } from "../../state/measure";
import { inCase, setQuery, useParameter } from "../../state/router";
import { shareColumn } from "../job/columns";
import { LevelChoice, PairPaths } from "../job/evictions";
import { Lines } from "../job/functions";
import { historyOf } from "../job/head";
import { ProfileOf } from "../job/profile";
import { CallsSections } from "./calls";
import { FunctionTrend } from "./trend";

interface FunctionProps {
  job: Job;
  profile: Profile;
  id: string;
}

function sumStats(parts: FunctionRow[]): Stats {
  const sum: Stats = {};
  for (const { stats } of parts)
    for (const [name, count] of Object.entries(stats)) sum[name] = (sum[name] ?? 0) + count;
  return sum;
}

function Pairs({ job, profile, id }: FunctionProps) {
  const level = useLevel();
  const key = useParameter("pair");
  const evictions = profile.evictions[level];
  const pairs = evictions.by_function.filter(
    (pair) => pair.incoming_id === id || pair.evicted_id === id,
  );
  const place = pairs.findIndex((pair) => pairKey(pair) === key);
  const open = pairs[place];
  const columns: Column<(typeof pairs)[number]>[] = [
    {
      head: "Pair",
      class: "wide",
      cell: (pair) => (
        <Opener
          open={pair === open}
          toggle={() => setQuery({ pair: pair === open ? null : pairKey(pair) })}
        >
          <PairName {...pair} />
        </Opener>
      ),
    },
    { head: "Evictions", class: "number", cell: ({ count }) => format.number(count) },
    shareColumn(({ count }) => count, evictions.total),
  ];
  const detail = (pair: (typeof pairs)[number]) => {
    if (pair !== open) return null;
    const [other, name] =
      pair.incoming_id === id ? [pair.evicted_id, pair.evicted] : [pair.incoming_id, pair.incoming];
    return (
      <>
        <PairPaths pair={pair} paths={pathsOfPair(pair, evictions, profile.functions)} />
        {other !== id && (
          <p>
            <a href={pages.function(job.id, other, inCase())} title={name}>
              Open the other function
            </a>
          </p>
        )}
      </>
    );
  };
  return (
    <Section
      id="pairs"
      title="Evictions"
      note="Those of the profile’s heaviest pairs that it is part of."
      tools={<LevelChoice />}
    >
      {pairs.length ? (
        <Table rows={pairs} columns={columns} page={8} reach={place} detail={detail} />
      ) : (
        <Empty title={`It is in no listed ${LEVEL_NAMES[level]} pair`} />
      )}
    </Section>
  );
}

function Found({ job, profile, id, parts }: FunctionProps & { parts: FunctionRow[] }) {
  const first = parts.find(({ symbol }) => !symbol?.includes(".cold")) ?? (parts[0] as FunctionRow);
  const names = useNames();
  const title = names.readable(first.name);
  const cost = useCost();
  const caseName = useParameter("case");
  const stats = useMemo(() => sumStats(parts), [parts]);
  const trail = (
    <>
      <a href={pages.project(job.project)}>{job.project}</a>
      <a href={historyOf(job)}>{job.benchmark}</a>
      <a href={pages.job(job.id)}>Job {job.id}</a>
      {caseName && <a href={pages.job(job.id, inCase())}>{caseName}</a>}
      <a href={pages.job(job.id, inCase({ tab: "functions", function: id }))}>Functions</a>
    </>
  );
  const actions = (
    <Select
      label="Show"
      value={cost}
      choices={COSTS}
      name={statLabel}
      onChange={(chosen) => setQuery({ cost: chosen })}
    />
  );
  return (
    <>
      <PageHead title={title} trail={trail} actions={actions}>
        {first.file && (
          <span>
            <SourceLine {...first} />
          </span>
        )}
        <span>{first.module === "main" ? "In the program" : `In ${first.module}`}</span>
        <span>
          {format.plural(
            parts.reduce((sum, { size }) => sum + size, 0),
            "byte",
          )}
          {parts.length > 1 && ` in ${parts.length} parts`}
        </span>
        {job.commit && (
          <span>
            <LinkedCommit commit={job.commit} message={job.message} />
          </span>
        )}
        {job.suite && !caseName && <span>The sum of all cases</span>}
      </PageHead>
      {title !== first.name && (
        <details id="full-name">
          <summary class="note">The full name</summary>
          <code>{first.name}</code>
        </details>
      )}
      <FunctionFigures stats={stats} whole={profile.stats} />
      <Section
        id="lines"
        title="Source lines"
        note="Its own instructions, with what was inlined into it."
      >
        <div class="detail">
          {parts.map((part) => (
            <Lines key={part.offset} row={part} main={cost} />
          ))}
        </div>
      </Section>
      <CallsSections {...{ job, profile, id, cost }} />
      {job.options.cct !== 0 && <Pairs {...{ job, profile, id }} />}
      <FunctionTrend {...{ job, id, cost }} />
    </>
  );
}

function InProfile({ job, profile, id }: FunctionProps) {
  const parts = useMemo(() => profile.functions.filter((row) => row.id === id), [profile, id]);
  if (parts.length) return <Found {...{ job, profile, id, parts }} />;
  return (
    <Empty title={`Job ${job.id} lists no such function`}>
      It did not run there, was inlined, or counted too little to be listed.{" "}
      <a href={pages.job(job.id, inCase({ tab: "functions" }))}>See its functions</a>
    </Empty>
  );
}

export function FunctionPage() {
  useTitle("Function");
  const [number, id] = [Number(useParameter("job")), useParameter("id")];
  const asked = number > 0 && id;
  const job = useLoad<Reply<"getJob">>(asked ? `/jobs/${number}` : null);
  const profile = useLoad<Reply<"getProfile">>(
    asked ? withQuery(`/jobs/${number}/profile`, inCase()) : null,
  );
  if (!asked)
    return (
      <Empty title="No function is chosen">
        Open one from the functions of <a href={pages.queue()}>a job</a>.
      </Empty>
    );
  return (
    <Loaded load={job} what="the job">
      {(value) => (
        <SourceOf project={value.project} commit={value.commit}>
          <ProfileOf load={profile}>
            {(loaded) => <InProfile key={id} job={value} profile={loaded} id={id} />}
          </ProfileOf>
        </SourceOf>
      )}
    </Loaded>
  );
}
