/** What every view may need: who is signed in, and what the statistics mean. */
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { SCOPES } from "../api/choices";
import type { Caller, Scope, Statistic } from "../api/types";
import { Names } from "../lib/names";

export const CallerContext = createContext<Caller | null>(null);
/** False once a session has ended, while the open view still has its caller. */
export const SignedInContext = createContext(false);
/** The functions of the profile or the comparison that is shown. */
export const NamesContext = createContext(new Names());
export const CatalogueContext = createContext<Statistic[]>([]);

export function useCaller(): Caller | null {
  return useContext(CallerContext);
}

/** Whether to offer an action. The service is what decides. */
export function useMay(scope: Scope, project?: string): boolean {
  const caller = useCaller();
  if (!caller || SCOPES.indexOf(caller.scope) < SCOPES.indexOf(scope)) return false;
  return !project || !caller.project || caller.project === project;
}

export function useCatalogue(): Statistic[] {
  return useContext(CatalogueContext);
}

export function useDescription(stat: string): string {
  return useCatalogue().find(({ name }) => name === stat)?.description ?? "";
}

/** The statistics that can be followed and judged. */
export function useStatNames(): string[] {
  return useCatalogue()
    .filter((stat) => stat.number)
    .map((stat) => stat.name);
}

export function useNames(): Names {
  return useContext(NamesContext);
}
