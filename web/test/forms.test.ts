import assert from "node:assert/strict";
import { test } from "node:test";
import { kindOf } from "../src/lib/files";
import { changedFields, fieldsOf, withField } from "../src/lib/options";
import { withLabels } from "../src/lib/refusal";
import { terminalText } from "../src/lib/terminal";

test("a refusal names fields by their labels, and leaves everyday words and the user's text", () => {
  const labels = {
    warmup: "Warm-up",
    load: "Load",
    command: "Program",
    main_branch: "Main branch",
  };
  assert.equal(
    withLabels('warmup needs load, the command, not "main_branch"', labels),
    '“Warm-up” needs “Load”, the command, not "main_branch"',
  );
  assert.equal(
    withLabels("Give `load`, main_branch or `constructor`", labels),
    "Give “Load”, “Main branch” or `constructor`",
  );
});

test("a rerun sends only what was changed", () => {
  const options = {
    l1i: "32768,8",
    l2: "1048576,8",
    l3: "39321600,15",
    itlb_cap: 64,
    clock: "real",
    collect: "f",
  };
  const initial = fieldsOf({ options, args: ["a b", "c"] });
  const sent = (...changes: [string, string][]) =>
    changedFields(
      changes.reduce((fields, [name, value]) => withField(fields, name, value, initial), initial),
      initial,
    );
  assert.deepEqual(
    [initial.l1i, initial.l2, initial.l3, initial.args],
    ["32K,8", "1M,8", "38400K,15", "'a b' c"],
  );
  assert.deepEqual(sent(), {});
  assert.deepEqual(sent(["l2", ""], ["cases", "x"]), {});
  assert.deepEqual(sent(["args", " "], ["collect", ""]), { args: "[]", collect: "" });
  assert.deepEqual(sent(["cpu", "zen3"], ["l2", "1M,8"]), { cpu: "zen3", l2: "1M,8" });
  assert.deepEqual(sent(["cpu", "zen3"], ["cpu", ""]), {});
  assert.deepEqual(sent(["harness", "auto"], ["clock", "real"]), {
    harness: "auto",
    clock: "real",
  });
});

test("a file is known by its contents", () => {
  const kind = (text: string, name: string) =>
    kindOf(
      Uint8Array.from(text, (each) => each.charCodeAt(0)),
      name,
    );
  assert.deepEqual(
    [
      kind("\x7fELF", "app.tar"),
      kind("\x1f\x8b", "build"),
      kind(`${"\0".repeat(257)}ustar`, "a (1)"),
      kind("oci-layout\0", "a"),
      kind("text", "a.zip"),
    ],
    ["binary", "bundle", "bundle", "image", "binary"],
  );
});

test("output keeps its colours, and loses every other code", () => {
  const shown = (text: string) => terminalText(text).map(({ text, style }) => `${style}:${text}`);
  assert.deepEqual(shown("a\x1b[1;31mb\x1b[K\x1b[0mc\x1b[38;5;31md\x1b[92me\x1b[3"), [
    ":a",
    "ansi-1 bold:b",
    ":cd",
    "ansi-2:e",
  ]);
  assert.deepEqual(shown("1%\r50%\r100%\r\n\x1b]0;title\x07\x1b(Bdone\x07"), [":100%\ndone"]);
  assert.equal(terminalText("\x1b[31ma\x1b[mb".repeat(10_000)).length, 5001);
});
