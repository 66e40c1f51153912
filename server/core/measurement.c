#include "server/core/measurement.h"

int place_compare(struct place left, struct place right)
{
    if (left.time != right.time)
        return left.time < right.time ? -1 : 1;
    return (left.id > right.id) - (left.id < right.id);
}

bool work_equal(const struct work *left, const struct work *right)
{
    return g_strcmp0(left->args, right->args) == 0 && g_strcmp0(left->env, right->env) == 0 &&
           g_strcmp0(left->stdin, right->stdin) == 0 &&
           g_strcmp0(left->inputs, right->inputs) == 0 && g_strcmp0(left->load, right->load) == 0 &&
           g_strcmp0(left->warmup, right->warmup) == 0;
}

void work_clear(struct work *work)
{
    g_free(work->args);
    g_free(work->env);
    g_free(work->stdin);
    g_free(work->inputs);
    g_free(work->load);
    g_free(work->warmup);
}

static void setting_clear(void *data)
{
    struct setting *setting = data;
    g_free(setting->name);
    g_free(setting->value);
}

GArray *settings_new(void)
{
    GArray *settings = g_array_new(FALSE, FALSE, sizeof(struct setting));
    g_array_set_clear_func(settings, setting_clear);
    return settings;
}

static void conditions_clear(void *data)
{
    conditions *self = data;
    work_clear(&self->work);
    g_free(self->model_version);
    g_free(self->engine);
    g_array_unref(self->options);
    g_array_unref(self->libraries);
    g_free(self->fingerprint);
}

void conditions_unref(conditions *self)
{
    g_rc_box_release_full(self, conditions_clear);
}

static void measurement_clear(void *data)
{
    measurement *self = data;
    g_free(self->project);
    g_free(self->benchmark);
    g_free(self->suite);
    g_free(self->case_name);
    g_free(self->looks_like_suite);
    g_free(self->branch);
    g_free(self->commit);
    g_free(self->message);
    g_clear_pointer(&self->pull_requests, g_ptr_array_unref);
    g_free(self->error);
    g_free(self->rerun_key);
    g_free(self->build);
    g_free(self->runtime);
    g_free(self->compiler);
    conditions_unref(self->conditions);
}

measurement *measurement_ref(const measurement *self)
{
    return self ? g_rc_box_acquire((measurement *)self) : NULL;
}

void measurement_unref(measurement *self)
{
    if (self)
        g_rc_box_release_full(self, measurement_clear);
}

bool measurement_same_build(const measurement *left, const measurement *right)
{
    return g_str_equal(left->build, right->build);
}

bool measurement_is_empty(const measurement *self)
{
    return self->stats.known[STAT_INSTRUCTIONS] && self->stats.value[STAT_INSTRUCTIONS] == 0;
}
