/*
 * What the worker, which builds a sandbox, and `fetchline-collect --job`, which runs in it, agree
 * on. Standard input is the job's input, and standard output and error are its log.
 */
#pragma once

/* The working directory, and the root of a bundle. */
#define SANDBOX_WORK "/work"

/* The only places where a job can write. Together they are its disk. */
#define SANDBOX_WRITABLE SANDBOX_WORK, "/tmp", "/dev/shm"

/* Fetchline's own programs, which a job cannot change. */
#define SANDBOX_PREFIX "/fetchline"

/*
 * A sandbox may have a root that is the job's own, for an image or a runtime. That root and
 * /dev/shm are then its disk. The worker's system lies under SANDBOX_WORKER, and at first the root
 * has links to it. The collector starts with SANDBOX_SEAL in LD_AUDIT, so that it loads no library
 * of the job's.
 */
#define SANDBOX_OWN_WRITABLE "/", "/dev/shm"
#define SANDBOX_WORKER SANDBOX_PREFIX "/worker"
#define SANDBOX_SEAL SANDBOX_PREFIX "/libexec/fetchline/seal.so"

enum {
    /*
     * A socket for packets to the worker: any PACKET_PROGRESS, then PACKET_PROFILE if the run
     * succeeded, and last PACKET_RESULT. A result with `needs_own_root` asks for the run to be made
     * again in such a sandbox.
     */
    SANDBOX_FD_CHANNEL = 3,
    SANDBOX_FD_JOB, /* the JSON that job_spec_parse() reads */
    SANDBOX_FD_UPLOAD,
    SANDBOX_FD_ROOT, /* the archive of the job's runtime or image; else empty */
    SANDBOX_FD_COUNT,
};

enum {
    SANDBOX_THREADS_PER_PROCESS = 8, /* allowed for each process that a job may have */
    SANDBOX_MAX_ENTRIES = 100000,    /* of a bundle, of a runtime, and of all an image's layers */
};
