#include "collector/run/umpire.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "collector/ring/board.h"
#include "collector/run/sleepers.h"
#include "common/util/cleanup.h"
#include "common/util/error.h"

enum {
    LEAST_QUIET_NANOSECONDS = 500000, /* most answers come sooner */
};

struct umpire {
    int fd;
    struct board *board;
    uint64_t turn;     /* at the last look */
    bool seemed_stuck; /* with that turn */
    int64_t next_look;
    bool has_asked;
};

struct umpire *umpire_new(const struct run_request *request, GError **error)
{
    auto_fd int fd = memfd_create("fetchline-board", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    struct board *board = MAP_FAILED;
    if (fd >= 0 && ftruncate(fd, sizeof *board) == 0 &&
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0)
        board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (board == MAP_FAILED) {
        error_set(error, "internal", "Cannot make the memory for the schedule: %s.",
                  g_strerror(errno));
        return NULL;
    }
    board->seed = run_seed(request);
    board->sealed = request->sealed;
    board->serves = request->load != NULL;
    board->turn = turn_after(0, 0, TURN_TAKEN);
    struct umpire *umpire = g_new(struct umpire, 1);
    *umpire = (struct umpire){.fd = g_steal_fd(&fd), .board = board};
    return umpire;
}

void umpire_free(struct umpire *umpire)
{
    munmap(umpire->board, sizeof *umpire->board);
    close_fd(&umpire->fd);
    g_free(umpire);
}

int umpire_descriptor(const struct umpire *umpire)
{
    return umpire->fd;
}

void umpire_note_ended(struct umpire *umpire, pid_t pid)
{
    struct board *board = umpire->board;
    for (uint32_t i = 1; pid > 0 && i < board->process_end && i < BOARD_PROCESSES; i++)
        if (board->processes[i].id == pid)
            board->processes[i].ended = true;
    umpire->next_look = 0;
}

/* The letter that ps shows, or 0. */
static char state_of(pid_t process, pid_t thread)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/stat", process, thread), *stat = NULL;
    const char *name_end = g_file_get_contents(path, &stat, NULL, NULL) ? strrchr(stat, ')') : NULL;
    return name_end && name_end[1] ? name_end[2] : '\0';
}

/* A thread that waits for a disk or for a processor is neither. */
static bool seems_stuck(uint64_t turn, pid_t process, pid_t thread)
{
    if (turn_phase(turn) == TURN_TAKEN)
        return false;
    char state = state_of(process, thread);
    return state == 'T' || (state == 'S' && turn_phase(turn) == TURN_IN_CALL);
}

static void free_turn(struct board *board, uint64_t turn)
{
    board->threads[turn_thread(turn)].present = false;
    if (!atomic_compare_exchange_strong(&board->turn, &turn,
                                        turn_after(turn, turn_thread(turn), TURN_LOST)))
        return;
    for (uint32_t i = 1; i < board->thread_end && i < BOARD_THREADS; i++) {
        board->threads[i].bell++;
        syscall(SYS_futex, &board->threads[i].bell, FUTEX_WAKE, 1);
    }
}

void umpire_look(struct umpire *umpire)
{
    int64_t now = g_get_monotonic_time();
    if (now < umpire->next_look)
        return;
    umpire->next_look = now + UMPIRE_LOOK_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
    struct board *board = umpire->board;
    uint64_t turn = board->turn;
    const struct board_thread *thread = &board->threads[turn_thread(turn)];
    const struct board_process *process = &board->processes[thread->process % BOARD_PROCESSES];
    if (turn_phase(turn) == TURN_LOST)
        return;
    bool stuck = turn == umpire->turn && seems_stuck(turn, process->id, thread->id);
    if (process->ended || (stuck && umpire->seemed_stuck))
        free_turn(board, turn);
    umpire->turn = turn;
    umpire->seemed_stuck = stuck;
}

void umpire_watch_client(struct umpire *umpire, pid_t client)
{
    volatile struct board *board = umpire->board;
    uint64_t choices = board->choices;
    if (board->quiet >= LEAST_QUIET_NANOSECONDS)
        board->client_sleeps = sleepers_is_family_asleep(client) && board->choices == choices;
}

void umpire_end_clients(struct umpire *umpire)
{
    umpire->board->has_client = false;
}

bool umpire_is_turn_held(const struct umpire *umpire)
{
    return turn_phase(umpire->board->turn) != TURN_LOST;
}

bool umpire_saw_rest(struct umpire *umpire)
{
    struct board *board = umpire->board;
    if (!umpire->has_asked)
        board->rest_asked++;
    umpire->has_asked = board->rest_answered != board->rest_asked;
    return !umpire->has_asked;
}
