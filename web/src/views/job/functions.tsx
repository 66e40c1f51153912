/** Every function, to sort, search, and open to its source lines. */
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { FunctionRow, Job, Profile, Stats } from "../../api/types";
import * as format from "../../lib/format";
import { MAIN_STAT, MISS_KINDS } from "../../lib/labels";
import { searchRows, sortRows } from "../../lib/table";
import { pages } from "../../lib/urls";
import { Search } from "../../parts/controls";
import { Section } from "../../parts/page";
import { SourceLine } from "../../parts/source";
import { Empty } from "../../parts/status";
import { type Column, Opener, Table } from "../../parts/table";
import { FunctionName } from "../../parts/text";
import { inCase, setQuery, useChoice, useParameter } from "../../state/router";
import { shareColumn, statColumns } from "./columns";

type Line = NonNullable<FunctionRow["lines"]>[number];

const STATS = [MAIN_STAT, ...MISS_KINDS, "itlb.misses", "l2.misses", "instructions"];
/** A link to a row further down than this finds it by a search, and draws no rows above it. */
const DEEPEST_ROW = 30;

/** The parts and clones of a function share its id. The id alone stands for the first of them. */
function rowKey(row: FunctionRow): string {
  return `${row.id}-${row.offset}`;
}

/** Every statistic, with `main` also as a share of the same in `whole`. */
function costColumns(main: string, whole: Stats): Column<{ stats: Stats }>[] {
  const share = shareColumn((row: { stats: Stats }) => row.stats[main] ?? 0, whole[main] ?? 0);
  return statColumns(STATS.includes(main) ? STATS : [...STATS, main], main).flatMap((column) =>
    column.name === main ? [column, share] : column,
  );
}

export function Lines({ row, main, page }: { row: FunctionRow; main: string; page?: string }) {
  const columns: Column<Line>[] = [
    {
      head: "Source line",
      class: "wide",
      cell: (line) => (
        <code>{line.file ? <SourceLine module={row.module} {...line} /> : "other lines"}</code>
      ),
    },
    ...costColumns(main, row.stats),
  ];
  return (
    <>
      <p class="facts">
        {page && <a href={page}>Open its page: callers, callees, evictions and trend</a>}
        {row.symbol && (
          <code class="clip" title={row.symbol}>
            {row.symbol}
          </code>
        )}
        <span>
          {row.module}+{row.offset}
        </span>
        <span>{format.plural(row.size, "byte")}</span>
        {row.file && <span>{row.file}</span>}
      </p>
      {row.lines?.some(({ file }) => file) ? (
        <Table
          rows={sortRows(row.lines, (line) => line.stats[main] ?? 0, false)}
          columns={columns}
          page={12}
        />
      ) : (
        <p class="note">
          No source lines. They are kept for the hottest functions that were built with{" "}
          <code>-g</code>.
        </p>
      )}
    </>
  );
}

function nameColumn(open?: FunctionRow): Column<FunctionRow> {
  return {
    name: "name",
    head: "Function",
    class: "wide",
    cell: (row) => (
      <Opener
        open={row === open}
        toggle={() => setQuery({ function: row === open ? null : rowKey(row) })}
      >
        <FunctionName row={row} />
      </Opener>
    ),
  };
}

export function FunctionsTab({
  job,
  profile: { functions, stats },
}: {
  job: Job;
  profile: Profile;
}) {
  const query = useParameter("q");
  const key = useParameter("function");
  const sort = useChoice("sort", [...STATS, "name"]);
  const reversed = useParameter("reversed") !== "";
  const sorted = useMemo(
    () =>
      sortRows(
        functions,
        (row) => (sort === "name" ? row.name.toLowerCase() : (row.stats[sort] ?? 0)),
        reversed,
      ),
    [functions, sort, reversed],
  );
  const rows = useMemo(() => searchRows(sorted, query), [sorted, query]);
  const place = key ? rows.findIndex((row) => row.id === key || rowKey(row) === key) : -1;
  const open = rows[place];
  // Only the row that was open on arrival: one that the reader opens later is already in view.
  const [linked] = useState(place > DEEPEST_ROW && !query ? open?.name : undefined);
  useEffect(() => {
    if (linked) setQuery({ q: linked });
  }, [linked]);
  const arrived = useRef(!open);
  useEffect(() => {
    if (arrived.current || (linked && !query)) return;
    arrived.current = true;
    document.querySelector("#functions tr.marked")?.scrollIntoView();
  }, [linked, query]);

  const main = sort === "name" ? MAIN_STAT : sort;
  const sorting = {
    name: sort,
    descending: (sort === "name") === reversed,
    choose: (name: string) =>
      setQuery({ sort: name, reversed: name === sort && !reversed ? 1 : null, function: null }),
  };
  return (
    <Section
      id="functions"
      title={format.plural(rows.length, "function")}
      note="Each counts its own instructions, with what was inlined into it."
      tools={<Search name="q" label="Search names and files" />}
    >
      {rows.length ? (
        <Table
          rows={rows}
          columns={[nameColumn(open), ...costColumns(main, stats)]}
          sorting={sorting}
          reach={query || !linked ? place : 0}
          detail={(row) =>
            row === open && (
              <Lines row={row} main={main} page={pages.function(job.id, row.id, inCase())} />
            )
          }
        />
      ) : (
        <Empty title="No function matches" />
      )}
    </Section>
  );
}
