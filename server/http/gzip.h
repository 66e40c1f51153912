/* Large replies, which are held compressed until their clients have read them. */
#pragma once

#include "server/http/request.h"

/* As reply_bytes() with status 200, but in gzip if the client accepts that. */
bool gzip_reply(struct request *request, const char *type, GBytes *bytes);
