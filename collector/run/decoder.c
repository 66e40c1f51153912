#include "collector/run/decoder.h"

#include <fnmatch.h>
#include <string.h>

#include "collector/model/cases.h"
#include "collector/run/instruction.h"
#include "common/profile/variation.h"
#include "common/util/error.h"

/* The top of user space with five levels of page tables. The vsyscall page is never run. */
#define ADDRESS_LIMIT (UINT64_C(1) << 56)

struct decoder {
    struct destination *destination;
    int pid;
    struct address_space *space; /* NULL before the first record */
    struct image *image;         /* NULL too if the `process` option leaves it out */
    char *file;                  /* its program */
    bool paused;                 /* outside a server's load */
    uint32_t blocks;
    uint32_t thread; /* 0 before the first */
    bool exited;
    uint64_t exit_address;
};

/* A record's tail. */
struct bytes {
    const uint8_t *start;
    size_t length;
};

/* The words of a slot, and how many the analyser has been given. */
struct words {
    const uint32_t *start;
    size_t count;
    size_t done;
};

static bool corrupt(GError **error, const char *what)
{
    return fail(error, "bad_stream",
                "The profiler received corrupt data (%s). The program may have overwritten the "
                "profiler's memory: check it for stray writes.",
                what);
}

static bool take(struct bytes *bytes, void *value, size_t size)
{
    if (bytes->length < size)
        return false;
    memcpy(value, bytes->start, size);
    bytes->start += size;
    bytes->length -= size;
    return true;
}

/* Takes the text up to a zero or the end. */
static char *take_text(struct bytes *bytes)
{
    char *text = g_strndup((const char *)bytes->start, bytes->length);
    size_t size = MIN(strlen(text) + 1, bytes->length);
    bytes->start += size;
    bytes->length -= size;
    return text;
}

/* A name that is too long ends in the hash of the whole. */
static char *take_name(struct bytes *bytes, uint64_t hash)
{
    g_autofree char *name = take_text(bytes);
    if (strlen(name) <= RECORD_MAX_TEXT)
        return g_steal_pointer(&name);
    g_autofree char *ending = g_strdup_printf("...%016" G_GINT64_MODIFIER "x", hash);
    const char *end;
    g_utf8_validate_len(name, RECORD_MAX_TEXT - strlen(ending), &end);
    return g_strdup_printf("%.*s%s", (int)(end - name), name, ending);
}

static void note_turns(struct destination *destination, enum variation of_real_clock)
{
    destination->variation |= destination->options->virtual_clock ? VARIATION_SEED : of_real_clock;
}

struct decoder *decoder_new(struct destination *destination, int pid)
{
    struct decoder *decoder = g_new(struct decoder, 1);
    *decoder = (struct decoder){.destination = destination, .pid = pid};
    return decoder;
}

struct decoder *decoder_fork(const struct decoder *parent, int pid)
{
    struct decoder *child = decoder_new(parent->destination, pid);
    note_turns(parent->destination, VARIATION_PROCESSES);
    child->file = g_strdup(parent->file);
    child->blocks = parent->blocks;
    child->thread = parent->thread;
    if (parent->space)
        child->space = address_space_fork(parent->space, pid);
    if (parent->image)
        child->image = image_fork(parent->image, parent->thread);
    return child;
}

void decoder_free(struct decoder *decoder)
{
    g_clear_pointer(&decoder->image, image_end);
    g_clear_pointer(&decoder->space, address_space_free);
    g_free(decoder->file);
    g_free(decoder);
}

bool decoder_saw_exit(const struct decoder *decoder)
{
    return decoder->exited;
}

char *decoder_last_place(const struct decoder *decoder)
{
    return decoder->exited ? address_space_describe(decoder->space, decoder->exit_address) : NULL;
}

static bool start_image(struct decoder *decoder, uint64_t cpu, struct bytes tail, GError **error)
{
    if (decoder->space || cpu >= CPU_MODELS)
        return corrupt(error, "an unexpected program record");
    struct destination *destination = decoder->destination;
    destination->started = true;
    destination->cpu = cpu;

    /* The two differ for a script, and for a link such as python3. */
    g_autofree char *given = take_text(&tail);
    g_autofree char *file = take_text(&tail);
    g_autofree char *given_name = g_path_get_basename(given);
    g_autofree char *file_name = g_path_get_basename(file);
    const char *glob = destination->options->process;
    decoder->space = address_space_new(destination->codemap, file, decoder->pid);
    if (!glob[0] || fnmatch(glob, given_name, 0) == 0 || fnmatch(glob, file_name, 0) == 0)
        decoder->image = image_start(destination->analysis, given_name);
    decoder->file = g_strdup(file);
    if (decoder->image && destination->server)
        server_note_program(destination->server, decoder->pid, file);
    else if (decoder->image && glob[0] && !destination->matched)
        codemap_set_main(destination->codemap, file);
    destination->matched |= decoder->image != NULL;
    return true;
}

static bool add_mapping(struct decoder *decoder, uint64_t start, struct bytes tail, GError **error)
{
    struct mapping_record mapping;
    if (!take(&tail, &mapping, sizeof mapping) || start >= ADDRESS_LIMIT || mapping.length == 0 ||
        mapping.length > ADDRESS_LIMIT - start)
        return corrupt(error, "an invalid mapping");
    g_autofree char *path = take_text(&tail);
    evidence_add_file(&decoder->destination->evidence, path);
    const struct module *module = address_space_map(decoder->space, start, mapping.length,
                                                    path[0] ? path : NULL, mapping.file_offset);
    if (module && decoder->image)
        layout_note_file(decoder->destination->layout, module, path,
                         module->main || g_str_equal(path, decoder->file));
    return true;
}

static bool add_difference(struct destination *destination, uint64_t difference, GError **error)
{
    g_autofree char *sentence = warnings_describe(difference);
    if (!sentence)
        return corrupt(error, "an unknown warning");
    warnings_add(&destination->warnings, sentence);
    evidence_add_warning(&destination->evidence, sentence);
    return true;
}

static bool run_up_to(struct decoder *decoder, struct words *words, size_t position, GError **error)
{
    size_t from = words->done;
    words->done = position;
    return !decoder->image || position == from ||
           image_run(decoder->image, words->start + from, position - from, error);
}

static bool describe_block(struct decoder *decoder, const struct record *record, struct bytes tail,
                           struct words *words, GError **error)
{
    struct block_record block;
    if (!take(&tail, &block, sizeof block) || block.end >= BLOCK_ENDS || tail.length == 0 ||
        tail.length > STREAM_MAX_BLOCK_INSTRUCTIONS || record->value >= ADDRESS_LIMIT)
        return corrupt(error, "an invalid block");

    decoder->destination->translated_blocks++;

    /* No earlier word can be a new id, so the run of words need not be cut for one. */
    if (block.id == decoder->blocks)
        decoder->blocks++;
    else if (!run_up_to(decoder, words, record->position, error))
        return false;

    struct instruction instructions[STREAM_MAX_BLOCK_INSTRUCTIONS];
    uint64_t address = record->value;
    for (size_t i = 0; i < tail.length; address += tail.start[i++]) {
        if (tail.start[i] == 0 || tail.start[i] > STREAM_MAX_INSTRUCTION_BYTES)
            return corrupt(error, "an invalid instruction length");
        address_space_locate(decoder->space, address, tail.start[i], &instructions[i]);
        layout_move(decoder->destination->layout, &instructions[i]);
    }
    struct block_description description = {.instructions = instructions,
                                            .count = tail.length,
                                            .end = block.end,
                                            .dynamic_stack = block.dynamic_stack,
                                            .stack_delta = block.stack_delta};
    return image_describe(decoder->image, block.id, &description, error);
}

static bool follow_load(struct decoder *decoder, const struct record *record, struct words *words,
                        GError **error)
{
    struct server *server = decoder->destination->server;
    if (!server)
        return corrupt(error, "a server's record");
    if (record->type == RECORD_ACCEPTING) {
        server_note_accepting(server, decoder->image ? decoder->file : NULL);
        return true;
    }
    if (!decoder->image || decoder->paused == !server_counts_at(server, record->value))
        return true;
    if (!run_up_to(decoder, words, record->position, error))
        return false;
    decoder->paused = !decoder->paused;
    image_set_paused(decoder->image, decoder->paused);
    return true;
}

/* A load is the reason for a server's connections, and for the signal that ends it. */
static bool note_outside(struct destination *destination, uint64_t cause, GError **error)
{
    static const enum variation reasons[OUTSIDES] = {
        [OUTSIDE_INPUT] = VARIATION_INPUT,   [OUTSIDE_NETWORK] = VARIATION_NETWORK,
        [OUTSIDE_SIGNAL] = VARIATION_SIGNAL, [OUTSIDE_WAIT] = VARIATION_WAIT,
        [OUTSIDE_HOST] = VARIATION_HOST,
    };
    if (cause >= OUTSIDES)
        return corrupt(error, "an unknown cause of variation");
    unsigned of_load = VARIATION_INPUT | VARIATION_NETWORK | VARIATION_SIGNAL;
    destination->variation |= reasons[cause] & ~(destination->server ? of_load : 0);
    return true;
}

static bool add_waiting(struct decoder *decoder, const struct record *record, struct bytes tail,
                        struct words *words, GError **error)
{
    struct waiting_record waiting;
    if (!take(&tail, &waiting, sizeof waiting))
        return corrupt(error, "an invalid wait");
    if (!run_up_to(decoder, words, record->position, error))
        return false;
    g_autoptr(GArray) sites = g_array_new(false, false, sizeof(struct site));
    if (decoder->image)
        image_list_calls(decoder->image, waiting.thread, sites);
    g_autofree char *place = address_space_describe(decoder->space, record->value);
    deadlock_add(&decoder->destination->deadlock, decoder->destination->codemap, decoder->file,
                 waiting.call, sites, place);
    return true;
}

static bool is_marker(enum record_type type)
{
    return type == RECORD_INSTRUMENTATION || type == RECORD_TOGGLE || type == RECORD_ZERO ||
           type == RECORD_DUMP;
}

static void end_interval(struct decoder *decoder, const struct record *record, struct bytes tail)
{
    const struct destination *destination = decoder->destination;
    bool dump = record->type == RECORD_DUMP;
    g_autofree char *name = dump && record->value ? take_name(&tail, record->value) : NULL;
    if (!dump)
        image_zero(decoder->image);
    else if (destination->case_of_dump)
        image_dump_case(decoder->image,
                        name ? destination->case_of_dump(name, destination->stop_data) : NULL);
    else
        image_dump(decoder->image, name);
    if (destination->case_of_dump)
        image_await_case(decoder->image);
}

/* A record that takes effect between two words. */
static bool apply_event(struct decoder *decoder, const struct record *record, struct bytes tail,
                        GError **error)
{
    struct image *image = decoder->image;
    if (decoder->destination->ignores_markers && is_marker(record->type))
        return true;
    switch (record->type) {
    case RECORD_THREAD:
        if (decoder->thread && decoder->thread != record->value &&
            analysis_is_watching(decoder->destination->analysis))
            note_turns(decoder->destination, VARIATION_THREADS);
        decoder->thread = record->value;
        return image_switch_thread(image, record->value, error);
    case RECORD_THREAD_END:
        image_end_thread(image, record->value);
        return true;
    case RECORD_STACK_POINTER:
        image_set_stack_pointer(image, record->value);
        return true;
    case RECORD_SIGNAL:
        image_enter_signal(image, record->value);
        return true;
    case RECORD_SIGNAL_END:
        image_leave_signal(image, record->value);
        return true;
    case RECORD_INSTRUMENTATION:
        image_set_instrumentation(image, record->value);
        return true;
    case RECORD_TOGGLE:
        image_toggle_collection(image);
        return true;
    case RECORD_ZERO:
    case RECORD_DUMP:
        end_interval(decoder, record, tail);
        return true;
    default:
        return corrupt(error, "an unknown record type");
    }
}

static bool apply(struct decoder *decoder, const struct record *record, struct bytes tail,
                  struct words *words, GError **error)
{
    if (record->type == RECORD_PROGRAM)
        return start_image(decoder, record->value, tail, error);
    if (!decoder->space)
        return corrupt(error, "records before the program record");

    struct evidence *evidence = &decoder->destination->evidence;
    switch (record->type) {
    case RECORD_MAPPING:
        return add_mapping(decoder, record->value, tail, error);
    case RECORD_ILLEGAL:
    case RECORD_REFUSED: {
        g_autofree char *place = address_space_describe(decoder->space, record->value);
        g_autofree char *explanation =
            (record->type == RECORD_ILLEGAL
                 ? instruction_explain_illegal
                 : instruction_explain_refused)(place, tail.start, tail.length);
        if (explanation)
            evidence_add_instruction(evidence, explanation);
        return true;
    }
    case RECORD_LOADER: {
        g_autofree char *text = take_text(&tail);
        evidence_add_loader_message(evidence, text);
        return true;
    }
    case RECORD_DIFFERENCE:
        return add_difference(decoder->destination, record->value, error);
    case RECORD_EXIT:
        decoder->exited = true;
        decoder->exit_address = record->value;
        return true;
    case RECORD_CLOCK:
        decoder->destination->variation |= decoder->image ? VARIATION_CLOCK : 0;
        return true;
    case RECORD_OUTSIDE:
        return note_outside(decoder->destination, record->value, error);
    case RECORD_WAITING:
        return add_waiting(decoder, record, tail, words, error);
    case RECORD_DEADLOCK:
        decoder->destination->deadlock.is_whole = true;
        return true;
    case RECORD_TIME:
    case RECORD_ACCEPTING:
        return follow_load(decoder, record, words, error);
    case RECORD_BLOCK:
        return !decoder->image || describe_block(decoder, record, tail, words, error);
    default:
        return !decoder->image || (run_up_to(decoder, words, record->position, error) &&
                                   apply_event(decoder, record, tail, error));
    }
}

bool decoder_serve_stop(struct decoder *decoder, int socket, GError **error)
{
    struct destination *destination = decoder->destination;
    if (!decoder->space || !destination->on_stop)
        return corrupt(error, "an unexpected stop");
    struct stop stop = {.socket = socket, .space = decoder->space, .image = decoder->image};
    if (destination->abandoned || !stop_begin(&stop))
        return true;
    destination->on_stop(&stop, destination->stop_data);
    if (!destination->abandoned)
        stop_end(&stop);
    return true;
}

bool decoder_feed(struct decoder *decoder, const uint8_t *records, size_t record_bytes,
                  const uint32_t *words, size_t word_count, GError **error)
{
    struct bytes rest = {records, record_bytes};
    struct words run = {words, word_count, 0};
    while (rest.length > 0) {
        struct record record;
        if (!take(&rest, &record, sizeof record) || record.tail_bytes > rest.length)
            return corrupt(error, "a truncated record");
        if (record.position < run.done || record.position > word_count)
            return corrupt(error, "a record out of order");
        struct bytes tail = {rest.start, record.tail_bytes};
        rest.start += tail.length;
        rest.length -= tail.length;
        if (!apply(decoder, &record, tail, &run, error))
            return false;
    }
    return run_up_to(decoder, &run, word_count, error);
}
