/** Numbers, sizes and times as the pages write them. */
import type { Change, Frame } from "../api/types";

const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const significant = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const relative = new Intl.RelativeTimeFormat("en");
const dateAndTime = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** Every digit of a count. A ratio keeps enough digits not to read as 0, and a large mean is whole. */
export function number(value: number): string {
  if (Math.abs(value) >= 100) return exact.format(Math.round(value));
  return (Math.abs(value) < 1 ? significant : exact).format(value);
}

export function compact(value: number): string {
  return short.format(value);
}

export function plural(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

const sign = (value: number) => (value > 0 ? "+" : value < 0 ? "−" : "");

export function signed(value: number): string {
  return sign(value) + number(Math.abs(value));
}

function percent(value: number): string {
  if (value > 0 && value < 0.01) return "<0.01%";
  const digits = value >= 99.95 || value === 0 ? 0 : value >= 1 ? 1 : 2;
  return `${digits ? value.toFixed(digits) : number(Math.round(value))}%`;
}

/** A part of a whole. Only all of it reads as 100%. */
export function share(part: number, whole: number): string {
  const value = whole ? (100 * part) / whole : 0;
  return value > 99.9 && part < whole ? ">99.9%" : percent(value);
}

export function percentChange(change: Change): string {
  if (change.percent === null) return "from 0";
  return sign(change.change) + percent(Math.abs(change.percent));
}

/** A percentage that is a bound, and so is rounded away from 0, as in the gate's reports. */
export function signedBound(value: number): string {
  const step = Math.abs(value) < 10 ? 0.1 : 1;
  return `${sign(value)}${number(Math.ceil(Math.abs(value) / step) * step)}%`;
}

/** "rose 5.2%, from 1,000 to 1,052". */
export function movement(change: Change): string {
  if (change.change === 0) return `stayed at ${number(change.head)}`;
  const size = change.percent === null ? "" : ` ${percent(Math.abs(change.percent))},`;
  return `${change.change > 0 ? "rose" : "fell"}${size} from ${number(change.base)} to ${number(change.head)}`;
}

export function changeBetween(base: number, head: number): Change {
  const change = head - base;
  return { base, head, change, percent: base ? (100 * change) / base : change ? null : 0 };
}

export function bytes(count: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.max(0, Math.min(units.length - 1, Math.floor(Math.log2(count) / 10)));
  return `${Number((count / 1024 ** power).toFixed(1))} ${units[power]}`;
}

export function duration(seconds: number): string {
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

export function date(time: string): string {
  return dateAndTime.format(new Date(time));
}

const SPANS = [
  ["year", 365 * 86400],
  ["month", 30 * 86400],
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export function ago(time: string, now: number): string {
  const seconds = (Date.parse(time) - now) / 1000;
  const span = SPANS.find(([, length]) => Math.abs(seconds) >= length);
  return span ? relative.format(Math.trunc(seconds / span[1]), span[0]) : "just now";
}

/** Cuts a hash as git does. Any other name of a commit stays whole. */
export function shortCommit(commit: string): string {
  return /^[0-9a-f]{12,}$/.test(commit) ? commit.slice(0, 7) : commit;
}

export function firstLine(text: string | null): string {
  return text?.split("\n", 1)[0] ?? "";
}

/** "parse.c:12", without the folders. */
export function place({ file, line }: Partial<Pick<Frame, "file" | "line">>): string {
  const name = file?.slice(file.lastIndexOf("/") + 1) ?? "";
  return name && line ? `${name}:${line}` : name;
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
