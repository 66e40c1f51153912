/* Feeds the analyser by hand, and checks the code map, the profile and the reports made of it. */
#include <glib/gstdio.h>
#include <link.h>
#include <string.h>

#include "collector/profile/profile.h"
#include "common/profile/report/formats.h"
#include "common/profile/report/names.h"
#include "common/protocol/packet.h"
#include "common/util/cleanup.h"
#include "tests/unit/least_profile.h"
#include "tests/unit/unit.h"

#define SELF "/proc/self/exe"

enum {
    BASE = 0x10000000,
    JIT = 0x70000000,
};

struct run {
    struct options options;
    struct analysis *analysis;
    struct codemap *codemap;
    struct address_space *space;
    struct image *image;
    uint32_t blocks;
};

static void start(struct run *run, const char *program, const char *options)
{
    g_autoptr(json_t) given = json_loads(options, 0, NULL);
    *run = (struct run){0};
    assert_true(options_parse(&run->options, given, NULL));
    run->analysis = analysis_new(&run->options, &analysis_default_limits);
    run->codemap = codemap_new(&run->options);
    run->space = address_space_new(run->codemap, program, getpid());
    run->image = image_start(run->analysis, program);
    assert_true(image_switch_thread(run->image, 1, NULL));
    image_set_stack_pointer(run->image, 1 << 30);
}

static char *perf_map_path(void)
{
    return g_strdup_printf("/tmp/perf-%d.map", getpid());
}

static json_t *finish(struct run *run, const char *perf_map)
{
    g_autofree char *path = perf_map_path();
    assert_true(g_file_set_contents(path, perf_map, -1, NULL));
    g_autoptr(json_t) snapshot = profile_snapshot(run->analysis, run->codemap, &run->options);
    assert_non_null(json_object_get(snapshot, "evictions"));
    image_end(run->image);
    address_space_free(run->space);
    json_t *profile = profile_build(run->analysis, run->codemap, &run->options);
    analysis_free(run->analysis);
    codemap_free(run->codemap);
    g_unlink(path);
    return profile;
}

/* Runs one instruction of one byte. */
static void step(struct run *run, uint64_t address, enum block_end end)
{
    struct instruction instruction;
    address_space_locate(run->space, address, 1, &instruction);
    int32_t delta = end == BLOCK_CALL ? -8 : end == BLOCK_RETURN ? 8 : 0;
    struct block_description block = {&instruction, 1, end, false, delta};
    assert_true(image_describe(run->image, run->blocks, &block, NULL));
    assert_true(image_run(run->image, &run->blocks, 1, NULL));
    run->blocks++;
}

static const json_t *member(const json_t *value, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, "/", -1);
    for (char **key = keys; *key; key++)
        value = json_is_array(value) ? json_array_get(value, g_ascii_strtoull(*key, NULL, 10))
                                     : json_object_get(value, *key);
    assert_non_null(value);
    return value;
}

static uint64_t read_count(const json_t *object, const char *key)
{
    return json_integer_value(member(object, key));
}

static void assert_text(const json_t *value, const char *path, const char *expected)
{
    assert_string_equal(json_string_value(member(value, path)), expected);
}

static void assert_rows_add_up(const json_t *profile, const char *path)
{
    for (int cost = 0; cost < COSTS; cost++) {
        uint64_t sum = 0;
        for (size_t i = 0; i < json_array_size(member(profile, path)); i++)
            sum += read_count(member(json_array_get(member(profile, path), i), "stats"),
                              stat_name(cost_stats[cost]));
        assert_int_equal(sum, read_count(member(profile, "stats"), stat_name(cost_stats[cost])));
    }
}

static void tied_pairs_sort_by_the_incoming_offset(G_GNUC_UNUSED void **state)
{
    struct run run;
    start(&run, SELF, "{\"l1i\": \"64,1\", \"topn\": 2}");
    for (int line = 3; line >= 0; line--)
        step(&run, JIT + 64 * line, BLOCK_BRANCH);
    g_autoptr(json_t) profile = finish(&run, "");
    const json_t *l1i = member(profile, "evictions/l1i");
    assert_text(l1i, "pairs/0/incoming/0/offset", "0x70000000");
    assert_text(l1i, "pairs/0/evicted/0/offset", "0x70000040");
    assert_text(l1i, "pairs/1/incoming/0/offset", "0x70000040");
    assert_int_equal(read_count(l1i, "total"), 3);
    assert_int_equal(read_count(l1i, "other"), 1);
    assert_text(l1i, "by_function/0/incoming", "[run-time code]");
    assert_int_equal(read_count(member(l1i, "by_function/0"), "count"), 3);
}

static void a_perf_map_names_code_whatever_its_line_ends_and_order(G_GNUC_UNUSED void **state)
{
    struct run run;
    start(&run, SELF, "{}");
    step(&run, JIT, BLOCK_CALL);
    for (int line = 0; line < 3; line++)
        step(&run, JIT + 0x1000 + 64 * line, line < 2 ? BLOCK_BRANCH : BLOCK_RETURN);
    step(&run, JIT + 1, BLOCK_FALLS);
    g_autoptr(json_t) profile =
        finish(&run, "70001000 100 old\r\nnonsense\n\n"
                     "0x70001000 0xC0 JS:*inner a.js:3\r\n70000000 2 outer");
    assert_text(profile, "functions/0/name", "JS:*inner a.js:3");
    assert_int_equal(json_array_size(member(profile, "contexts/nodes")), 2);
    assert_text(profile, "contexts/frames/0/function", "outer");
    assert_int_equal(read_count(member(profile, "contexts/nodes/1/stats"), "instructions"), 3);
    assert_null(json_object_get(member(profile, "contexts/nodes/1"), "folded"));
}

static void light_rows_fold_and_totals_stay_exact(G_GNUC_UNUSED void **state)
{
    enum {
        CALLEES = 41000,
        HEAVY = JIT + 64 * (CALLEES - 1),
    };
    struct run run;
    start(&run, SELF, "{}");
    g_autoptr(GString) map = g_string_new("1000 2 root\n");
    for (int i = 0; i < CALLEES; i++) {
        g_string_append_printf(map, "%x 40 f%d\n", JIT + 64 * i, i);
        step(&run, 0x1000, BLOCK_CALL);
        for (int trip = 0; trip < 1000 && JIT + 64 * i == HEAVY; trip++)
            step(&run, HEAVY, BLOCK_BRANCH);
        step(&run, JIT + 64 * i + 1, BLOCK_RETURN);
        step(&run, 0x1001, BLOCK_BRANCH);
    }
    g_autoptr(json_t) profile = finish(&run, map->str);
    assert_rows_add_up(profile, "functions");
    assert_rows_add_up(profile, "contexts/nodes");
    assert_text(profile, "functions/40000/name", "[other functions]");
    assert_int_equal(read_count(member(profile, "functions/40000"), "folded"), 1001);

    size_t nodes = json_array_size(member(profile, "contexts/nodes"));
    const json_t *root = member(profile, "contexts/nodes/0");
    assert_in_range(nodes, 2, 20000);
    assert_int_equal(read_count(root, "folded"), CALLEES + 1 - nodes);
    assert_int_equal(read_count(member(root, "folded_stats"), "instructions"), CALLEES + 1 - nodes);
    const json_t *last = json_array_get(member(profile, "contexts/nodes"), nodes - 1);
    assert_int_equal(read_count(member(last, "stats"), "instructions"), 1001);
}

static void deep_chains_of_long_names_stay_under_the_size_limit(G_GNUC_UNUSED void **state)
{
    struct run run;
    start(&run, SELF, "{\"l1i\": \"64,1\", \"l2\": \"64,1\", \"l3\": \"64,1\", \"topn\": 10000}");
    g_autofree char *padding = g_strnfill(4000, '"');
    g_autoptr(GString) map = g_string_new(NULL);
    for (int i = 0; i < 2000; i++) {
        g_string_append_printf(map, "%x 40 %d%s\n", JIT + 4096 * i, i, padding);
        step(&run, JIT + 4096 * i, BLOCK_CALL);
    }
    g_autoptr(json_t) profile = finish(&run, map->str);
    assert_in_range(json_dumpb(profile, NULL, 0, JSON_COMPACT), 1, PACKET_MAX_PROFILE_BYTES);
    assert_rows_add_up(profile, "functions");
    assert_rows_add_up(profile, "contexts/nodes");
    const json_t *l1i = member(profile, "evictions/l1i");
    assert_int_equal(json_array_size(member(l1i, "pairs")) + read_count(l1i, "other"), 1999);
    assert_true(json_is_true(member(l1i, "pairs/1/truncated")));
}

static int find_file_offset(struct dl_phdr_info *program, G_GNUC_UNUSED size_t size, void *data)
{
    uint64_t *address = data;
    for (int i = 0; i < program->dlpi_phnum; i++) {
        const Elf64_Phdr *header = &program->dlpi_phdr[i];
        uint64_t inside = *address - program->dlpi_addr - header->p_vaddr;
        if (header->p_type == PT_LOAD && inside < header->p_filesz) {
            *address = header->p_offset + inside;
            break;
        }
    }
    return 1;
}

/* Where start() lies in this program's file. */
static uint64_t own_code(void)
{
    uint64_t address = (uintptr_t)start;
    dl_iterate_phdr(find_file_offset, &address);
    return address;
}

static void a_mapping_replaces_only_its_own_range(G_GNUC_UNUSED void **state)
{
    struct run run;
    start(&run, SELF, "{}");
    uint64_t code = own_code();
    address_space_map(run.space, BASE, code + 4096, SELF, 0);
    address_space_map(run.space, BASE + 4096, 4096, "/gone/libgone.so (deleted)", 0x3000);
    address_space_map(run.space, BASE + 8192, 4096, "/memfd:code (deleted)", 0);
    g_autofree char *own = address_space_describe(run.space, BASE + code);
    g_autofree char *gone = address_space_describe(run.space, BASE + 4096 + 5);
    g_autofree char *made = address_space_describe(run.space, BASE + 8192);
    assert_true(g_str_has_prefix(own, "start (main+0x"));
    assert_string_equal(gone, "[libgone.so+0x0] (libgone.so+0x3005)");
    assert_string_equal(made, "[run-time code] ([jit]+0x10002000)");

    step(&run, BASE + code, BLOCK_FALLS);
    g_autoptr(json_t) profile = finish(&run, "");
    assert_text(profile, "functions/0/name", "start");
    assert_true(g_str_has_suffix(json_string_value(member(profile, "functions/0/file")),
                                 "tests/unit/test_profile.c"));
}

static json_t *profile_of_file(const char *path)
{
    struct run run;
    start(&run, path, "{\"l1i\": \"64,1\"}");
    address_space_map(run.space, BASE, 1 << 26, path, 0);
    for (int i = 0; i < 12; i++)
        step(&run, BASE + own_code() + 200 * i, i % 3 == 2 ? BLOCK_RETURN : BLOCK_CALL);
    return finish(&run, "");
}

static void a_damaged_file_loses_only_names(G_GNUC_UNUSED void **state)
{
    g_autofree char *original = NULL, *path = NULL;
    size_t size;
    assert_true(g_file_get_contents(SELF, &original, &size, NULL));
    auto_fd int fd = g_file_open_tmp(NULL, &path, NULL);
    size_t headers = ((const Elf64_Ehdr *)original)->e_shoff;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 40; round++) {
        assert_int_equal(pwrite(fd, original, size, 0), size);
        /* The program headers, then the section headers, then anything. */
        size_t from = round % 3 == 1 ? headers : sizeof(Elf64_Ehdr), to = round % 3 ? size : 1024;
        for (int i = 0; i < (round % 3 == 2 ? 3000 : 30); i++) {
            uint8_t byte = g_rand_int(random);
            assert_int_equal(pwrite(fd, &byte, 1, g_rand_int_range(random, from, to)), 1);
        }
        g_autoptr(json_t) profile = profile_of_file(path);
        assert_int_equal(read_count(member(profile, "stats"), "instructions"), 12);
        assert_rows_add_up(profile, "functions");
    }
    g_unlink(path);
}

static json_t *random_value(GRand *random)
{
    g_autoptr(json_t) values =
        json_loads("[null, true, -1, 0, 1, 9223372036854775807, 1e308, \"\", "
                   "\"a\\n\\u001b\\u009b;\\u0000b\", [], [[], 5, null], {}]",
                   JSON_ALLOW_NUL, NULL);
    return json_incref(json_array_get(values, g_rand_int(random) % json_array_size(values)));
}

static void mutate(json_t *value, GRand *random)
{
    size_t i;
    const char *key;
    json_t *inner;
    json_array_foreach (value, i, inner) {
        if (g_rand_int(random) % 16 == 0)
            json_array_set_new(value, i, random_value(random));
        else
            mutate(inner, random);
    }
    json_object_foreach (value, key, inner) {
        if (g_rand_int(random) % 16 == 0)
            json_object_set_new(value, key, random_value(random));
        else
            mutate(inner, random);
    }
}

static void
reports_take_any_accepted_profile_and_print_no_control_characters(G_GNUC_UNUSED void **state)
{
    static const char *const formats[] = {"text",   "callgrind", "folded", "pprof",
                                          "cctlib", "hpcrun",    "json"};
    g_autoptr(json_t) original = profile_of_file(SELF);
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int accepted = 0;
    for (int round = 0; round < 5000 && accepted < 100; round++) {
        g_autoptr(json_t) profile = json_deep_copy(original);
        mutate(profile, random);
        /* Hardly any profile would pass the checks with these mutated too. */
        static const char *const checked[] = {"format", "stats", "reuse"};
        for (size_t i = 0; i < G_N_ELEMENTS(checked); i++)
            json_object_set(profile, checked[i], json_object_get(original, checked[i]));
        g_autoptr(profile_t) summary = profile_read(profile, PROFILE_SUMMARY, NULL);
        if (!summary)
            continue;
        accepted++;
        g_free(report_summary(summary));
        for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
            g_autoptr(GBytes) report =
                report_render_json(report_format_find(formats[i], NULL), profile, NULL);
            size_t size;
            const char *bytes = g_bytes_get_data(report, &size);
            assert_true(i >= 3 || size == 0 ||
                        (g_utf8_validate_len(bytes, size, NULL) && !memchr(bytes, '\033', size)));
        }
    }
    assert_int_equal(accepted, 100);
}

static void a_report_that_would_be_huge_is_refused(G_GNUC_UNUSED void **state)
{
    g_autofree char *name = g_strnfill(REPORT_MAX_NAME_BYTES, 'f');
    json_t *nodes = json_array();
    for (int i = 0; i < 100000; i++)
        json_array_append_new(nodes, json_pack("{si si s{si}}", "frame", 0, "parent", i - 1,
                                               "stats", "l1i.misses", 1));
    g_autoptr(json_t) profile = least_profile();
    json_object_set_new(profile, "contexts",
                        json_pack("{s[{ss}] so}", "frames", "function", name, "nodes", nodes));
    g_autoptr(GError) error = NULL;
    assert_null(report_render_json(report_format_find("FOLDED", NULL), profile, &error));
    assert_string_equal(g_quark_to_string(error->domain), "report_too_large");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tied_pairs_sort_by_the_incoming_offset),
        cmocka_unit_test(a_perf_map_names_code_whatever_its_line_ends_and_order),
        cmocka_unit_test(light_rows_fold_and_totals_stay_exact),
        cmocka_unit_test(deep_chains_of_long_names_stay_under_the_size_limit),
        cmocka_unit_test(a_mapping_replaces_only_its_own_range),
        cmocka_unit_test(a_damaged_file_loses_only_names),
        cmocka_unit_test(reports_take_any_accepted_profile_and_print_no_control_characters),
        cmocka_unit_test(a_report_that_would_be_huge_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
