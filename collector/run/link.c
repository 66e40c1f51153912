#include "collector/run/link.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "common/util/cleanup.h"
#include "common/util/error.h"

enum {
    LOG_BYTES = 16384
};

struct link *link_new(struct destination *destination, int socket, pid_t pid)
{
    struct link *link = g_new(struct link, 1);
    *link = (struct link){.socket = socket,
                          .pid = pid,
                          .message_fd = -1,
                          .destination = destination,
                          .log = g_string_new(NULL)};
    return link;
}

static void end_image(struct link *link)
{
    g_clear_pointer(&link->decoder, decoder_free);
    if (link->ring)
        munmap(link->ring, sizeof *link->ring);
    link->ring = NULL;
    link->slots_read = 0;
}

void link_free(struct link *link)
{
    end_image(link);
    close_fd(&link->socket);
    close_fd(&link->message_fd);
    g_string_free(link->log, true);
    g_free(link);
}

static void take_control_messages(struct link *link, struct msghdr *datagram)
{
    for (struct cmsghdr *part = CMSG_FIRSTHDR(datagram); part; part = CMSG_NXTHDR(datagram, part)) {
        if (part->cmsg_type == SCM_CREDENTIALS && link->pid == 0) {
            struct ucred sender;
            memcpy(&sender, CMSG_DATA(part), sizeof sender);
            link->pid = sender.pid;
        }
        for (size_t end = sizeof(int);
             part->cmsg_type == SCM_RIGHTS && CMSG_LEN(end) <= part->cmsg_len; end += sizeof(int)) {
            close_fd(&link->message_fd);
            memcpy(&link->message_fd, CMSG_DATA(part) + end - sizeof(int), sizeof(int));
        }
    }
}

static void add_to_log(struct link *link, const char *text, size_t length)
{
    g_string_append_len(link->log, text, strnlen(text, length));
    if (link->log->len > LOG_BYTES)
        g_string_erase(link->log, 0, link->log->len - LOG_BYTES / 2);
}

void link_receive(struct link *link)
{
    while (!link->has_message && !link->ended) {
        char bytes[1024];
        union {
            struct cmsghdr alignment;
            char space[CMSG_SPACE(sizeof(struct ucred)) + CMSG_SPACE(sizeof(int))];
        } control;
        struct iovec part = {bytes, sizeof bytes};
        struct msghdr datagram = {.msg_iov = &part,
                                  .msg_iovlen = 1,
                                  .msg_control = &control,
                                  .msg_controllen = sizeof control};
        ssize_t length = recvmsg(link->socket, &datagram, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
        /* A process that ends with a wake-up unread shows as a reset, ahead of its last messages.
         */
        if (length < 0 && (errno == EINTR || errno == ECONNRESET))
            continue;
        if (length < 0 && errno == EAGAIN)
            return;
        /* Valgrind's log has empty datagrams. Unlike the end, they come with credentials. */
        if (length < 0 || (length == 0 && datagram.msg_controllen == 0)) {
            link->ended = true;
            return;
        }

        take_control_messages(link, &datagram);
        link->has_message = length == sizeof link->message && bytes[0] == '\0';
        if (link->has_message)
            memcpy(&link->message, bytes, sizeof link->message);
        else
            add_to_log(link, bytes, length);
    }
}

static bool unexpected_message(GError **error)
{
    return fail(error, "bad_stream",
                "The profiler received corrupt data (an unexpected message). The program may have "
                "overwritten the profiler's memory: check it for stray writes.");
}

static const struct slot *next_slot(const struct link *link)
{
    return &link->ring->slots[link->slots_read % RING_SLOTS];
}

static bool read_slot(struct link *link, GError **error)
{
    const struct slot *slot = next_slot(link);
    size_t record_bytes = __atomic_load_n(&slot->record_bytes, __ATOMIC_ACQUIRE);
    size_t word_count = __atomic_load_n(&slot->word_count, __ATOMIC_ACQUIRE);
    if (record_bytes > SLOT_RECORD_BYTES || word_count > SLOT_WORDS)
        return unexpected_message(error);

    g_autofree uint8_t *records = g_memdup2(slot->records, record_bytes);
    if (!decoder_feed(link->decoder, records, record_bytes, slot->words, word_count, error))
        return false;

    link->ring->consumed = ++link->slots_read;
    if (link->ring->wake_at == link->slots_read)
        send(link->socket, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
    return true;
}

static bool read_open_slot(struct link *link, GError **error)
{
    return !link->ring || next_slot(link)->number != link->slots_read + 1 || read_slot(link, error);
}

/* The seal keeps the file from shrinking under the mapping. */
static bool map_ring(struct link *link, int fd, GError **error)
{
    struct stat status;
    int seals = fcntl(fd, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &status) != 0 ||
        status.st_size != sizeof *link->ring)
        return unexpected_message(error);
    void *ring = mmap(NULL, sizeof *link->ring, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (ring == MAP_FAILED)
        return fail(error, "internal", "Cannot map a process's ring: %s.", g_strerror(errno));
    link->ring = ring;
    return true;
}

static void release_parent(struct link *link)
{
    if (link->forking_parent)
        link->forking_parent->forking = false;
    link->forking_parent = NULL;
}

static bool start_image(struct link *link, int ring_fd, GError **error)
{
    if (!read_open_slot(link, error))
        return false;
    end_image(link);
    link->decoder = link->forking_parent ? decoder_fork(link->forking_parent->decoder, link->pid)
                                         : decoder_new(link->destination, link->pid);
    release_parent(link);
    return map_ring(link, ring_fd, error);
}

bool link_handle_message(struct link *link, struct link **child, GError **error)
{
    auto_fd int fd = g_steal_fd(&link->message_fd);
    link->has_message = false;
    enum message_type type = link->message.type;
    if ((type == MESSAGE_RING || type == MESSAGE_FORK) && fd < 0)
        return fail(
            error, "process_limit",
            "The collector has no file descriptor left for another process: raise ulimit -n.");
    if (type == MESSAGE_RING)
        return start_image(link, fd, error);
    if (!link->ring || (type != MESSAGE_SLOT && type != MESSAGE_FORK && type != MESSAGE_STOP))
        return unexpected_message(error);
    if (!read_slot(link, error))
        return false;

    if (type == MESSAGE_STOP)
        return decoder_serve_stop(link->decoder, link->socket, error);
    if (type == MESSAGE_FORK) {
        *child = link_new(link->destination, g_steal_fd(&fd), 0);
        (*child)->forking_parent = link;
        link->forking = true;
    }
    return true;
}

bool link_has_exited(const struct link *link)
{
    return link->decoder && decoder_saw_exit(link->decoder);
}

bool link_finish(struct link *link, GError **error)
{
    release_parent(link);
    if (!read_open_slot(link, error))
        return false;
    if (link->log->len > 0)
        evidence_add_engine_log(&link->destination->evidence, link->log->str,
                                link_has_exited(link));
    return true;
}

void link_kill(const struct link *link)
{
    /* Once the socket has hung up, the pid may be another process's. */
    struct pollfd state = {.fd = link->socket};
    if (link->pid > 0 && poll(&state, 1, 0) == 0)
        kill(link->pid, SIGKILL);
}

struct link *link_skip_message(struct link *link)
{
    for (link_receive(link); !link->has_message && !link->ended; link_receive(link))
        poll(&(struct pollfd){.fd = link->socket, .events = POLLIN}, 1, -1);
    auto_fd int fd = g_steal_fd(&link->message_fd);
    bool forked = link->has_message && link->message.type == MESSAGE_FORK && fd >= 0;
    link->has_message = false;
    return forked ? link_new(link->destination, g_steal_fd(&fd), 0) : NULL;
}
