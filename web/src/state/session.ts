/** Who is signed in. A session may end at any time: it expires, or its token is revoked. */
import { useEffect, useMemo, useRef } from "preact/hooks";
import { onUnauthorized, send } from "../api/client";
import type { Body, Caller, Reply } from "../api/types";
import { type Load, useLoad } from "./load";
import { useAddress } from "./router";

export interface Session extends Load<Reply<"getSession">> {
  caller: Caller | null;
  /** Whose session ended while this view was open. The view stays, with whatever was typed in it. */
  former: Caller | null;
}

export function signIn(proof: Body<"signIn">): Promise<unknown> {
  return send<"signIn">("POST", "/session", proof);
}

export function useSession(): Session {
  const load = useLoad<Reply<"getSession">>("/session");
  const { value, reload } = load;
  // The same caller stays the same object, so that reading it again redraws nothing.
  const text = JSON.stringify(value?.caller ?? null);
  const caller = useMemo<Caller | null>(() => JSON.parse(text), [text]);
  const { pathname } = useAddress();
  const last = useRef<{ caller: Caller; pathname: string }>(undefined);
  if (caller) last.current = { caller, pathname };
  else if (last.current?.pathname !== pathname) last.current = undefined;

  // A public project refuses no reader, and another tab may sign in or out.
  useEffect(() => {
    addEventListener("focus", reload);
    return () => removeEventListener("focus", reload);
  }, [reload]);
  useEffect(() => (caller ? onUnauthorized(reload) : undefined), [caller, reload]);
  const seenAt = useRef(pathname);
  useEffect(() => {
    if (caller && seenAt.current !== pathname) reload();
    seenAt.current = pathname;
  }, [caller, pathname, reload]);

  return { ...load, caller, former: caller ? null : (last.current?.caller ?? null) };
}
