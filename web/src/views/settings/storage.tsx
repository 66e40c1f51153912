/** What a project's uploads take, and its quota. */
import { useState } from "preact/hooks";
import { send } from "../../api/client";
import type { Project, Reply } from "../../api/types";
import * as format from "../../lib/format";
import { projectApi } from "../../lib/urls";
import { Form, Input } from "../../parts/controls";
import { Section } from "../../parts/page";
import { Loaded } from "../../parts/status";
import { useAction, useLoad } from "../../state/load";

function describe({ used_bytes, left_bytes }: Reply<"getProjectStorage">, quota?: number): string {
  const used = `Its uploads take ${format.bytes(used_bytes)}`;
  if (!quota || left_bytes === null) return `${used}, and it has no quota.`;
  const left = left_bytes ? `${format.bytes(left_bytes)} is left` : "new uploads are refused";
  return `${used} of a quota of ${format.bytes(quota)}, so ${left}.`;
}

export function StorageSection({ project, editable }: { project: Project; editable: boolean }) {
  const storage = useLoad<Reply<"getProjectStorage">>(projectApi(project.name, "/storage"));
  const [quota, setQuota] = useState(project.quota);
  const [typed, setTyped] = useState<string>();
  const action = useAction();
  const save = async () => {
    const saved = await send<"changeProject">("PATCH", projectApi(project.name), { quota: typed });
    setQuota(saved.quota);
    setTyped(undefined);
    storage.reload();
  };
  return (
    <Section
      id="storage"
      title="Storage"
      note="Each different file counts once, at the size it was sent, until it expires."
    >
      <Loaded load={storage} what="the project’s storage">
        {(value) => (
          <Form class="card padded fields general" action={action} submit={save}>
            <p class="check" role="status">
              {describe(value, quota)}
            </p>
            {editable && (
              <>
                <Input
                  label="Quota"
                  name="quota"
                  placeholder="None, or a size such as 50G"
                  value={typed ?? (quota ? format.bytes(quota) : "")}
                  onInput={setTyped}
                />
                <button type="submit" class="primary" disabled={action.busy || typed === undefined}>
                  Set quota
                </button>
              </>
            )}
          </Form>
        )}
      </Loaded>
    </Section>
  );
}
