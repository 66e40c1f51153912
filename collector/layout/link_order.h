/* Where a file's functions go in a link that does not name them. */
#pragma once

#include "collector/layout/text_section.h"

/* Sets `link_order`, `earlier_order` and `displaced`, from the pieces and their names. */
void link_order_find(struct text_section *text);
