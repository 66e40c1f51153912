#include "collector/run/warnings.h"

#include <seccomp.h>

#include "collector/ring/protocol.h"
#include "common/util/text.h"

void warnings_add(struct warnings *warnings, const char *sentence)
{
    if (!warnings->sentences)
        warnings->sentences = json_array();
    json_t *added = text_to_json(sentence);
    bool wanted = json_array_size(warnings->sentences) < WARNINGS_MAX;
    for (size_t i = 0; i < json_array_size(warnings->sentences); i++)
        wanted &= !json_equal(json_array_get(warnings->sentences, i), added);
    if (wanted)
        json_array_append(warnings->sentences, added);
    json_decref(added);
}

static char *name_of_call(uint16_t number)
{
    g_autofree char *name = seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, number);
    return name ? g_strdup_printf("%s (%d)", name, number) : g_strdup_printf("%d", number);
}

char *warnings_describe(uint64_t difference)
{
    g_autofree char *call = name_of_call(difference >> 32);
    switch ((uint32_t)difference) {
    case DIFFERENCE_CALL:
        return g_strdup_printf("The system call %s failed with ENOSYS, because the profiler, the "
                               "sandbox or the kernel does not provide it.",
                               call);
    case DIFFERENCE_ARGUMENTS:
        return g_strdup_printf("The system call %s failed, because the profiler does not support "
                               "what its arguments asked for.",
                               call);
    case DIFFERENCE_ADDRESS:
        return g_strdup("A change of mappings at a fixed address failed, because the profiler's "
                        "own memory is there.");
    case DIFFERENCE_MAPPINGS:
        return g_strdup("A change of mappings failed with ENOMEM, because the profiler allows a "
                        "process 29,000 of them, counting the gaps between them.");
    case DIFFERENCE_BREAK:
        return g_strdup("The break could not grow, because it had reached other memory.");
    case DIFFERENCE_MEMORY_LIMIT:
        return g_strdup("The program limited its memory. Under the profiler RLIMIT_DATA has no "
                        "effect, and RLIMIT_AS counts the profiler's memory too.");
    case DIFFERENCE_VFORK:
        return g_strdup(
            "A child of vfork or posix_spawn exited without an exec. Under the profiler "
            "it does not share memory, so its parent may have missed what it wrote.");
    case DIFFERENCE_SECCOMP:
        return g_strdup("The program installed a seccomp filter, which also applies to the "
                        "profiler's own system calls.");
    case DIFFERENCE_FILE_LIMIT:
        return g_strdup("The program could not change its hard limit on open files, which the "
                        "profiler fixes at the soft limit that the run started with.");
    case DIFFERENCE_LOW_MEMORY:
        return g_strdup("A mapping with MAP_32BIT failed, because under the profiler other "
                        "mappings had taken the low addresses.");
    default:
        return NULL;
    }
}

json_t *warnings_take(struct warnings *warnings)
{
    return warnings->sentences ? g_steal_pointer(&warnings->sentences) : json_array();
}
