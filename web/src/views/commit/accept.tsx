/** Accepting regressions and undoing that. Each form lists what it will act on, and sends just that. */
import { useEffect, useRef, useState } from "preact/hooks";
import { send } from "../../api/client";
import type { CommitRow } from "../../api/types";
import * as format from "../../lib/format";
import { projectApi } from "../../lib/urls";
import { Form, Input } from "../../parts/controls";
import { Commit, Sentence } from "../../parts/text";
import { useCaller } from "../../state/context";
import { useAction } from "../../state/load";

/** The rows are those of when the form was opened, whatever has come in since. */
export interface Decision {
  undo: boolean;
  rows: CommitRow[];
}

interface ButtonsProps {
  rows: CommitRow[];
  decide: (decision: Decision) => void;
  /** For the buttons in a row of the table. */
  brief?: boolean;
}

export function DecisionButtons({ rows, decide, brief }: ButtonsProps) {
  const open = rows.filter(({ verdict }) => verdict === "regression");
  const accepted = rows.filter(({ acceptance }) => acceptance);
  return (
    <>
      {accepted.length > 0 && (
        <button type="button" onClick={() => decide({ undo: true, rows: accepted })}>
          Undo{brief ? "" : ` ${format.plural(accepted.length, "acceptance")}`}…
        </button>
      )}
      {open.length > 0 && (
        <button type="button" onClick={() => decide({ undo: false, rows: open })}>
          Accept{brief ? "" : ` ${format.plural(open.length, "regression")}`}…
        </button>
      )}
    </>
  );
}

function Subject({ row, undo }: { row: CommitRow; undo: boolean }) {
  const { acceptance, commit, check } = row;
  return (
    <span>
      <strong>{row.case ? `${row.suite}/${row.case}` : row.benchmark}</strong>{" "}
      <Sentence text={row.headline ?? ""} />
      {check && check.base !== null && (
        <span class="note">
          {" "}
          ({format.number(check.base)} → {format.number(check.head)})
        </span>
      )}
      {!undo &&
        row.also_broken.map((text) => (
          <span class="block">
            and <Sentence text={text} />
          </span>
        ))}
      {undo && acceptance && (
        <span class="note block">
          Accepted by {acceptance.by}: {acceptance.reason}
          {acceptance.commit !== commit && (
            <>
              . That was at <Commit commit={acceptance.commit} />
              on {acceptance.branch}, and is undone there too.
            </>
          )}
        </span>
      )}
    </span>
  );
}

/** A benchmark may have been accepted at several commits of its branch, and Undo revokes one. */
export function StillAccepted({ rows, decide }: Omit<ButtonsProps, "brief">) {
  return rows.length ? (
    <div id="still-accepted" class="notice caution" role="status">
      <p>
        The gate still passes {format.plural(rows.length, "regression")} that you undid, because of
        another acceptance.
      </p>
      <DecisionButtons rows={rows} decide={decide} />
    </div>
  ) : null;
}

interface FormProps {
  project: string;
  branch: string;
  decision: Decision;
  close: () => void;
  reload: () => void;
  /** Is given the rows whose acceptances were revoked. */
  onUndone: (rows: CommitRow[]) => void;
}

export function DecisionForm({ project, branch, decision, close, reload, onUndone }: FormProps) {
  const { undo, rows } = decision;
  const [left, setLeft] = useState<CommitRow[]>([]);
  const [reason, setReason] = useState("");
  const [by, setBy] = useState("");
  const caller = useCaller();
  const action = useAction();
  const box = useRef<HTMLDivElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each decision starts afresh
  useEffect(() => {
    setLeft([]);
    box.current?.scrollIntoView({ block: "nearest" });
    box.current
      ?.querySelector<HTMLElement>("[name=reason], [type=submit]")
      ?.focus({ preventScroll: true });
  }, [decision]);
  const chosen = rows.filter((row) => !left.includes(row));
  const toggle = (row: CommitRow) =>
    setLeft(left.includes(row) ? left.filter((each) => each !== row) : [...left, row]);
  const write = () =>
    undo
      ? send<"revokeAcceptances">("POST", projectApi(project, "/revocations"), {
          acceptances: chosen.flatMap(({ acceptance }) => acceptance?.id ?? []),
        })
      : send<"accept">("POST", projectApi(project, "/acceptances"), {
          judgements: chosen.flatMap(({ id }) => id ?? []),
          reason,
          by: by.trim() || undefined,
        });
  const submit = async () => {
    await write().finally(reload);
    onUndone(undo ? chosen : []);
    close();
  };
  const count = format.plural(chosen.length, undo ? "acceptance" : "regression");
  return (
    <div id="decision" ref={box}>
      <Form class="card padded" action={action} submit={submit}>
        <h2>{undo ? "Undo these acceptances" : "Accept these regressions"}</h2>
        <p class="note">
          {undo
            ? "The gate will fail on them again, unless another acceptance covers them. Each stays on record, as revoked."
            : `Each passes on ${branch} up to the counts that it has now. A further rise fails again.`}
        </p>
        <ul>
          {rows.map((row) => (
            <li key={row.benchmark}>
              <label>
                <input type="checkbox" checked={!left.includes(row)} onChange={() => toggle(row)} />
                <Subject row={row} undo={undo} />
              </label>
            </li>
          ))}
        </ul>
        <div class="fields accept">
          {!undo && (
            <>
              <Input
                label="Why is it worth it?"
                name="reason"
                value={reason}
                onInput={setReason}
                required
              />
              <Input
                label="Accepted by"
                name="by"
                value={by}
                onInput={setBy}
                placeholder={caller?.name}
              />
            </>
          )}
          <button type="submit" class="primary" disabled={action.busy || !chosen.length}>
            {undo ? "Undo" : "Accept"} {count}
          </button>
          <button type="button" onClick={close}>
            Cancel
          </button>
        </div>
      </Form>
    </div>
  );
}
