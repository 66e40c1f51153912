import { getJson, Problem } from "./client";

/** Null if there is no such thing. Links in old reports outlast their jobs, so that is no failure. */
export function readUnlessAbsent<T>(url: string): Promise<T | null> {
  return getJson<T>(url).catch((error) =>
    error instanceof Problem && error.status === 404 ? null : Promise.reject(error),
  );
}
