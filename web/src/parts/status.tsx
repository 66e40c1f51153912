/** The loading, empty and error states. */
import type { ComponentChildren } from "preact";
import { useContext, useLayoutEffect } from "preact/hooks";
import { Problem, SignedOut } from "../api/client";
import { capitalize } from "../lib/format";
import { withLabels } from "../lib/refusal";
import { pages, withQuery } from "../lib/urls";
import { SignedInContext } from "../state/context";
import type { Load } from "../state/load";
import { useAddress } from "../state/router";
import { useStore } from "../state/store";
import { toast } from "../state/toasts";
import { Sentence } from "./text";

/** The status of what has expired, which is no failure and does not come back. */
const GONE = 410;

function Loading({ what }: { what: string }) {
  return (
    <p class="loading" role="status">
      Loading {what}…
    </p>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <p class="empty-title">{title}</p>
      {children && <div>{children}</div>}
    </div>
  );
}

/** Leads to the sign-in page and back, or to the form that an ended session shows in place. */
export function SignInLink(props: { class?: string }) {
  const toForm = (event: Event) => {
    const field = document.querySelector<HTMLElement>("input[name=token]");
    if (field) event.preventDefault();
    field?.focus();
  };
  const href = withQuery(pages.signIn, { next: location.pathname + location.search });
  return (
    <a {...props} href={href} onClick={toForm}>
      Sign in
    </a>
  );
}

interface RefusalProps {
  error?: Error;
  /** Of the fields that were sent, by their names in the API. */
  labels?: Record<string, string>;
}

function Message({ error, labels = {} }: RefusalProps & { error: Error }) {
  return <Sentence text={capitalize(withLabels(error.message, labels))} />;
}

/** What the service said was wrong with something that the reader did. */
export function Refusal({ error, labels }: RefusalProps) {
  const signedIn = useContext(SignedInContext);
  if (!error || (error instanceof SignedOut && signedIn)) return null;
  return (
    <p class="refusal" role="alert">
      <Message error={error} labels={labels} /> {error instanceof SignedOut && <SignInLink />}
    </p>
  );
}

/** It stays until it is dismissed or replaced. An error also goes with its view. */
export function Toast() {
  const shown = useStore(toast);
  const { pathname } = useAddress();
  const signedIn = useContext(SignedInContext);
  useLayoutEffect(() => {
    const { error, link } = toast.value ?? {};
    if (link ? link.href.split("?")[0] === pathname : error) toast.set(null);
  }, [pathname]);
  useLayoutEffect(() => {
    if (signedIn && toast.value?.error instanceof SignedOut) toast.set(null);
  }, [signedIn]);
  return (
    shown && (
      <div class={`notice toast ${shown.error ? "bad" : "busy"}`} role="status">
        <div>
          <strong>{shown.title}</strong>
          <Refusal error={shown.error} />
        </div>
        {shown.link && (
          <a class="button primary" href={shown.link.href}>
            {shown.link.label}
          </a>
        )}
        <button type="button" onClick={() => toast.set(null)}>
          Dismiss
        </button>
      </div>
    )
  );
}

function Failure({ error, what, retry }: { error: Error; what: string; retry: () => void }) {
  if (error instanceof Problem && error.status === GONE)
    return (
      <p class="notice quiet expired">
        <span>
          <Message error={error} />
        </span>
      </p>
    );
  return (
    <div class="notice bad failure" role="alert">
      <div>
        <strong>Could not load {what}</strong>
        <p>
          <Message error={error} />
        </p>
      </div>
      {error instanceof SignedOut ? (
        <SignInLink class="button" />
      ) : (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

interface LoadedProps<T> {
  load: Load<T>;
  what: string;
  children: (value: T) => ComponentChildren;
}

/** Shows a value once it is in. If reading it again fails, the old one stays under the error. */
export function Loaded<T>({ load: { value, error, reload }, what, children }: LoadedProps<T>) {
  return (
    <>
      {error && <Failure error={error} what={what} retry={reload} />}
      {value !== undefined ? children(value) : !error && <Loading what={what} />}
    </>
  );
}
