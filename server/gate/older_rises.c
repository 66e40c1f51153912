#include "server/gate/older_rises.h"

#include "server/runtime/locks.h"
#include "server/store/staleness.h"

enum {
    MAX_REMEMBERED = 20000,
    /* The newest point whose being a step no change short of a new edition can alter. */
    ANCHOR_DEPTH = EDITION_RECENT_RUNS + TREND_OLDER_POINTS,
};

/* A copy of as much of a step as an overview shows. */
struct older_rise {
    struct trend_point marked; /* its point is NULL if there is no rise */
    struct point point, before;
    acceptance accepted;
    bool is_whole;
};

struct entry {
    char *edition;
    int64_t anchor; /* a measurement */
    int64_t clear;  /* points with no rise, from the anchor back */
    older_rise *found;
};

static GMutex lock;
static GHashTable *entries;

static void older_rise_clear(void *data)
{
    older_rise *self = data;
    g_free((char *)self->point.commit);
    g_free((char *)self->point.subject);
    g_free(self->accepted.by);
    g_free(self->accepted.reason);
}

void older_rise_unref(older_rise *self)
{
    g_atomic_rc_box_release_full(self, older_rise_clear);
}

static older_rise *older_rise_new(const struct trend_point *rise, bool is_whole)
{
    older_rise *self = g_atomic_rc_box_new0(older_rise);
    self->is_whole = is_whole;
    if (!rise)
        return self;
    const struct point *point = rise->point;
    self->point = (struct point){.job = point->job,
                                 .commit = g_strdup(point->commit),
                                 .subject = g_strdup(point->subject),
                                 .time = point->time,
                                 .value = point->value,
                                 .misses = NAN,
                                 .low = NAN};
    self->before = (struct point){.job = rise->step_from->job, .value = rise->step_from->value};
    if (rise->accepted)
        self->accepted = (acceptance){.id = rise->accepted->id,
                                      .by = g_strdup(rise->accepted->by),
                                      .reason = g_strdup(rise->accepted->reason)};
    self->marked = (struct trend_point){.point = &self->point,
                                        .step_from = &self->before,
                                        .accepted = rise->accepted ? &self->accepted : NULL};
    return self;
}

static void entry_free(void *data)
{
    g_autofree struct entry *entry = data;
    g_free(entry->edition);
    older_rise_unref(entry->found);
}

/* No name has a line end. */
static char *key_of(const struct rise_question *question)
{
    return g_strdup_printf("%" G_GINT64_FORMAT "\n%s\n%s\n%d", question->project_id,
                           question->branch, question->recent->benchmark, question->recent->stat);
}

/* Of the point with `newer` points after it, or 0. */
static int64_t measurement_behind(const trend *recent, guint newer)
{
    const GArray *marked = recent->points;
    return newer < marked->len ? g_array_index(marked, struct trend_point, marked->len - 1 - newer)
                                     .point->measurement_id
                               : 0;
}

static void anchor(struct entry *entry, const trend *recent, int64_t clear)
{
    entry->anchor = measurement_behind(recent, ANCHOR_DEPTH);
    entry->clear = clear - ANCHOR_DEPTH;
}

older_rise *older_rise_recall(const struct rise_question *question, struct rise_answer *answer)
{
    g_autofree char *key = key_of(question);
    hold_lock(&lock);
    struct entry *entry = entries ? g_hash_table_lookup(entries, key) : NULL;
    if (!entry || !g_str_equal(entry->edition, question->edition))
        return NULL;
    guint newer = ANCHOR_DEPTH, count = question->recent->points->len;
    while (newer < count && measurement_behind(question->recent, newer) != entry->anchor)
        newer++;
    int64_t clear = entry->clear + newer, depth = question->depth;
    older_rise *found = entry->found;
    if (newer >= count || (clear < depth && !found->marked.point && !found->is_whole))
        return NULL;
    anchor(entry, question->recent, clear);
    if (clear < depth && found->marked.point)
        *answer = (struct rise_answer){.rise = &found->marked};
    else
        *answer = (struct rise_answer){NULL, found->is_whole && clear <= depth ? 0 : depth};
    return g_atomic_rc_box_acquire(found);
}

void older_rise_remember(const struct rise_question *question, int64_t clear,
                         const struct trend_point *rise, bool is_whole)
{
    struct entry entry = {.edition = g_strdup(question->edition),
                          .found = older_rise_new(rise, is_whole)};
    anchor(&entry, question->recent, clear);
    hold_lock(&lock);
    if (!entries)
        entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free);
    if (g_hash_table_size(entries) >= MAX_REMEMBERED)
        g_hash_table_remove_all(entries);
    g_hash_table_replace(entries, key_of(question), g_memdup2(&entry, sizeof entry));
}
