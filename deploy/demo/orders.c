/*
 * The demonstration's program: a gateway that turns orders into JSON, and reports on each batch.
 * `fill` builds it once for each line of `history`, whose flags stand for that commit's edit.
 */
#include "orders.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef INLINE_ESCAPING
#define ESCAPING static inline __attribute__((always_inline))
#else
#define ESCAPING static __attribute__((noinline))
#endif
#define STAGE static __attribute__((noinline))

#ifndef BATCH
#define BATCH 16
#endif

enum {
    ORDERS = 96,
    FIELD_BYTES = 12,
    OUTPUT_BYTES = 16384,
};

/* Each order has five addresses of twelve fields. */
// clang-format off
#define ADDRESS(each, role) \
    each(role, name) each(role, company) each(role, street) each(role, unit) \
    each(role, district) each(role, city) each(role, region) each(role, postcode) \
    each(role, country) each(role, phone) each(role, email) each(role, note)
#define FIELDS(each) \
    ADDRESS(each, buyer) ADDRESS(each, payer) ADDRESS(each, receiver) \
    ADDRESS(each, seller) ADDRESS(each, depot)
// clang-format on

struct order {
#define DECLARE(role, field) char role##_##field[FIELD_BYTES];
    FIELDS(DECLARE)
    double price;
};

static uint32_t next_random(void)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return state >> 16;
}

STAGE void read_field(char *field)
{
    static const char samples[][FIELD_BYTES] = {"\"Ann\" Lee",  "Flat 2\\B",    "Elm Road\n12",
                                                "Gate\t7 West", "\x01Oslo\x02", "<jo.kim>"};
    memcpy(field, samples[next_random() % (sizeof samples / sizeof *samples)], FIELD_BYTES);
}

STAGE void read_order(struct order *order)
{
#define READ(role, field) read_field(order->role##_##field);
    FIELDS(READ)
    order->price = next_random() / 100.0;
}

static inline uint32_t mix_field(uint32_t hash, const char *field)
{
    for (int i = 0; i < FIELD_BYTES; i += sizeof hash) {
        uint32_t word;
        memcpy(&word, field + i, sizeof word);
        hash = (hash ^ word) * 2654435761U;
        hash ^= hash >> 15;
    }
    return hash;
}

STAGE uint32_t sign_order(const struct order *order)
{
    uint32_t hash = 0;
#define MIX(role, field) hash = mix_field(hash, order->role##_##field);
    FIELDS(MIX)
    return hash;
}

STAGE int validate_order(const struct order *order)
{
    int faults = 0;
#define CHECK(role, field) faults += strcspn(order->role##_##field, "@;") < 2;
    FIELDS(CHECK)
    return faults;
}

ESCAPING char *append_escaped(char *out, const char *key, const char *text)
{
    out = stpcpy(out, key);
    for (; *text; text++) {
        unsigned char byte = *text;
        if (byte == '"' || byte == '\\')
            out += sprintf(out, "\\%c", byte);
        else if (byte == '\n')
            out = stpcpy(out, "\\n");
        else if (byte == '\t')
            out = stpcpy(out, "\\t");
        else if (byte < ' ' || byte == '<')
            out += sprintf(out, "\\u%04x", byte);
        else
            *out++ = (char)byte;
    }
    return stpcpy(out, "\",");
}

STAGE size_t encode_order(const struct order *order, char *buffer)
{
    char *out = stpcpy(buffer, "{");
#define ENCODE(role, field)                                                                        \
    out = append_escaped(out, "\"" #role "_" #field "\":\"", order->role##_##field);
    FIELDS(ENCODE)
    out += sprintf(out, "\"price\":%.2f}", order->price);
    return out - buffer;
}

static int compare_prices(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

STAGE double report_batch(double *prices)
{
    char line[100];
    qsort(prices, BATCH, sizeof *prices, compare_prices);
    snprintf(line, sizeof line, "%e %g", prices[BATCH / 2], prices[BATCH - 1]);
    return strtod(line, NULL);
}

STAGE size_t handle_order(struct order *order, int encode)
{
    static char buffer[OUTPUT_BYTES];
    read_order(order);
    if (validate_order(order) > 0)
        return 0;
    return sign_order(order) % 2 + (encode ? encode_order(order, buffer) : 0);
}

double handle_orders(int encode)
{
    struct order order;
    double prices[BATCH], medians = 0;
    size_t bytes = 0;
    for (int i = 0; i < ORDERS; i++) {
        bytes += handle_order(&order, encode);
        prices[i % BATCH] = order.price;
        if (i % BATCH == BATCH - 1)
            medians += report_batch(prices);
    }
    return (double)bytes + medians;
}
