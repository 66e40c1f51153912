/** Reading from the API and writing to it, as the state of a component. */
import { useCallback, useContext, useEffect, useRef, useState } from "preact/hooks";
import { getJson, SignedOut } from "../api/client";
import { SignedInContext } from "./context";

export interface Load<T> {
  /** Stays while the same address is read again. */
  value?: T;
  error?: Error;
  reload: () => void;
}

interface Settings<T> {
  /** Must be the same function at each render. */
  read?: (url: string) => Promise<T>;
  /** The seconds after which to read again, or 0. */
  refresh?: (value: T) => number;
}

/** Reads `url`, unless it is null. */
export function useLoad<T>(url: string | null, settings: Settings<T> = {}): Load<T> {
  const { read = getJson<T>, refresh } = settings;
  const [state, setState] = useState<{ url?: string; value?: T; error?: Error }>({});
  const [round, setRound] = useState(0);
  const reload = useCallback(() => setRound((count) => count + 1), []);

  useEffect(() => {
    if (url === null) return undefined;
    let wanted = true;
    const kept = (old: typeof state) => (round > 0 && old.url === url ? old.value : undefined);
    read(url).then(
      (value) => wanted && setState({ url, value }),
      (error) => wanted && setState((old) => ({ url, error, value: kept(old) })),
    );
    return () => {
      wanted = false;
    };
  }, [url, read, round]);

  const { value, error } = state.url === url ? state : ({} as typeof state);
  const seconds = value === undefined ? 0 : refresh?.(value);
  useEffect(() => {
    if (!seconds || !state.url) return undefined;
    const timer = setTimeout(reload, 1000 * seconds);
    return () => clearTimeout(timer);
  }, [seconds, state, reload]);

  // Signing in again reads what was refused meanwhile.
  const signedIn = useContext(SignedInContext);
  const refused = useRef(false);
  refused.current = error instanceof SignedOut;
  useEffect(() => {
    if (signedIn && refused.current) reload();
  }, [signedIn, reload]);

  return { value, error, reload };
}

export interface Action {
  busy: boolean;
  error?: Error;
  run: (work: () => Promise<unknown>) => void;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false });
  const run = useCallback((work: () => Promise<unknown>) => {
    setState({ busy: true });
    work().then(
      () => setState({ busy: false }),
      (error) => setState({ busy: false, error }),
    );
  }, []);
  return { ...state, run };
}
