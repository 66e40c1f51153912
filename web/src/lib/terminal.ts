/** A program's output as a terminal would show it: with its colours, and without their codes. */

export interface Styled {
  text: string;
  /** Names of classes, such as "ansi-1 bold", or empty. */
  style: string;
}

/** Past this many pieces, the older output loses its colours. */
const MOST_PIECES = 5000;

/** A control sequence, a command such as a title, any other escape, or a control character. */
const CONTROLS =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it looks for.
  /\x1b\[([0-?]*)[ -/]*([@-~]|$)|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]?|[\x00-\x08\x0b-\x1f\x7f]/g;

interface Pen {
  color?: number;
  bold?: boolean;
}

/** Only the eight plain colours and bold are kept. */
function change(before: Pen, parameters: string): Pen {
  let pen = { ...before };
  const codes = parameters.split(";").map((code) => Number.parseInt(code || "0", 10));
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    if (code === 0) pen = {};
    else if (code === 1 || code === 22) pen.bold = code === 1;
    else if (code % 60 >= 30 && code % 60 <= 37) pen.color = code % 10;
    if (code === 38 || code === 39) pen.color = undefined;
    if (code === 38 || code === 48) codes.splice(0, codes[0] === 5 ? 2 : 4);
  }
  return pen;
}

/** A progress line writes over itself after each carriage return. */
function lastDrawn(line: string): string {
  const drawings = line.split("\r");
  while (drawings.length > 1 && !drawings.at(-1)?.replace(CONTROLS, ""))
    drawings[drawings.length - 2] += drawings.pop() as string;
  const last = drawings.pop();
  return (drawings.join("").match(CONTROLS)?.join("") ?? "") + last;
}

export function terminalText(output: string): Styled[] {
  const text = output.includes("\r") ? output.split("\n").map(lastDrawn).join("\n") : output;
  const pieces: Styled[] = [];
  let [pen, done] = [{} as Pen, 0];
  const add = (end: number) => {
    const style = [pen.color !== undefined && `ansi-${pen.color}`, pen.bold && "bold"]
      .filter(Boolean)
      .join(" ");
    const last = pieces.at(-1);
    if (last?.style === style) last.text += text.slice(done, end);
    else if (end > done) pieces.push({ text: text.slice(done, end), style });
  };
  for (const match of text.matchAll(CONTROLS)) {
    add(match.index);
    done = match.index + match[0].length;
    if (match[2] === "m") pen = change(pen, match[1] ?? "");
  }
  add(text.length);
  const older = pieces.splice(0, Math.max(0, pieces.length - MOST_PIECES));
  return older.length
    ? [{ text: older.map((each) => each.text).join(""), style: "" }, ...pieces]
    : pieces;
}
