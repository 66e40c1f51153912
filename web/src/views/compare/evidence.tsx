/** Everything that differs between two profiles, from the totals down to call paths. */
import { useMemo } from "preact/hooks";
import { GRAINS } from "../../api/choices";
import type { Comparison, Profile, Reply, Reuse, Run } from "../../api/types";
import type { Widths } from "../../charts/flame";
import { HistogramLegend, Histograms } from "../../charts/histograms";
import { caseKey } from "../../lib/suite";
import { withQuery } from "../../lib/urls";
import { Segments } from "../../parts/controls";
import { ChangedFigures } from "../../parts/figures";
import { Section } from "../../parts/page";
import { ModulesOf, SourceOf } from "../../parts/source";
import { Loaded } from "../../parts/status";
import { Iterations } from "../../parts/suite";
import { NamesOf } from "../../parts/text";
import { useDescription } from "../../state/context";
import { type Load, useLoad } from "../../state/load";
import { setQuery, useChoice } from "../../state/router";
import { CostFlame, FlameTools } from "../job/flame";
import { FunctionChanges, inRun, Suspects } from "./functions";
import { InliningChanges, PairChanges } from "./pairs";

const WIDTHS = ["head", "base"] as const;

function profileOf(run: Run): string {
  return withQuery(`/jobs/${run.job}/profile`, { case: caseKey(run) });
}

function DifferenceFlame({
  comparison,
  loads,
}: {
  comparison: Comparison;
  loads: Record<Widths, Load<Profile>>;
}) {
  const widths = useChoice("widths", WIDTHS);
  const tools = (
    <>
      <Segments
        label="Widths"
        value={widths}
        choices={WIDTHS}
        name={(side) => (side === "head" ? "Head" : "Base")}
        onChange={(side) => setQuery({ widths: side, frame: null })}
      />
      <FlameTools />
    </>
  );
  return (
    <Section
      id="flame"
      title="Where it changed"
      note={`A frame’s width is its count in the ${widths}. Its colour shows how its own count changed.`}
      tools={tools}
    >
      <Loaded load={loads[widths]} what="the profiles">
        {(shown) => (
          <Loaded load={loads[widths === "head" ? "base" : "head"]} what="the profiles">
            {(other) => (
              <CostFlame
                profile={shown}
                other={other}
                widths={widths}
                pageOf={(id) => inRun(comparison[widths], id)}
              />
            )}
          </Loaded>
        )}
      </Loaded>
    </Section>
  );
}

function OverlaidReuse({ comparison: { reuse, head } }: { comparison: Comparison }) {
  const options = useLoad<Reply<"getJob">>(`/jobs/${head.job}`).value?.options;
  const side = (name: "base" | "head") =>
    Object.fromEntries(GRAINS.map((grain) => [grain, reuse[grain][name]])) as Reuse;
  return (
    <Section
      id="reuse"
      title="Reuse distance"
      note={`${useDescription("reuse")}.`}
      tools={<HistogramLegend compared />}
    >
      <Histograms base={side("base")} head={side("head")} options={options} />
    </Section>
  );
}

export function Evidence({ comparison }: { comparison: Comparison }) {
  const loads = {
    base: useLoad<Reply<"getProfile">>(profileOf(comparison.base)),
    head: useLoad<Reply<"getProfile">>(profileOf(comparison.head)),
  };
  const [base, head] = [loads.base.value, loads.head.value];
  const functions = useMemo(
    () =>
      base && head
        ? [...head.functions, ...base.functions]
        : [...comparison.suspects, ...comparison.functions],
    [comparison, base, head],
  );
  return (
    <SourceOf project={comparison.head.project} commit={comparison.head.commit}>
      <ModulesOf modules={head?.modules}>
        <NamesOf functions={functions}>
          <ChangedFigures stats={comparison.stats} />
          <Suspects comparison={comparison} />
          <Iterations stats={comparison.stats} />
          <InliningChanges changes={comparison.inlining} />
          <PairChanges comparison={comparison} />
          <FunctionChanges comparison={comparison} />
          <DifferenceFlame comparison={comparison} loads={loads} />
          <OverlaidReuse comparison={comparison} />
        </NamesOf>
      </ModulesOf>
    </SourceOf>
  );
}
