/** The gate's rules, to and from the text of a form. */
import type { NewRule, Rule, RuleScope, RulesChange } from "../api/types";
import { MAIN_STAT } from "./labels";

export type Draft = Record<
  "stat" | "percent" | "absolute" | "perThousand" | "ceiling" | "alsoStat" | "alsoPercent" | "pin",
  string
> & {
  /** A ceiling in a rule on a rise loosens it, so only a rule that has both gets both fields. */
  kind: "rise" | "ceiling" | "rise above";
  beyondLuck: boolean;
};

export function toDraft(rule: Partial<Rule> & { stat: string }): Draft {
  const limits = [rule.percent, rule.absolute, rule.per_1000_instructions, rule.also];
  const onRise = rule.beyond_luck || limits.some((limit) => (limit ?? null) !== null);
  return {
    kind: (rule.ceiling ?? null) === null ? "rise" : onRise ? "rise above" : "ceiling",
    stat: rule.stat,
    percent: String(rule.percent ?? ""),
    absolute: String(rule.absolute ?? ""),
    perThousand: String(rule.per_1000_instructions ?? ""),
    ceiling: String(rule.ceiling ?? ""),
    alsoStat: rule.also?.stat ?? "",
    alsoPercent: String(rule.also?.percent ?? ""),
    pin: rule.pin ?? "",
    beyondLuck: rule.beyond_luck ?? false,
  };
}

export function newDraft(kind: Draft["kind"], stat: string): Draft {
  return { ...toDraft({ stat }), kind };
}

/** Reads "5", "2.5 %" or "1,000". "2,5" is refused, because a comma may separate thousands. */
export function parseLimit(text: string): number | null {
  const plain = text.replace(/[\s_]|%\s*$/g, "").replace(/^\+/, "");
  if (plain === "") return null;
  if (!/^(\d+|[1-9]\d{0,2}(,\d{3})+)?(\.\d+)?(e[-+]?\d+)?$/i.test(plain) || /^e/i.test(plain))
    throw new Error(`“${text.trim()}” is not a limit: write a number such as 2.5 or 1,000.`);
  return Number(plain.replaceAll(",", ""));
}

export function fromDraft(draft: Draft): NewRule {
  const limits = {
    percent: parseLimit(draft.percent),
    absolute: parseLimit(draft.absolute),
    per_1000_instructions: parseLimit(draft.perThousand),
    ceiling: parseLimit(draft.ceiling),
  };
  if (Object.values(limits).every((limit) => limit === null))
    throw new Error("Give it a limit, or remove it.");
  const { stat, alsoStat } = draft;
  return {
    stat,
    ...limits,
    also: alsoStat ? { stat: alsoStat, percent: parseLimit(draft.alsoPercent) ?? 0 } : null,
    beyond_luck: draft.beyondLuck && stat === MAIN_STAT,
    pin: draft.pin.trim() || null,
  };
}

/** What to send for these drafts, or what is wrong with them. With null, the scope only inherits. */
export function changeOf(
  benchmark: string | null,
  drafts: Draft[] | null,
): { change?: RulesChange; fault?: Error } {
  if (!drafts) return { change: { benchmark, inherit: true } };
  const rules: NewRule[] = [];
  try {
    for (const draft of drafts) rules.push(fromDraft(draft));
  } catch (error) {
    return { fault: new Error(`Rule ${rules.length + 1}: ${(error as Error).message}`) };
  }
  return { change: { benchmark, in_force: rules } };
}

export function scopeTitle({ kind, name }: Pick<RuleScope, "kind" | "name">): string {
  return kind === "suite" ? `The cases of ${name}` : (name ?? "Every benchmark");
}
