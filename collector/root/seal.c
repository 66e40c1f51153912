/*
 * A module for the dynamic loader's auditing interface, which lets a process load no library once
 * its main() has begun. The C library loads some by itself, to convert text or to look up a name,
 * and in a job's own root those would be the job's. So the collector runs with this in LD_AUDIT.
 */
#include <link.h>
#include <stdbool.h>
#include <stddef.h>

static bool sealed;

unsigned la_version(unsigned version)
{
    return version;
}

void la_preinit(__attribute__((unused)) uintptr_t *cookie)
{
    sealed = true;
}

char *la_objsearch(const char *name, __attribute__((unused)) uintptr_t *cookie,
                   __attribute__((unused)) unsigned flag)
{
    return sealed ? NULL : (char *)name;
}
