/**
 * Edits the rules in force for one scope. The service works out what to store, so that no other
 * scope changes, and a save needs the preview of exactly what it sends.
 */
import { useEffect, useState } from "preact/hooks";
import { getTagged, Problem, send } from "../../api/client";
import type { Reply, RuleScope, RulesChange, RulesPreview } from "../../api/types";
import { CODE_STAT } from "../../lib/labels";
import { changeOf, type Draft, newDraft, scopeTitle, toDraft } from "../../lib/rules";
import { projectApi } from "../../lib/urls";
import { Form } from "../../parts/controls";
import { Loaded, Refusal } from "../../parts/status";
import { useAction, useLoad } from "../../state/load";
import { RuleFields } from "./rule-fields";
import { RulePreview } from "./rule-preview";

const TYPING_MILLISECONDS = 400;
const MOST_SUGGESTIONS = 50;

export const readScopes = getTagged<Reply<"listRuleScopes">>;

function isConflict(error?: Error): boolean {
  return error instanceof Problem && error.status === 412;
}

/** Empty until the answer for this very change is in. */
function usePreview(project: string, change: RulesChange | undefined, tag: string | null) {
  const text = change && JSON.stringify(change);
  const [answer, setAnswer] = useState<{ text?: string; value?: RulesPreview; error?: Error }>({});
  const [round, setRound] = useState(0);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new round asks again
  useEffect(() => {
    if (!text) return undefined;
    let wanted = true;
    const url = projectApi(project, "/rules/preview");
    const ask = () =>
      send<"previewRules">("POST", url, JSON.parse(text), tag).then(
        (value) => wanted && setAnswer({ text, value }),
        (error) => wanted && setAnswer({ text, error }),
      );
    const timer = setTimeout(ask, TYPING_MILLISECONDS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [project, text, tag, round]);
  return { ...(text && answer.text === text ? answer : {}), retry: () => setRound(round + 1) };
}

interface DraftsProps {
  project: string;
  scope: RuleScope;
  tag: string | null;
  onEdited: (edited: boolean) => void;
  reload: () => void;
  done: () => void;
}

function Drafts({ project, scope, tag, onEdited, reload, done }: DraftsProps) {
  const [initial] = useState(scope.rules.map(({ rule }) => toDraft(rule)));
  const [drafts, setDrafts] = useState(initial);
  const [inherit, setInherit] = useState(false);
  const edited = inherit || JSON.stringify(drafts) !== JSON.stringify(initial);
  useEffect(() => {
    onEdited(edited);
    return () => onEdited(false);
  }, [edited, onEdited]);
  const { change, fault } = changeOf(scope.name, inherit ? null : drafts);
  const preview = usePreview(project, edited ? change : undefined, tag);
  const action = useAction();
  const conflict = isConflict(preview.error) || isConflict(action.error);
  const save = () =>
    send<"changeRules">("PATCH", projectApi(project, "/rules"), change, tag).then(done);
  const add = (kind: Draft["kind"]) => () => setDrafts([...drafts, newDraft(kind, CODE_STAT)]);
  const fields = drafts.map((draft, index) => (
    <RuleFields
      number={index + 1}
      draft={draft}
      change={(changes) => setDrafts((old) => old.with(index, { ...draft, ...changes }))}
      remove={() => setDrafts((old) => old.toSpliced(index, 1))}
    />
  ));
  return (
    <Form action={conflict ? { ...action, error: undefined } : action} submit={save}>
      {!inherit && fields}
      <div class="row">
        {!inherit && (
          <>
            <button type="button" onClick={add("rise")}>
              Add a limit on a rise
            </button>
            <button type="button" onClick={add("ceiling")}>
              Add a ceiling
            </button>
          </>
        )}
        {scope.has_own && (
          <label class="check">
            <input type="checkbox" checked={inherit} onChange={() => setInherit(!inherit)} />
            {scope.name ? "Drop its own rules, and inherit" : "Go back to the default rules"}
          </label>
        )}
      </div>
      <div id="preview" aria-live="polite">
        <h3>Preview</h3>
        {conflict ? (
          <div class="notice bad" role="alert">
            <p>
              Someone else has changed the rules since you opened them, so yours were not saved.
            </p>
            <button type="button" onClick={reload}>
              Start again from theirs
            </button>
          </div>
        ) : !edited ? (
          <p class="note">Nothing is changed yet.</p>
        ) : fault ? (
          <Refusal error={fault} />
        ) : preview.error ? (
          <div class="row">
            <Refusal error={preview.error} labels={{ pin: "Since commit" }} />
            <button type="button" onClick={preview.retry}>
              Try again
            </button>
          </div>
        ) : preview.value ? (
          <RulePreview project={project} preview={preview.value} />
        ) : (
          <p class="note">Trying them on the latest commits…</p>
        )}
      </div>
      <div class="row">
        <button type="submit" class="primary" disabled={action.busy || conflict || !preview.value}>
          Save rules
        </button>
        <button type="button" onClick={done}>
          Cancel
        </button>
      </div>
    </Form>
  );
}

interface EditorProps {
  project: string;
  /** Of the project's benchmarks and suites. */
  names: string[];
  /** The name to begin with, or "" for every benchmark. */
  start: string;
  done: () => void;
}

export function RuleEditor({ project, names, start, done }: EditorProps) {
  const [typed, setTyped] = useState(start);
  const [name, setName] = useState(start);
  const [edited, setEdited] = useState(false);
  const wanted = typed.trim();
  useEffect(() => {
    const timer = setTimeout(() => setName(wanted), TYPING_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [wanted]);
  const load = useLoad(projectApi(project, "/rules/scopes", { benchmark: name }), {
    read: readScopes,
  });
  const scope = load.value?.value.scopes[0];
  const refused = load.error instanceof Problem && load.error.status === 400;
  const cancel = (
    <div class="row">
      <Refusal error={wanted === name && refused ? load.error : undefined} />
      <button type="button" onClick={done}>
        Cancel
      </button>
    </div>
  );
  return (
    <div class="card padded rule-editor">
      <div class="fields">
        <label class="field">
          <span>Benchmark or suite</span>
          <input
            list="benchmark-names"
            placeholder="Every benchmark"
            spellcheck={false}
            value={typed}
            disabled={edited}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        </label>
        <datalist id="benchmark-names">
          {names
            .filter((each) => each.toLowerCase().includes(wanted.toLowerCase()))
            .slice(0, MOST_SUGGESTIONS)
            .map((each) => (
              <option key={each} value={each} />
            ))}
        </datalist>
        {scope && wanted === name && (
          <p class="note">
            <strong>{scopeTitle(scope)}:</strong> these are all the rules in force.{" "}
            {scope.name ? "Nothing else is affected." : "Give a name to change them for just one."}{" "}
            {edited && "Save or cancel before you choose another."}
          </p>
        )}
      </div>
      {wanted !== name || refused ? (
        cancel
      ) : (
        <Loaded load={load} what="the rules">
          {({ tag }) =>
            scope && (
              <Drafts
                key={`${name} ${tag}`}
                {...{ project, scope, tag, done }}
                onEdited={setEdited}
                reload={load.reload}
              />
            )
          }
        </Loaded>
      )}
    </div>
  );
}
