/**
 * Back and Forward return to where the reader was. A browser would scroll at once, before the view
 * has read its data, so the position is kept here and applied as the page grows.
 */
import { useState } from "preact/hooks";

interface Visit {
  top: number;
  /** What else the length of the page depends on. */
  kept: Map<string, number>;
}

const visits = new Map<string, Visit>();
let restoring: AbortController | undefined;

/** That of the current entry in the browser's history. */
function visit(): Visit {
  if (!history.state?.visit) history.replaceState({ visit: String(Math.random()) }, "");
  const found = visits.get(history.state.visit) ?? { top: 0, kept: new Map() };
  visits.set(history.state.visit, found);
  return found;
}

function remember(): void {
  if (!restoring || restoring.signal.aborted) visit().top = scrollY;
}

/** Call it before another entry is pushed. */
export function leaveVisit(): void {
  remember();
  restoring?.abort();
}

/** It goes on until the reader does something, since parts of a view arrive one by one. */
function restore(): void {
  restoring?.abort();
  if (!visits.has(history.state?.visit)) return;
  restoring = new AbortController();
  const { signal } = restoring;
  const { top } = visit();
  const observer = new ResizeObserver(() => scrollTo(0, top));
  observer.observe(document.body);
  signal.addEventListener("abort", () => observer.disconnect());
  const stop = () => restoring?.abort();
  for (const type of ["wheel", "pointerdown", "keydown"])
    addEventListener(type, stop, { signal, passive: true });
  // Dragging the scroll bar sends none of those.
  let arrived = false;
  const watch = () => {
    const fits = document.documentElement.scrollHeight - innerHeight >= top;
    const there = Math.abs(scrollY - top) < 2;
    if (arrived && fits && !there) stop();
    arrived = fits && there;
  };
  addEventListener("scroll", watch, { signal });
}

/** State that comes back with the view, such as how many of a table's rows are shown. */
export function useKept(name: string, initial: number): [number, (value: number) => void] {
  const [value, setValue] = useState(() => visit().kept.get(name) ?? initial);
  const keep = (next: number) => {
    visit().kept.set(name, next);
    setValue(next);
  };
  return [value, keep];
}

export function startScrolling(): void {
  addEventListener("popstate", restore);
  addEventListener("scroll", remember);
}
