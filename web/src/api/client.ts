/** Calls to the API. The browser adds the session cookie. */
import type { Body, Operation, Reply } from "./types";

/** A failed request, with the service's own message. The status is 0 if nothing answered. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    detail: string,
  ) {
    super(detail);
  }
}

const unreachable = () => new Problem(0, "The service cannot be reached.");

const unauthorized = new Set<() => void>();

/** Calls `listener` whenever a request finds no session. Gives the way to stop that. */
export function onUnauthorized(listener: () => void): () => void {
  unauthorized.add(listener);
  return () => void unauthorized.delete(listener);
}

/** The service tells a program without a token to send a header. A reader has to sign in. */
export class SignedOut extends Problem {
  constructor() {
    super(401, "You are not signed in.");
  }
}

function signedOut(): SignedOut {
  for (const listener of unauthorized) listener();
  return new SignedOut();
}

/** What a proxy in front of the service means by its own answers, which are no problems. */
const FROM_PROXY: Record<number, string> = {
  413: "A proxy in front of the service refuses a request of this size.",
  502: "The service cannot be reached: the proxy in front of it got no answer.",
  503: "The service cannot be reached: the proxy in front of it got no answer.",
  504: "The service took longer to answer than the proxy in front of it waits.",
};

function refusal(url: string, status: number, type: string | null, body: string): Problem {
  if (!type?.startsWith("application/problem+json"))
    return new Problem(status, FROM_PROXY[status] ?? `The answer was HTTP ${status}.`);
  if (status !== 401 || url === "/session") return new Problem(status, JSON.parse(body).detail);
  return signedOut();
}

async function call(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => Promise.reject(unreachable()));
  if (response.ok) return response;
  throw refusal(url, response.status, response.headers.get("Content-Type"), await response.text());
}

export async function getJson<T>(url: string): Promise<T> {
  return (await call(url, {})).json();
}

/** A value, and the tag with which a write can be made to depend on it. */
export interface Tagged<T> {
  value: T;
  tag: string | null;
}

export async function getTagged<T>(url: string): Promise<Tagged<T>> {
  const response = await call(url, {});
  return { value: await response.json(), tag: response.headers.get("ETag") };
}

export async function getText(url: string): Promise<string> {
  return (await call(url, {})).text();
}

/** A file to save, and the name that the service gives it. */
export async function getFile(url: string): Promise<{ contents: Blob; name: string }> {
  const response = await call(url, {});
  const name = response.headers.get("Content-Disposition")?.match(/filename="(.+)"/)?.[1] ?? "";
  const bytes = await response.blob().catch(() => Promise.reject(unreachable()));
  // With its own type, a browser would add that type's extension to the name.
  return { contents: new Blob([bytes], { type: "application/octet-stream" }), name };
}

/** With a `tag`, the write is refused with 412 if what was read has changed since. */
export async function send<Name extends Operation>(
  method: string,
  url: string,
  body?: Body<Name>,
  tag?: string | null,
): Promise<Reply<Name>> {
  const json = body && {
    headers: { "Content-Type": "application/json", ...(tag && { "If-Match": tag }) },
    body: JSON.stringify(body),
  };
  const response = await call(url, { method, ...json });
  return response.status === 204 ? (undefined as Reply<Name>) : response.json();
}

/** The service refuses a large upload without reading it. Firefox, or a proxy, loses that answer. */
async function whyBrokenOff(): Promise<Problem> {
  if (!(await getJson<Reply<"getSession">>("/session")).caller) return signedOut();
  return new Problem(
    0,
    "The upload was broken off, although the service answers. The files may be over its size " +
      "limit, or it may have no room for them.",
  );
}

/** Posts a form, and reports the share that has been sent, which fetch() cannot. */
export function postForm<T>(
  url: string,
  form: FormData,
  sent?: (share: number) => void,
  signal?: AbortSignal,
): Promise<T> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    signal?.addEventListener("abort", () => request.abort());
    request.upload.onprogress = (event) => event.total && sent?.(event.loaded / event.total);
    request.onabort = () => reject(signal?.reason);
    const brokenOff = () => whyBrokenOff().then(reject, reject);
    request.onerror = brokenOff;
    request.onload = () => {
      const { status, responseText } = request;
      if (status < 300) resolve(JSON.parse(responseText));
      else if (status === 502) brokenOff();
      else reject(refusal(url, status, request.getResponseHeader("Content-Type"), responseText));
    };
    request.open("POST", url);
    request.send(form);
  });
}
