/** A project's settings. Those who may not change them can still read its rules. */
import { send } from "../../api/client";
import type { Acceptance, Project, Reply } from "../../api/types";
import { shortCommit } from "../../lib/format";
import { pages, projectApi } from "../../lib/urls";
import { ActionButton, Select } from "../../parts/controls";
import { PageHead, Section } from "../../parts/page";
import { Empty, Loaded } from "../../parts/status";
import { type Column, Table } from "../../parts/table";
import { When } from "../../parts/text";
import { useCaller, useMay } from "../../state/context";
import { useLoad } from "../../state/load";
import { navigate, setQuery, useParameter } from "../../state/router";
import { FirstJob } from "../home/page";
import { DeleteSection } from "./delete";
import { GeneralSection } from "./general";
import { RulesSection } from "./rules";
import { StorageSection } from "./storage";
import { TokensSection } from "./tokens";

const PAGE = 100;

function Acceptances({ project }: { project: string }) {
  const before = useParameter("before");
  // One more than is shown tells whether there are older ones.
  const url = projectApi(project, "/acceptances", { before, limit: PAGE + 1 });
  const list = useLoad<Reply<"listAcceptances">>(url);
  const rows = list.value?.acceptances.slice(0, PAGE) ?? [];
  const hasOlder = list.value?.acceptances.length === PAGE + 1;
  const mayRevoke = useMay("submit", project);
  const revoke = (id: number) => () =>
    send<"revokeAcceptance">("DELETE", projectApi(project, `/acceptances/${id}`)).then(list.reload);
  const columns: Column<Acceptance>[] = [
    {
      head: "Benchmark",
      class: "title",
      cell: ({ benchmark, branch }) => (
        <a href={pages.trend({ project, benchmark, branch })}>{benchmark}</a>
      ),
    },
    {
      head: "Commit",
      class: "extra",
      cell: ({ commit }) => (
        <a href={pages.commit(project, commit)}>
          <code>{shortCommit(commit)}</code>
        </a>
      ),
    },
    { head: "Reason", class: "wide", cell: ({ reason }) => reason },
    { head: "By", class: "note spare", cell: ({ by }) => by },
    { head: "When", class: "number note extra", cell: (row) => <When time={row.created_at} /> },
    {
      head: "",
      class: "action",
      cell: ({ id, revoked_at }) =>
        revoked_at ? (
          <span class="note">Revoked</span>
        ) : (
          mayRevoke && <ActionButton label="Revoke" work={revoke(id)} />
        ),
    },
  ];
  const pager = (
    <>
      {before && (
        <button type="button" onClick={() => setQuery({ before: null })}>
          Newest
        </button>
      )}
      {hasOlder && (
        <button type="button" onClick={() => setQuery({ before: rows.at(-1)?.id })}>
          Older than these {PAGE}
        </button>
      )}
    </>
  );
  return (
    <Section id="acceptances" title="Accepted regressions" tools={pager}>
      <Loaded load={list} what="the accepted regressions">
        {() =>
          rows.length ? (
            <Table rows={rows} columns={columns} page={10} />
          ) : (
            <Empty title="None has been accepted">
              A regression is accepted on the page of its commit.
            </Empty>
          )
        }
      </Loaded>
    </Section>
  );
}

function useIsOperator(): boolean {
  const caller = useCaller();
  return caller?.scope === "admin" && !caller.project;
}

function Settings({ project }: { project: Project }) {
  const isAdmin = useMay("admin", project.name);
  const isOperator = useIsOperator();
  return (
    <>
      <RulesSection project={project.name} editable={isAdmin} />
      <Acceptances project={project.name} />
      {isAdmin && <TokensSection project={project.name} />}
      {isOperator && <TokensSection />}
      <StorageSection project={project} editable={isOperator} />
      {isAdmin && <GeneralSection project={project} />}
      {isAdmin && <DeleteSection project={project.name} />}
    </>
  );
}

export function SettingsPage() {
  const list = useLoad<Reply<"listProjects">>("/projects");
  const own = useCaller()?.project;
  const isOperator = useIsOperator();
  const names = list.value?.projects.map(({ name }) => name) ?? [];
  const name = useParameter("project") || (own ?? names[0]);
  const choice = name && (
    <Select
      label="Project"
      value={name}
      choices={names}
      onChange={(chosen) => navigate(pages.settings(chosen))}
    />
  );
  return (
    <>
      <PageHead title="Settings" actions={choice} />
      <Loaded load={list} what="the projects">
        {({ projects }) => {
          const project = projects.find((each) => each.name === name);
          if (project) return <Settings key={name} project={project} />;
          return (
            <>
              <FirstJob title="A project starts with its first job" project={name ?? "default"} />
              {isOperator && <TokensSection />}
            </>
          );
        }}
      </Loaded>
    </>
  );
}
