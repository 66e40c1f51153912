/** The one table. It draws a page of rows at a time, however many there are. */
import { type ComponentChildren, Fragment } from "preact";
import * as format from "../lib/format";
import { useKept } from "../state/scroll";

export interface Column<T> {
  /** With `sorting`, a column that has a name can be sorted by. */
  name?: string;
  head: ComponentChildren;
  /**
   * "number" is aligned right, and "wide" takes the width that is left. "extra" hides on a phone,
   * and "spare" on a tablet too.
   */
  class?: string;
  cell: (row: T) => ComponentChildren;
}

interface Sorting {
  name: string;
  descending: boolean;
  choose: (name: string) => void;
}

interface TableProps<T> {
  rows: T[];
  columns: Column<T>[];
  page?: number;
  /** The index of a row that must be drawn, even past the first page. */
  reach?: number;
  /** What keeps a row's state and focus with it when rows come and go. */
  identify?: (row: T) => string | number;
  sorting?: Sorting;
  marked?: (row: T) => boolean;
  /** What to show under a row, if anything. */
  detail?: (row: T) => ComponentChildren;
}

function Heading<T>({ column, sorting }: { column: Column<T>; sorting?: Sorting }) {
  const { name, head } = column;
  const order = sorting?.descending ? "descending" : "ascending";
  return (
    <th class={column.class} aria-sort={name && name === sorting?.name ? order : undefined}>
      {name && sorting ? (
        <button type="button" class="plain" onClick={() => sorting.choose(name)}>
          {head}
        </button>
      ) : (
        head
      )}
    </th>
  );
}

export function Table<T>(props: TableProps<T>) {
  const { rows, columns, page = 50, reach = 0, identify, sorting, marked, detail } = props;
  const [wanted, setWanted] = useKept(`${columns.length} by ${rows.length}`, page);
  const shown = Math.max(wanted, reach + 1);
  const draw = (row: T) => {
    const under = detail?.(row);
    return (
      <Fragment key={identify?.(row)}>
        <tr class={under || marked?.(row) ? "marked" : undefined}>
          {columns.map((column) => (
            <td class={column.class}>{column.cell(row)}</td>
          ))}
        </tr>
        {under && (
          <tr class="detail">
            <td colSpan={columns.length}>{under}</td>
          </tr>
        )}
      </Fragment>
    );
  };
  return (
    <div class="card table">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <Heading key={column.name} column={column} sorting={sorting} />
            ))}
          </tr>
        </thead>
        <tbody>{rows.slice(0, shown).map(draw)}</tbody>
      </table>
      {rows.length > shown && (
        <button type="button" class="plain more" onClick={() => setWanted(2 * shown + page)}>
          Show more ({format.number(shown)} of {format.number(rows.length)})
        </button>
      )}
    </div>
  );
}

/** The first cell of a row that opens. */
export function Opener(props: { open: boolean; toggle: () => void; children: ComponentChildren }) {
  return (
    <button type="button" class="plain opener" aria-expanded={props.open} onClick={props.toggle}>
      {props.children}
    </button>
  );
}

/** A bar as long as `part` is of `whole`. */
export function Bar({ part, whole, tone = "" }: { part: number; whole: number; tone?: string }) {
  const width = whole ? Math.min(100, (100 * Math.abs(part)) / whole) : 0;
  return (
    <span class={`bar ${tone}`} aria-hidden="true">
      <span style={{ width: `${width}%` }} />
    </span>
  );
}
