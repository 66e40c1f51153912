/** The addresses of the views and of the API. */
import { MAIN_STAT } from "./labels";

export type Query = Record<string, string | number | string[] | null | undefined>;

/** Empty members are left out, and a list repeats its name. A space is %20, never "+". */
export function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values ?? ""]
      .flat()
      .filter((value) => value !== "")
      .map((value) => `${name}=${encodeURIComponent(value)}`),
  );
  return pairs.length ? `${path}?${pairs.join("&")}` : path;
}

/** `address` with the members of `changes` replaced. */
export function changeQuery(address: URL, changes: Query): string {
  const { pathname, searchParams } = address;
  const kept = [...searchParams.keys()].map((name) => [name, searchParams.getAll(name)]);
  return withQuery(pathname, { ...Object.fromEntries(kept), ...changes });
}

/** The cases of a comparison. That of the base is left out if it is the head's. */
export function caseQuery(key?: string, baseKey?: string): Query {
  return { case: key, base_case: baseKey === key ? null : baseKey };
}

export const pages = {
  home: "/ui/",
  signIn: "/ui/sign-in",
  project: (project: string, branch?: string) => withQuery("/ui/", { project, branch }),
  branches: (project: string) => withQuery("/ui/branches", { project }),
  commit: (project: string, commit: string, query: Query = {}) =>
    withQuery("/ui/commit", { project, commit, ...query }),
  job: (id: number, query: Query = {}) => withQuery(`/ui/jobs/${id}`, query),
  function: (job: number, id: string, query: Query = {}) =>
    withQuery("/ui/function", { job, id, ...query }),
  queue: (query: Query = {}) => withQuery("/ui/jobs", query),
  trend: (query: Query) => withQuery("/ui/trend", query),
  settings: (project?: string) => withQuery("/ui/settings", { project }),
  judgement: (project: string, id: number) => withQuery("/ui/judgement", { project, id }),
  suite: (query: Query) => withQuery("/ui/suite", query),
  compare: (base: number, head: number, stat?: string, key?: string, baseKey = key) =>
    withQuery("/ui/compare", {
      base,
      head,
      // For a case, the service would otherwise choose the statistic.
      stat: stat === MAIN_STAT && !key ? null : stat,
      ...caseQuery(key, baseKey),
    }),
};

export function projectApi(project: string, route = "", query: Query = {}): string {
  return withQuery(`/projects/${encodeURIComponent(project)}${route}`, query);
}
