/** How the order of each module ranks, what is left of an old one, and each library's files. */
import type { LayoutOrder } from "../../api/types";
import { Section } from "../../parts/page";
import { Sentence } from "../../parts/text";
import { Downloads } from "./head";

export const ORDER_FILES = {
  lld: "A function order for lld",
  gold: "A section order for gold",
  "lld-call-graph": "A call graph for lld",
  bolt: "A profile for BOLT",
};

export function Caveats({ caveats }: { caveats: string[] }) {
  return (
    <>
      {caveats.map((caveat) => (
        <div key={caveat} class="notice caution">
          <p>
            <Sentence text={caveat} />
          </p>
        </div>
      ))}
    </>
  );
}

function OrderCard({ job, order }: { job: number; order: LayoutOrder }) {
  return (
    <div class="card padded">
      <header class="section-head">
        <h3>{order.program ? "The program" : order.module}</h3>
        <Downloads
          label="Files"
          route={`/jobs/${job}/layout`}
          query={{ module: order.module }}
          formats={ORDER_FILES}
        />
      </header>
      <p>
        <Sentence text={order.summary} />
      </p>
      <Caveats caveats={order.caveats} />
    </div>
  );
}

/** `job` is the one that counted edges. */
export function Orders({ job, orders }: { job: number; orders: LayoutOrder[] }) {
  if (!orders.some(({ summary }) => summary)) return null;
  return (
    <Section
      id="orders"
      title="Function orders"
      note="One for the program, and one for each of its own libraries."
    >
      <div class="orders">
        {orders.map((order) => (
          <OrderCard key={order.module} job={job} order={order} />
        ))}
      </div>
    </Section>
  );
}
