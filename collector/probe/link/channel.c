/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "collector/probe/link/channel.h"

enum {
    MFD_ALLOW_SEALING = 2,
    SEAL_SIZE = 2 | 4, /* F_SEAL_SHRINK and F_SEAL_GROW */
    SOCK_SEQPACKET = 5,
    SO_PASSCRED = 16,
    MSG_NOSIGNAL = 0x4000,
    ETOOMANYREFS = 109,
    RETRY_NANOSECONDS = 10000000,
    RETRIES = 6000,
};

static Int collector = -1;
static Int child_socket = -1;
static struct ring *ring;
static struct slot *slot;
static uint32_t slice_start; /* where the latest slice's words begin in the slot */
static SizeT open_record_bytes;

static Word checked(Word result, const HChar *what)
{
    if (result < 0) {
        VG_(printf)("the probe cannot %s (error %ld)\n", what, -result);
        VG_(exit)(1);
    }
    return result;
}

static void die_with_collector(void)
{
    kernel(kill, VG_(getpid)(), VKI_SIGKILL);
}

/* The kernel caps the descriptors in flight for a user, whose other jobs can use them all up. */
static Word send_datagram(const struct vki_msghdr *datagram)
{
    for (Int retries = 0;;) {
        Word result = kernel(sendmsg, collector, (UWord)datagram, MSG_NOSIGNAL);
        if (result == -ETOOMANYREFS && retries++ < RETRIES)
            kernel(nanosleep, (UWord) & (struct vki_timespec){.tv_nsec = RETRY_NANOSECONDS});
        else if (result != -VKI_EINTR)
            return result;
    }
}

ULong channel_nanoseconds(void)
{
    struct vki_timespec now = {0};
    kernel(clock_gettime, VKI_CLOCK_MONOTONIC, (UWord)&now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void send_message(enum message_type type, Int fd)
{
    struct message message = {.type = type, .nanoseconds = channel_nanoseconds()};
    struct {
        struct vki_cmsghdr header;
        Int fd;
    } control = {{sizeof control.header + sizeof fd, VKI_SOL_SOCKET, VKI_SCM_RIGHTS}, fd};
    struct vki_iovec part = {&message, sizeof message};
    struct vki_msghdr datagram = {.msg_iov = &part, .msg_iovlen = 1};
    if (fd >= 0) {
        datagram.msg_control = &control;
        datagram.msg_controllen = sizeof control;
    }

    Word result = send_datagram(&datagram);
    if (result == -ETOOMANYREFS)
        checked(result, "pass a descriptor: this user's processes have too many in flight");
    if (result < 0)
        die_with_collector();
}

static void wait_until_consumed(uint64_t slots)
{
    ring->wake_at = slots;
    while (ring->consumed < slots) {
        HChar byte;
        Word result = kernel(read, collector, (UWord)&byte, 1);
        if (result <= 0 && result != -VKI_EINTR)
            die_with_collector();
    }
    ring->wake_at = 0;
}

static void open_slot(uint64_t number)
{
    /* Once the ring is full, sleep until a quarter is free, to save on switches. */
    if (number - ring->consumed > RING_SLOTS)
        wait_until_consumed(number - RING_SLOTS * 3 / 4);
    slot = &ring->slots[(number - 1) % RING_SLOTS];
    slot->word_count = slice_start = 0;
    slot->record_bytes = 0;
    __atomic_store_n(&slot->number, number, __ATOMIC_RELEASE);
}

static void submit(enum message_type type, Int fd)
{
    send_message(type, fd);
    open_slot(slot->number + 1);
}

/* Maps new shared memory over the place that Valgrind has set aside for the ring. */
static void start_ring(void)
{
    Int fd = checked(kernel(memfd_create, (UWord) "fetchline", MFD_ALLOW_SEALING), "make a ring");
    checked(kernel(ftruncate, fd, sizeof *ring), "size its ring");
    checked(kernel(fcntl, fd, VKI_F_ADD_SEALS, SEAL_SIZE), "seal its ring");
    checked(kernel(mmap, (UWord)ring, sizeof *ring, VKI_PROT_READ | VKI_PROT_WRITE,
                   VKI_MAP_SHARED | VKI_MAP_FIXED, fd),
            "map its ring");
    send_message(MESSAGE_RING, fd);
    VG_(close)(fd);
    open_slot(1);
}

void channel_open(Int socket)
{
    collector = VG_(safe_fd)(socket);
    kernel(fcntl, collector, VKI_F_SETFD, 0);
    VG_(close)(VG_(log_output_sink).fd);
    VG_(log_output_sink).fd = collector;

    SysRes place = VG_(am_mmap_anon_float_valgrind)(sizeof *ring);
    checked(sr_isError(place) ? -(Word)sr_Err(place) : 0, "find room for its ring");
    ring = (struct ring *)sr_Res(place);
    start_ring();
}

uint32_t *channel_reserve(void)
{
    if (slot->word_count > SLOT_FULL_WORDS)
        channel_flush();
    slice_start = slot->word_count;
    return slot->words + slice_start;
}

void channel_commit(const uint32_t *end)
{
    tl_assert(end >= slot->words && end <= slot->words + SLOT_WORDS);
    slot->word_count = end - slot->words;
}

/* The number of words up to and with the last block's id. */
static uint32_t last_block_end(void)
{
    uint32_t end = slot->word_count;
    while (end > 0 && slot->words[end - 1] >= STREAM_PAYLOAD)
        end--;
    return end;
}

bool channel_last_block(uint32_t *id)
{
    uint32_t end = last_block_end();
    if (end <= slice_start)
        return false;
    *id = slot->words[end - 1];
    return true;
}

void channel_drop_last_block(void)
{
    slot->word_count = last_block_end() - 1;
}

uint8_t *channel_begin_record(enum record_type type, ULong value, SizeT tail_bytes)
{
    open_record_bytes = sizeof(struct record) + tail_bytes;
    if (slot->record_bytes + open_record_bytes > SLOT_RECORD_BYTES)
        channel_flush();
    struct record record = {type, tail_bytes, slot->word_count, value};
    uint8_t *place = slot->records + slot->record_bytes;
    __builtin_memcpy(place, &record, sizeof record);
    return place + sizeof record;
}

void channel_end_record(void)
{
    __atomic_store_n(&slot->record_bytes, slot->record_bytes + open_record_bytes, __ATOMIC_RELEASE);
}

void channel_record(enum record_type type, ULong value, const void *tail, SizeT tail_bytes)
{
    VG_(memcpy)(channel_begin_record(type, value, tail_bytes), tail, tail_bytes);
    channel_end_record();
}

void channel_flush(void)
{
    submit(MESSAGE_SLOT, -1);
}

void channel_drain(void)
{
    channel_flush();
    wait_until_consumed(slot->number - 1);
}

void channel_stop(void)
{
    submit(MESSAGE_STOP, -1);
}

void channel_send(const void *bytes, SizeT size)
{
    struct vki_iovec part = {(void *)bytes, size};
    if (send_datagram(&(struct vki_msghdr){.msg_iov = &part, .msg_iovlen = 1}) < 0)
        die_with_collector();
}

/* A shorter datagram is a wake-up that came after its wait had ended. */
void channel_receive(void *bytes, SizeT size)
{
    for (Word result = 0; result != (Word)size;) {
        result = kernel(read, collector, (UWord)bytes, size);
        if (result <= 0 && result != -VKI_EINTR)
            die_with_collector();
    }
}

void channel_await_death(void)
{
    for (struct message never;;)
        channel_receive(&never, sizeof never);
}

/* The collector hears of the child first: after vfork, the parent is in no state to tell it. */
void channel_before_fork(void)
{
    Int ends[2] = {-1, -1};
    checked(kernel(socketpair, VKI_AF_UNIX, SOCK_SEQPACKET, 0, (UWord)ends), "follow a fork");
    /* With this, the kernel tells the collector which process the child is. */
    Int on = 1;
    kernel(setsockopt, ends[0], VKI_SOL_SOCKET, SO_PASSCRED, (UWord)&on, sizeof on);
    child_socket = ends[1];
    submit(MESSAGE_FORK, ends[0]);
    VG_(close)(ends[0]);
}

void channel_after_fork_in_parent(void)
{
    if (child_socket >= 0)
        VG_(close)(child_socket);
    child_socket = -1;
}

void channel_after_fork_in_child(void)
{
    checked(kernel(dup2, child_socket, collector), "follow a fork");
    channel_after_fork_in_parent();
    start_ring();
}

Int channel_socket(void)
{
    return collector;
}
