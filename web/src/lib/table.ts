/** Searching and sorting the rows of a table. */

export interface Named {
  name: string;
  module: string;
  file: string | null;
}

/** The rows whose text holds each word of `query`, in any letter case. */
export function searchBy<T>(rows: T[], query: string, textOf: (row: T) => string): T[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length) return rows;
  return rows.filter((row) => {
    const text = textOf(row).toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

/** Searches functions by name, module and file. */
export function searchRows<T extends Named>(rows: T[], query: string): T[] {
  return searchBy(rows, query, (row) => `${row.name} ${row.module} ${row.file ?? ""}`);
}

/** Numbers from the largest, names from A, or the other way round. Ties keep their order. */
export function sortRows<T>(rows: T[], key: (row: T) => number | string, reversed: boolean): T[] {
  const direction = reversed ? -1 : 1;
  const before = (a: number | string, b: number | string) =>
    typeof a === "string" ? a < String(b) : a > Number(b);
  return rows
    .map((row) => ({ row, key: key(row) }))
    .sort((a, b) => (a.key === b.key ? 0 : before(a.key, b.key) ? -direction : direction))
    .map(({ row }) => row);
}
