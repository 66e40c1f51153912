/* Turns one image's slots (see protocol.h) into calls of the analyser and the code map. */
#pragma once

#include "collector/codemap/codemap.h"
#include "collector/layout/layout.h"
#include "collector/ring/protocol.h"
#include "collector/run/deadlock.h"
#include "collector/run/failure.h"
#include "collector/run/server.h"
#include "collector/run/stop.h"
#include "collector/run/warnings.h"

/* What the images of a run share. */
struct destination {
    const struct options *options;
    struct analysis *analysis;
    struct codemap *codemap;
    struct layout *layout;
    struct server *server; /* NULL unless the run has a load */
    struct evidence evidence;
    struct warnings warnings;
    struct deadlock deadlock;
    bool started; /* some image has */
    bool matched; /* one that the option `process` does not leave out */
    enum cpu_model cpu;
    unsigned variation; /* bits of enum variation */
    uint64_t translated_blocks;

    /* Of a suite. */
    void (*on_stop)(struct stop *stop, void *data);
    const char *(*case_of_dump)(const char *name, void *data); /* NULL if it ends no case */
    void *stop_data;                                           /* for both */
    bool ignores_markers;                                      /* a harness says what is counted */
    bool abandoned; /* on_stop() wants every process killed */
};

struct decoder;

/* For an image that exec made. It starts with its first record. */
struct decoder *decoder_new(struct destination *destination, int pid);

/* For the child of a fork that came right after the last slot given to `parent`. */
struct decoder *decoder_fork(const struct decoder *parent, int pid);

/* Ends the image. */
void decoder_free(struct decoder *decoder);

/*
 * Takes the contents of the next slot. Any bytes at all either have a meaning or fail with
 * "bad_stream". The words may change meanwhile, but not the records.
 */
bool decoder_feed(struct decoder *decoder, const uint8_t *records, size_t record_bytes,
                  const uint32_t *words, size_t word_count, GError **error);

/* The process at the other end of `socket` has stopped, and its last slot has been fed. */
bool decoder_serve_stop(struct decoder *decoder, int socket, GError **error);

/* Whether Valgrind ended in good order: it did not fail, and the process was not killed. */
bool decoder_saw_exit(const struct decoder *decoder);

/* The function in which the image stopped, or NULL if it is not known. The caller frees it. */
char *decoder_last_place(const struct decoder *decoder);
