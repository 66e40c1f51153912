/* Says why an instruction did not run, from its first bytes and the name of its place. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The host raised SIGILL. NULL if the instruction is there to do that, as `ud2` is. */
char *instruction_explain_illegal(const char *place, const uint8_t *bytes, size_t length);

/* The probe raised it, or ignored a trap flag if there are no bytes. */
char *instruction_explain_refused(const char *place, const uint8_t *bytes, size_t length);
