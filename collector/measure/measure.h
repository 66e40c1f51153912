/* One profiled run: starts a program under the probe, analyses its stream, and says how it ended.
 */
#pragma once

#include "collector/run/run.h"

struct run_outcome {
    json_t *profile; /* also after a crash: what ran until then */
    int wait_status;
    double symbolize_seconds; /* from the program's end to the finished profile */
    /*
     * NULL, or the run's failure as a job reports it: "exit_status", "signal", "nothing_counted",
     * "unsupported_instruction", "missing_library", "memory_limit", "engine_failure"; and with a
     * load "load_failed", "warmup_failed", "server_exited", "server_not_listening".
     */
    GError *failure;
};

/*
 * The program inherits the standard descriptors and the working directory. The run ends when it
 * does; what it left running is stopped, and counted so far. Meanwhile SIGHUP, SIGINT, SIGQUIT and
 * SIGTERM go to the program.
 *
 * False means that there is no profile: "program_not_found", "bad_program", "missing_library" (its
 * loader), "process_limit", "bad_order", "bad_stream" or "internal".
 */
bool run_profile(const struct run_request *request, struct run_outcome *outcome, GError **error);
