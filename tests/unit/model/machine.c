#include "tests/unit/model/machine.h"

#include "tests/unit/unit.h"

enum {
    MAX_FUNCTIONS = 24,
    MAX_FUNCTION_SIZE = 60,
    MAX_DEPTH = 12,
    THREADS = 3,
    COLLECTED_FUNCTION = 1,
    SNAPSHOT_PAIRS = 3,
};

enum operation {
    PLAIN,
    ALLOCATE, /* lowers the stack pointer by a varying amount */
    BRANCH,
    CALL,
    TAIL_CALL,
    UNWIND, /* as longjmp does */
    RETURN,
};

struct code {
    struct instruction instruction;
    uint64_t function_start;
    enum operation operation;
    uint32_t target;
    uint32_t percent; /* how often a branch is taken */
    uint32_t block;   /* 1 + the id of the block that starts here, once described */
};

struct core {
    bool started, collecting;
    uint32_t number; /* the oracle's */
    uint32_t next;
    uint64_t stack_pointer;
    uint32_t depth;
    uint32_t inside; /* 1 + the depth of the collected function, or 0 */
    uint32_t callers[MAX_DEPTH];
    uint64_t slots[MAX_DEPTH];
};

struct machine {
    GRand *random;
    const struct options *options;
    struct oracle *oracle;
    struct image *image;
    GArray *words;
    struct code code[MAX_FUNCTIONS * MAX_FUNCTION_SIZE];
    uint32_t size, longest_block, blocks, threads_started;
    bool instrumenting;
    struct core cores[THREADS];
};

static bool collect_toggles(const struct machine *machine)
{
    return *machine->options->collect && machine->options->instr_at_start != SWITCH_NOT_GIVEN;
}

static bool collects_at_start(const struct machine *machine)
{
    return machine->options->collect_at_start && !collect_toggles(machine);
}

static bool is_counted(const struct machine *machine, const struct core *core)
{
    if (!machine->instrumenting)
        return false;
    if (collect_toggles(machine))
        return core->inside ? !core->collecting : core->collecting;
    return core->collecting && (core->inside || !*machine->options->collect);
}

static uint32_t below(struct machine *machine, uint32_t limit)
{
    return g_rand_int_range(machine->random, 0, (int32_t)limit);
}

static void choose_operation(struct machine *machine, struct code *code, uint32_t start,
                             uint32_t size, const uint32_t *entries, uint32_t functions)
{
    static const uint32_t percents[] = {0, 0, 0, 3, 50, 90, 97};
    uint32_t roll = below(machine, 400);
    code->operation = roll < 50   ? BRANCH
                      : roll < 66 ? CALL
                      : roll < 68 ? TAIL_CALL
                      : roll < 72 ? ALLOCATE
                      : roll < 73 ? UNWIND
                                  : PLAIN;
    code->percent = percents[below(machine, G_N_ELEMENTS(percents))];
    code->target = code->operation == BRANCH ? start + below(machine, size)
                                             : entries[below(machine, functions)];
}

static void write_program(struct machine *machine)
{
    static const uint32_t gaps[] = {0, 0, 7, 4000, 4096, 1 << 20};
    uint32_t functions = 2 + below(machine, MAX_FUNCTIONS - 2);
    uint32_t entries[MAX_FUNCTIONS + 1] = {0};
    for (uint32_t i = 0; i < functions; i++)
        entries[i + 1] = entries[i] + 2 + below(machine, MAX_FUNCTION_SIZE - 2);

    uint64_t address = (2 << 20) - below(machine, 300);
    for (uint32_t function = 0; function < functions; function++) {
        uint32_t start = entries[function], end = entries[function + 1];
        uint64_t function_start = address;
        for (struct code *code = machine->code + start; code < machine->code + end; code++) {
            code->instruction = (struct instruction){
                .address = address,
                .offset = address,
                .function = function,
                .length = 1 + below(machine, STREAM_MAX_INSTRUCTION_BYTES),
                .collected = function == COLLECTED_FUNCTION && *machine->options->collect,
                .code_byte = (address - function_start) % LINE_BYTES,
            };
            code->function_start = function_start;
            address += code->instruction.length;
            choose_operation(machine, code, start, end - start, entries, functions);
        }
        machine->code[end - 1].operation = RETURN;
        address += gaps[below(machine, G_N_ELEMENTS(gaps))];
    }
    machine->size = entries[functions];
    machine->longest_block = 2 + below(machine, 30);
}

static void flush(struct machine *machine)
{
    GArray *words = machine->words;
    assert_true(image_run(machine->image, (uint32_t *)words->data, words->len, NULL));
    g_array_set_size(words, 0);
}

static enum block_end end_of(enum operation operation)
{
    static const enum block_end ends[] = {
        [BRANCH] = BLOCK_BRANCH, [CALL] = BLOCK_CALL,     [TAIL_CALL] = BLOCK_JUMP,
        [UNWIND] = BLOCK_JUMP,   [RETURN] = BLOCK_RETURN,
    };
    return ends[operation];
}

/* A place at or before `at` that no call returns to: landing on one would resume a coroutine. */
static uint32_t landing_pad(const struct machine *machine, uint32_t at)
{
    while (at && machine->code[at - 1].operation == CALL)
        at--;
    return at;
}

/* Moves the core past the last instruction of a block. */
static void execute(struct machine *machine, struct core *core, uint32_t at)
{
    const struct code *code = &machine->code[at];
    bool taken = code->operation == CALL || code->operation == TAIL_CALL ||
                 (code->operation == BRANCH && below(machine, 100) < code->percent);
    core->next = taken ? code->target : at + 1;
    if (code->operation == CALL && core->depth == MAX_DEPTH - 1)
        core->next = machine->size - 1; /* a return, so that recursion ends */
    if (code->operation == ALLOCATE)
        core->stack_pointer -= 16 << below(machine, 2);
    if (code->operation == CALL) {
        core->callers[core->depth] = at;
        core->slots[core->depth++] = core->stack_pointer -= 8;
    }
    if (code->operation == RETURN && !core->depth)
        core->next = below(machine, 4) ? 0 : landing_pad(machine, below(machine, machine->size));
    if (core->depth && (code->operation == RETURN || code->operation == UNWIND)) {
        core->depth = code->operation == RETURN ? core->depth - 1 : below(machine, core->depth);
        uint32_t call = core->callers[core->depth];
        core->next = code->operation == RETURN ? call + 1 : landing_pad(machine, call);
        core->stack_pointer = core->slots[core->depth] + 8;
    }
    if (core->inside > core->depth + 1)
        core->inside = 0;
}

static void tell_oracle(struct machine *machine, struct core *core, const struct code *code)
{
    uint64_t chain[MAX_DEPTH];
    for (uint32_t i = 0; i < core->depth; i++)
        chain[i] = machine->code[core->callers[i]].instruction.address;
    if (code->instruction.collected && !core->inside)
        core->inside = core->depth + 1;
    bool counted = is_counted(machine, core);
    oracle_fetch(machine->oracle, core->number, &code->instruction, code->function_start,
                 end_of(code->operation), chain, core->depth, counted);
}

/* Returns how many instructions ran. */
static uint32_t run_block(struct machine *machine, struct core *core)
{
    struct instruction instructions[STREAM_MAX_BLOCK_INSTRUCTIONS];
    struct code *first = &machine->code[core->next];
    uint32_t count = 0;
    do {
        tell_oracle(machine, core, &first[count]);
        instructions[count] = first[count].instruction;
    } while (first[count++].operation == PLAIN && count < machine->longest_block);

    enum operation operation = first[count - 1].operation;
    struct block_description block = {
        .instructions = instructions,
        .count = count,
        .end = end_of(operation),
        .dynamic_stack = operation == ALLOCATE || operation == UNWIND || operation == RETURN,
        .stack_delta = operation == CALL ? -8 : 0,
    };
    if (!first->block) {
        first->block = ++machine->blocks;
        assert_true(image_describe(machine->image, first->block - 1, &block, NULL));
    }

    uint64_t before = core->stack_pointer;
    execute(machine, core, core->next + count - 1);
    uint64_t delta = core->stack_pointer - before;
    uint32_t words[] = {first->block - 1, STREAM_PAYLOAD | delta,
                        STREAM_PAYLOAD | delta >> STREAM_PAYLOAD_BITS};
    g_array_append_vals(machine->words, words, block.dynamic_stack ? 3 : 1);
    return count;
}

static struct core *switch_to(struct machine *machine, uint32_t index)
{
    struct core *core = &machine->cores[index];
    assert_true(image_switch_thread(machine->image, index, NULL));
    if (!core->started) {
        *core = (struct core){.started = true, .collecting = collects_at_start(machine)};
        core->number = machine->threads_started++;
        core->stack_pointer = (uint64_t)(index + 1) << 40;
        image_set_stack_pointer(machine->image, core->stack_pointer);
    }
    return core;
}

static void end_thread(struct machine *machine, uint32_t index)
{
    image_end_thread(machine->image, index);
    machine->cores[index].started = false;
}

static void set_instrumentation(struct machine *machine, bool on)
{
    image_set_instrumentation(machine->image, on);
    for (int i = 0; on != machine->instrumenting && i < THREADS; i++)
        machine->cores[i].collecting = collects_at_start(machine);
    machine->instrumenting = on;
}

static void send_marker(struct machine *machine, struct core *core)
{
    static const char *const regions[] = {NULL, "first", "second"};
    uint32_t roll = below(machine, 12);
    if (roll < 4) {
        set_instrumentation(machine, roll > 0);
    } else if (roll < 7) {
        image_dump(machine->image, regions[roll - 4]);
        oracle_dump(machine->oracle, regions[roll - 4]);
    } else if (roll == 7) {
        image_zero(machine->image);
        oracle_zero(machine->oracle);
    } else if (roll < 10) {
        image_toggle_collection(machine->image);
        core->collecting = !core->collecting;
    }
}

void machine_run(uint32_t seed, uint32_t instructions, const struct options *options,
                 struct analysis *analysis, struct oracle *oracle)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(uint32_t));
    g_autofree struct machine *machine = g_new(struct machine, 1);
    *machine = (struct machine){random, options,
                                oracle, image_start(analysis, "random"),
                                words,  .instrumenting = options->instr_at_start != SWITCH_OFF};
    write_program(machine);
    uint32_t threads = 1 + below(machine, THREADS);
    bool markers = options->instr_at_start != SWITCH_NOT_GIVEN || !below(machine, 3);

    for (uint32_t done = 0; done < instructions;) {
        uint32_t index = below(machine, threads);
        struct core *core = switch_to(machine, index);
        /* Each flush ends a batch, and it takes many batches in a row to wake the second thread. */
        bool in_parts = !below(machine, 4);
        for (uint32_t left = below(machine, 2000); left; left--) {
            done += run_block(machine, core);
            if (in_parts && !below(machine, 20))
                flush(machine);
        }
        flush(machine);
        if (markers)
            send_marker(machine, core);
        if (!below(machine, 10))
            analysis_snapshot(analysis, SNAPSHOT_PAIRS);
        if (!below(machine, 30))
            end_thread(machine, index);
    }
    const struct results *snapshot = analysis_snapshot(analysis, SNAPSHOT_PAIRS);
    oracle_check_snapshot(oracle, snapshot, SNAPSHOT_PAIRS);
    image_end(machine->image);
}
