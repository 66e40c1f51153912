/* Large replies, compressed while they are sent. */
#pragma once

#include "server/http/request.h"

/* As reply_bytes() with status 200, but in gzip if the client accepts that. */
bool gzip_reply(struct request *request, const char *type, GBytes *bytes);
