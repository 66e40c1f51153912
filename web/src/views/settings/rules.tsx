/** The gate's rules that are in force for each benchmark. */
import { useState } from "preact/hooks";
import type { Reply, RuleInForce, RuleScope } from "../../api/types";
import * as format from "../../lib/format";
import { scopeTitle } from "../../lib/rules";
import { searchBy } from "../../lib/table";
import { projectApi } from "../../lib/urls";
import { Search } from "../../parts/controls";
import { Section } from "../../parts/page";
import { Empty, Loaded } from "../../parts/status";
import { type Column, Table } from "../../parts/table";
import { Sentence, Sentences } from "../../parts/text";
import { useLoad } from "../../state/load";
import { useParameter } from "../../state/router";
import { RuleEditor } from "./rule-editor";

const MOST_NAMED = 6;

type Scopes = Reply<"listRuleScopes">;

const COLUMNS: Column<RuleInForce>[] = [
  { head: "Rule", class: "wide", cell: ({ description }) => <Sentence text={description} /> },
  { head: "From", class: "number note", cell: ({ source }) => format.capitalize(source) },
];

function members({ kind, benchmarks }: RuleScope): string {
  if (kind === "unknown") return "No commit has a benchmark of this name.";
  if (kind === "benchmark") return "";
  const more = benchmarks.length - MOST_NAMED;
  const names = benchmarks.slice(0, MOST_NAMED).join(", ");
  return names && `In force for ${names}${more > 0 ? ` and ${format.number(more)} more` : ""}.`;
}

function Scope({ scope, edit }: { scope: RuleScope; edit?: (name: string) => void }) {
  return (
    <div class="rule-scope">
      <header class="row">
        <div>
          <h3>{scopeTitle(scope)}</h3>
          <p class="note clamped">{members(scope)}</p>
        </div>
        {edit && scope.name && (
          <button type="button" onClick={() => edit(scope.name ?? "")}>
            Edit
          </button>
        )}
      </header>
      {scope.rules.length ? (
        <Table rows={scope.rules} columns={COLUMNS} />
      ) : (
        <p class="notice caution">No rule is in force, so no rise is a regression.</p>
      )}
    </div>
  );
}

function InForce({ list, edit }: { list: Scopes; edit?: (name: string) => void }) {
  const query = useParameter("q").trim();
  const shown = list.scopes
    .map((scope) => ({ ...scope, benchmarks: searchBy(scope.benchmarks, query, String) }))
    .filter(
      ({ name, benchmarks }) => benchmarks.length || searchBy([name ?? ""], query, String).length,
    );
  return (
    <div class="groups">
      {list.warnings.length > 0 && (
        <div class="notice caution">
          <Sentences texts={list.warnings} />
        </div>
      )}
      {shown.map((scope) => (
        <Scope key={scope.name} scope={scope} edit={edit} />
      ))}
      {!shown.length && <Empty title="No benchmark matches" />}
      {list.has_more && <p class="note">The project has more benchmarks than are listed here.</p>}
    </div>
  );
}

export function RulesSection({ project, editable }: { project: string; editable: boolean }) {
  const load = useLoad<Scopes>(projectApi(project, "/rules/scopes"));
  const [editing, setEditing] = useState<string>();
  const done = () => {
    setEditing(undefined);
    load.reload();
  };
  const edit = (name: string) => {
    setEditing(name);
    document.getElementById("rules")?.scrollIntoView({ block: "start" });
  };
  const tools = editing === undefined && (
    <>
      <Search name="q" label="Find a benchmark’s rules" />
      {editable && (
        <button type="button" onClick={() => setEditing("")}>
          Edit rules
        </button>
      )}
    </>
  );
  const names = ({ scopes }: Scopes) => [
    ...new Set([
      ...scopes.flatMap(({ name }) => name ?? []),
      ...scopes.flatMap(({ benchmarks }) => benchmarks),
    ]),
  ];
  return (
    <Section
      id="rules"
      title="Gate rules"
      note="A commit fails when a benchmark breaks any rule that is in force for it."
      tools={tools}
    >
      <Loaded load={load} what="the rules">
        {(list) =>
          editing === undefined ? (
            <InForce list={list} edit={editable ? edit : undefined} />
          ) : (
            <RuleEditor {...{ project, done }} names={names(list)} start={editing} />
          )
        }
      </Loaded>
    </Section>
  );
}
