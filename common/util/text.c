#include "common/util/text.h"

json_t *text_to_json(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

json_t *texts_to_json(const GPtrArray *texts)
{
    json_t *list = json_array();
    for (guint i = 0; i < texts->len; i++)
        json_array_append_new(list, text_to_json(texts->pdata[i]));
    return list;
}

static int append_bytes(const char *bytes, size_t size, void *out)
{
    g_string_append_len(out, bytes, (gssize)size);
    return 0;
}

void text_append_json(GString *out, const json_t *value)
{
    json_dump_callback(value, append_bytes, out, JSON_COMPACT | JSON_ENCODE_ANY);
}

struct count_text text_count(uint64_t count)
{
    char digits[sizeof "18446744073709551615"];
    int length = g_snprintf(digits, sizeof digits, "%" G_GUINT64_FORMAT, count);
    struct count_text result = {0};
    char *next = result.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return result;
}

bool text_is_shell_operator(const char *word)
{
    static const char *const operators[] = {"&&", "||",   "|",          "&",           ">", ">>",
                                            "<",  "2>&1", ">/dev/null", "2>/dev/null", NULL};
    return g_strv_contains(operators, word);
}
