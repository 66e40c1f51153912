/* Text that comes from users and their binaries, which need not be UTF-8. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* A JSON string with each invalid byte replaced by U+FFFD, or JSON null for NULL. */
json_t *text_to_json(const char *text);

/* A JSON list of such strings. */
json_t *texts_to_json(const GPtrArray *texts);

/* On one line, with no spaces. */
void text_append_json(GString *out, const json_t *value);

struct count_text {
    char text[sizeof "18,446,744,073,709,551,615"];
};

/* "1,234,567" in any locale. As an argument, text_count(n).text lasts until the call returns. */
struct count_text text_count(uint64_t count);

/* Whether a word of a command, such as `&&` or `>`, was surely meant for a shell. */
bool text_is_shell_operator(const char *word);
