/** The options that an upload and a rerun share. */
import type { ComponentChildren } from "preact";
import { PROCESSORS } from "../../api/choices";
import * as format from "../../lib/format";
import type { Fields } from "../../lib/options";
import { Input, Select } from "../../parts/controls";
import { noteChosen } from "../../state/upload";

export interface FieldsProps {
  fields: Fields;
  set: (name: string, value: string) => void;
}

const CLOCKS: Record<string, string> = { "": "Default", real: "Real", virtual: "Virtual" };
const SETS: Record<string, string> = { "x86-64-v3": "Up to AVX2", "x86-64-v4": "With AVX-512" };

/** What the service's messages call the checkbox. */
export const SUITE_LABEL = { "harness=auto": "Measure each case of a suite" };

export const CONTEXTS_LABEL = "Keep call paths and eviction pairs";

export function bind({ fields, set }: FieldsProps, name: string) {
  return { name, value: fields[name] ?? "", onInput: (text: string) => set(name, text) };
}

export function Group({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <fieldset class="fields group">
      <legend>{title}</legend>
      {children}
    </fieldset>
  );
}

interface FileProps {
  label: string;
  file?: File;
  /** What there is without one. */
  none?: string;
  take: (file: File | undefined) => void;
  children?: ComponentChildren;
}

/** The input is emptied, so that a file can be chosen again after it has changed. */
export function FileInput({ take }: { take: (file: File) => void }) {
  const onChange = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    const file = input.files?.[0];
    input.value = "";
    if (!file) return;
    noteChosen(file);
    take(file);
  };
  return <input type="file" class="hidden" onChange={onChange} />;
}

export function FileField({ label, file, none = "None", take, children }: FileProps) {
  return (
    <div class="file-field">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: FileInput is one. */}
      <label class="field">
        <span>{label}</span>
        <span class="button">
          <span class="clip">
            {file?.size
              ? `${file.name}, ${format.bytes(file.size)}`
              : (file?.name ?? `${none}. Choose a file…`)}
          </span>
          <FileInput take={take} />
        </span>
      </label>
      {file ? (
        <button type="button" aria-label={`Remove ${file.name}`} onClick={() => take(undefined)}>
          ×
        </button>
      ) : (
        children
      )}
    </div>
  );
}

export function SuiteFields(props: FieldsProps) {
  const isSuite = props.fields.harness === "auto";
  return (
    <>
      <label class="check">
        <input
          type="checkbox"
          checked={isSuite}
          onChange={() => props.set("harness", isSuite ? "none" : "auto")}
        />
        {SUITE_LABEL["harness=auto"]}
      </label>
      {isSuite && (
        <>
          <Input label="Iterations" placeholder="10" {...bind(props, "iterations")} />
          <Input label="Cases" placeholder="All, or a pattern" {...bind(props, "cases")} />
        </>
      )}
    </>
  );
}

/** An empty field takes the preset's value, or else its value in `defaults`. */
export function MachineFields({ defaults, ...props }: FieldsProps & { defaults: Fields }) {
  const { fields, set } = props;
  const size = (label: string, name: string) => (
    <Input
      label={label}
      placeholder={fields.cpu ? "The preset’s" : defaults[name]}
      {...bind(props, name)}
    />
  );
  return (
    <>
      <Group title="Caches, as size and ways">
        <Select
          label="CPU preset"
          value={fields.cpu ?? ""}
          choices={["", ...PROCESSORS]}
          name={(choice) => choice || "None"}
          onChange={(cpu) => set("cpu", cpu)}
        />
        {size("L1i cache", "l1i")}
        {size("L2 cache", "l2")}
        {size("L3 cache", "l3")}
        {size("iTLB entries", "itlb_cap")}
      </Group>
      <Group title="What the program sees, and what is counted">
        <Select
          label="Clock"
          value={fields.clock ?? ""}
          choices={defaults.clock ? ["real", "virtual"] : Object.keys(CLOCKS)}
          name={(choice) => CLOCKS[choice] ?? choice}
          onChange={(clock) => set("clock", clock)}
        />
        <Select
          label="Instruction sets"
          value={fields.isa ?? "x86-64-v3"}
          choices={Object.keys(SETS)}
          name={(choice) => SETS[choice] ?? choice}
          onChange={(isa) => set("isa", isa)}
        />
        <Input
          label="Count only inside"
          placeholder="A function’s pattern"
          {...bind(props, "collect")}
        />
        <label class="check">
          <input
            type="checkbox"
            checked={fields.cct !== "0"}
            onChange={() => set("cct", fields.cct === "0" ? "1" : "0")}
          />
          {CONTEXTS_LABEL}
        </label>
      </Group>
    </>
  );
}
