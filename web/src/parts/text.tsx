/** Small pieces of text that many views share. */
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { Change, JobState, Point } from "../api/types";
import * as format from "../lib/format";
import { statLabel } from "../lib/labels";
import { type Known, Names } from "../lib/names";
import { splitSentence } from "../lib/sentence";
import type { Standing } from "../lib/suite";
import type { Named } from "../lib/table";
import { NamesContext, useDescription, useNames } from "../state/context";

/** A name that is shorter fits a line on any screen. */
const UNBROKEN = 24;

export function Sentence({ text }: { text: string }) {
  return (
    <>{splitSentence(text).map((span) => (span.code ? <code>{span.text}</code> : span.text))}</>
  );
}

/** A list of the API's sentences. */
export function Sentences({ texts }: { texts: string[] }) {
  return texts.length ? (
    <ul>
      {texts.map((text) => (
        <li key={text}>
          <Sentence text={text} />
        </li>
      ))}
    </ul>
  ) : null;
}

/** A statistic's name, explained on hover. */
export function Term({ stat, children }: { stat: string; children?: ComponentChildren }) {
  return (
    <span class="term" title={useDescription(stat)}>
      {children ?? statLabel(stat)}
    </span>
  );
}

/** Has the names within it shortened, so far as they still differ from those of `functions`. */
export function NamesOf(props: { functions: Known[]; children: ComponentChildren }) {
  const names = useMemo(() => new Names(props.functions), [props.functions]);
  return <NamesContext.Provider value={names}>{props.children}</NamesContext.Provider>;
}

/** A name from a binary. It wraps, after a scope or a comma if it can. `id` is a function's. */
export function Name({ text, id }: { text: string; id?: string }) {
  const names = useNames();
  const which = names.whichOf(text, id);
  const readable = names.readable(text);
  const pieces = readable.length < UNBROKEN ? [readable] : readable.split(/(?<=::|[<(])(?![…)])/);
  return (
    <code class="name" title={text}>
      {pieces.flatMap((piece, index) => (index ? [<wbr />, piece] : piece))}
      {which && <span class="which"> {which}</span>}
    </code>
  );
}

export function Commit({ commit, message }: { commit: string | null; message?: string | null }) {
  return (
    <>
      {commit && (
        <code class="hash" title={commit}>
          {format.shortCommit(commit)}
        </code>
      )}{" "}
      {format.firstLine(message ?? null)}
    </>
  );
}

export function When({ time }: { time: string }) {
  return (
    <time dateTime={time} title={format.date(time)}>
      {format.ago(time, Date.now())}
    </time>
  );
}

export function direction(change: number): string {
  return change > 0 ? "up" : change < 0 ? "down" : "level";
}

/** The sign says what the colour says. */
export function Delta({ change }: { change: Change }) {
  const { base, head } = change;
  return (
    <span
      class={`delta ${direction(change.change)}`}
      title={`${format.number(base)} → ${format.number(head)}`}
    >
      {format.percentChange(change)}
    </span>
  );
}

export type Tone = "good" | "bad" | "busy" | "quiet";

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

const TONES: Partial<Record<Standing | JobState, Tone>> = {
  pass: "good",
  succeeded: "good",
  regression: "bad",
  failed: "bad",
  pending: "busy",
  running: "busy",
};

export function toneOf(state: Standing | JobState): Tone {
  return TONES[state] ?? "quiet";
}

export function StateBadge({ state }: { state: Standing | JobState }) {
  return <Badge tone={toneOf(state)}>{format.capitalize(state.replace("_", " "))}</Badge>;
}

/** What is on record about a point of a trend. */
export function PointNotes({ point }: { point: Point }) {
  return (
    <>
      {point.break && (
        <p class="note">
          <Sentence text={point.break} />
        </p>
      )}
      {point.accepted && (
        <p class="note">
          Accepted by {point.accepted.by}: {point.accepted.reason}
        </p>
      )}
    </>
  );
}

/** A function, and its library or its source file. */
export function FunctionName({ row }: { row: Named & { id: string } }) {
  const place = row.module === "main" ? format.place(row) : row.module;
  const told = useNames().whichOf(row.name, row.id);
  return (
    <span class="function">
      <Name text={row.name} id={row.id} /> {!told && <span class="place extra">{place}</span>}
    </span>
  );
}
