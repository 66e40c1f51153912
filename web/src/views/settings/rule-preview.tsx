/** What a change of the rules would do: to each scope, and to the verdicts of recent commits. */
import type { RulesPreview, Verdict } from "../../api/types";
import * as format from "../../lib/format";
import { scopeTitle } from "../../lib/rules";
import { pages } from "../../lib/urls";
import { type Column, Table } from "../../parts/table";
import { Sentence, StateBadge } from "../../parts/text";

const MOST_NAMED = 3;

type Turned = RulesPreview["commits"][number];

function Turn({ before, after }: { before: Verdict; after: Verdict }) {
  return (
    <span class="turn">
      <StateBadge state={before} />
      {before === after ? (
        <span class="note">either way</span>
      ) : (
        <>
          → <StateBadge state={after} />
        </>
      )}
    </span>
  );
}

const columns = (project: string): Column<Turned>[] => [
  {
    head: "Commit",
    class: "wide",
    cell: ({ commit, branch, message, benchmarks, changed }) => (
      <>
        <a href={pages.commit(project, commit)} target="_blank" rel="noreferrer">
          <code>{format.shortCommit(commit)}</code> {format.firstLine(message)}
        </a>{" "}
        <span class="tag">{branch}</span>
        {benchmarks.slice(0, MOST_NAMED).map((each) => (
          <p key={each.judgement} class="note">
            <strong>{each.benchmark}</strong>{" "}
            {each.after === "pass" ? "would pass, although now: " : "would not pass: "}
            <Sentence text={each.after === "pass" ? each.detail_before : each.detail_after} />
          </p>
        ))}
        {changed > MOST_NAMED && (
          <p class="note">And {format.number(changed - MOST_NAMED)} more.</p>
        )}
      </>
    ),
  },
  { head: "Gate", class: "outcome", cell: (row) => <Turn {...row} /> },
];

function Effects({ scopes }: Pick<RulesPreview, "scopes">) {
  const [own] = scopes;
  const reached = scopes.filter(({ lost, gained }) => lost.length || gained.length);
  const spared = scopes.filter((scope) => !reached.includes(scope));
  // Most narrower scopes just follow the one that is edited.
  const change = (scope?: (typeof scopes)[number]) => JSON.stringify([scope?.lost, scope?.gained]);
  const follows = reached.filter((scope) => scope !== own && change(scope) === change(own));
  if (!reached.length) return <p>The rules in force would stay as they are.</p>;
  return (
    <>
      {reached
        .filter((scope) => !follows.includes(scope))
        .map((scope) => (
          <div key={scope.name}>
            <h4>{scopeTitle(scope)}</h4>
            <ul class="rule-changes">
              {scope.lost.map((text) => (
                <li key={text}>
                  <span class="tag">Loses</span> <Sentence text={text} />
                </li>
              ))}
              {scope.gained.map((text) => (
                <li key={text}>
                  <span class="tag">Gains</span> <Sentence text={text} />
                </li>
              ))}
            </ul>
            {!scope.rules && <p class="up">No rule would be left, so any rise would pass.</p>}
          </div>
        ))}
      {follows.length > 0 && (
        <p class="note">The same goes for: {follows.map(({ name }) => name).join(", ")}.</p>
      )}
      {spared.length > 0 && (
        <p class="note">
          These keep their own rules, and do not change: {spared.map(({ name }) => name).join(", ")}
          .
        </p>
      )}
    </>
  );
}

function outcome({ commits, commits_tried }: RulesPreview): string {
  if (!commits_tried) return "There is no commit to try them on yet.";
  const turned = commits.filter(({ before, after }) => before !== after).length;
  const tried = `the latest ${format.plural(commits_tried, "commit")}`;
  if (turned) return `${format.number(turned)} of ${tried} would change verdict.`;
  return commits.length
    ? `None of ${tried} would change verdict, but some of their benchmarks would.`
    : `None of ${tried} would change verdict.`;
}

export function RulePreview({ project, preview }: { project: string; preview: RulesPreview }) {
  return (
    <>
      <Effects scopes={preview.scopes} />
      <h4>{outcome(preview)}</h4>
      {preview.commits.length > 0 && (
        <Table rows={preview.commits} columns={columns(project)} page={10} />
      )}
    </>
  );
}
