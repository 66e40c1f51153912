/** Submits a program that is dropped on the page, or chosen. */
import { useLayoutEffect, useState } from "preact/hooks";
import * as format from "../../lib/format";
import { withField } from "../../lib/options";
import { Form, Input, onSingleClick, Select, Snippet } from "../../parts/controls";
import { Refusal } from "../../parts/status";
import { useCaller } from "../../state/context";
import { useParameter } from "../../state/router";
import { useStore } from "../../state/store";
import {
  changeDraft,
  chooseFile,
  clearDraft,
  type Draft,
  draft,
  formShown,
  noteChosen,
  type Sending,
  sendDraft,
  sending,
} from "../../state/upload";
import {
  bind,
  type FieldsProps,
  FileField,
  FileInput,
  Group,
  MachineFields,
  SUITE_LABEL,
  SuiteFields,
} from "../job/options";

const ARCHIVES = { bundle: "A bundle", image: "A container image" } as const;
const RECIPE = "tar -czhPf runtime.tgz $(ldd ./app | grep -o '/[^ ]*')";
const DEFAULT_SIZES = { l1i: "32K,8", l2: "1M,8", l3: "32M,16", itlb_cap: "64" };
/** The fields that are shown before "More options" is opened. */
const PLAIN = [
  "command",
  "args",
  "project",
  "benchmark",
  "commit",
  "harness",
  "iterations",
  "cases",
];

/** Takes a file that is dropped anywhere on the page. True while one is over it. */
function useDrop(): boolean {
  const [over, setOver] = useState(false);
  useLayoutEffect(() => {
    const listening = new AbortController();
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover");
      const { files, items } = event.dataTransfer;
      if (event.type !== "drop" || !files[0] || sending.value) return;
      noteChosen(files[0]);
      chooseFile(files[0], items[0]?.webkitGetAsEntry()?.isDirectory);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, onDrag, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  return over;
}

function Runtime({ file }: { file?: File }) {
  const [open] = useState(Boolean(file));
  return (
    <details class="runtime" open={open}>
      <summary>Built on another system than the workers’?</summary>
      <p class="note">
        Run this where the program was built, to pack its loader and libraries. The project’s own
        libraries belong in a bundle instead. Choose the archive below, or give curl{" "}
        <code>-F runtime=@runtime.tgz</code>.
      </p>
      <Snippet text={RECIPE} />
      <div class="fields">
        <FileField label="Runtime" file={file} take={(runtime) => changeDraft({ runtime })} />
      </div>
    </details>
  );
}

function MoreOptions({ kind, stdin, ...props }: FieldsProps & Pick<Draft, "kind" | "stdin">) {
  const [open] = useState(
    Boolean(stdin) ||
      Object.entries(props.fields).some(([name, text]) => text && !PLAIN.includes(name)),
  );
  return (
    <details class="more-options" open={open}>
      <summary>More options: input, caches, clock and load</summary>
      <Group title="Input">
        <FileField
          label="Standard input"
          file={stdin}
          take={(file) => changeDraft({ stdin: file })}
        />
        <label class="field">
          <span>Environment</span>
          <textarea
            name="env"
            rows={Math.max(1, props.fields.env?.split("\n").length ?? 1)}
            placeholder="NAME=VALUE lines"
            spellcheck={false}
            value={props.fields.env ?? ""}
            onInput={(event) => props.set("env", event.currentTarget.value)}
          />
        </label>
        {kind !== "binary" && (
          <>
            <Input label="Setup" placeholder="A command to run first" {...bind(props, "setup")} />
            <Input
              label="Input paths"
              placeholder="Those that are data"
              {...bind(props, "inputs")}
            />
          </>
        )}
      </Group>
      <MachineFields {...props} defaults={DEFAULT_SIZES} />
      <Group title="For a server">
        <Input label="Load" placeholder="The command to count during" {...bind(props, "load")} />
        <Input
          label="Warm-up"
          placeholder="A command to run before it"
          {...bind(props, "warmup")}
        />
      </Group>
      <Group title="The job">
        <Input label="Branch" placeholder="The main one" {...bind(props, "branch")} />
        <Input label="Runs" placeholder="1" {...bind(props, "repeat")} />
        <Input label="Time limit" placeholder="30m" {...bind(props, "timeout")} />
      </Group>
    </details>
  );
}

function progress({ share }: Sending): string {
  return share < 1 ? `Sending ${Math.floor(100 * share)}%` : "Storing";
}

function CancelButton({ cancel }: Sending) {
  return (
    <button type="button" onClick={onSingleClick(cancel)}>
      Cancel upload
    </button>
  );
}

function Submission({ file, kind, fields, runtime, stdin, error }: Draft & { file: File }) {
  const own = useCaller()?.project;
  const defaults = { project: useParameter("project") || (own ?? "") };
  const busy = useStore(sending);
  const props = {
    fields: { ...defaults, ...fields },
    set: (name: string, value: string) =>
      changeDraft({ fields: withField(draft.value.fields, name, value) }),
  };
  const action = { busy: Boolean(busy), error, run: (work: () => unknown) => void work() };
  const labels = {
    ...SUITE_LABEL,
    [kind]: file.name,
    runtime: runtime?.name ?? "",
    stdin: "Standard input",
  };
  return (
    <Form class="fields" action={action} submit={() => sendDraft(defaults)} labels={labels}>
      {kind !== "binary" && (
        <Select
          label="The archive is"
          value={kind}
          choices={["bundle", "image"]}
          name={(choice) => ARCHIVES[choice]}
          onChange={(choice) => changeDraft({ kind: choice })}
        />
      )}
      {kind === "image" && (
        <Input
          label="Program in the image"
          placeholder="Its own command"
          {...bind(props, "command")}
        />
      )}
      {kind === "bundle" && (
        <Input
          label="Program in the bundle"
          placeholder="bin/app"
          required
          {...bind(props, "command")}
        />
      )}
      <Input label="Arguments" {...bind(props, "args")} />
      <Input label="Project" placeholder={own ?? "default"} {...bind(props, "project")} />
      <Input label="Benchmark" placeholder="The program’s name" {...bind(props, "benchmark")} />
      <Input label="Commit" placeholder="To add it to a trend" {...bind(props, "commit")} />
      <SuiteFields {...props} />
      <MoreOptions {...props} kind={kind} stdin={stdin} />
      {kind !== "image" && <Runtime file={runtime} />}
      <button type="submit" class="primary" disabled={Boolean(busy)}>
        {busy ? progress(busy) : "Profile"}
      </button>
      {busy ? (
        <CancelButton {...busy} />
      ) : (
        <button type="button" onClick={onSingleClick(clearDraft)}>
          Clear
        </button>
      )}
    </Form>
  );
}

export function Upload() {
  const current = useStore(draft);
  const busy = useStore(sending);
  const { file, error } = current;
  const over = useDrop();
  useLayoutEffect(() => {
    formShown.set(true);
    return () => formShown.set(false);
  }, []);
  return (
    <div id="upload" class={`drop ${over ? "over" : ""}`}>
      <div class="row">
        <p>
          <strong>{file?.name ?? "Drop a program here to profile it."}</strong>{" "}
          <span class="note">
            {file
              ? format.bytes(file.size)
              : "An x86-64 Linux binary, a tar or zip bundle, or a container image."}
          </span>
        </p>
        {!busy && (
          // biome-ignore lint/a11y/noLabelWithoutControl: FileInput is one.
          <label class="button">
            Choose a file
            <FileInput take={chooseFile} />
          </label>
        )}
      </div>
      {file ? <Submission {...current} file={file} /> : <Refusal error={error} />}
    </div>
  );
}

/** An upload that goes on while the reader is on another page. */
export function UploadToast() {
  const busy = useStore(sending);
  const atForm = useStore(formShown);
  return busy && !atForm ? (
    <div class="notice toast busy">
      <p>
        <strong>{busy.name}</strong> {progress(busy)}
      </p>
      <CancelButton {...busy} />
    </div>
  ) : null;
}
