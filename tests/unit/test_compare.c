/* Comparing profiles, and the reports of that. */
#include <string.h>

#include "server/compare/libraries.h"
#include "server/compare/short_names.h"
#include "server/core/cause.h"
#include "server/core/judge.h"
#include "server/report/document.h"
#include "server/report/json.h"
#include "server/report/text.h"
#include "tests/unit/least_profile.h"
#include "tests/unit/unit.h"

/* JSON written with single quotes. */
G_GNUC_PRINTF(1, 2)
static json_t *parse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_t *value = json_loads(g_strdelimit(text, "'", '"'), 0, NULL);
    assert_non_null(value);
    return value;
}

/* Takes over `members`. */
static json_t *profile_with(json_t *members)
{
    json_t *profile = least_profile();
    json_object_update_recursive(profile, members);
    json_decref(members);
    return profile;
}

static json_t *run_of(int misses, int capacity_misses)
{
    return profile_with(
        parse("{'stats': {'l1i.misses': %d, 'capacity.l1i.misses': %d}}", misses, capacity_misses));
}

/* It must outlive both profiles, which are freed here. */
static comparison *compare(const json_t *base_json, const json_t *head_json)
{
    g_autoptr(profile_t) base = profile_read_stored(base_json, COMPARED_BASE_PARTS);
    g_autoptr(profile_t) head = profile_read_stored(head_json, COMPARED_HEAD_PARTS);
    return compare_profiles(base, head, STAT_L1I_MISSES, 1000);
}

static json_t *add_function(json_t *profile, const char *name, int misses, int instructions,
                            int footprint)
{
    json_t *row = parse("{'id': '%s', 'name': '%s', 'module': 'main', 'stats': {'l1i.misses': %d,"
                        " 'instructions': %d, 'footprint.instructions': %d}}",
                        name, name, misses, instructions, footprint);
    json_array_append_new(json_object_get(profile, "functions"), row);
    return row;
}

static void assert_suspect(const comparison *changes, guint index, const char *name,
                           enum reason reason)
{
    assert_true(index < changes->suspects->len);
    const struct suspect *suspect = &g_array_index(changes->suspects, struct suspect, index);
    assert_string_equal(suspect->function.name, name);
    assert_int_equal(suspect->reason, reason);
}

static void the_function_that_grew_is_blamed_before_its_victims(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) base = run_of(1100, 1000);
    add_function(base, "victim", 1000, 900000, 9000);
    add_function(base, "culprit", 10, 1000, 10);
    add_function(base, "old_name", 90, 777, 77);
    g_autoptr(json_t) head = run_of(50000, 9000);
    add_function(head, "victim", 30000, 900000, 9000);
    add_function(head, "new_name", 12000, 777, 77);
    add_function(head, "culprit", 7900, 200000, 2000);
    add_function(head, "runs_once", 100, 3000, 3000);

    g_autoptr(comparison) changes = compare(base, head);
    assert_int_equal(changes->suspects->len, 2);
    assert_suspect(changes, 0, "culprit", REASON_GREW);
    assert_suspect(changes, 1, "victim", REASON_AFFECTED);

    const struct function_change *functions = (void *)changes->functions->data;
    assert_string_equal(functions[0].name, "victim");
    assert_int_equal(functions[1].status, FUNCTION_ADDED);
    assert_int_equal(functions[4].status, FUNCTION_REMOVED);

    g_autoptr(comparison) fixed = compare(head, base);
    assert_suspect(fixed, 0, "culprit", REASON_SHRANK);
    assert_int_equal(fixed->advice->len, 0);
}

static void the_parts_of_a_function_are_one_row(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) base = run_of(10, 10);
    add_function(base, "f", 10, 100, 10);
    g_autoptr(json_t) head = run_of(25, 10);
    add_function(head, "f", 20, 90, 9);
    add_function(head, "f", 5, 10, 1);
    g_autoptr(comparison) changes = compare(base, head);
    assert_int_equal(changes->functions->len, 1);
    const struct function_change *function = (void *)changes->functions->data;
    assert_true(change_amount(function_change_in(function, STAT_L1I_MISSES)) == 15);
}

static void set_hash(json_t *row, const char *hash)
{
    json_object_set_new(row, "code_hash", json_string(hash));
}

static void new_code_that_never_misses_is_blamed_for_what_it_crowds_out(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) base = run_of(100000, 100000);
    set_hash(add_function(base, "victim", 99980, 900000, 9000), "a");
    set_hash(add_function(base, "resident", 10, 1000000, 100), "b");
    set_hash(add_function(base, "start_up", 10, 100, 100), "c");
    g_autoptr(json_t) head = run_of(110000, 110000);
    set_hash(add_function(head, "victim", 109950, 900000, 9000), "a");
    set_hash(add_function(head, "resident", 10, 3000000, 300), "changed");
    set_hash(add_function(head, "start_up", 40, 600, 600), "changed too");
    g_autoptr(comparison) changes = compare(base, head);
    assert_int_equal(changes->suspects->len, 2);
    assert_suspect(changes, 0, "resident", REASON_GREW);
    assert_suspect(changes, 1, "victim", REASON_AFFECTED);
}

static json_t *run_with_an_edit(int victim_misses, int code_misses, int footprint)
{
    int edited_misses = 10 * footprint;
    json_t *profile = profile_with(parse("{'stats': {'l1i.misses': %d, 'l1i.code_misses': %d}}",
                                         victim_misses + edited_misses, code_misses));
    set_hash(add_function(profile, "victim", victim_misses, 900000, 9000), "a");
    set_hash(add_function(profile, "edited", edited_misses, 1000 * footprint, footprint),
             footprint == 100 ? "b" : "changed");
    return profile;
}

static void an_edit_is_not_blamed_for_what_placement_did(G_GNUC_UNUSED void **state)
{
    static const struct {
        int code_misses;
        bool shrink, pushes, order;
    } cases[] = {{100050, false, false, true},
                 {80000, false, false, true},
                 {105000, true, false, true},
                 {130000, true, true, false}};
    g_autoptr(json_t) base = run_with_an_edit(99000, 100000, 100);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) head = run_with_an_edit(129000, cases[i].code_misses, 200);
        g_autoptr(comparison) changes = compare(base, head);
        g_autoptr(GString) advice = g_string_new(NULL);
        for (guint line = 0; line < changes->advice->len; line++)
            g_string_append(advice, changes->advice->pdata[line]);
        assert_int_equal(strstr(advice->str, "Shrink it") != NULL, cases[i].shrink);
        assert_int_equal(strstr(advice->str, "This pushes") != NULL, cases[i].pushes);
        assert_int_equal(strstr(advice->str, "order file") != NULL, cases[i].order);
        g_autofree char *summary = cause_describe(&changes->stats[BASE], &changes->stats[HEAD]);
        assert_int_equal(strstr(summary, "placement") != NULL, cases[i].order);
    }
}

static void a_toolchains_sources_are_a_library_wherever_they_lie(G_GNUC_UNUSED void **state)
{
    assert_true(is_library_file("/usr/src/rustc-1.63.0/library/core/src/fmt/mod.rs"));
    assert_true(is_library_file("golang.org/x/text@v0.14.0/unicode/norm/iter.go"));
    assert_false(is_library_file("/usr/src/app/src/main.rs"));
    assert_false(is_library_file("example.com/shop/price.go"));
}

static void a_name_loses_what_does_not_identify_it(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"void std::vector<int, std::allocator<int> >::_M_realloc_insert<int const&>(int*, int)",
         "std::vector::_M_realloc_insert"},
        {"db::(anonymous namespace)::Table::Name[abi:cxx11]() const", "db::Table::Name"},
        {"f(int) const::{lambda(long)#1}::operator()(long) const", "f::{lambda#1}::operator()"},
        {"std::ostream& std::operator<< <std::char_traits<char> >(std::ostream&, char const*)",
         "std::operator<<"},
        {"Lexer::{unnamed type#1}::next()", "Lexer::{unnamed type#1}::next"},
        {"covariant return thunk to Box::clone() const", "covariant return thunk to Box::clone"},
        {"Key::operator<(Key const&) const", "Key::operator<"},
        {"operator new(unsigned long)@plt", "operator new@plt"},
        {"decltype (({parm#1}->size)()) length<Box*>(Box*)", "length"},
        {"<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop", "alloc::vec::Vec::drop"},
        {"core::fmt::num::<impl core::fmt::Display for u32>::fmt", "u32::fmt"},
        {"core::ptr::drop_in_place::<fn(u8) -> u8>", "core::ptr::drop_in_place"},
        {"main.(*Shop).price", "main.(*Shop).price"},
        {"[libz.so.1+0x3a40]", "[libz.so.1+0x3a40]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *shortest = name_shortest(cases[i][0]);
        assert_string_equal(shortest, cases[i][1]);
    }
}

static void a_name_keeps_what_tells_it_from_the_others(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"db::Put(db::Slice const&)", "db::Put(Slice const&)"},
        {"db::Put(std::vector<db::Slice, std::allocator<db::Slice> >&)", "db::Put(vector&)"},
        {"List<db::Key, Less<db::Key> >::find(int)", "List<Key, Less>::find"},
        {"List<long, Less<long> >::find(int)", "List<long, Less>::find"},
        {"<Id as core::fmt::Debug>::fmt", "<Id as Debug>::fmt"},
        {"<Id as core::fmt::Display>::fmt", "<Id as Display>::fmt"},
        {"use(a::Key)", "use(a::Key)"},
        {"use(b::Key)", "use(b::Key)"},
        {"db::Get(db::Slice const&)", "db::Get"},
    };
    struct short_names *names = short_names_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        short_names_add(names, cases[i][0]);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(short_names_get(names, cases[i][0]), cases[i][1]);
    short_names_free(names);
}

static void any_name_can_be_shortened(G_GNUC_UNUSED void **state)
{
    static const char *const parts[] = {
        "<",    ">",     "(",  ")",      "::", " ", "operator", "impl ",
        " as ", " for ", "->", " const", "é",  "a", "__1::"};
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func(g_free);
    struct short_names *names = short_names_new();
    for (int round = 0; round < 5000; round++) {
        GString *name = g_string_new(NULL);
        for (int i = round % 20; i >= 0; i--)
            g_string_append(name, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
        short_names_add(names, name->str);
        g_ptr_array_add(made, g_string_free(name, FALSE));
    }
    for (guint i = 0; i < made->len; i++) {
        const char *short_name = short_names_get(names, made->pdata[i]);
        assert_true(*short_name && g_utf8_validate(short_name, -1, NULL));
    }
    short_names_free(names);
}

static json_t *with_evictions(int unlisted)
{
    return profile_with(
        parse("{'evictions': {'l1i': {'total': 999, 'by_function_other': %d, 'by_function': []}}}",
              unlisted));
}

static void add_pair(json_t *profile, const char *evicted, const char *incoming, int count)
{
    const json_t *level = json_object_get(json_object_get(profile, "evictions"), "l1i");
    json_array_append_new(json_object_get(level, "by_function"),
                          parse("{'evicted': 'x', 'incoming': 'x', 'evicted_id': '%s',"
                                " 'incoming_id': '%s', 'count': %d}",
                                evicted, incoming, count));
}

static void a_pair_that_the_base_did_not_list_is_bounded(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) base = with_evictions(500);
    add_pair(base, "a", "b", 90);
    add_pair(base, "b", "a", 40);
    g_autoptr(json_t) head = with_evictions(0);
    add_pair(head, "a", "b", 120);
    add_pair(head, "c", "a", 100);
    add_pair(head, "d", "a", 40);
    add_pair(head, "b", "a", 39);
    g_autoptr(comparison) changes = compare(base, head);
    assert_int_equal(changes->evictions[LEVEL_L1I]->len, 2);
    const struct pair_change *pairs = (void *)changes->evictions[LEVEL_L1I]->data;
    assert_true(pairs[0].is_new && base_is_bound(&pairs[0]));
    assert_true(change_amount(pairs[0].count) == 60);
    assert_false(pairs[1].is_new);
    assert_true(change_amount(pairs[1].count) == 30);
}

static json_t *with_calls(int inlined, int called)
{
    return profile_with(
        parse("{'code_map': {'calls': [{'caller': 'a', 'callee': 'b', 'inlined': %d,"
              " 'called': %d}]}}",
              inlined, called));
}

static void only_traded_sites_are_a_change_of_inlining(G_GNUC_UNUSED void **state)
{
    static const struct {
        int inlined, called;
        guint edges;
    } cases[] = {{3, 0, 1}, {0, 3, 1}, {2, 2, 0}, {1, 1, 0}, {1, 2, 0}};
    g_autoptr(json_t) base = with_calls(1, 2);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) head = with_calls(cases[i].inlined, cases[i].called);
        g_autoptr(comparison) changes = compare(base, head);
        assert_int_equal(changes->inlining->len, cases[i].edges);
        if (cases[i].edges)
            assert_int_equal(is_now_inlined((void *)changes->inlining->data), cases[i].inlined > 1);
    }
}

/* As the regression of a job that the gate does not judge. Its JSON must be whole too. */
static char *report_of(comparison *changes, bool markdown)
{
    measurement side = {.job = 1, .project = "p", .benchmark = "b", .branch = "main"};
    g_autoptr(judgement) shown = judgement_new(NULL);
    shown->verdict = VERDICT_REGRESSION;
    shown->detail = g_strdup("Worse.");
    g_autoptr(GPtrArray) none = sentences_new();
    review whole = {.sides = {&side, &side},
                    .changes = changes,
                    .differences = none,
                    .shown = shown,
                    .notes = none,
                    .summary = "Because.",
                    .advises = true};
    g_autoptr(json_t) json = review_to_json(&whole);
    assert_int_equal(json_object_size(json), 25);
    return report_review(&whole, markdown, "http://host");
}

static void a_report_on_many_long_names_stays_small(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) base = run_of(500, 500);
    g_autoptr(json_t) head = run_of(500000, 500000);
    for (int i = 0; i < 500; i++) {
        g_autofree char *tail = g_strnfill(2000, i % 2 ? '`' : '|');
        g_autofree char *name = g_strdup_printf("%d%s", i, tail);
        add_function(base, name, 1, 10, 10);
        add_function(head, name, 1000, 1000, 1000);
    }
    g_autoptr(comparison) changes = compare(base, head);
    g_autofree char *report = report_of(changes, true);
    assert_in_range(strlen(report), 1000, DOCUMENT_MAX_BYTES - 1);
    assert_true(g_str_has_prefix(report, "## Fetchline: regression"));
}

static void a_document_that_is_cut_keeps_its_marker(G_GNUC_UNUSED void **state)
{
    struct document document = document_begin(true, "");
    for (int i = 0; i < 10000; i++)
        document_paragraph(&document, "Paragraph %d.", i);
    g_autofree char *text = document_end(&document, "gate", "a-->b");
    assert_in_range(strlen(text), DOCUMENT_MAX_BYTES - 2000, DOCUMENT_MAX_BYTES - 1);
    assert_non_null(strstr(text, "cut short"));
    assert_true(g_str_has_suffix(text, "\n<!-- fetchline:gate:a--%3Eb -->\n"));
}

static void a_name_cannot_leave_its_code_span(G_GNUC_UNUSED void **state)
{
    assert_string_equal(phrase_name("<b>@all</b>").text, "`<b>@all</b>`");
    assert_string_equal(phrase_name("`a``b").text, "``` `a``b ```");
    assert_string_equal(phrase_name("a\n\x1b[2Jb").text, "`a  [2Jb`");
}

static json_t *odd_value(GRand *random)
{
    static const char *const values[] = {
        "null",
        "true",
        "-1",
        "0",
        "1e308",
        "-1e308",
        "5e-324",
        "0.5",
        "9223372036854775807",
        "\"\"",
        "\"0xffffffffffffffffff\"",
        "\"`\\n\"",
        "[]",
        "[[null]]",
        "{}",
        "{\"stats\": 1}",
    };
    return json_loads(values[g_rand_int_range(random, 0, G_N_ELEMENTS(values))], JSON_DECODE_ANY,
                      NULL);
}

/* A copy in which about one value in twelve is replaced. */
static json_t *damaged(json_t *value, GRand *random)
{
    if (g_rand_int_range(random, 0, 12) == 0)
        return odd_value(random);
    json_t *copy = json_copy(value), *child;
    const char *name;
    size_t i;
    json_object_foreach (value, name, child)
        json_object_set_new(copy, name, damaged(child, random));
    json_array_foreach (value, i, child)
        json_array_set_new(copy, i, damaged(child, random));
    return copy;
}

static json_t *whole_profile(int scale)
{
    json_t *profile = profile_with(parse(
        "{'stats': {'l1i.misses': %d00, 'l1i.misses.capacity': %d00, 'capacity.l1i.misses': %d00,"
        "  'footprint.instructions': %d}, 'reuse': {'line': {'cold': %d}},"
        " 'code_map': {'calls': [{'caller': 'f', 'callee': 'g', 'inlined': %d, 'called': %d}]},"
        " 'evictions': {'l1i': {'total': 9, 'by_function_other': 1,"
        "  'by_function': [{'evicted': 'f', 'incoming': 'g', 'count': %d}],"
        "  'pairs': [{'evicted': [{'function': 'f', 'file': 'a.c', 'line': 3}],"
        "             'incoming': [{'function': 'h', 'inlined': true}, {'function': 'g'}]}]}},"
        " 'contexts': {'frames': [{'function': 'f', 'module': 'main', 'offset': '0x1'},"
        "  {'function': 'g', 'module': 'main', 'offset': '0x2'}], 'nodes': [{'frame': 0},"
        "  {'parent': 0, 'frame': 1, 'call': [0], 'stats': {'instructions': %d}}]},"
        " 'functions': []}",
        scale, scale, scale, scale, scale, scale, 9 - scale, scale, scale));
    for (const char *const *name = (const char *[]){"f", "g", NULL}; *name; name++)
        json_object_update_new(add_function(profile, *name, 50 * scale, 1000 * scale, 10 * scale),
                               parse("{'size': 9, 'offset': '0x%d', 'static_libc': %s, "
                                     "'code_hash': '%d', 'lines': [{'file': 'a.c',"
                                     " 'line': 7, 'stats': {'instructions': %d}}]}",
                                     **name - 'f' + 1, **name == 'g' ? "true" : "false", scale,
                                     scale));
    return profile;
}

static void any_json_can_be_compared_and_reported(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autoptr(json_t) small = whole_profile(1);
    g_autoptr(json_t) large = whole_profile(5);
    for (int round = 0; round < 500; round++) {
        g_autoptr(json_t) base = damaged(small, random);
        g_autoptr(json_t) head = damaged(large, random);
        g_autoptr(comparison) changes = compare(base, head);
        g_autofree char *report = report_of(changes, round % 2);
        assert_true(g_utf8_validate(report, -1, NULL));
        assert_null(strstr(report, "(null)"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_function_that_grew_is_blamed_before_its_victims),
        cmocka_unit_test(the_parts_of_a_function_are_one_row),
        cmocka_unit_test(new_code_that_never_misses_is_blamed_for_what_it_crowds_out),
        cmocka_unit_test(an_edit_is_not_blamed_for_what_placement_did),
        cmocka_unit_test(a_toolchains_sources_are_a_library_wherever_they_lie),
        cmocka_unit_test(a_name_loses_what_does_not_identify_it),
        cmocka_unit_test(a_name_keeps_what_tells_it_from_the_others),
        cmocka_unit_test(any_name_can_be_shortened),
        cmocka_unit_test(a_pair_that_the_base_did_not_list_is_bounded),
        cmocka_unit_test(only_traded_sites_are_a_change_of_inlining),
        cmocka_unit_test(a_report_on_many_long_names_stays_small),
        cmocka_unit_test(a_document_that_is_cut_keeps_its_marker),
        cmocka_unit_test(a_name_cannot_leave_its_code_span),
        cmocka_unit_test(any_json_can_be_compared_and_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
