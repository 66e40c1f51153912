/** Deleting a project, for which its name must be typed. */
import { useState } from "preact/hooks";
import { send } from "../../api/client";
import { pages, projectApi } from "../../lib/urls";
import { Form, Input } from "../../parts/controls";
import { Section } from "../../parts/page";
import { useCaller } from "../../state/context";
import { useAction } from "../../state/load";

export function DeleteSection({ project }: { project: string }) {
  const [typed, setTyped] = useState("");
  const action = useAction();
  const own = useCaller()?.project === project;
  // Loading the page again also drops a session whose token went with the project.
  const remove = () =>
    send<"deleteProject">("DELETE", projectApi(project)).then(() => location.assign(pages.home));
  return (
    <Section
      id="delete"
      title="Delete this project"
      note={`Its jobs, profiles, history, rules and tokens go with it${own ? ", and so does the token that you are signed in with" : ""}. This cannot be undone.`}
    >
      <Form class="card padded fields" action={action} submit={remove}>
        <Input label={`Type “${project}” to confirm`} value={typed} onInput={setTyped} />
        <button type="submit" class="danger" disabled={action.busy || typed.trim() !== project}>
          Delete project
        </button>
      </Form>
    </Section>
  );
}
