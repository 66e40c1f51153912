/**
 * Function names, cut down to what a reader needs. A long C++ or Rust name loses its return type,
 * and those of its arguments that do not tell it from another name: `std::sort<…, ByAge>(…)`.
 */

/** A name of up to this many characters stays whole. */
const SHORT = 48;
/** No name is shown longer than this. */
const LONGEST = 300;
/** Deeper brackets are plain text. */
const MAX_NESTING = 64;

const TOKENS = /(\boperator(?:<=>|<<=?|>>=?|[<>]=?|->\*?|\(\)|,)|->|[<>(),])/;
const NOISE = /\(anonymous namespace\)::|__cxx11::|__1::|\[abi:\w+\]/g;

/** The whole name, or one argument in its brackets. */
interface Item {
  parent?: Item;
  parts: (string | Brackets)[];
}

interface Brackets {
  pair: "<>" | "()";
  /** False where no name comes before, as in Rust's `<T as Trait>` and Go's `(*T)`. */
  areArguments: boolean;
  items: Item[];
}

interface Token {
  text: string;
  /** What to show if it is here that two names part. */
  items: Item[];
}

interface Parsed {
  root: Item;
  tokens: Token[];
}

function parse(name: string): Parsed {
  const root: Item = { parts: [] };
  const tokens: Token[] = [];
  const open: Brackets[] = [];
  let item = root;
  for (const text of name.split(TOKENS).filter(Boolean)) {
    const [before, inner] = [item, open.at(-1)];
    if ((text === "<" || text === "(") && open.length < MAX_NESTING) {
      const areArguments =
        /[\w>)=\]<+*/!&|^%~-] ?$/.test(tokens.at(-1)?.text ?? "") && item.parts.length > 0;
      item = { parent: before, parts: [] };
      const brackets: Brackets = { pair: text === "<" ? "<>" : "()", areArguments, items: [item] };
      before.parts.push(brackets);
      open.push(brackets);
    } else if (inner && text === ",") {
      item = { parent: before.parent, parts: [] };
      inner.items.push(item);
    } else if (inner && text === inner.pair[1]) {
      open.pop();
      item = before.parent ?? root;
    } else item.parts.push(text);
    tokens.push({ text, items: [before, item] });
  }
  return withoutReturnType({ root, tokens });
}

/** Only the instance of a template has one, before the last space ahead of its `name<…>(`. */
function withoutReturnType({ root, tokens }: Parsed): Parsed {
  const { parts } = root;
  const pairAt = (index: number) => (parts[index] as Brackets | undefined)?.pair;
  const end = parts.findIndex((_, i) => pairAt(i) === "<>" && pairAt(i + 1) === "()");
  const ending = /^.*(?<!operator) (?=\S)/;
  let start = end - 1;
  while (start >= 0 && (pairAt(start) || !ending.test(parts[start] as string))) start--;
  const text = parts[start];
  if (typeof text !== "string") return { root, tokens };
  const own = tokens.filter(({ items }) => items.every((item) => item === root));
  const first = own[parts.slice(0, start).filter((part) => typeof part === "string").length];
  root.parts = [text.replace(ending, ""), ...parts.slice(start + 1)];
  return { root, tokens: tokens.slice(tokens.indexOf(first as Token) + 1) };
}

function write({ parts }: Item, shown: Set<Item>): string {
  const inside = ({ areArguments, items }: Brackets) =>
    items
      .map((item) =>
        shown.has(item) || !areArguments || !item.parts.length ? write(item, shown) : "…",
      )
      .filter((text, index, all) => text !== "…" || all[index - 1] !== "…")
      .join(", ");
  return parts
    .map((part) => (typeof part === "string" ? part : part.pair[0] + inside(part) + part.pair[1]))
    .join("")
    .trim();
}

/** Shows the arguments at which `own` first differs from each of `others`. */
function writeApart(own: Parsed, others: Parsed[]): string {
  const shown = new Set<Item>();
  for (const { tokens } of others) {
    const parting = own.tokens.find(({ text }, index) => text !== tokens[index]?.text);
    for (let item of (parting?.items ?? []) as (Item | undefined)[])
      for (; item; item = item.parent) shown.add(item);
  }
  return write(own.root, shown);
}

/** The word before a name's parameters. Only names that share it need to be parsed and compared. */
function stem(name: string): string {
  let text = name.replace(NOISE, "").replace(/operator[<>=-]+|->/g, "_");
  for (let depth = 0; depth < MAX_NESTING && text.includes("<"); depth++)
    text = text.replace(/<[^<>]*>/g, "");
  const end = text.search(/[\w\]]\(/) + 1;
  return text.slice(Math.max(text.lastIndexOf(":", end), text.lastIndexOf(" ", end)) + 1, end);
}

function withinLimit(name: string): string {
  return name.length > LONGEST ? `${name.slice(0, LONGEST / 2)}…${name.slice(-LONGEST / 2)}` : name;
}

/** A function of a profile or of a comparison. */
export interface Known {
  id: string;
  name: string;
  module?: string;
  file?: string | null;
}

function groupBy<T>(items: Iterable<T>, key: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const name = key(item);
    groups.get(name)?.push(item) ?? groups.set(name, [item]);
  }
  return groups;
}

/** The names that one page may show side by side. Nothing is worked out until it is asked for. */
export class Names {
  private byStem?: Map<string, string[]>;
  private readonly trees = new Map<string, Parsed & { bare: string }>();
  private byName?: Map<string, Known[]>;
  private readonly written = new Map<string, string>();

  constructor(private readonly functions: Known[] = []) {}

  private named(): Map<string, Known[]> {
    this.byName ??= groupBy(this.functions, ({ name }) => name);
    return this.byName;
  }

  private parsed(name: string) {
    if (!this.trees.has(name)) {
      const tree = parse(name.replace(NOISE, ""));
      this.trees.set(name, { ...tree, bare: write(tree.root, new Set()) });
    }
    return this.trees.get(name) as Parsed & { bare: string };
  }

  readable(name: string): string {
    if (name.length <= SHORT || !this.functions.length) return withinLimit(name);
    if (!this.written.has(name)) {
      this.byStem ??= groupBy(this.named().keys(), stem);
      const own = this.parsed(name);
      const alike = (this.byStem.get(stem(name)) ?? []).filter(
        (each) => this.parsed(each).bare === own.bare,
      );
      const plain = name.replace(NOISE, "");
      const noiseTells = alike.some((each) => each !== name && each.replace(NOISE, "") === plain);
      const text = noiseTells
        ? writeApart(parse(name), alike.map(parse))
        : writeApart(
            own,
            alike.map((each) => this.parsed(each)),
          );
      this.written.set(name, withinLimit(text));
    }
    return this.written.get(name) as string;
  }

  /** If other functions have the same name: as much of this one's file as differs, or its module. */
  whichOf(name: string, id?: string): string {
    const all = (id && this.named().get(name)) || [];
    const own = all.find((each) => each.id === id);
    const others = all.filter((each) => each.id !== id);
    if (!own || !others.length) return "";
    const folders = (own.file ?? "").split("/");
    const endings = folders.map((_, index) => folders.slice(-1 - index).join("/"));
    const apart = (ending: string) => !others.some(({ file }) => `/${file}`.endsWith(`/${ending}`));
    if (own.module && others.every(({ module }) => module !== own.module))
      return own.module === "main" ? "in the program" : own.module;
    const ids = [...new Set(all.map((each) => each.id))].sort();
    return (own.file && endings.find(apart)) || `#${ids.indexOf(own.id) + 1}`;
  }
}

/** For a label with room for so many characters: it loses its namespaces, and then its class. */
export function fitted(name: string, room: number): string {
  if (name.length <= room) return name;
  const starts = [0];
  let depth = 0;
  for (const { 0: token, index } of name.matchAll(/::|\boperator\b.*|[<>()]/g)) {
    if (token === "::" && depth === 0) starts.push(index + token.length);
    depth += Number(token === "<" || token === "(") - Number(token === ">" || token === ")");
  }
  return name.slice(starts.find((start) => name.length - start <= room) ?? starts.at(-1));
}
