import { useMemo } from "preact/hooks";
import type { Job, Profile } from "../../api/types";
import { Flame, type Widths } from "../../charts/flame";
import { idFinder } from "../../lib/calls";
import { type FlameNode, flameTree, hasFolded } from "../../lib/flame";
import { COSTS, statLabel } from "../../lib/labels";
import { pages } from "../../lib/urls";
import { Search, Select } from "../../parts/controls";
import { Section } from "../../parts/page";
import { Empty } from "../../parts/status";
import { useCost } from "../../state/measure";
import { inCase, setQuery } from "../../state/router";
import { CONTEXTS_LABEL } from "./options";

export function FlameTools() {
  return (
    <>
      <Select
        label="Show"
        value={useCost()}
        choices={COSTS}
        name={statLabel}
        onChange={(cost) => setQuery({ cost, frame: null })}
      />
      <Search name="find" label="Highlight functions" />
    </>
  );
}

export function NoContexts() {
  return (
    <Empty title="No calling contexts were kept">
      Rerun the job with “{CONTEXTS_LABEL}” ticked.
    </Empty>
  );
}

interface CostFlameProps {
  profile: Profile;
  /** The address of the page of one of its functions. */
  pageOf: (id: string) => string;
  other?: Profile;
  widths?: Widths;
}

export function CostFlame({ profile, pageOf, other, widths }: CostFlameProps) {
  const cost = useCost();
  const tree = useMemo(() => flameTree(profile, cost, other), [profile, cost, other]);
  const idAt = useMemo(() => idFinder(profile.functions), [profile]);
  const folded = useMemo(() => hasFolded(tree), [tree]);
  if (!profile.contexts.nodes.length || other?.contexts.nodes.length === 0) return <NoContexts />;
  if (!tree.value) return <Empty title={`${statLabel(cost)}: none`} />;
  const find = (node: FlameNode) => {
    const id = node.inlined ? undefined : idAt(node);
    return id ? { id, href: pageOf(id) } : undefined;
  };
  return (
    <div>
      <Flame tree={tree} widths={widths} find={find} />
      {folded && (
        <p id="folded" class="note">
          The lightest and the deepest callees are not listed one by one. They are drawn together as{" "}
          <code>[folded callees]</code>, and are no part of their caller’s own count.
          {other && " A light frame may look new or gone because the other build folded it."}
        </p>
      )}
    </div>
  );
}

export function FlameTab({ job, profile }: { job: Job; profile: Profile }) {
  const folded = profile.folded.contexts
    ? " The tree reached its limit, so some callees count as their callers."
    : "";
  return (
    <Section
      id="flame"
      title="Flame graph"
      note={`Callers are on top. Click a frame to zoom.${folded}`}
      tools={<FlameTools />}
    >
      <CostFlame profile={profile} pageOf={(id) => pages.function(job.id, id, inCase())} />
    </Section>
  );
}
