-- Projects, access, uploads, the queue and its results.

CREATE TABLE projects (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text COLLATE "C" NOT NULL CONSTRAINT project_name_is_unique UNIQUE,
    main_branch text COLLATE "C" NOT NULL DEFAULT 'main',
    public boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE TABLE tokens (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    hash text NOT NULL CONSTRAINT token_is_stored_once UNIQUE,
    name text NOT NULL,
    -- Null for a token that covers every project.
    project_id bigint REFERENCES projects ON DELETE CASCADE,
    scope text NOT NULL CONSTRAINT token_scope_is_known CHECK (scope IN ('read', 'submit', 'admin')),
    -- For a token in an admin.token: the host and data directory of the last server to start with it.
    origin text,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    revoked_at timestamptz
);

-- The row outlives its chunks, which expire, so that a job can always say what it ran.
CREATE TABLE uploads (
    sha256 text COLLATE "C" PRIMARY KEY,
    bytes bigint NOT NULL,
    stored boolean NOT NULL,
    used_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX stored_uploads_by_use ON uploads (used_at) WHERE stored;

CREATE TABLE upload_chunks (
    sha256 text COLLATE "C" REFERENCES uploads ON DELETE CASCADE,
    number integer,
    data bytea NOT NULL, -- 1 MiB of the upload, as a zstd frame
    PRIMARY KEY (sha256, number)
);
ALTER TABLE upload_chunks ALTER data SET STORAGE EXTERNAL;

CREATE TABLE jobs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    project_id bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
    benchmark text COLLATE "C" NOT NULL,
    -- Only a 'tracked' job enters trends and gates. An 'experiment' is a rerun with other options;
    -- a 'baseline' is a rerun that the gate made to compare like with like.
    kind text NOT NULL DEFAULT 'tracked'
        CONSTRAINT job_kind_is_known CHECK (kind IN ('tracked', 'experiment', 'baseline')),
    rerun_of bigint REFERENCES jobs ON DELETE SET NULL,
    idempotency_key text,
    request_hash text, -- of the fields sent with idempotency_key

    -- Where the build comes from. Hashes are in lower case, and may be abbreviated.
    commit text COLLATE "C",
    branch text COLLATE "C" NOT NULL,
    commit_time timestamptz,
    message text,
    labels jsonb NOT NULL DEFAULT '{}',
    ancestors text[] COLLATE "C" NOT NULL DEFAULT '{}', -- nearest first

    -- What to run.
    upload text COLLATE "C" NOT NULL REFERENCES uploads,
    upload_name text NOT NULL DEFAULT '',
    stdin text COLLATE "C" REFERENCES uploads,
    command text, -- null for a lone binary
    setup jsonb,
    inputs jsonb NOT NULL DEFAULT '[]',
    args jsonb NOT NULL DEFAULT '[]',
    env jsonb NOT NULL DEFAULT '[]',
    options jsonb NOT NULL DEFAULT '{}', -- every profile option, in its canonical spelling
    function_order jsonb, -- linker names, for what_if=order
    repeat integer NOT NULL DEFAULT 1,
    timeout_seconds integer NOT NULL DEFAULT 1800,
    memory_bytes bigint NOT NULL DEFAULT 4294967296,
    disk_bytes bigint NOT NULL DEFAULT 2147483648,

    -- The queue. `attempt` fences the lease: it rises with each claim.
    state text NOT NULL DEFAULT 'queued' CONSTRAINT job_state_is_known
        CHECK (state IN ('queued', 'running', 'succeeded', 'failed', 'canceled')),
    attempt integer NOT NULL DEFAULT 0,
    faults integer NOT NULL DEFAULT 0, -- attempts lost while the job was in a worker's hands
    worker text,
    lease_until timestamptz,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    started_at timestamptz,
    finished_at timestamptz,
    error_code text,
    error_detail text,
    seconds jsonb, -- spent in each stage

    -- Set with success. Two runs did the same work when args, env, stdin and inputs_hash are equal.
    -- They were measured alike when model and engine are equal, and each system library that both
    -- used has the same build id.
    inputs_hash text,
    model jsonb,
    engine jsonb,
    libraries jsonb, -- name to build id
    spread jsonb, -- the profile's `repeat`, if it has one

    CONSTRAINT job_is_submitted_once UNIQUE (project_id, idempotency_key),
    CONSTRAINT a_prediction_is_not_tracked CHECK (kind <> 'tracked' OR options ->> 'what_if' = 'none'),
    CONSTRAINT only_a_running_job_has_a_lease CHECK ((state = 'running') = (lease_until IS NOT NULL)),
    CONSTRAINT only_a_failed_job_has_an_error CHECK ((state = 'failed') = (error_code IS NOT NULL)),
    CONSTRAINT only_an_ended_job_has_finished
        CHECK ((state IN ('queued', 'running')) = (finished_at IS NULL))
);
CREATE INDEX jobs_by_project ON jobs (project_id, id);
CREATE INDEX queued_jobs ON jobs (project_id, id) WHERE state = 'queued';
CREATE INDEX running_jobs ON jobs (project_id) WHERE state = 'running';
CREATE INDEX jobs_by_start ON jobs (project_id, started_at) WHERE started_at IS NOT NULL;
CREATE INDEX jobs_by_upload ON jobs (upload);
CREATE INDEX jobs_by_stdin ON jobs (stdin) WHERE stdin IS NOT NULL;
CREATE INDEX reruns ON jobs (rerun_of) WHERE rerun_of IS NOT NULL;

-- What the latest attempt has written so far.
CREATE TABLE job_output (
    job_id bigint PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    log bytea NOT NULL DEFAULT '',
    progress text -- JSON; it means something only while the job runs
);

CREATE TABLE job_stats (
    job_id bigint REFERENCES jobs ON DELETE CASCADE,
    name text COLLATE "C",
    value numeric NOT NULL,
    PRIMARY KEY (job_id, name) INCLUDE (value)
);

CREATE TABLE job_histograms (
    job_id bigint REFERENCES jobs ON DELETE CASCADE,
    grain text,
    bins bigint[] NOT NULL CONSTRAINT histogram_has_32_bins CHECK (cardinality(bins) = 32),
    cold bigint NOT NULL,
    PRIMARY KEY (job_id, grain)
);

-- The heaviest eviction pairs by function. The ids match across builds.
CREATE TABLE job_pairs (
    job_id bigint REFERENCES jobs ON DELETE CASCADE,
    level text,
    rank integer, -- from 1
    count bigint NOT NULL,
    evicted text NOT NULL,
    incoming text NOT NULL,
    evicted_id text,
    incoming_id text,
    PRIMARY KEY (job_id, level, rank)
);

CREATE TABLE job_profiles (
    job_id bigint PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    data bytea NOT NULL -- the whole profile JSON, as a zstd frame
);
ALTER TABLE job_profiles ALTER data SET STORAGE EXTERNAL;

-- The workers that are connected to any server. Each server keeps its own rows fresh.
CREATE TABLE workers (
    id text PRIMARY KEY,
    server text NOT NULL,
    name text NOT NULL,
    version text NOT NULL,
    limits jsonb NOT NULL,
    connected_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    seen_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE FUNCTION iso_time(moment timestamptz) RETURNS text LANGUAGE sql STABLE
    RETURN to_char(moment AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"');

-- Tells every server "PROJECT JOB STATE", so that waiting requests and idle workers wake at once.
CREATE FUNCTION announce_job() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE' THEN
        PERFORM pg_notify('fetchline', concat_ws(' ', OLD.project_id, OLD.id, 'deleted'));
    ELSE
        PERFORM pg_notify('fetchline', concat_ws(' ', NEW.project_id, NEW.id, NEW.state));
    END IF;
    RETURN NULL;
END
$$;
CREATE TRIGGER announce_job AFTER INSERT OR DELETE OR UPDATE OF state ON jobs
    FOR EACH ROW EXECUTE FUNCTION announce_job();
