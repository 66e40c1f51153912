/** The two call paths of an eviction pair. */
import type { Frame, FunctionPair } from "../api/types";
import { sharedFrames } from "../lib/evictions";
import * as format from "../lib/format";
import { SourceLine } from "./source";
import { Name } from "./text";

const SHOWN_FRAMES = 7;

function Frames({ frames, own }: { frames: Frame[]; own: number }) {
  return (
    <ol>
      {frames.map((frame, index) => (
        <li class={index < own ? undefined : "shared"}>
          <Name text={frame.function} />
          {frame.inlined && <span class="tag">inlined</span>}
          <span class="place">
            {frame.file ? <SourceLine {...frame} /> : `${frame.module}+${frame.offset}`}
          </span>
        </li>
      ))}
    </ol>
  );
}

function Path({ title, frames, shared }: { title: string; frames: Frame[]; shared: number }) {
  const own = frames.length - shared;
  const outer = frames.slice(SHOWN_FRAMES);
  return (
    <div class="path">
      <h4>{title}</h4>
      <Frames frames={frames.slice(0, SHOWN_FRAMES)} own={own} />
      {outer.length > 0 && (
        <details>
          <summary>{format.plural(outer.length, "outer frame")}</summary>
          <Frames frames={outer} own={own - SHOWN_FRAMES} />
        </details>
      )}
    </div>
  );
}

/** Innermost frame first. The callers that both have in common are dimmed. */
export function CallPaths({ incoming, evicted }: { incoming: Frame[]; evicted: Frame[] }) {
  const shared = sharedFrames(incoming, evicted);
  return (
    <div class="paths">
      <Path title="Incoming" frames={incoming} shared={shared} />
      <Path title="Evicted" frames={evicted} shared={shared} />
    </div>
  );
}

export function NoPaths() {
  return (
    <p class="note">
      The profile kept no call path of this pair: it had no room for one, or is from an earlier
      release.
    </p>
  );
}

type Pair = Pick<FunctionPair, "incoming" | "evicted"> & Partial<FunctionPair>;

export function PairName({ incoming, evicted, incoming_id, evicted_id }: Pair) {
  return (
    <span class="pair">
      <Name text={incoming} id={incoming_id} /> <span class="note">evicts</span>{" "}
      <Name text={evicted} id={evicted_id} />
    </span>
  );
}
