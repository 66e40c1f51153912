/** The fields of one rule. A ceiling is a rule of its own, since all of a rule's limits must be passed. */
import { longStatLabel, MAIN_STAT } from "../../lib/labels";
import type { Draft } from "../../lib/rules";
import { Input, onSingleClick, Select } from "../../parts/controls";
import { useStatNames } from "../../state/context";

interface RuleFieldsProps {
  number: number;
  draft: Draft;
  change: (changes: Partial<Draft>) => void;
  remove: () => void;
}

export function RuleFields({ number, draft, change, remove }: RuleFieldsProps) {
  const stats = useStatNames();
  const bound = (field: Exclude<keyof Draft, "kind" | "beyondLuck">, name: string) => ({
    name,
    value: draft[field],
    onInput: (text: string) => change({ [field]: text }),
  });
  const rise = (
    <>
      <Input label="Rise, in %" {...bound("percent", "percent")} />
      <Input label="Rise, absolute" {...bound("absolute", "absolute")} />
      <Input
        label="Rise per 1,000 instructions"
        {...bound("perThousand", "per_1000_instructions")}
      />
      {draft.kind === "rise above" && (
        <Input label="Only to a count above" {...bound("ceiling", "ceiling")} />
      )}
      <Input label="Since commit" placeholder="The baseline" {...bound("pin", "pin")} />
      <Select
        label="Only with a rise in"
        value={draft.alsoStat}
        choices={["", ...stats]}
        name={(name) => name || "Nothing else"}
        onChange={(alsoStat) => change({ alsoStat })}
      />
      {draft.alsoStat && <Input label="Of more than, in %" {...bound("alsoPercent", "also")} />}
      {draft.stat === MAIN_STAT && (
        <label class="check">
          <input
            type="checkbox"
            checked={draft.beyondLuck}
            onChange={() => change({ beyondLuck: !draft.beyondLuck })}
          />
          Only beyond the luck of linking
        </label>
      )}
    </>
  );
  return (
    <fieldset class="rule" aria-label={`Rule ${number}`}>
      <div class="row">
        <h3>
          {number}. {draft.kind === "ceiling" ? "A ceiling on" : "A limit on the rise in"}{" "}
          {longStatLabel(draft.stat)}
        </h3>
        {draft.kind !== "ceiling" && (
          <span class="note">It fails only when the rise exceeds all of its limits.</span>
        )}
        <button type="button" onClick={onSingleClick(remove)}>
          Remove
        </button>
      </div>
      <div class="fields">
        <Select
          label="Statistic"
          value={draft.stat}
          choices={stats}
          onChange={(stat) => change({ stat })}
        />
        {draft.kind === "ceiling" ? (
          <Input label="Ceiling" {...bound("ceiling", "ceiling")} />
        ) : (
          rise
        )}
      </div>
    </fieldset>
  );
}
