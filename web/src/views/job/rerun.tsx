/** Running a job's upload again, as it was or with other options. */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { postForm, send } from "../../api/client";
import type { Body, Job, Reply } from "../../api/types";
import * as format from "../../lib/format";
import { changedFields, fieldsOf, withField } from "../../lib/options";
import { pages } from "../../lib/urls";
import { Form, Input } from "../../parts/controls";
import { useAction } from "../../state/load";
import { inCase, navigate } from "../../state/router";
import { checkUnchanged } from "../../state/upload";
import { bind, FileField, Group, MachineFields, SUITE_LABEL, SuiteFields } from "./options";

export async function rerun(job: Job, options: Body<"rerunJob">): Promise<void> {
  const started = await send<"rerunJob">("POST", `/jobs/${job.id}/rerun`, options);
  navigate(pages.job(started.id, inCase()));
}

/** The service compares values, and a preset, a spelling or a file may come to the job's own. */
function outcome({ kind }: Job, edited: boolean): string {
  const experiment = "The rerun is an experiment, and enters no trend or gate";
  if (kind !== "tracked") return `${experiment}.`;
  return edited
    ? `${experiment}, unless these values equal the job’s own. Then it takes the job’s place.`
    : "With nothing changed, the rerun takes this job’s place in any trend and gate.";
}

function RerunForm({ job, close }: { job: Job; close: () => void }) {
  const initial = fieldsOf(job);
  const [fields, setFields] = useState(initial);
  const [stdin, setStdin] = useState<File>();
  const action = useAction();
  const props = {
    fields,
    set: (name: string, value: string) => setFields((old) => withField(old, name, value, initial)),
  };
  const changes = changedFields(fields, initial);
  const submit = async () => {
    const form = new FormData();
    for (const [name, value] of Object.entries(changes)) form.append(name, value);
    if (stdin) form.append("stdin", stdin);
    await checkUnchanged(stdin);
    const url = `/jobs/${job.id}/rerun`;
    const { id } = await (stdin
      ? postForm<Reply<"rerunJob">>(url, form)
      : send<"rerunJob">("POST", url, changes));
    const keepsCase = !("harness" in changes || "cases" in changes);
    if (open.current) navigate(pages.job(id, keepsCase ? inCase() : {}));
  };
  const open = useRef(true);
  useLayoutEffect(
    () => () => {
      open.current = false;
    },
    [],
  );
  const edited = Boolean(stdin) || Object.keys(changes).length > 0;
  return (
    <Form
      class="fields"
      action={action}
      submit={submit}
      labels={{ ...SUITE_LABEL, stdin: "Standard input" }}
    >
      <h2>Rerun job {job.id}</h2>
      <Group title="Input">
        <Input label="Arguments" {...bind(props, "args")} />
        <FileField
          label="Standard input"
          file={stdin}
          none={job.stdin ? `The same ${format.bytes(job.stdin.bytes)}` : "None"}
          take={setStdin}
        >
          {job.stdin && (
            <button type="button" onClick={() => setStdin(new File([], "No input"))}>
              None
            </button>
          )}
        </FileField>
      </Group>
      {!job.load && (
        <Group title="Harness">
          <SuiteFields {...props} />
        </Group>
      )}
      <MachineFields {...props} defaults={initial} />
      <p class="note outcome">{outcome(job, edited)}</p>
      <button type="button" onClick={close}>
        Close
      </button>
      <button type="submit" class="primary" disabled={action.busy}>
        Start the rerun
      </button>
    </Form>
  );
}

/** In the page and not over it, so that an ended session can be renewed while it is open. */
export function RerunPanel({ job, close }: { job: Job; close: () => void }) {
  const panel = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    panel.current?.scrollIntoView({ block: "nearest" });
    panel.current?.focus({ preventScroll: true });
  }, []);
  return (
    <div ref={panel} id="rerun" class="card padded" tabIndex={-1}>
      <RerunForm job={job} close={close} />
    </div>
  );
}
