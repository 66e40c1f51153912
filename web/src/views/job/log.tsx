/** A job's output. It opens at its end, and follows while the reader stays there. */
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { getText } from "../../api/client";
import type { Job } from "../../api/types";
import { terminalText } from "../../lib/terminal";
import { Section } from "../../parts/page";
import { Empty, Loaded } from "../../parts/status";
import { useLoad } from "../../state/load";

const LOG_SECONDS = 2;
const NEAR_END_PIXELS = 24;

function Output({ text }: { text: string }) {
  const box = useRef<HTMLPreElement>(null);
  const [following, setFollowing] = useState(true);
  const pieces = useMemo(
    () =>
      terminalText(text).map((piece) =>
        piece.style ? <span class={piece.style}>{piece.text}</span> : piece.text,
      ),
    [text],
  );
  const toEnd = () => box.current?.scrollTo({ top: box.current.scrollHeight });
  // biome-ignore lint/correctness/useExhaustiveDependencies: only new text moves the log.
  useLayoutEffect(() => {
    if (following) toEnd();
  }, [pieces]);
  const onScroll = ({ currentTarget: pre }: { currentTarget: HTMLElement }) =>
    setFollowing(pre.scrollHeight - pre.scrollTop - pre.clientHeight < NEAR_END_PIXELS);
  return (
    <div class="output">
      <pre ref={box} class="card log" onScroll={onScroll}>
        {pieces}
      </pre>
      {!following && (
        <button type="button" onClick={toEnd}>
          Go to the end
        </button>
      )}
    </div>
  );
}

export function Log({ job }: { job: Job }) {
  const url = `/jobs/${job.id}/log`;
  const log = useLoad(url, { read: getText, refresh: () => (job.finished_at ? 0 : LOG_SECONDS) });
  const { reload } = log;
  const [endedAtFirst] = useState(job.finished_at);
  useLayoutEffect(() => {
    if (job.finished_at !== endedAtFirst) reload();
  }, [job.finished_at, endedAtFirst, reload]);
  const tools = !job.detail_expired_at && (
    <a href={url} download={`job-${job.id}.log`}>
      Download
    </a>
  );
  return (
    <Section id="log" title="Log" tools={tools}>
      <Loaded load={log} what="the log">
        {(text) => (text ? <Output text={text} /> : <Empty title="No output" />)}
      </Loaded>
    </Section>
  );
}
