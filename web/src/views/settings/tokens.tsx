/** The tokens of one project, or those for all. A secret is shown once, when it is made. */
import { useState } from "preact/hooks";
import { SCOPES } from "../../api/choices";
import { send } from "../../api/client";
import type { Reply, Scope, Token } from "../../api/types";
import { withQuery } from "../../lib/urls";
import { ActionButton, Form, Input, Select, Snippet } from "../../parts/controls";
import { Section } from "../../parts/page";
import { Loaded } from "../../parts/status";
import { type Column, Table } from "../../parts/table";
import { When } from "../../parts/text";
import { useAction, useLoad } from "../../state/load";

const SCOPE_NAMES: Record<Scope, string> = {
  read: "Read",
  submit: "Read and submit, for CI",
  admin: "Administer",
};

function NewToken({ project, made }: { project?: string; made: () => void }) {
  const [name, setName] = useState("");
  const [scope, setScope] = useState<Scope>("submit");
  const [secret, setSecret] = useState("");
  const action = useAction();
  const create = async () => {
    const wanted = { name, scope, ...(project ? { project } : { all_projects: true }) };
    setSecret((await send<"createToken">("POST", "/tokens", wanted)).token);
    setName("");
    made();
  };
  return (
    <div class="card padded">
      <Form class="fields" action={action} submit={create}>
        <Input
          label="Name"
          name="name"
          placeholder="Who or what will use it"
          value={name}
          onInput={setName}
          required
        />
        <Select
          label="Scope"
          value={scope}
          choices={SCOPES}
          name={(each) => SCOPE_NAMES[each]}
          onChange={setScope}
        />
        <button type="submit" disabled={action.busy}>
          Create token
        </button>
      </Form>
      {secret && (
        <div class="step" role="status">
          Copy it now: it is not shown again.
          <Snippet text={secret} />
        </div>
      )}
    </div>
  );
}

function question({ name, origin }: Token): string {
  const after = origin
    ? " It is a server’s admin.token: for a new one, delete that file and restart the server."
    : "";
  return `Revoke “${name}”? Whatever uses it stops working at once, and its sessions end.${after}`;
}

/** Without a project, those that work for all. */
export function TokensSection({ project }: { project?: string }) {
  const list = useLoad<Reply<"listTokens">>(withQuery("/tokens", { project }));
  const columns: Column<Token>[] = [
    {
      head: "Name",
      class: "wide",
      cell: ({ name, origin }) => (
        <>
          {name} {origin && <span class="note">in the admin.token of {origin}</span>}
        </>
      ),
    },
    { head: "Scope", cell: ({ scope }) => <span class="tag">{scope}</span> },
    {
      head: "Created",
      class: "number note extra",
      cell: (token) => <When time={token.created_at} />,
    },
    {
      head: "",
      class: "action",
      cell: (token) =>
        token.revoked_at ? (
          <span class="note">Revoked</span>
        ) : (
          <ActionButton
            label="Revoke"
            confirm={question(token)}
            work={() => send<"revokeToken">("DELETE", `/tokens/${token.id}`).then(list.reload)}
          />
        ),
    },
  ];
  return (
    <Section
      id={project ? "tokens" : "all-tokens"}
      title={project ? "Tokens" : "Tokens for all projects"}
      note={
        project
          ? "These tokens work only for this project."
          : "These tokens work for every project, and for any that is made later."
      }
    >
      <Loaded load={list} what="the tokens">
        {({ tokens }) => {
          const rows = tokens.filter((token) => project || !token.project);
          return (
            rows.length > 0 && <Table rows={rows} columns={columns} identify={({ id }) => id} />
          );
        }}
      </Loaded>
      <NewToken project={project} made={list.reload} />
    </Section>
  );
}
