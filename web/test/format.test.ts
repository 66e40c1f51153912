import assert from "node:assert/strict";
import { test } from "node:test";
import * as format from "../src/lib/format";
import { splitSentence } from "../src/lib/sentence";
import { quote } from "../src/lib/shell";
import { changeQuery, pages, projectApi } from "../src/lib/urls";

test("a count keeps every digit, and a small ratio does not read as 0", () => {
  assert.deepEqual([0, 1234567890123, 12.3456, 0.000123456].map(format.number), [
    "0",
    "1,234,567,890,123",
    "12.35",
    "0.000123",
  ]);
});

test("a share is 0% or 100% only when it is none or all", () => {
  const shares = [0, 1, 500_000, 999_999, 1e6].map((part) => format.share(part, 1e6));
  assert.deepEqual(shares, ["0%", "<0.01%", "50.0%", ">99.9%", "100%"]);
  assert.equal(format.share(0, 0), "0%");
});

test("a change has its sign, and a rise from 0 has no percentage", () => {
  const written = (base: number, head: number) =>
    format.percentChange(format.changeBetween(base, head));
  assert.equal(written(1000, 1052), "+5.2%");
  assert.equal(written(1000, 400), "−60.0%");
  assert.equal(written(10, 1000), "+9,900%");
  assert.equal(written(1e9, 1e9 + 1), "+<0.01%");
  assert.equal(written(0, 3), "from 0");
  assert.equal(written(0, 0), "0%");
  const said = (base: number, head: number) => format.movement(format.changeBetween(base, head));
  assert.deepEqual(
    [said(8, 6), said(0, 3), said(3, 3)],
    ["fell 25.0%, from 8 to 6", "rose from 0 to 3", "stayed at 3"],
  );
});

test("sizes, durations and ages take the fitting unit", () => {
  assert.deepEqual([0, 1023, 1024, 32768, 1.5 * 2 ** 20, 2 ** 41].map(format.bytes), [
    "0 B",
    "1023 B",
    "1 KiB",
    "32 KiB",
    "1.5 MiB",
    "2 TiB",
  ]);
  assert.deepEqual([1.26, 59.97, 119.7].map(format.duration), ["1.3 s", "1 min 0 s", "2 min 0 s"]);
  const now = Date.parse("2030-01-10T12:00:00Z");
  assert.equal(format.ago("2030-01-10T12:00:05Z", now), "just now");
  assert.equal(format.ago("2030-01-07T13:00:00Z", now), "2 days ago");
});

test("only a hash is abbreviated", () => {
  assert.equal(format.shortCommit("0123456789abcdef"), "0123456");
  assert.equal(format.shortCommit("release-2030.01"), "release-2030.01");
});

test("a sentence splits at its code spans, whatever the names hold", () => {
  const marked = (text: string) =>
    splitSentence(text)
      .map((span) => (span.code ? `[${span.text}]` : span.text))
      .join("");
  assert.equal(marked("`f` evicts `v<int>|x`."), "[f] evicts [v<int>|x].");
  assert.equal(marked("``a`b`` and `` `c `` too"), "[a`b] and [`c] too");
  assert.equal(marked("a lone ` stays"), "a lone ` stays");
});

test("names survive an address", () => {
  const branch = "fix/a+b#1%20 &測定";
  const address = new URL(pages.trend({ branch: ["main", branch], stat: "" }), "http://here");
  assert.deepEqual(
    [...address.searchParams],
    [
      ["branch", "main"],
      ["branch", branch],
    ],
  );
  assert.equal(changeQuery(address, { pick: 7 }), `${address.pathname}${address.search}&pick=7`);
  assert.equal(changeQuery(address, { branch: null }), "/ui/trend");
  assert.equal(projectApi("a/b c", "/trend", { limit: 0 }), "/projects/a%2Fb%20c/trend?limit=0");
});

test("a word for the shell is quoted only if it has to be", () => {
  assert.deepEqual(["a=b", "", "it's $x"].map(quote), ["a=b", "''", "'it'\\''s $x'"]);
});
