/*
 * Where a file is cut into pieces. The cuts depend on the bytes near them and not on their offset,
 * so the same data gives the same pieces wherever it lies. `piece_sizes` in the client is the same
 * rule in awk, which is why it works on decimal digits. docs/uploads.md states it.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    CUT_MAX_BYTES = 1 << 20,
    CUT_CONTEXT_BYTES = 14,
};

/*
 * The size of the piece that starts at `bytes`. `size` is the rest of the file, or CUT_MAX_BYTES if
 * that is less. It also reads the CUT_CONTEXT_BYTES before `bytes`: zeros at the start of a file.
 */
size_t cut_piece(const uint8_t *bytes, size_t size);
