#include "collector/run/stop.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void give(const struct stop *stop, enum order_type type, uint64_t target, uint64_t value)
{
    struct order order = {type, target, value};
    TEMP_FAILURE_RETRY(send(stop->socket, &order, sizeof order, MSG_NOSIGNAL));
}

bool stop_begin(struct stop *stop)
{
    return TEMP_FAILURE_RETRY(recv(stop->socket, &stop->state, sizeof stop->state, 0)) ==
           sizeof stop->state;
}

void stop_end(const struct stop *stop)
{
    give(stop, ORDER_CONTINUE, 0, 0);
}

void stop_set_register(struct stop *stop, enum guest_register number, uint64_t value)
{
    stop->state.registers[number] = value;
    give(stop, ORDER_SET_REGISTER, number, value);
}

void stop_read(const struct stop *stop, uint64_t address, void *bytes, size_t size)
{
    char answer[1 + STOP_MAX_READ];
    give(stop, ORDER_READ, address, size);
    ssize_t length = TEMP_FAILURE_RETRY(recv(stop->socket, answer, 1 + size, 0));
    if (length > 1)
        memcpy(bytes, answer + 1, length - 1);
}

uint64_t stop_read_word(const struct stop *stop, uint64_t address)
{
    uint64_t word = 0;
    stop_read(stop, address, &word, sizeof word);
    return word;
}

void stop_write_word(const struct stop *stop, uint64_t address, uint64_t value)
{
    give(stop, ORDER_WRITE, address, value);
}

char *stop_read_text(const struct stop *stop, uint64_t address, uint64_t most)
{
    char text[STOP_MAX_READ + 1] = "";
    stop_read(stop, address, text, MIN(most, STOP_MAX_READ));
    return g_utf8_make_valid(text, -1);
}

void stop_return(struct stop *stop)
{
    uint64_t stack_pointer = stop_register(stop, GUEST_RSP);
    give(stop, ORDER_JUMP, stop_read_word(stop, stack_pointer), 0);
    stop_set_register(stop, GUEST_RSP, stack_pointer + sizeof(uint64_t));
}

void stop_add_breakpoint(const struct stop *stop, uint64_t address)
{
    give(stop, ORDER_ADD_BREAKPOINT, address, 0);
}

void stop_remove_breakpoint(const struct stop *stop, uint64_t address)
{
    give(stop, ORDER_REMOVE_BREAKPOINT, address, 0);
}

void stop_advance_clock(const struct stop *stop, uint64_t seconds)
{
    give(stop, ORDER_ADVANCE_CLOCK, 0, seconds * 1000000000);
}

void stop_round_calendar(const struct stop *stop)
{
    give(stop, ORDER_ROUND_CALENDAR, 0, 0);
}

void stop_restart_schedule(const struct stop *stop)
{
    give(stop, ORDER_RESTART_SCHEDULE, 0, 0);
}

void stop_hold(const struct stop *stop)
{
    give(stop, ORDER_HOLD, 0, 0);
}
