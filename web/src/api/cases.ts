/** The cases of a job, which the service sends a page at a time. */
import { getJson } from "./client";
import type { Case, Reply } from "./types";

/** Reads the page at `url` and every page after it. */
export async function readCases(url: string): Promise<Case[]> {
  const { cases, next } = await getJson<Reply<"listCases">>(url);
  return next ? [...cases, ...(await readCases(next))] : cases;
}
