/** A project's own settings. A save writes only what was edited, and never over another's edit. */
import { useState } from "preact/hooks";
import { getTagged, send } from "../../api/client";
import type { Project, Reply } from "../../api/types";
import { projectApi } from "../../lib/urls";
import { Form, Input } from "../../parts/controls";
import { Section } from "../../parts/page";
import { useAction } from "../../state/load";

const LABELS = {
  main_branch: "Main branch",
  repository: "Repository’s address",
  source_root: "Folder of the checkout in CI",
  public: "Public",
};
type Field = keyof typeof LABELS;
type Edits = Partial<Pick<Project, Field>>;

function describe(project: Project, field: Field): string {
  const value = project[field] ?? "";
  const text = value === true ? "on" : value === false ? "off" : value ? `“${value}”` : "empty";
  return `“${LABELS[field]}” is now ${text}`;
}

export function GeneralSection({ project }: { project: Project }) {
  const url = projectApi(project.name);
  const [seen, setSeen] = useState(project);
  const [edits, setEdits] = useState<Edits>({});
  const [saved, setSaved] = useState(false);
  const action = useAction();
  const shown = { ...seen, ...edits };
  const differs = (from: Project, field: Field) => (shown[field] ?? "") !== (from[field] ?? "");
  const edited = (Object.keys(edits) as Field[]).filter((field) => differs(seen, field));
  const save = async () => {
    const { value: now, tag } = await getTagged<Reply<"getProject">>(url);
    const changes: Edits = Object.fromEntries(edited.map((field) => [field, shown[field]]));
    const clashes = edited.filter((field) => now[field] !== seen[field] && differs(now, field));
    if (clashes.length) {
      setSeen(now);
      setEdits(changes);
      const news = clashes.map((field) => describe(now, field)).join(", and ");
      throw new Error(
        `Nothing was saved, because someone else changed the settings meanwhile: ${news}. Save again to replace that with yours.`,
      );
    }
    setSeen(await send<"changeProject">("PATCH", url, changes, tag));
    setEdits({});
    setSaved(true);
  };
  const bound = (field: Exclude<Field, "public">) => ({
    label: LABELS[field],
    name: field,
    value: shown[field] ?? "",
    onInput: (text: string) => setEdits((old) => ({ ...old, [field]: text })),
  });
  return (
    <Section
      id="general"
      title="Project"
      note="With a repository’s address, commits and source lines link to it."
    >
      <Form class="card padded fields general" action={action} submit={save}>
        <Input {...bound("main_branch")} required />
        <Input {...bound("repository")} placeholder="https://git.example.com/team/shop" />
        <Input {...bound("source_root")} placeholder="One with the repository’s name" />
        <label class="check">
          <input
            type="checkbox"
            checked={shown.public}
            onChange={() => setEdits({ ...edits, public: !shown.public })}
          />
          {LABELS.public} <span class="note">Anyone may read its jobs, logs and profiles.</span>
        </label>
        {saved && !edited.length && (
          <span class="check note" role="status">
            Saved
          </span>
        )}
        <button type="submit" class="primary" disabled={action.busy || !edited.length}>
          Save
        </button>
      </Form>
    </Section>
  );
}
