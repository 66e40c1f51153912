/** Inputs and buttons. */
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { type Action, useAction } from "../state/load";
import { setQuery, useParameter } from "../state/router";
import { toast } from "../state/toasts";
import { Refusal } from "./status";

const TYPING_MILLISECONDS = 120;

interface ChoiceProps<T extends string> {
  label: string;
  value: T;
  choices: readonly T[];
  name?: (choice: T) => string;
  onChange: (choice: T) => void;
}

export function Select<T extends string>(props: ChoiceProps<T>) {
  const { label, value, choices, name = String, onChange } = props;
  const all = choices.includes(value) ? choices : [value, ...choices];
  return (
    <label class="field">
      <span>{label}</span>
      <select value={value} onChange={(event) => onChange(event.currentTarget.value as T)}>
        {all.map((choice) => (
          <option key={choice} value={choice}>
            {name(choice)}
          </option>
        ))}
      </select>
    </label>
  );
}

/** A few choices, side by side. */
export function Segments<T extends string>(props: ChoiceProps<T>) {
  const { label, value, choices, name = String, onChange } = props;
  return (
    <fieldset class="segments" aria-label={label}>
      {choices.map((choice) => (
        <button
          key={choice}
          type="button"
          aria-pressed={choice === value}
          onClick={() => onChange(choice)}
        >
          {name(choice)}
        </button>
      ))}
    </fieldset>
  );
}

interface InputProps {
  label: string;
  /** The field's name in the API. A refusal that names it shows the label instead. */
  name?: string;
  value: string;
  placeholder?: string;
  required?: boolean;
  disabled?: boolean;
  onInput: (text: string) => void;
}

export function Input({ label, onInput, ...rest }: InputProps) {
  return (
    <label class="field">
      <span>{label}</span>
      <input {...rest} spellcheck={false} onInput={(event) => onInput(event.currentTarget.value)} />
    </label>
  );
}

/** Keeps its text in the query parameter `name`. The key "/" goes to the page's first one. */
export function Search({ name, label }: { name: string; label: string }) {
  const settled = useParameter(name);
  const [typed, setTyped] = useState<string>();
  useEffect(() => {
    if (typed === undefined) return undefined;
    const timer = setTimeout(() => {
      setQuery({ [name]: typed });
      setTyped((latest) => (latest === typed ? undefined : latest));
    }, TYPING_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [name, typed]);
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      spellcheck={false}
      value={typed ?? settled}
      onInput={(event) => setTyped(event.currentTarget.value)}
    />
  );
}

interface FormProps {
  class?: string;
  action: Action;
  submit: () => Promise<unknown>;
  /** For the names in the API that no input has. */
  labels?: Record<string, string>;
  children: ComponentChildren;
}

function labelsIn(form: HTMLFormElement | null): Record<string, string> {
  const fields = [...(form?.querySelectorAll<HTMLInputElement>(".field [name]") ?? [])];
  return Object.fromEntries(
    fields.map(({ name, labels }) => [name, labels?.[0]?.firstChild?.textContent ?? name]),
  );
}

export function Form({ action, submit, labels, children, ...rest }: FormProps) {
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (action.error) form.current?.lastElementChild?.scrollIntoView({ block: "nearest" });
  }, [action.error]);
  const onSubmit = (event: Event) => {
    event.preventDefault();
    if (!action.busy) action.run(submit);
  };
  return (
    <form {...rest} ref={form} onSubmit={onSubmit}>
      {children}
      <Refusal error={action.error} labels={{ ...labelsIn(form.current), ...labels }} />
    </form>
  );
}

interface ActionButtonProps {
  label: string;
  /** A question to ask first. */
  confirm?: string;
  work: () => Promise<unknown>;
}

/** By the second click of a double one, another button may have taken the first one's place. */
export function onSingleClick(act: () => void) {
  return (event: MouseEvent) => event.detail < 2 && act();
}

/** A refusal is a toast, since the button may sit in a narrow cell, or be gone by then. */
export function ActionButton({ label, confirm, work }: ActionButtonProps) {
  const { busy, run } = useAction();
  const attempt = () => {
    if (toast.value?.error) toast.set(null);
    return work().catch((error) => toast.set({ title: `“${label}” failed`, error }));
  };
  const onClick = onSingleClick(() => (!confirm || window.confirm(confirm)) && run(attempt));
  return (
    <button type="button" disabled={busy} onClick={onClick}>
      {label}
    </button>
  );
}

/** Text to paste elsewhere. Over plain HTTP there is no clipboard, so it is only selected. */
export function Snippet({ text }: { text: string }) {
  const code = useRef<HTMLPreElement>(null);
  const [copied, setCopied] = useState("");
  const copy = () => {
    if (code.current) getSelection()?.selectAllChildren(code.current);
    navigator.clipboard?.writeText(text).then(
      () => setCopied(text),
      () => setCopied(""),
    );
  };
  return (
    <div class="snippet">
      <pre ref={code}>{text}</pre>
      <button type="button" onClick={copy}>
        {copied === text ? "Copied" : navigator.clipboard ? "Copy" : "Select"}
      </button>
    </div>
  );
}

/** A button that opens a list of links, which closes on Escape or a click anywhere. */
export function Menu({ label, children }: { label: string; children: ComponentChildren }) {
  const menu = useRef<HTMLDetailsElement>(null);
  useEffect(() => {
    const close = (event: Event) => {
      const stays =
        event instanceof KeyboardEvent
          ? event.key !== "Escape"
          : event.target === menu.current?.firstChild;
      if (!stays) menu.current?.removeAttribute("open");
    };
    const listening = new AbortController();
    for (const type of ["click", "keydown"])
      addEventListener(type, close, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  return (
    <details class="menu" ref={menu}>
      <summary class="button">{label}</summary>
      <div>{children}</div>
    </details>
  );
}
