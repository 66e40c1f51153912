/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel's own timer stays unset until its virtual time has come. It is then set to end
 * at once, so that the kernel sends its signal or makes its descriptor ready.
 *
 * Descriptors are duplicated and inherited, and all timerfds have one inode. So a timerfd is known
 * by a tag, which is kept in the kernel's timer as an interval of over a century.
 */
#include "collector/probe/schedule/timers.h"

#include "collector/probe/machine/clock.h"
#include "collector/probe/schedule/members.h"
#include "collector/probe/schedule/signals.h"
#include "collector/probe/schedule/turn.h"

#define TAG_SECONDS (1LL << 32)

enum {
    SEARCHED_DESCRIPTORS = 1024,
    SETTINGS_PER_SWEEP = 256,
    SIGEV_NONE = 1,
    SIGEV_THREAD_ID = 4,
    TIMERFD_FLAGS = 3,
    SI_KERNEL = 0x80,
};

/* By setitimer's `which`. */
static const Int interval_signals[] = {VKI_SIGALRM, VKI_SIGVTALRM, VKI_SIGPROF};

/* The time until a timer ends, or 0 if it is not set, and its period. */
struct setting {
    ULong left, interval;
};

static ULong now_for(const struct board_timer *timer)
{
    return clock_counts_work(timer->clock) ? board->processes[timer->process].worked
                                           : clock_elapsed();
}

static bool is_set_to_wake(const struct board_timer *timer)
{
    return timer->kind != TIMER_FREE && timer->end != NEVER && !timer->silent;
}

bool timers_is_awaited(const struct board_timer *timer)
{
    return is_set_to_wake(timer) && !clock_counts_work(timer->clock) &&
           members_find_agent(timer->process);
}

struct board_timer *timers_find_due(void)
{
    struct board_timer *first = NULL;
    for (UInt i = 0; i < board->timer_end; i++) {
        struct board_timer *timer = &board->timers[i];
        if (is_set_to_wake(timer) && timer->end <= now_for(timer) &&
            (!first || timer->end < first->end) && members_find_agent(timer->process))
            first = timer;
    }
    return first;
}

static struct board_timer *find(enum timer_kind kind, Int id)
{
    for (UInt i = 0; i < board->timer_end; i++) {
        struct board_timer *timer = &board->timers[i];
        if (timer->kind == kind && timer->id == id && timer->process == own_process)
            return timer;
    }
    return NULL;
}

/* NULL if the board is full. */
static struct board_timer *add(enum timer_kind kind, Int id, Int clock)
{
    UInt i = 0;
    while (i < board->timer_end && board->timers[i].kind != TIMER_FREE)
        i++;
    if (i == BOARD_TIMERS)
        return NULL;
    board->timer_end = VG_MAX(board->timer_end, i + 1);
    board->timers[i] = (struct board_timer){
        .kind = kind, .process = own_process, .id = id, .clock = clock, .end = NEVER};
    return &board->timers[i];
}

/* 0 if it has none, and negative if the descriptor is no timer's. */
static Long tag_of(Int fd)
{
    struct vki_itimerspec real = {0};
    Word result = kernel(timerfd_gettime, fd, (UWord)&real);
    return result < 0 ? result : VG_MAX(real.it_interval.tv_sec - TAG_SECONDS, 0);
}

static struct board_timer *find_by_tag(Long tag)
{
    for (UInt i = 0; tag > 0 && i < board->timer_end; i++)
        if (board->timers[i].kind == TIMER_DESCRIPTOR && board->timers[i].tag == tag)
            return &board->timers[i];
    return NULL;
}

static void set_real_descriptor(Int fd, UInt tag, ULong nanoseconds)
{
    struct vki_itimerspec real = {{TAG_SECONDS + tag, 0}, {0, nanoseconds}};
    kernel(timerfd_settime, fd, 0, (UWord)&real);
}

/* Moves its end past the present, and returns how many periods have ended. */
static ULong pass_periods(struct board_timer *timer)
{
    ULong now = now_for(timer);
    if (timer->end > now)
        return 0;
    ULong periods = timer->interval ? (now - timer->end) / timer->interval + 1 : 1;
    timer->end = timer->interval ? clock_add(timer->end, periods * timer->interval) : NEVER;
    timer->patience = board->idle + timer->interval;
    return periods;
}

/* Its process has closed it, but a later one may have inherited it. */
static void hand_on(struct board_timer *timer)
{
    do
        timer->process++;
    while (timer->process < board->process_end && !board->processes[timer->process].id);
    if (timer->process >= board->process_end)
        timer->kind = TIMER_FREE;
}

static bool has_lost_descriptor(const struct board_timer *timer)
{
    return timer->kind == TIMER_DESCRIPTOR && timer->process == own_process &&
           tag_of(timer->id) != timer->tag;
}

/* Finds another descriptor for each of the process's timers that has lost its own, if it can. */
static void sweep_descriptors(void)
{
    for (Int fd = 0; fd < SEARCHED_DESCRIPTORS; fd++) {
        struct board_timer *timer = find_by_tag(tag_of(fd));
        if (timer && has_lost_descriptor(timer))
            timer->id = fd;
    }
    for (UInt i = 0; i < board->timer_end; i++)
        if (has_lost_descriptor(&board->timers[i]))
            hand_on(&board->timers[i]);
}

static void fire_descriptor(struct board_timer *timer)
{
    if (has_lost_descriptor(timer)) {
        sweep_descriptors();
        return;
    }
    set_real_descriptor(timer->id, timer->tag, 1);
    kernel(poll, (UWord) & (struct vki_pollfd){.fd = timer->id, .events = VKI_POLLIN}, 1, -1);
    timer->silent = true;
    if (!timer->interval)
        timer->kind = TIMER_FREE;
    board->changes++;
}

/* The time is one in the past: the processor time of a thread that waits would reach no other. */
static void fire_posix(const struct board_timer *timer)
{
    struct vki_itimerspec real = {.it_value = {0, 1}};
    kernel(timer_settime, timer->id, TIMER_ABSTIME, (UWord)&real);
    while (kernel(timer_gettime, timer->id, (UWord)&real) == 0 && real.it_value.tv_nsec)
        continue;
    if (timer->thread)
        signals_note_sent_to_thread(timer->thread, 0);
    else
        signals_note_sent(VG_(getpid)(), 0);
}

void timers_fire(struct board_timer *timer)
{
    if (timer->kind == TIMER_DESCRIPTOR) {
        fire_descriptor(timer);
        return;
    }
    ULong periods = pass_periods(timer);
    timer->overruns = VG_MIN(periods - 1, (ULong)INT32_MAX);
    if (timer->kind == TIMER_POSIX) {
        fire_posix(timer);
        return;
    }
    vki_siginfo_t info = {.si_signo = interval_signals[timer->id], .si_code = SI_KERNEL};
    kernel(rt_sigqueueinfo, VG_(gettid)(), info.si_signo, (UWord)&info);
    signals_note_sent(VG_(getpid)(), info.si_signo);
}

static void remove_of(UInt process, enum timer_kind kind)
{
    for (UInt i = 0; i < board->timer_end; i++) {
        struct board_timer *timer = &board->timers[i];
        if (timer->process == process && timer->kind == kind && kind == TIMER_DESCRIPTOR)
            hand_on(timer);
        else if (timer->process == process && timer->kind == kind)
            timer->kind = TIMER_FREE;
    }
}

void timers_after_exec(void)
{
    remove_of(own_process, TIMER_POSIX);
}

void timers_end_process(UInt process)
{
    for (UInt kind = TIMER_INTERVAL; kind <= TIMER_DESCRIPTOR; kind++)
        remove_of(process, kind);
}

static struct setting get(const struct board_timer *timer)
{
    if (!timer)
        return (struct setting){0};
    struct board_timer copy = *timer;
    if (copy.silent)
        pass_periods(&copy);
    ULong now = now_for(&copy);
    ULong left = copy.end == NEVER ? 0 : copy.end > now ? copy.end - now : 1;
    return (struct setting){left, copy.interval};
}

static void set(struct board_timer *timer, struct setting setting)
{
    timer->end = setting.left ? clock_add(now_for(timer), setting.left) : NEVER;
    timer->interval = setting.interval;
    timer->patience = clock_add(board->idle, setting.left);
}

/* An itimerspec, or an itimerval if `unit` is a microsecond. These return an error or 0. */
static Word read_setting(Addr address, ULong unit, struct setting *setting)
{
    if (!guest_readable(address, sizeof(struct vki_itimerspec)))
        return -VKI_EFAULT;
    return clock_read_time(address, unit, &setting->interval) &&
                   clock_read_time(address + sizeof(struct vki_timespec), unit, &setting->left)
               ? 0
               : -VKI_EINVAL;
}

static Word write_setting(Addr address, ULong unit, struct setting setting)
{
    return clock_write_time(address, unit, setting.interval) &&
                   clock_write_time(address + sizeof(struct vki_timespec), unit,
                                    setting.left ? VG_MAX(setting.left, unit) : 0)
               ? 0
               : -VKI_EFAULT;
}

static void make_relative(struct setting *setting, Int clock)
{
    if (setting->left)
        setting->left = VG_MAX(clock_time_until(clock, setting->left), 1ULL);
}

static Word set_interval_timer(UInt which, struct setting setting)
{
    struct board_timer *timer = find(TIMER_INTERVAL, which);
    if (!timer)
        timer = add(TIMER_INTERVAL, which,
                    which == 0 ? VKI_CLOCK_MONOTONIC : VKI_CLOCK_PROCESS_CPUTIME_ID);
    if (!timer)
        return -VKI_EAGAIN;
    set(timer, setting);
    return 0;
}

static Word do_alarm(UInt seconds)
{
    ULong left = get(find(TIMER_INTERVAL, 0)).left;
    set_interval_timer(0, (struct setting){.left = seconds * SECOND});
    return left ? VG_MAX((left + SECOND / 2) / SECOND, 1ULL) : 0;
}

static Word do_setitimer(UInt which, Addr given, Addr old)
{
    struct setting setting = {0}, before = get(find(TIMER_INTERVAL, which));
    Word error = given ? read_setting(given, MICROSECOND, &setting) : 0;
    if (!error)
        error = set_interval_timer(which, setting);
    return error || !old ? error : write_setting(old, MICROSECOND, before);
}

static Word do_timer_settime(struct board_timer *timer, UInt flags, Addr given, Addr old)
{
    struct setting setting, before = get(timer);
    Word error = given ? read_setting(given, 1, &setting) : -VKI_EINVAL;
    if (error)
        return error;
    if (flags & TIMER_ABSTIME)
        make_relative(&setting, timer->clock);
    set(timer, setting);
    return old ? write_setting(old, 1, before) : 0;
}

static Word do_timerfd_settime(Int fd, UInt flags, Addr given, Addr old)
{
    Long tag = tag_of(fd);
    struct setting setting;
    Word error = read_setting(given, 1, &setting);
    if (error || tag < 0 || flags & ~TIMERFD_FLAGS)
        return error ? error : tag < 0 ? tag : -VKI_EINVAL;
    struct board_timer *timer = find_by_tag(tag);
    struct setting before = get(timer);

    if (timer)
        timer->kind = TIMER_FREE;
    set_real_descriptor(fd, ++board->timer_tags, 0);
    /* Those that were closed must not fill the board. */
    if (board->timer_tags % SETTINGS_PER_SWEEP == 0)
        sweep_descriptors();
    if (setting.left) {
        if (!(timer = add(TIMER_DESCRIPTOR, fd, VKI_CLOCK_MONOTONIC)))
            return -VKI_ENOMEM;
        if (flags & TIMER_ABSTIME)
            make_relative(&setting, clock_that_shows(setting.left));
        timer->tag = board->timer_tags;
        set(timer, setting);
    }
    return old ? write_setting(old, 1, before) : 0;
}

static void before_posix_call(struct syscall *call)
{
    const UWord *arguments = call->arguments;
    struct board_timer *timer = find(TIMER_POSIX, arguments[0]);
    if (!timer)
        return;
    if (call->number == __NR_timer_settime)
        syscall_answer(call, do_timer_settime(timer, arguments[1], arguments[2], arguments[3]));
    else if (call->number == __NR_timer_gettime)
        syscall_answer(call, write_setting(arguments[1], 1, get(timer)));
    else if (call->number == __NR_timer_getoverrun)
        syscall_answer(call, timer->overruns);
    else
        timer->kind = TIMER_FREE;
}

void timers_before_syscall(struct syscall *call)
{
    if (!board)
        return;
    const UWord *arguments = call->arguments;
    UInt which = arguments[0];
    switch (call->number) {
    case __NR_alarm:
        syscall_answer(call, do_alarm(arguments[0]));
        break;
    case __NR_setitimer:
        if (which < LENGTH(interval_signals))
            syscall_answer(call, do_setitimer(which, arguments[1], arguments[2]));
        break;
    case __NR_getitimer:
        if (which < LENGTH(interval_signals))
            syscall_answer(
                call, write_setting(arguments[1], MICROSECOND, get(find(TIMER_INTERVAL, which))));
        break;
    case __NR_timer_settime:
    case __NR_timer_gettime:
    case __NR_timer_getoverrun:
    case __NR_timer_delete:
        before_posix_call(call);
        break;
    case __NR_timerfd_settime:
        syscall_answer(call,
                       do_timerfd_settime(arguments[0], arguments[1], arguments[2], arguments[3]));
        break;
    case __NR_timerfd_gettime:
        if (tag_of(arguments[0]) >= 0)
            syscall_answer(call,
                           write_setting(arguments[1], 1, get(find_by_tag(tag_of(arguments[0])))));
        break;
    }
}

static void after_timer_create(struct syscall *call)
{
    const struct vki_sigevent *event = (const struct vki_sigevent *)call->arguments[1];
    Int id = *(const Int *)call->arguments[2];
    struct board_timer *timer = add(TIMER_POSIX, id, call->arguments[0]);
    if (!timer) {
        kernel(timer_delete, id);
        call->result = -VKI_EAGAIN;
        return;
    }
    timer->silent = event && event->sigev_notify == SIGEV_NONE;
    if (event && event->sigev_notify == SIGEV_THREAD_ID)
        timer->thread = event->_sigev_un._tid;
    if (!timer->silent)
        board->sent_signals |= signal_bit(event ? event->sigev_signo : VKI_SIGALRM);
}

/* Reading a periodic timer gives the number of periods that have ended since the last read. */
static void after_read(Int fd, ULong *periods)
{
    struct board_timer *timer = board->timer_tags ? find_by_tag(tag_of(fd)) : NULL;
    if (!timer)
        return;
    *periods = pass_periods(timer);
    timer->silent = false;
    timer->process = own_process;
    timer->id = fd;
}

void timers_after_syscall(struct syscall *call)
{
    if (board && call->number == __NR_timer_create && call->result == 0)
        after_timer_create(call);
    else if (board && call->number == __NR_read && call->result == sizeof(ULong))
        after_read(call->arguments[0], (ULong *)call->arguments[1]);
}
