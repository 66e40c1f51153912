import assert from "node:assert/strict";
import { test } from "node:test";
import { fitted, Names } from "../src/lib/names";

const among = (...all: string[]) => {
  const names = new Names(all.map((name) => ({ id: name, name })));
  return all.map((name) => names.readable(name));
};
const STRING = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >";

test("a long name keeps only the arguments that tell it from the others", () => {
  const sort = (order: string) =>
    `void std::sort<app::Person*, app::${order}>(app::Person*, app::Person*, app::${order})`;
  assert.deepEqual(among(sort("ByAge")), ["std::sort<…>(…)"]);
  assert.deepEqual(among(sort("ByAge"), sort("ByName")), [
    "std::sort<…, app::ByAge>(…)",
    "std::sort<…, app::ByName>(…)",
  ]);
  const add = (rest: string) => `app::Table::add(${STRING} const&${rest}`;
  assert.deepEqual(among(add(", int)"), add(", long)"), add(", long) const")), [
    "app::Table::add(…, int)",
    "app::Table::add(…, long)",
    "app::Table::add(…) const",
  ]);
});

test("an inline namespace is kept where nothing else differs", () => {
  const start = (scope: string) => `std::${scope}numpunct<char>::_M_initialize_numpunct`;
  const scopes = ["", "__cxx11::"];
  assert.deepEqual(
    among(...scopes.map((scope) => `${start(scope)}(__locale_struct*)`)),
    scopes.map((scope) => `${start(scope).replace("char", "…")}(…)`),
  );
});

test("operators, Rust's traits, Go's receivers and short names stay whole", () => {
  const names = [
    "f<int>(char)",
    "<alloc::vec::Vec<T> as core::ops::drop::Drop>::drop_the_rest_of_them",
    "github.com/example/project/internal/store.(*Table).Insert",
  ];
  assert.deepEqual(among(...names), [names[0], names[1]?.replace("<T>", "<…>"), names[2]]);
  assert.deepEqual(
    among(
      `std::ostream& std::operator<< <char>(std::ostream&, ${STRING} const&)`,
      `app::Less::operator()(${STRING} const&) const`,
    ),
    ["std::operator<< <char>(…)", "app::Less::operator()(…) const"],
  );
});

test("a name of any shape is written, within a limit", () => {
  for (const name of among(
    "a<".repeat(2000),
    ")".repeat(4000),
    "x".repeat(4096),
    ",(<".repeat(1000),
  ))
    assert.ok(name.length > 0 && name.length <= 301);
});

test("namesakes are told apart by file, by module, or else by number", () => {
  const step = (id: string, file: string | null, module = "main") => ({
    id,
    name: "step",
    file,
    module,
  });
  const which = (...rows: ReturnType<typeof step>[]) =>
    rows.map(({ id }) => new Names(rows).whichOf("step", id));
  assert.deepEqual(which(step("1", "/s/a.c"), step("1", "/s/a.c")), ["", ""]);
  assert.deepEqual(which(step("1", "/s/a/u.c"), step("2", "/s/b/u.c"), step("3", "/s/c.c")), [
    "a/u.c",
    "b/u.c",
    "c.c",
  ]);
  assert.deepEqual(which(step("1", null), step("2", null), step("3", null, "libm.so")), [
    "#1",
    "#2",
    "libm.so",
  ]);
});

test("a label drops as many scopes as it must", () => {
  assert.deepEqual(
    [99, 25, 5].map((room) => fitted("a::b::Table<c::D>::add(e::F)", room)),
    ["a::b::Table<c::D>::add(e::F)", "b::Table<c::D>::add(e::F)", "add(e::F)"],
  );
});
