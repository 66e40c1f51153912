/* Rules, comparability, judging and steps, with no database. */
#include <string.h>

#include "server/core/cause.h"
#include "server/core/comparability.h"
#include "server/core/judge.h"
#include "server/core/steps.h"
#include "tests/unit/unit.h"

static struct stats stats_of(double misses, double capacity_misses)
{
    struct stats stats = {0};
    stats_set(&stats, STAT_L1I_MISSES, misses);
    stats_set(&stats, STAT_INSTRUCTIONS, 20e6);
    stats_set(&stats, STAT_CAPACITY_L1I_MISSES, capacity_misses);
    return stats;
}

static void add_setting(GArray *settings, const char *name, const char *value)
{
    g_array_append_vals(settings, &(struct setting){g_strdup(name), g_strdup(value)}, 1);
}

/* Job N is of commit N on main, and was measured with this build of libc. */
static measurement *measured(int job, double misses, const char *libc)
{
    measurement *self = g_rc_box_new(measurement);
    *self = (measurement){
        .job = job,
        .state = JOB_SUCCEEDED,
        .can_rerun = true,
        .benchmark = g_strdup("bench"),
        .branch = g_strdup("main"),
        .commit = g_strdup_printf("c%d", job),
        .build = g_strdup_printf("b%d", job),
        .runs = 1,
        .conditions = g_rc_box_new0(conditions),
        .stats = stats_of(misses, misses),
    };
    self->conditions->options = settings_new();
    self->conditions->libraries = settings_new();
    self->conditions->fingerprint = g_strdup(libc);
    add_setting(self->conditions->libraries, "libc", libc);
    return self;
}

static void the_cause_follows_the_capacity_model(G_GNUC_UNUSED void **state)
{
    static const struct {
        int misses, capacity_misses;
        enum cause cause;
    } cases[] = {{5000, 20000, CAUSE_NONE},
                 {5001, 10100, CAUSE_PLACEMENT},
                 {5001, 10101, CAUSE_CODE},
                 {4000, 9900, CAUSE_PLACEMENT},
                 {6000, 9899, CAUSE_CODE}};
    struct stats base = stats_of(5000, 10000);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct stats head = stats_of(cases[i].misses, cases[i].capacity_misses);
        assert_int_equal(cause_of(&base, &head), cases[i].cause);
    }
}

/* With NO_LIMIT it is off. */
static void add_rule(GArray *rules, const char *benchmark, enum stat_id stat, double percent,
                     const char *pin)
{
    struct rule rule = rule_on(stat);
    g_strlcpy(rule.benchmark, benchmark, sizeof rule.benchmark);
    g_strlcpy(rule.pin, pin, sizeof rule.pin);
    rule.percent = percent;
    rule.off = !limit_is_set(percent);
    g_array_append_val(rules, rule);
}

static void assert_rules(const GArray *rules, const char *benchmark, const char *expected)
{
    g_autoptr(GArray) chosen = rules_for(rules, benchmark, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < chosen->len; i++)
        g_string_append_printf(text, "%g ", g_array_index(chosen, struct rule, i).percent);
    assert_string_equal(text->str, expected);
}

static void nearer_rules_replace_those_on_the_same_statistic(G_GNUC_UNUSED void **state)
{
    g_autoptr(GArray) rules = rules_new();
    add_rule(rules, "", STAT_ITLB_MISSES, 20, "");
    add_rule(rules, "", STAT_L1I_MISSES, 15, "v1");
    add_rule(rules, "loose", STAT_L1I_MISSES, 50, "");
    add_rule(rules, "free", STAT_ITLB_MISSES, NO_LIMIT, "");
    assert_rules(rules, "other", "20 15 1.5 1.5 ");
    assert_rules(rules, "loose", "50 20 15 ");
    assert_rules(rules, "free", "15 1.5 1.5 ");
}

static void only_what_changes_counts_is_a_difference(G_GNUC_UNUSED void **state)
{
    g_autoptr(measurement) base = measured(1, 0, "a");
    base->conditions->work.env = g_strdup("KEY=old");
    add_setting(base->conditions->options, "topn", "5");
    add_setting(base->conditions->options, "seed", "1");
    g_autoptr(measurement) head = measured(2, 0, "b");
    head->conditions->work.env = g_strdup("KEY=new");
    add_setting(head->conditions->options, "topn", "9");
    add_setting(head->conditions->options, "seed", "2");
    add_setting(head->conditions->libraries, "libm", "c");

    g_autoptr(GPtrArray) differences = differences_between(base->conditions, head->conditions);
    g_autofree char *text = differences_describe(differences);
    assert_string_equal(text, "`env` changed; option `seed` changed from `1` to `2`; "
                              "the workers' `libc` changed");
}

static judgement *judge_with(measurement *base, const measurement *head, GHashTable *reruns)
{
    g_autoptr(GArray) rules = rules_new();
    return judge_measurement(head, &(struct baseline){.measurement = base},
                             &(struct evidence){"main", rules, .reruns = reruns});
}

static void
a_rerun_stands_in_for_a_baseline_that_was_measured_differently(G_GNUC_UNUSED void **state)
{
    g_autoptr(measurement) base = measured(1, 90000, "old");
    g_autoptr(measurement) head = measured(2, 40000, "new");
    g_autoptr(measurement) rerun = measured(3, 10000, "new");
    g_autoptr(GHashTable) reruns = g_hash_table_new(g_str_hash, g_str_equal);

    g_autoptr(judgement) before = judge_with(base, head, reruns);
    assert_int_equal(before->verdict, VERDICT_NOT_COMPARABLE);
    assert_int_equal(before->wanted_reruns->len, 1);
    struct rerun *wanted = (void *)before->wanted_reruns->data;
    assert_true(wanted->job == 1 && wanted->options_job == 2);

    g_hash_table_insert(reruns, wanted->key, rerun);
    rerun->state = JOB_RUNNING;
    g_autoptr(judgement) during = judge_with(base, head, reruns);
    assert_true(during->verdict == VERDICT_PENDING && during->awaited_job == 3);

    rerun->state = JOB_SUCCEEDED;
    g_autoptr(judgement) after = judge_with(base, head, reruns);
    assert_int_equal(after->verdict, VERDICT_REGRESSION);
    assert_string_equal(check_headline(judgement_main_check(after)).text, "L1i misses +300.0%");
    assert_true(judgement_compares(after, 3, 2));
    assert_false(judgement_compares(after, 1, 2));
}

static void a_statistic_that_the_baseline_lacks_is_not_a_rise_from_0(G_GNUC_UNUSED void **state)
{
    g_autoptr(measurement) base = measured(1, 100, "a");
    g_autoptr(measurement) head = measured(2, 100, "a");
    stats_set(&head->stats, STAT_ITLB_MISSES, 5000);
    g_autoptr(GArray) rules = rules_new();
    add_rule(rules, "", STAT_ITLB_MISSES, 20, "");
    g_autoptr(judgement) judged = judge_pair(base, head, rules);
    assert_int_equal(judged->verdict, VERDICT_PASS);
    assert_int_equal(g_array_index(judged->checks, struct check, 0).outcome, CHECK_SKIPPED);
}

static void assert_steps(const double *values, const char *expected)
{
    size_t count = strlen(expected);
    g_autofree bool *is_step = g_new0(bool, count);
    g_autofree char *found = g_strnfill(count, '.');
    steps_find(values, count, 0, is_step);
    for (size_t i = 0; i < count; i++)
        found[i] = is_step[i] ? '^' : '.';
    assert_string_equal(found, expected);
}

static void steps_last_and_stand_out(G_GNUC_UNUSED void **state)
{
    assert_steps((double[]){100, 100, 150, 150, 120, 120}, "..^.^.");
    assert_steps((double[]){100, 200, 400}, ".^^");
    assert_steps((double[]){100, 100, 300, 100, 100}, ".....");
    assert_steps((double[]){1000, 1009, 1018, 1027}, "....");
    assert_steps((double[]){0, 0, 0, 3, 3}, "...^.");
    assert_steps((double[]){100, 103, 99, 102, 98, 101, 140, 143, 139, 142}, "......^...");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cause_follows_the_capacity_model),
        cmocka_unit_test(nearer_rules_replace_those_on_the_same_statistic),
        cmocka_unit_test(only_what_changes_counts_is_a_difference),
        cmocka_unit_test(a_rerun_stands_in_for_a_baseline_that_was_measured_differently),
        cmocka_unit_test(a_statistic_that_the_baseline_lacks_is_not_a_rise_from_0),
        cmocka_unit_test(steps_last_and_stand_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
