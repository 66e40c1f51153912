/** The address is the state of the view: whatever a reader chose can be shared by copying it. */
import { useLayoutEffect, useState } from "preact/hooks";
import { changeQuery, type Query } from "../lib/urls";
import { leaveVisit, startScrolling } from "./scroll";

const listeners = new Set<() => void>();

function announce(): void {
  for (const listener of listeners) listener();
}

function caseHere(): string | null {
  return new URLSearchParams(location.search).get("case");
}

/** What a view is of. Another subject starts at the top of the page. */
function subject(): string {
  return `${location.pathname} ${caseHere()} ${new URLSearchParams(location.search).get("id")}`;
}

export function navigate(url: string, { replace = false } = {}): void {
  const before = subject();
  if (replace) history.replaceState(history.state, "", url);
  else {
    leaveVisit();
    history.pushState(null, "", url);
  }
  if (subject() !== before) scrollTo(0, 0);
  announce();
}

/** The address of this view, with some of its query changed. */
export function here(changes: Query): string {
  return changeQuery(new URL(location.href), changes);
}

/** `query`, with the case that this view shows, if it shows one. */
export function inCase(query: Query = {}): Query {
  return { case: caseHere(), ...query };
}

/** Records a choice within the view. It adds no entry to the browser's history. */
export function setQuery(changes: Query): void {
  navigate(here(changes), { replace: true });
}

export function useAddress(): URL {
  const [, setHref] = useState(location.href);
  useLayoutEffect(() => {
    const listener = () => setHref(location.href);
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }, []);
  return new URL(location.href);
}

export function useParameter(name: string): string {
  return useAddress().searchParams.get(name) ?? "";
}

/** A parameter that is one of `choices`, the first by default. */
export function useChoice<T extends string>(name: string, choices: readonly T[]): T {
  const value = useParameter(name);
  return choices.find((choice) => choice === value) ?? (choices[0] as T);
}

/** Follows plain clicks on links between views without loading the page again. */
export function startRouter(): void {
  startScrolling();
  addEventListener("popstate", announce);
  addEventListener("click", (event) => {
    const link = event.composedPath().find((target) => target instanceof HTMLAnchorElement);
    const href = link?.getAttribute("href");
    const modified =
      link?.target || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (!href?.startsWith("/ui/") || href.startsWith("/ui/assets/")) return;
    if (modified || event.defaultPrevented) return;
    event.preventDefault();
    navigate(href);
  });
}
