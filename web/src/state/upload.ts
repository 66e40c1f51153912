/** The upload form and its request. Both outlast the page, so that neither is lost by leaving it. */
import { postForm, send } from "../api/client";
import type { Reply } from "../api/types";
import { type FileKind, HEAD_BYTES, kindOf } from "../lib/files";
import { changedFields, type Fields } from "../lib/options";
import { pages } from "../lib/urls";
import { navigate } from "./router";
import { Store } from "./store";
import { toast } from "./toasts";

export interface Draft {
  file?: File;
  kind: FileKind;
  fields: Fields;
  runtime?: File;
  stdin?: File;
  /** The job that it was last sent as. */
  job?: number;
  error?: Error;
}

export interface Sending {
  name: string;
  share: number;
  cancel: () => void;
}

const EMPTY: Draft = { kind: "binary", fields: {} };
const OF_ARCHIVES = ["command", "setup", "inputs"];

export const draft = new Store(EMPTY);
export const sending = new Store<Sending | null>(null);
/** Whether the reader is looking at the form. */
export const formShown = new Store(false);

export function changeDraft(changes: Partial<Draft>): void {
  draft.set({ ...draft.value, ...changes });
}

export function clearDraft(): void {
  draft.set(EMPTY);
}

/** The ends of each chosen file, as they were then. */
const chosenEnds = new WeakMap<File, Promise<string | null>>();

async function read(part: Blob): Promise<Uint8Array> {
  return new Uint8Array(await part.arrayBuffer());
}

/** Null if the file cannot be read. A new build differs there, in its build id or its tables. */
function endsOf(file: File): Promise<string | null> {
  return Promise.all([read(file.slice(0, HEAD_BYTES)), read(file.slice(-HEAD_BYTES))]).then(
    String,
    () => null,
  );
}

export function noteChosen(file: File): void {
  chosenEnds.set(file, endsOf(file));
}

/** Of a file that has changed, Chromium reports a lost network, and Firefox sends the old length. */
export async function checkUnchanged(...files: (File | undefined)[]): Promise<void> {
  for (const file of files) {
    if (!file || !chosenEnds.has(file)) continue;
    const [then, now] = await Promise.all([chosenEnds.get(file), endsOf(file)]);
    if (now === null || now !== then)
      throw new Error(`“${file.name}” has changed or gone since it was chosen. Choose it again.`);
  }
}

/** Keeps what was typed, since the new file is often a new build of the last. */
export async function chooseFile(file: File, isFolder = false): Promise<void> {
  const head = isFolder ? null : await read(file.slice(0, HEAD_BYTES)).catch(() => null);
  if (!head) {
    const what = isFolder ? "is a folder" : "is a folder, or cannot be read";
    const advice = "Pack a folder with tar or zip, and choose the archive.";
    return changeDraft({ error: new Error(`“${file.name}” ${what}. ${advice}`) });
  }
  const kind = kindOf(head, file.name);
  const { value: last } = draft;
  const staysImage = kind === "bundle" && last.kind === "image" && last.file?.name === file.name;
  changeDraft({ file, kind: staysImage ? "image" : kind, error: undefined });
}

function toForm({ file, kind, fields, runtime, stdin }: Draft): FormData {
  const form = new FormData();
  for (const [name, value] of Object.entries(changedFields(fields)))
    if (kind !== "binary" || !OF_ARCHIVES.includes(name)) form.append(name, value);
  if (file) form.append(kind, file);
  if (runtime && kind !== "image") form.append("runtime", runtime);
  if (stdin) form.append("stdin", stdin);
  return form;
}

/** The new job, or nothing if the reader canceled. */
async function post(sent: Draft, name: string): Promise<number | undefined> {
  const stop = new AbortController();
  let canceled = false;
  // Once all is sent the service makes a job, whatever becomes of the request.
  const cancel = () => {
    canceled = true;
    if (sending.value?.share !== 1) stop.abort();
  };
  const report = (share: number) => sending.set({ name, share, cancel });
  const warn = (event: Event) => event.preventDefault();
  addEventListener("beforeunload", warn);
  report(0);
  try {
    await checkUnchanged(sent.file, sent.runtime, sent.stdin);
    const { id } = await postForm<Reply<"submitJob">>("/jobs", toForm(sent), report, stop.signal);
    if (!canceled) return id;
    await send<"cancelJob">("POST", `/jobs/${id}/cancel`);
  } catch (error) {
    if (stop.signal.aborted) return undefined;
    await checkUnchanged(sent.file, sent.runtime, sent.stdin);
    throw error;
  } finally {
    removeEventListener("beforeunload", warn);
    sending.set(null);
  }
  return undefined;
}

/** Goes to the new job only if the reader is still at the form. */
export async function sendDraft(defaults: Fields): Promise<void> {
  changeDraft({ error: undefined });
  const sent = { ...draft.value, fields: { ...defaults, ...draft.value.fields } };
  const name = sent.file?.name ?? "";
  try {
    const job = await post(sent, name);
    if (!job) return;
    if (formShown.value) navigate(pages.job(job));
    else
      toast.set({
        title: `“${name}” is job ${job}`,
        link: { label: "Open", href: pages.job(job) },
      });
    changeDraft({ job, fields: { ...defaults, ...draft.value.fields } });
  } catch (error) {
    changeDraft({ error: error as Error });
    if (!formShown.value)
      toast.set({
        title: `“${name}” was not uploaded`,
        link: { label: "See why", href: pages.queue() },
      });
  }
}
