/** Who evicts whom: a matrix of functions, which opens to the call paths of a pair. */
import { LEVEL_NAMES, LEVELS } from "../../api/choices";
import type { Evictions, FunctionPair, Job, Profile } from "../../api/types";
import { evictionMatrix, type PairPath, pairKey, pathsOfPair } from "../../lib/evictions";
import * as format from "../../lib/format";
import { pages } from "../../lib/urls";
import { CallPaths, NoPaths, PairName } from "../../parts/call-paths";
import { Segments } from "../../parts/controls";
import { Section } from "../../parts/page";
import { Empty } from "../../parts/status";
import { type Column, Table } from "../../parts/table";
import { Name } from "../../parts/text";
import { useDescription } from "../../state/context";
import { useLevel } from "../../state/measure";
import { inCase, setQuery, useParameter } from "../../state/router";
import { shareColumn } from "./columns";
import { NoContexts } from "./flame";

const MATRIX_SIZE = 10;
const HEAT_STEPS = 5;
const LISTED_PATHS = 4;

interface PairProps {
  evictions: Evictions;
  chosen: FunctionPair;
}

interface TabProps {
  job: Job;
  profile: Profile;
}

export function LevelChoice() {
  return (
    <Segments
      label="Level"
      value={useLevel()}
      choices={LEVELS}
      name={(level) => LEVEL_NAMES[level]}
      onChange={(level) => setQuery({ level, pair: null })}
    />
  );
}

function Matrix({ evictions, chosen }: PairProps) {
  const { incoming, evicted, cells, heaviest } = evictionMatrix(evictions.by_function, MATRIX_SIZE);
  const cell = (pair?: FunctionPair) => {
    if (!pair) return null;
    const label = `${pair.incoming} evicts ${pair.evicted}: ${format.number(pair.count)}`;
    return (
      <button
        type="button"
        class={`plain heat-${Math.ceil(HEAT_STEPS * Math.sqrt(pair.count / heaviest))}`}
        title={label}
        aria-label={label}
        aria-pressed={pair === chosen}
        onClick={() => setQuery({ pair: pairKey(pair) })}
      >
        {format.compact(pair.count)}
      </button>
    );
  };
  return (
    <div class="card padded matrix">
      <table>
        <tr>
          <td class="note">Rows evict columns</td>
          {evicted.map(({ id, name }) => (
            <th key={id} scope="col">
              <Name text={name} id={id} />
            </th>
          ))}
        </tr>
        {incoming.map(({ id, name }) => (
          <tr key={id}>
            <th scope="row">
              <Name text={name} id={id} />
            </th>
            {evicted.map((column) => (
              <td key={column.id}>
                {cell(cells.get(pairKey({ incoming_id: id, evicted_id: column.id })))}
              </td>
            ))}
          </tr>
        ))}
      </table>
    </div>
  );
}

export function PairPaths({ pair, paths }: { pair: FunctionPair; paths: PairPath[] }) {
  if (!paths.length) return <NoPaths />;
  return paths.slice(0, LISTED_PATHS).map((path, index) => (
    <details class="pair-path" open={index === 0}>
      <summary>
        {format.number(path.count)} ({format.share(path.count, pair.count)}) by{" "}
        {index ? "another" : "this"} pair of call paths
        {path.truncated && ", whose outer frames were cut"}
      </summary>
      <CallPaths {...path} />
    </details>
  ));
}

function ChosenPair({ evictions, chosen, job, profile }: PairProps & TabProps) {
  const link = (name: string, id: string) => (
    <a href={pages.function(job.id, id, inCase())}>
      <Name text={name} id={id} />
    </a>
  );
  return (
    <div id="pair" class="card padded chosen-pair" key={pairKey(chosen)}>
      <h3>
        {link(chosen.incoming, chosen.incoming_id)} <span class="note">evicts</span>{" "}
        {link(chosen.evicted, chosen.evicted_id)}
      </h3>
      <p class="note">
        {format.plural(chosen.count, "time")}, {format.share(chosen.count, evictions.total)} of all
        evictions
      </p>
      <PairPaths pair={chosen} paths={pathsOfPair(chosen, evictions, profile.functions)} />
    </div>
  );
}

function PairTable({ evictions, chosen }: PairProps) {
  const choose = (pair: FunctionPair) => {
    setQuery({ pair: pairKey(pair) });
    document.getElementById("pair")?.scrollIntoView({ block: "center" });
  };
  const columns: Column<FunctionPair>[] = [
    {
      head: "Pair",
      class: "wide",
      cell: (pair) => (
        <button type="button" class="plain" onClick={() => choose(pair)}>
          <PairName {...pair} />
        </button>
      ),
    },
    { head: "Evictions", class: "number", cell: ({ count }) => format.number(count) },
    shareColumn(({ count }) => count, evictions.total),
  ];
  return (
    <Table
      rows={evictions.by_function}
      columns={columns}
      page={15}
      marked={(pair) => pair === chosen}
    />
  );
}

export function EvictionsTab({ job, profile }: TabProps) {
  const level = useLevel();
  const key = useParameter("pair");
  const evictions = profile.evictions[level];
  const chosen =
    evictions.by_function.find((pair) => pairKey(pair) === key) ?? evictions.by_function[0];
  const note = `${useDescription(`${level}.evictions`)}. Choose a cell for its call paths.`;
  const none = profile.contexts.nodes.length ? (
    <Empty title={`No ${LEVEL_NAMES[level]} eviction is listed`} />
  ) : (
    <NoContexts />
  );
  return (
    <>
      <Section
        title={format.plural(evictions.total, "eviction")}
        note={note}
        tools={<LevelChoice />}
      >
        {chosen ? (
          <div class="columns evictions">
            <Matrix evictions={evictions} chosen={chosen} />
            <ChosenPair {...{ job, profile, evictions, chosen }} />
          </div>
        ) : (
          none
        )}
      </Section>
      {chosen && (
        <Section id="pairs" title="The heaviest pairs">
          <PairTable evictions={evictions} chosen={chosen} />
        </Section>
      )}
    </>
  );
}
