/** The gate's rules, to and from the text of a form. */
import type { Rule } from "../api/types";
import { MAIN_STAT } from "./labels";

export type Draft = Record<
  | "benchmark"
  | "stat"
  | "percent"
  | "absolute"
  | "perThousand"
  | "ceiling"
  | "alsoStat"
  | "alsoPercent"
  | "pin",
  string
> & { beyondLuck: boolean; off: boolean };

export function toDraft(rule: Partial<Rule> & { stat: string }): Draft {
  return {
    benchmark: rule.benchmark ?? "",
    stat: rule.stat,
    percent: String(rule.percent ?? ""),
    absolute: String(rule.absolute ?? ""),
    perThousand: String(rule.per_1000_instructions ?? ""),
    ceiling: String(rule.ceiling ?? ""),
    alsoStat: rule.also?.stat ?? "",
    alsoPercent: String(rule.also?.percent ?? ""),
    pin: rule.pin ?? "",
    beyondLuck: rule.beyond_luck ?? false,
    off: rule.off ?? false,
  };
}

/** Reads "5", "2.5 %" or "1,000". "2,5" is refused, because a comma may separate thousands. */
export function parseLimit(text: string): number | null {
  const plain = text.replace(/[\s_]|%\s*$/g, "").replace(/^\+/, "");
  if (plain === "") return null;
  if (!/^(\d+|[1-9]\d{0,2}(,\d{3})+)?(\.\d+)?(e[-+]?\d+)?$/i.test(plain) || /^e/i.test(plain))
    throw new Error(`“${text.trim()}” is not a limit: write a number such as 2.5 or 1,000.`);
  return Number(plain.replaceAll(",", ""));
}

export function fromDraft(draft: Draft): Rule {
  const limit = (text: string) => (draft.off ? null : parseLimit(text));
  const also = !draft.off && draft.alsoStat;
  return {
    benchmark: draft.benchmark.trim() || null,
    stat: draft.stat,
    percent: limit(draft.percent),
    absolute: limit(draft.absolute),
    per_1000_instructions: limit(draft.perThousand),
    ceiling: limit(draft.ceiling),
    also: also ? { stat: also, percent: limit(draft.alsoPercent) ?? 0 } : null,
    beyond_luck: draft.beyondLuck && !draft.off && draft.stat === MAIN_STAT,
    pin: draft.pin.trim() || null,
    off: draft.off,
  };
}

/** Whether a project's rules replace the default ones on this statistic, for every benchmark. */
export function replacesDefault(own: Rule[], stat: string): boolean {
  return own.some((rule) => rule.stat === stat && !rule.benchmark && !rule.pin);
}
