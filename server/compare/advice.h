/* What to change, in sentences. */
#pragma once

#include "server/compare/comparison.h"
#include "server/core/phrase.h"

/* Sentences on a comparison whose `stat` rose, the most useful first. None if it did not rise. */
GPtrArray *advice_for(const comparison *changes);

/* What a suspect did, such as "grew from 12 to 900 instructions of executed code". */
struct phrase advice_reason(const comparison *changes, const struct suspect *suspect);

/* The short form of one of the comparison's names, as a code span. */
struct phrase advice_name(const comparison *changes, const char *name);

/* Such as `shop.c:26`. */
struct phrase advice_place(struct source_line place);

/* The function that the advice says to change first, or NULL. */
const struct suspect *advice_culprit(const comparison *changes);
