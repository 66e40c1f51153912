/*
 * Tells what an upload is from its fixed-size headers, to refuse a wrong file at once. All real
 * parsing is left to the sandbox.
 */
#pragma once

#include "server/http/form.h"

/* Fails with "bad_binary" unless it is an x86-64 Linux program. */
bool sniff_binary(const struct form_file *file, GError **error);

/* Fails with "bad_" and the field's name if it is plainly no archive. */
bool sniff_archive(const struct form_file *file, const char *field, GError **error);
