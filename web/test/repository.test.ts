import assert from "node:assert/strict";
import { test } from "node:test";
import { commitLink, sourceLink } from "../src/lib/repository";

const repository = "https://git.example/team/shop";
const pathOf = (file: string, source_root?: string) =>
  sourceLink({ repository, source_root }, "abc", { file })?.replace(`${repository}/blob/abc/`, "");

test("a commit and a line link to the repository", () => {
  assert.equal(commitLink({ repository }, "r#1"), `${repository}/commit/r%231`);
  const place = { file: "./src/a b.c", line: 12 };
  assert.equal(sourceLink({ repository }, "abc", place), `${repository}/blob/abc/src/a%20b.c#L12`);
  const bitbucket = { repository: "https://bitbucket.org/t/s" };
  assert.equal(commitLink(bitbucket, "abc"), "https://bitbucket.org/t/s/commits/abc");
  assert.match(sourceLink(bitbucket, "abc", place) ?? "", /s\/src\/abc\/src\/a%20b.c#lines-12$/);
});

test("nothing links without an address, a commit or a file", () => {
  assert.equal(commitLink({}, "abc"), undefined);
  assert.equal(commitLink({ repository }, null), undefined);
  assert.equal(sourceLink({ repository }, null, { file: "a.c" }), undefined);
  assert.equal(sourceLink({ repository }, "abc", {}), undefined);
});

test("the checkout is the folder with the repository's name, unless the project names it", () => {
  assert.equal(pathOf("/home/runner/work/shop/shop/build/../src/a.c"), "src/a.c");
  assert.equal(pathOf("/builds/team/shop/shop/a.c"), "shop/a.c");
  assert.equal(pathOf("/workspace/src/a.c", "/workspace/"), "src/a.c");
  for (const outside of ["/usr/include/shop/a.h", "/workspace/a.c", "../sysdeps/a.S"])
    assert.equal(pathOf(outside), undefined);
  assert.equal(pathOf("/workspace2/shop/a.c", "/workspace"), undefined);
});
