/** The fields that an upload and a rerun share. */
import type { Job } from "../api/types";
import { quote } from "./shell";

export type Fields = Record<string, string>;

/** What a processor's preset sets. */
export const SIZES = ["l1i", "l2", "l3", "itlb_cap"];
const OF_SUITES = ["iterations", "cases"];
/** An empty pattern means all. For any other field, empty means as it was. */
const PATTERNS = ["collect", "cases"];

/** "32768,8" as "32K,8". */
function shortGeometry(geometry: string): string {
  const [bytes = 0, ways] = geometry.split(",").map(Number);
  if (bytes % 2 ** 20 === 0) return `${bytes / 2 ** 20}M,${ways}`;
  return bytes % 2 ** 10 === 0 ? `${bytes / 2 ** 10}K,${ways}` : geometry;
}

export function fieldsOf({ options, args }: Pick<Job, "options" | "args">): Fields {
  const fields = Object.fromEntries(
    Object.entries(options).map(([name, value]) => [name, String(value)]),
  );
  for (const cache of ["l1i", "l2", "l3"]) fields[cache] = shortGeometry(fields[cache] ?? "");
  // An input has one line, and would drop the line ends of an argument.
  const words = args.some((word) => /[\r\n]/.test(word))
    ? JSON.stringify(args)
    : args.map(quote).join(" ");
  return { harness: "none", isa: "x86-64-v3", ...fields, args: words };
}

/** `fields` after the reader has set one, with those that follow from it. */
export function withField(
  fields: Fields,
  name: string,
  value: string,
  initial: Fields = {},
): Fields {
  const changed = { ...fields, [name]: value };
  if (name === "cpu") for (const size of SIZES) changed[size] = value ? "" : (initial[size] ?? "");
  if (name === "harness" && initial.clock && initial.harness !== "auto")
    changed.clock = value === "auto" ? "virtual" : initial.clock;
  return changed;
}

/** The fields to send: those that differ from `initial`, and that apply. */
export function changedFields(fields: Fields, initial: Fields = {}): Fields {
  const applies = (name: string) => fields.harness === "auto" || !OF_SUITES.includes(name);
  const differs = (name: string, value: string) =>
    value.trim() !== (initial[name] ?? "") ||
    (fields.cpu && SIZES.includes(name)) ||
    (name === "clock" && fields.harness !== initial.harness);
  const changed = Object.entries(fields).filter(
    ([name, value]) =>
      applies(name) && differs(name, value) && (value.trim() || PATTERNS.includes(name)),
  );
  const noArgs = initial.args && !fields.args?.trim();
  return { ...Object.fromEntries(changed), ...(noArgs && { args: "[]" }) };
}
