#include "common/profile/function_rows.h"

#include <string.h>

#include "common/util/cleanup.h"

/* That of the row `[other functions]`. */
#define FOLDED_ID "0000000000000000"

struct span {
    const char *at, *end;
};

/* Takes the next member or element off `rest`, which starts inside an object or an array. */
static struct span take_item(struct span *rest)
{
    const char *start = rest->at, *at = start;
    size_t depth = 0;
    for (bool quoted = false; at < rest->end; at++) {
        if (quoted && *at == '\\' && at + 1 < rest->end)
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (quoted)
            continue;
        else if (*at == '{' || *at == '[')
            depth++;
        else if (depth == 0 && (*at == ',' || *at == '}' || *at == ']'))
            break;
        else if (*at == '}' || *at == ']')
            depth--;
    }
    rest->at = at < rest->end && *at == ',' ? at + 1 : rest->end;
    while (start < at && g_ascii_isspace(*start))
        start++;
    return (struct span){start, at};
}

/* What follows the first `bracket`. */
static struct span inside(struct span value, char bracket)
{
    const char *start = memchr(value.at, bracket, value.end - value.at);
    return (struct span){start ? start + 1 : value.end, value.end};
}

static const char *find(struct span text, const char *word)
{
    return memmem(text.at, text.end - text.at, word, strlen(word));
}

/* The inside of the array `functions`. */
static struct span function_table(struct span profile)
{
    static const char key[] = "\"functions\"";
    struct span members = inside(profile, '{');
    while (members.at < members.end) {
        struct span member = take_item(&members);
        if ((size_t)(member.end - member.at) > strlen(key) &&
            memcmp(member.at, key, strlen(key)) == 0)
            return inside(member, '[');
    }
    return members;
}

struct function_counts function_counts_find(const char *text, size_t size, const char *id)
{
    json_t *rows = json_array();
    g_autoptr(json_t) json = json_pack("{so}", "functions", rows);
    for (struct span rest = function_table((struct span){text, text + size}); rest.at < rest.end;) {
        struct span row = take_item(&rest);
        if (find(row, id) || find(row, FOLDED_ID))
            json_array_append_new(rows, profile_parse_json(row.at, row.end - row.at, NULL));
    }

    g_autoptr(profile_t) profile = profile_read_stored(json, PROFILE_FUNCTIONS);
    struct function_counts counts = {0};
    bool any_folded = false;
    for (size_t i = 0; i < profile->function_count; i++) {
        const struct profile_function *function = &profile->functions[i];
        any_folded |= g_str_equal(function->id, FOLDED_ID);
        if (!g_str_equal(function->id, id))
            continue;
        counts.ran = true;
        for (size_t stat = 0; stat < ROW_STATS; stat++)
            counts.stats.count[stat] =
                MIN(counts.stats.count[stat] + function->stats.count[stat], STAT_MAX);
    }
    counts.is_known = counts.ran || !any_folded;
    return counts;
}
