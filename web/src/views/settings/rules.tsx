/** The gate's rules, as sentences and as a form. */
import { useState } from "preact/hooks";
import { getTagged, send, type Tagged } from "../../api/client";
import type { Reply, Rules } from "../../api/types";
import { MAIN_STAT } from "../../lib/labels";
import { type Draft, fromDraft, replacesDefault, toDraft } from "../../lib/rules";
import { projectApi } from "../../lib/urls";
import { Form, Input, Select } from "../../parts/controls";
import { Section } from "../../parts/page";
import { Loaded } from "../../parts/status";
import { type Column, Table } from "../../parts/table";
import { Sentence, Sentences } from "../../parts/text";
import { useStatNames } from "../../state/context";
import { useAction, useLoad } from "../../state/load";

interface RuleFieldsProps {
  draft: Draft;
  change: (changes: Partial<Draft>) => void;
  remove: () => void;
}

function RuleFields({ draft, change, remove }: RuleFieldsProps) {
  const stats = useStatNames();
  const bound = (name: Exclude<keyof Draft, "off" | "beyondLuck">) => ({
    value: draft[name],
    onInput: (text: string) => change({ [name]: text }),
  });
  return (
    <fieldset class="fields rule">
      <Select
        label="Statistic"
        value={draft.stat}
        choices={stats}
        onChange={(stat) => change({ stat })}
      />
      <Input label="Benchmark or suite" placeholder="All" {...bound("benchmark")} />
      {!draft.off && (
        <>
          <Input label="Rise, in %" {...bound("percent")} />
          <Input label="Rise, absolute" {...bound("absolute")} />
          <Input label="Rise per 1,000 instructions" {...bound("perThousand")} />
          <Input label="Ceiling" {...bound("ceiling")} />
          <Input label="Since commit" placeholder="Baseline" {...bound("pin")} />
          <Select
            label="Only with a rise in"
            value={draft.alsoStat}
            choices={["", ...stats]}
            name={(name) => name || "Nothing else"}
            onChange={(alsoStat) => change({ alsoStat })}
          />
          <Input label="Of more than, in %" disabled={!draft.alsoStat} {...bound("alsoPercent")} />
          {draft.stat === MAIN_STAT && (
            <label class="check">
              <input
                type="checkbox"
                checked={draft.beyondLuck}
                onChange={() => change({ beyondLuck: !draft.beyondLuck })}
              />
              Only beyond the luck of linking
            </label>
          )}
        </>
      )}
      <label class="check">
        <input type="checkbox" checked={draft.off} onChange={() => change({ off: !draft.off })} />
        Off
      </label>
      <button type="button" onClick={remove}>
        Remove
      </button>
    </fieldset>
  );
}

/** Copies the default rules for cases to one suite. Without a suite, they would judge every job. */
function ForSuite(props: { project: string; rules: Rules; add: (drafts: Draft[]) => void }) {
  const { project, rules, add } = props;
  const url = projectApi(project, "/overview", { cases: 0, limit: 1 });
  const suites = useLoad<Reply<"getOverview">>(url).value?.suites ?? [];
  return suites.length ? (
    <Select
      label="Edit the default rules for the cases of"
      value=""
      choices={suites.map(({ name }) => name)}
      name={(name) => name || "Choose a suite"}
      onChange={(benchmark) =>
        add(rules.default_for_cases.map((rule) => toDraft({ ...rule, benchmark })))
      }
    />
  ) : null;
}

function Editor(props: { project: string; read: Tagged<Rules>; done: () => void }) {
  const { project, read, done } = props;
  const url = projectApi(project, "/rules");
  // The tag must stay that of the rules which the drafts began from.
  const [{ value: rules, tag }] = useState(read);
  const [drafts, setDrafts] = useState(
    (rules.rules.length ? rules.rules : rules.default).map(toDraft),
  );
  const action = useAction();
  const save = async () =>
    send<"setRules">("PUT", url, { rules: drafts.map(fromDraft) }, tag).then(done);
  return (
    <Form class="card padded" action={action} submit={save}>
      {drafts.map((draft, index) => (
        <RuleFields
          draft={draft}
          change={(changes) => setDrafts((old) => old.with(index, { ...draft, ...changes }))}
          remove={() => setDrafts((old) => old.toSpliced(index, 1))}
        />
      ))}
      <div class="row">
        <button type="submit" class="primary" disabled={action.busy}>
          Save rules
        </button>
        <button type="button" onClick={() => setDrafts([...drafts, toDraft({ stat: MAIN_STAT })])}>
          Add a rule
        </button>
        <button type="button" onClick={done}>
          Cancel
        </button>
        <ForSuite {...{ project, rules }} add={(added) => setDrafts([...drafts, ...added])} />
      </div>
    </Form>
  );
}

function RuleList({ rules }: { rules: Rules }) {
  const { descriptions } = rules;
  const rows = [
    ...rules.rules.map((rule, i) => ({
      text: descriptions.rules[i] ?? "",
      scope: rule.benchmark ?? "Every benchmark",
    })),
    ...rules.default.flatMap((rule, i) =>
      // A rule on L1i misses replaces all of these.
      [rule.stat, MAIN_STAT].some((stat) => replacesDefault(rules.rules, stat))
        ? []
        : { text: descriptions.default[i] ?? "", scope: "Default" },
    ),
    ...rules.default_for_cases.flatMap((rule, i) =>
      replacesDefault(rules.rules, rule.stat)
        ? []
        : { text: descriptions.default_for_cases[i] ?? "", scope: "Default for cases" },
    ),
  ];
  const columns: Column<(typeof rows)[number]>[] = [
    { head: "Rule", class: "wide", cell: ({ text }) => <Sentence text={text} /> },
    { head: "For", class: "number note", cell: ({ scope }) => scope },
  ];
  return (
    <>
      {rules.warnings.length > 0 && (
        <div class="notice caution">
          <Sentences texts={rules.warnings} />
        </div>
      )}
      <Table rows={rows} columns={columns} />
    </>
  );
}

const readRules = getTagged<Reply<"getRules">>;

export function RulesSection({ project, editable }: { project: string; editable: boolean }) {
  const url = projectApi(project, "/rules");
  const load = useLoad(url, { read: readRules });
  const [editing, setEditing] = useState(false);
  const done = () => {
    setEditing(false);
    load.reload();
  };
  const edit = editable && !editing && (
    <button type="button" onClick={() => setEditing(true)}>
      Edit rules
    </button>
  );
  return (
    <Section
      id="rules"
      title="Gate rules"
      note="For each statistic, a benchmark’s rules replace its suite’s, those replace the project’s, and those the default ones."
      tools={edit}
    >
      <Loaded load={load} what="the rules">
        {(read) =>
          editing ? <Editor {...{ project, read, done }} /> : <RuleList rules={read.value} />
        }
      </Loaded>
    </Section>
  );
}
