/** Columns that the tables of a profile share. */
import type { Stats } from "../../api/types";
import * as format from "../../lib/format";
import { MAIN_STAT } from "../../lib/labels";
import { Bar, type Column } from "../../parts/table";
import { Term } from "../../parts/text";

/** A phone shows only `main`, and a tablet the instructions too. */
export function statColumns(stats: string[], main = MAIN_STAT): Column<{ stats: Stats }>[] {
  return stats.map((stat) => ({
    name: stat,
    head: <Term stat={stat} />,
    class: stat === main ? "number" : `number soft ${stat === "instructions" ? "extra" : "spare"}`,
    cell: (row) => format.number(row.stats[stat] ?? 0),
  }));
}

export function shareColumn<T>(part: (row: T) => number, whole: number): Column<T> {
  return {
    head: "Share",
    class: "number note share",
    cell: (row) => (
      <>
        {format.share(part(row), whole)}
        <Bar part={part(row)} whole={whole} />
      </>
    ),
  };
}
