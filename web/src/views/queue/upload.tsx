/** Submits a program that is dropped on the page, or chosen. */
import { useLayoutEffect, useState } from "preact/hooks";
import { upload } from "../../api/client";
import type { Reply } from "../../api/types";
import * as format from "../../lib/format";
import { pages } from "../../lib/urls";
import { Form, Input, Select, Snippet } from "../../parts/controls";
import { useCaller } from "../../state/context";
import { useAction } from "../../state/load";
import { navigate, useParameter } from "../../state/router";

const ARCHIVE = /\.(zip|tar|tgz|txz|tzst|tar\.(gz|xz|zst))$/i;
const ARCHIVES = { bundle: "A bundle", image: "A container image" } as const;
const RECIPE = "tar -czhPf runtime.tgz $(ldd ./app | grep -o '/[^ ]*')";

/** Takes a file that is dropped anywhere on the page. True while one is over it. */
function useDrop(take: (file: File) => void): boolean {
  const [over, setOver] = useState(false);
  useLayoutEffect(() => {
    const listening = new AbortController();
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover");
      const file = event.dataTransfer.files[0];
      if (event.type === "drop" && file) take(file);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, onDrag, { signal: listening.signal });
    return () => listening.abort();
  }, [take]);
  return over;
}

function Runtime({ take }: { take: (file: File | undefined) => void }) {
  return (
    <details class="runtime">
      <summary>Built on another system than the workers’?</summary>
      <p class="note">
        Run this where the program was built, to pack its loader and libraries. The project’s own
        libraries belong in a bundle instead. Choose the archive below, or give curl{" "}
        <code>-F runtime=@runtime.tgz</code>.
      </p>
      <Snippet text={RECIPE} />
      <label class="field">
        <span>Runtime</span>
        <input type="file" onChange={(event) => take(event.currentTarget.files?.[0])} />
      </label>
    </details>
  );
}

function Submission({ file }: { file: File }) {
  const own = useCaller()?.project;
  const project = useParameter("project") || (own ?? "");
  const [fields, setFields] = useState({
    project,
    benchmark: "",
    command: "",
    args: "",
    commit: "",
    iterations: "",
    cases: "",
  });
  const [isSuite, setSuite] = useState(false);
  const [sent, setSent] = useState(0);
  const action = useAction();
  const [archive, setArchive] = useState<keyof typeof ARCHIVES>("bundle");
  const [runtime, setRuntime] = useState<File>();
  const kind = ARCHIVE.test(file.name) ? archive : "binary";
  const submit = async () => {
    const form = new FormData();
    const { command, iterations, cases, ...always } = fields;
    const sending = {
      ...always,
      ...(kind !== "binary" && { command }),
      ...(isSuite && { harness: "auto", iterations, cases }),
    };
    for (const [name, value] of Object.entries(sending)) if (value.trim()) form.append(name, value);
    form.append(kind, file);
    if (runtime && kind !== "image") form.append("runtime", runtime);
    navigate(pages.job((await upload<Reply<"submitJob">>("/jobs", form, setSent)).id));
  };
  const bound = (name: keyof typeof fields) => ({
    value: fields[name],
    onInput: (text: string) => setFields((old) => ({ ...old, [name]: text })),
  });
  return (
    <Form class="fields" action={action} submit={submit}>
      {kind !== "binary" && (
        <Select
          label="The archive is"
          value={archive}
          choices={["bundle", "image"]}
          name={(choice) => ARCHIVES[choice]}
          onChange={(choice) => {
            setArchive(choice);
            setRuntime(undefined);
          }}
        />
      )}
      {kind === "image" && (
        <Input label="Program in the image" placeholder="Its own command" {...bound("command")} />
      )}
      {kind === "bundle" && (
        <Input label="Program in the bundle" placeholder="bin/app" required {...bound("command")} />
      )}
      <Input label="Arguments" {...bound("args")} />
      <Input label="Project" placeholder={own ?? "default"} {...bound("project")} />
      <Input label="Benchmark" placeholder="The program’s name" {...bound("benchmark")} />
      <Input label="Commit" placeholder="To add it to a trend" {...bound("commit")} />
      <label class="check">
        <input type="checkbox" checked={isSuite} onChange={() => setSuite(!isSuite)} />
        Measure each case of a suite
      </label>
      {isSuite && (
        <>
          <Input label="Iterations" placeholder="10" {...bound("iterations")} />
          <Input label="Cases" placeholder="All, or a pattern" {...bound("cases")} />
        </>
      )}
      <button type="submit" class="primary" disabled={action.busy}>
        {action.busy ? `Sending ${Math.round(100 * sent)}%` : "Profile"}
      </button>
      {kind !== "image" && <Runtime take={setRuntime} />}
    </Form>
  );
}

export function Upload() {
  const [file, setFile] = useState<File>();
  const over = useDrop(setFile);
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
        <label class="button">
          Choose a file
          <input
            type="file"
            class="hidden"
            onChange={(event) => setFile(event.currentTarget.files?.[0] ?? file)}
          />
        </label>
      </div>
      {file && <Submission file={file} />}
    </div>
  );
}
