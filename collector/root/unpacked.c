#include "collector/root/unpacked.h"

#include "common/protocol/sandbox.h"
#include "common/util/error.h"

bool unpacked_count_entry(struct unpacked *unpacked, const char *subject, const char *code,
                          GError **error)
{
    return ++unpacked->entries <= SANDBOX_MAX_ENTRIES ||
           fail(error, code, "%s has more than %d entries. Pack only what the program needs.",
                subject, SANDBOX_MAX_ENTRIES);
}

bool unpacked_add_size(struct unpacked *unpacked, struct archive_entry *entry,
                       const struct job_spec *spec)
{
    /* The declared size counts, holes included: a small sparse archive can declare a huge file. */
    int64_t size = archive_entry_size(entry);
    if (size < 0 || size > spec->disk - unpacked->bytes)
        return false;
    unpacked->bytes += size;
    return true;
}
