/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/machine/random.h"

enum {
    DEVICE_RANDOM = 0x108,
    DEVICE_URANDOM = 0x109,
};

uint64_t random_state;

/* SplitMix64. */
ULong random_next(uint64_t *state)
{
    ULong value = *state += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

void random_fill(void *bytes, SizeT length)
{
    for (SizeT done = 0; done < length; done += sizeof(ULong)) {
        ULong value = random_next(&random_state);
        VG_(memcpy)((UChar *)bytes + done, &value, VG_MIN(sizeof value, length - done));
    }
}

void random_after_fork(bool child)
{
    ULong childs_state = random_next(&random_state);
    if (child)
        random_state = childs_state;
}

/* The descriptor may have been opened under any name, duplicated or inherited. */
static bool is_random_device(Int fd)
{
    struct vki_stat status = {0};
    return kernel(fstat, fd, (UWord)&status) == 0 && VKI_S_ISCHR(status.st_mode) &&
           (status.st_rdev == DEVICE_RANDOM || status.st_rdev == DEVICE_URANDOM);
}

static void fill_parts(const struct vki_iovec *part, SizeT length)
{
    for (; length > 0; part++) {
        SizeT bytes = VG_MIN(part->iov_len, length);
        random_fill(part->iov_base, bytes);
        length -= bytes;
    }
}

void random_after_syscall(struct syscall *call)
{
    if (call->result <= 0)
        return;
    switch (call->number) {
    case __NR_getrandom:
        random_fill((void *)call->arguments[0], call->result);
        break;
    case __NR_read:
    case __NR_pread64:
        if (is_random_device(call->arguments[0]))
            random_fill((void *)call->arguments[1], call->result);
        break;
    case __NR_readv:
    case __NR_preadv:
    case __NR_preadv2:
        if (is_random_device(call->arguments[0]))
            fill_parts((const struct vki_iovec *)call->arguments[1], call->result);
        break;
    }
}
