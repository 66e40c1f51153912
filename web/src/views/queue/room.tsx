/** How much the service has stored, and how much room its uploads have left. */
import type { Reply } from "../../api/types";
import * as format from "../../lib/format";
import { useLoad } from "../../state/load";

const ADVICE = "Deleting old jobs or projects gives room back.";
const STATES = {
  ok: { tone: "quiet", news: "" },
  low: { tone: "caution", news: `Room is running short. ${ADVICE}` },
  full: { tone: "bad", news: `Uploads are refused. ${ADVICE}` },
};
const everyFewSeconds = { refresh: () => 5 };

function describeLeft(bytes: number | null): string {
  if (bytes === null) return "The service cannot see how much room is left";
  return `${bytes ? `About ${format.bytes(bytes)}` : "Almost nothing"} is left for uploads`;
}

export function Room() {
  const storage = useLoad<Reply<"getHealth">>("/healthz", everyFewSeconds).value?.storage;
  if (!storage) return null;
  const { tone, news } = STATES[storage.state];
  return (
    <div id="room" class={`notice ${tone}`}>
      <p>
        {news && <strong>{news} </strong>}
        The database takes about {format.bytes(storage.used_bytes)}.{" "}
        {describeLeft(storage.left_bytes)}.
      </p>
    </div>
  );
}
