-- pg_dump of a database at schema version 8, the last before suites: a leg, a rename, a retry, a
-- merge build, a baseline that the gate profiled again, a pinned rule and an acceptance. The secret
-- of its token is fl_stored_at_version_8. Never edit it.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.abbreviates(short text, long text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    RETURN (starts_with(long, short) AND (long ~ '^[0-9a-f]+$'::text) AND ((length(long) >= 40) OR ((length(short) >= 7) AND (long ~ '[a-f]'::text))));
CREATE FUNCTION public.add_measurement() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    INSERT INTO measurements (job_id, benchmark, placed_at, placed_id, project_id, kind, state,
        commit, branch, parent, subject, conditions_hash)
    SELECT NEW.id, NEW.benchmark,
        coalesce(CASE WHEN NEW.commit IS NOT NULL THEN NEW.commit_time END, min(placed_at),
                 NEW.created_at),
        coalesce(min(placed_id), NEW.id), NEW.project_id, NEW.kind, NEW.state,
        NEW.commit, NEW.branch, NEW.ancestors[1], subject_of(NEW.message), NEW.conditions_hash
    FROM (SELECT placed_at, placed_id FROM history
          WHERE project_id = NEW.project_id AND commit BETWEEN NEW.commit AND NEW.commit
          ORDER BY commit OFFSET 0) earlier; -- the range and the order pick the index
    RETURN NULL;
END
$$;
CREATE FUNCTION public.announce_job() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF TG_OP = 'DELETE' THEN
        PERFORM pg_notify('fetchline', concat_ws(' ', OLD.project_id, OLD.id, 'deleted'));
    ELSE
        PERFORM pg_notify('fetchline', concat_ws(' ', NEW.project_id, NEW.id, NEW.state));
    END IF;
    RETURN NULL;
END
$$;
CREATE FUNCTION public.commit_key(name text) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN ((name ~ '^[0-9a-f]+$'::text) AND ((length(name) >= 40) OR (name ~ '[a-f]'::text))) THEN "left"(name, 7) ELSE name END;
CREATE FUNCTION public.commits_named(project bigint, name text) RETURNS text[]
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    AS $_$
DECLARE
    known text[] := '{}';
    other text;
BEGIN
    IF name !~ '^[0-9a-f]{4,}$' THEN
        RETURN ARRAY(SELECT commit FROM history WHERE project_id = project AND commit = name LIMIT 1);
    END IF;
    other := (SELECT min(commit) FROM history WHERE project_id = project AND commit >= name);
    WHILE starts_with(other, name) LOOP
        IF other = name OR abbreviates(name, other) THEN
            known := known || other;
        END IF;
        other := (SELECT min(commit) FROM history WHERE project_id = project AND commit > other);
    END LOOP;
    IF cardinality(known) > 0 THEN
        RETURN known;
    END IF;
    -- An abbreviation sorts between the name's first 7 digits and the name.
    other := (SELECT max(commit) FROM history WHERE project_id = project AND commit < name);
    WHILE other COLLATE "C" >= left(name, 7) AND name ~ '[a-f]|.{40}' LOOP
        IF length(other) >= 7 AND abbreviates(other, name) THEN
            known := known || other;
        END IF;
        other := (SELECT max(commit) FROM history WHERE project_id = project AND commit < other);
    END LOOP;
    RETURN known;
END
$_$;
CREATE FUNCTION public.copy_trend_stat() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    UPDATE measurements SET
        misses = CASE NEW.name WHEN 'l1i.misses' THEN NEW.value ELSE misses END,
        code_misses = CASE NEW.name WHEN 'l1i.code_misses' THEN NEW.value ELSE code_misses END
    WHERE id = NEW.measurement_id;
    RETURN NULL;
END
$$;
CREATE FUNCTION public.follow_rename() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    NEW.benchmark := coalesce(
        (SELECT new_name FROM renames WHERE project_id = NEW.project_id AND old_name = NEW.benchmark),
        NEW.benchmark);
    RETURN NEW;
END
$$;
CREATE FUNCTION public.iso_time(moment timestamp with time zone) RETURNS text
    LANGUAGE sql STABLE
    RETURN to_char((moment AT TIME ZONE 'UTC'::text), 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'::text);
CREATE FUNCTION public.judgement_key(project bigint, benchmark text, key text) RETURNS uuid
    LANGUAGE sql IMMUTABLE
    RETURN (md5((((((project)::text || ' '::text) || key) || ' '::text) || benchmark)))::uuid;
CREATE FUNCTION public.name_commit() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    known text[] := commits_named(NEW.project_id, NEW.commit);
BEGIN
    IF cardinality(known) = 1 AND length(known[1]) < length(NEW.commit) THEN
        UPDATE jobs SET commit = NEW.commit WHERE id = ANY (ARRAY(
            SELECT job_id FROM history WHERE project_id = NEW.project_id AND commit = known[1]));
        UPDATE acceptances SET commit = NEW.commit
        WHERE project_id = NEW.project_id AND commit = known[1];
    ELSIF cardinality(known) = 1 THEN
        NEW.commit := known[1];
    END IF;
    RETURN NEW;
END
$$;
CREATE FUNCTION public.note_acceptance() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO history_changes VALUES (NEW.project_id, NEW.benchmark, '');
    RETURN NULL;
END
$$;
CREATE FUNCTION public.note_main_branch() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.rules_revision := OLD.rules_revision + 1;
    RETURN NEW;
END
$$;
CREATE FUNCTION public.note_measurement() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    changed measurements := CASE WHEN TG_OP = 'DELETE' THEN OLD ELSE NEW END;
BEGIN
    IF changed.kind = 'experiment' OR changed.commit IS NULL THEN
        RETURN NULL;
    END IF;
    INSERT INTO history_changes
    SELECT id, changed.benchmark, changed.commit, changed.branch, changed.placed_at
    FROM projects WHERE id = changed.project_id;
    IF TG_OP = 'INSERT' AND NEW.kind = 'tracked' THEN
        INSERT INTO judgements (project_id, measurement_id) VALUES (NEW.project_id, NEW.id);
    END IF;
    RETURN NULL;
END
$$;
CREATE FUNCTION public.note_rule() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE projects SET rules_revision = rules_revision + 1
    WHERE id = CASE WHEN TG_OP = 'DELETE' THEN OLD.project_id ELSE NEW.project_id END;
    RETURN NULL;
END
$$;
CREATE FUNCTION public.note_upload() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    INSERT INTO history_changes
    SELECT project_id, benchmark, commit FROM history WHERE job_id = ANY (ARRAY(
        SELECT id FROM jobs WHERE upload = NEW.sha256 OR stdin = NEW.sha256));
    RETURN NULL;
END
$$;
CREATE FUNCTION public.place_measurement() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    job jobs := (SELECT jobs FROM jobs WHERE id = NEW.job_id);
BEGIN
    NEW.merged_into := coalesce(job.merged_into, '');
    -- A merge queue's commit is built again when it reaches its branch. CI no longer names its pull
    -- requests then, and their acceptances must still hold.
    NEW.pull_requests := coalesce(job.pull_requests, (
        SELECT pull_requests FROM (
            SELECT job_id, merged_into, pull_requests FROM history
            WHERE project_id = NEW.project_id AND commit BETWEEN NEW.commit AND NEW.commit
                AND benchmark = NEW.benchmark
            ORDER BY commit OFFSET 0) earlier -- the range and the order pick the index
        WHERE merged_into = '' AND pull_requests IS NOT NULL ORDER BY job_id DESC LIMIT 1));
    -- Commits with no time keep their order of submission, even if the clock steps back.
    IF job.commit_time IS NULL AND NEW.commit IS NOT NULL AND NEW.placed_id = NEW.job_id THEN
        NEW.placed_at := (
            SELECT created_at FROM jobs
            WHERE project_id = NEW.project_id AND commit IS NOT NULL AND commit_time IS NULL
            ORDER BY created_at DESC LIMIT 1);
    END IF;
    RETURN NEW;
END
$$;
CREATE FUNCTION public.same_commit(one text, other text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    RETURN ((one = other) OR (public.abbreviates(one, other) AND (length(one) >= 7)) OR (public.abbreviates(other, one) AND (length(other) >= 7)));
CREATE FUNCTION public.subject_of(message text) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN "left"(split_part(message, '
'::text, 1), 200);
CREATE FUNCTION public.update_measurements() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    UPDATE measurements
    SET state = NEW.state, commit = NEW.commit, conditions_hash = NEW.conditions_hash
    WHERE job_id = NEW.id;
    RETURN NULL;
END
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.acceptances (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    benchmark text NOT NULL COLLATE pg_catalog."C",
    branch text NOT NULL COLLATE pg_catalog."C",
    commit text NOT NULL COLLATE pg_catalog."C",
    job_id bigint,
    placed_at timestamp with time zone NOT NULL,
    placed_id bigint NOT NULL,
    work jsonb NOT NULL,
    stats jsonb NOT NULL,
    accepted_by text NOT NULL,
    token text NOT NULL,
    reason text NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    revoked_at timestamp with time zone,
    revoked_by text,
    judgement_id bigint,
    pull_request bigint,
    CONSTRAINT revocation_names_a_token CHECK (((revoked_at IS NULL) = (revoked_by IS NULL)))
);
ALTER TABLE public.acceptances ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.acceptances_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.measurements (
    id bigint NOT NULL,
    job_id bigint NOT NULL,
    benchmark text NOT NULL COLLATE pg_catalog."C",
    spread jsonb,
    placed_at timestamp with time zone NOT NULL,
    placed_id bigint NOT NULL,
    project_id bigint NOT NULL,
    kind text NOT NULL,
    state text NOT NULL,
    commit text COLLATE pg_catalog."C",
    branch text NOT NULL COLLATE pg_catalog."C",
    parent text COLLATE pg_catalog."C",
    subject text,
    conditions_hash text NOT NULL,
    placement jsonb,
    variation jsonb,
    merged_into text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    pull_requests bigint[],
    misses numeric,
    code_misses numeric
);
CREATE VIEW public.history AS
 SELECT measurements.id,
    measurements.job_id,
    measurements.benchmark,
    measurements.spread,
    measurements.placed_at,
    measurements.placed_id,
    measurements.project_id,
    measurements.kind,
    measurements.state,
    measurements.commit,
    measurements.branch,
    measurements.parent,
    measurements.subject,
    measurements.conditions_hash,
    measurements.placement,
    measurements.variation,
    measurements.merged_into,
    measurements.pull_requests,
    measurements.misses,
    measurements.code_misses
   FROM public.measurements
  WHERE ((measurements.kind = 'tracked'::text) AND (measurements.commit IS NOT NULL));
CREATE TABLE public.history_changes (
    project_id bigint NOT NULL,
    benchmark text NOT NULL,
    commit text NOT NULL,
    branch text,
    placed_at timestamp with time zone
);
CREATE TABLE public.measurement_histograms (
    measurement_id bigint NOT NULL,
    grain text NOT NULL,
    bins bigint[] NOT NULL,
    cold bigint NOT NULL,
    CONSTRAINT histogram_has_32_bins CHECK ((cardinality(bins) = 32))
);
CREATE VIEW public.job_histograms AS
 SELECT measurements.job_id,
    measurement_histograms.grain,
    measurement_histograms.bins,
    measurement_histograms.cold
   FROM (public.measurements
     JOIN public.measurement_histograms ON ((measurement_histograms.measurement_id = measurements.id)));
CREATE TABLE public.job_output (
    job_id bigint NOT NULL,
    log bytea DEFAULT '\x'::bytea NOT NULL,
    progress text
);
CREATE TABLE public.measurement_pairs (
    measurement_id bigint NOT NULL,
    level text NOT NULL,
    rank integer NOT NULL,
    count bigint NOT NULL,
    evicted text NOT NULL,
    incoming text NOT NULL,
    evicted_id text,
    incoming_id text
);
CREATE VIEW public.job_pairs AS
 SELECT measurements.job_id,
    measurement_pairs.level,
    measurement_pairs.rank,
    measurement_pairs.count,
    measurement_pairs.evicted,
    measurement_pairs.incoming,
    measurement_pairs.evicted_id,
    measurement_pairs.incoming_id
   FROM (public.measurements
     JOIN public.measurement_pairs ON ((measurement_pairs.measurement_id = measurements.id)));
CREATE TABLE public.measurement_stats (
    measurement_id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    value numeric NOT NULL
);
CREATE VIEW public.job_stats AS
 SELECT measurements.job_id,
    measurement_stats.name,
    measurement_stats.value
   FROM (public.measurements
     JOIN public.measurement_stats ON ((measurement_stats.measurement_id = measurements.id)));
CREATE TABLE public.jobs (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    benchmark text NOT NULL COLLATE pg_catalog."C",
    kind text DEFAULT 'tracked'::text NOT NULL,
    rerun_of bigint,
    idempotency_key text,
    request_hash text,
    commit text COLLATE pg_catalog."C",
    branch text NOT NULL COLLATE pg_catalog."C",
    commit_time timestamp with time zone,
    message text,
    labels jsonb DEFAULT '{}'::jsonb NOT NULL,
    ancestors text[] DEFAULT '{}'::text[] NOT NULL COLLATE pg_catalog."C",
    upload text NOT NULL COLLATE pg_catalog."C",
    upload_name text DEFAULT ''::text NOT NULL,
    stdin text COLLATE pg_catalog."C",
    command text,
    setup jsonb,
    inputs jsonb DEFAULT '[]'::jsonb NOT NULL,
    args jsonb DEFAULT '[]'::jsonb NOT NULL,
    env jsonb DEFAULT '[]'::jsonb NOT NULL,
    options jsonb DEFAULT '{}'::jsonb NOT NULL,
    function_order jsonb,
    repeat integer DEFAULT 1 NOT NULL,
    timeout_seconds integer DEFAULT 1800 NOT NULL,
    memory_bytes bigint DEFAULT '4294967296'::bigint NOT NULL,
    disk_bytes bigint DEFAULT '2147483648'::bigint NOT NULL,
    state text DEFAULT 'queued'::text NOT NULL,
    attempt integer DEFAULT 0 NOT NULL,
    faults integer DEFAULT 0 NOT NULL,
    worker text,
    lease_until timestamp with time zone,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    started_at timestamp with time zone,
    finished_at timestamp with time zone,
    error_code text,
    error_detail text,
    seconds jsonb,
    inputs_hash text,
    model jsonb,
    engine jsonb,
    libraries jsonb,
    conditions_hash text GENERATED ALWAYS AS (md5((((((((args)::text || (env)::text) || COALESCE(stdin, ''::text)) || COALESCE(inputs_hash, ''::text)) || COALESCE((model)::text, ''::text)) || COALESCE((engine)::text, ''::text)) || COALESCE((libraries)::text, ''::text)))) STORED,
    merged_into text COLLATE pg_catalog."C",
    pull_requests bigint[],
    CONSTRAINT a_prediction_is_not_tracked CHECK (((kind <> 'tracked'::text) OR ((options ->> 'what_if'::text) = 'none'::text))),
    CONSTRAINT job_kind_is_known CHECK ((kind = ANY (ARRAY['tracked'::text, 'experiment'::text, 'baseline'::text]))),
    CONSTRAINT job_state_is_known CHECK ((state = ANY (ARRAY['queued'::text, 'running'::text, 'succeeded'::text, 'failed'::text, 'canceled'::text]))),
    CONSTRAINT only_a_failed_job_has_an_error CHECK (((state = 'failed'::text) = (error_code IS NOT NULL))),
    CONSTRAINT only_a_running_job_has_a_lease CHECK (((state = 'running'::text) = (lease_until IS NOT NULL))),
    CONSTRAINT only_an_ended_job_has_finished CHECK (((state = ANY (ARRAY['queued'::text, 'running'::text])) = (finished_at IS NULL)))
);
ALTER TABLE public.jobs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.judgements (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    measurement_id bigint NOT NULL,
    asked_base text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    revision bigint DEFAULT 0 NOT NULL,
    verdict text DEFAULT 'pending'::text NOT NULL,
    detail text DEFAULT 'The job has only just been submitted.'::text NOT NULL,
    notes jsonb DEFAULT '[]'::jsonb NOT NULL,
    checks jsonb DEFAULT '[]'::jsonb NOT NULL,
    acceptance_id bigint,
    baseline_id bigint,
    baseline_commit text,
    baseline_source text,
    skipped integer DEFAULT 0 NOT NULL,
    skipped_commits jsonb DEFAULT '[]'::jsonb NOT NULL,
    base_id bigint,
    base_job bigint,
    head_id bigint,
    head_job bigint,
    awaited_job bigint,
    wanted_reruns jsonb DEFAULT '[]'::jsonb NOT NULL,
    rests_on uuid[],
    searched_from timestamp with time zone,
    searched_until timestamp with time zone,
    searched_for uuid,
    superseded_by bigint,
    CONSTRAINT baseline_has_a_source CHECK (((baseline_id IS NULL) = (baseline_source IS NULL))),
    CONSTRAINT baseline_source_is_known CHECK ((baseline_source = ANY (ARRAY['base'::text, 'ancestor'::text, 'main'::text]))),
    CONSTRAINT comparison_has_two_sides CHECK ((num_nulls(base_id, base_job, head_id, head_job) = ANY (ARRAY[0, 4]))),
    CONSTRAINT verdict_is_known CHECK ((verdict = ANY (ARRAY['pending'::text, 'failed'::text, 'regression'::text, 'not_comparable'::text, 'no_baseline'::text, 'unstable'::text, 'pass'::text])))
);
ALTER TABLE public.judgements ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.judgements_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.measurement_profiles (
    measurement_id bigint NOT NULL,
    data bytea NOT NULL
);
ALTER TABLE ONLY public.measurement_profiles ALTER COLUMN data SET STORAGE EXTERNAL;
ALTER TABLE public.measurements ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.measurements_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.projects (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    main_branch text DEFAULT 'main'::text NOT NULL COLLATE pg_catalog."C",
    public boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    rules_revision bigint DEFAULT 1 NOT NULL
);
ALTER TABLE public.projects ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.projects_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.renames (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    old_name text NOT NULL COLLATE pg_catalog."C",
    new_name text NOT NULL COLLATE pg_catalog."C",
    token text NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    CONSTRAINT rename_changes_the_name CHECK ((old_name <> new_name))
);
ALTER TABLE public.renames ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.renames_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.rules (
    project_id bigint NOT NULL,
    "position" integer NOT NULL,
    benchmark text COLLATE pg_catalog."C",
    stat text NOT NULL,
    percent double precision,
    absolute double precision,
    ceiling double precision,
    also_stat text,
    also_percent double precision,
    pin text COLLATE pg_catalog."C",
    off boolean NOT NULL,
    per_1000_instructions double precision,
    beyond_luck boolean DEFAULT false NOT NULL,
    CONSTRAINT rule_has_a_limit_or_is_off CHECK ((off = (num_nonnulls(percent, absolute, ceiling, per_1000_instructions) = 0))),
    CONSTRAINT rule_has_both_halves_of_also CHECK (((also_stat IS NULL) = (also_percent IS NULL)))
);
CREATE TABLE public.schema_versions (
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
CREATE TABLE public.sessions (
    hash text NOT NULL,
    kind text NOT NULL,
    token_hash text NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    CONSTRAINT session_kind_is_known CHECK ((kind = ANY (ARRAY['cookie'::text, 'link'::text])))
);
CREATE TABLE public.tokens (
    id bigint NOT NULL,
    hash text NOT NULL,
    name text NOT NULL,
    project_id bigint,
    scope text NOT NULL,
    origin text,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    revoked_at timestamp with time zone,
    CONSTRAINT token_scope_is_known CHECK ((scope = ANY (ARRAY['read'::text, 'submit'::text, 'admin'::text])))
);
ALTER TABLE public.tokens ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.tokens_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.upload_chunks (
    sha256 text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    data bytea NOT NULL
);
ALTER TABLE ONLY public.upload_chunks ALTER COLUMN data SET STORAGE EXTERNAL;
CREATE TABLE public.uploads (
    sha256 text NOT NULL COLLATE pg_catalog."C",
    bytes bigint NOT NULL,
    stored boolean NOT NULL,
    used_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
CREATE TABLE public.workers (
    id text NOT NULL,
    server text NOT NULL,
    name text NOT NULL,
    version text NOT NULL,
    limits jsonb NOT NULL,
    connected_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    seen_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
COPY public.acceptances (id, project_id, benchmark, branch, commit, job_id, placed_at, placed_id, work, stats, accepted_by, token, reason, created_at, revoked_at, revoked_by, judgement_id, pull_request) FROM stdin;
1	1	app	main	bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb	4	2026-12-31 08:12:39.82607+00	3	{"env": [], "args": [], "stdin": null, "inputs": null}	{"l2.mpki": 6.2666742351138103, "l3.mpki": 6.2666742351138103, "l1i.mpki": 83.930294601805073, "itlb.mpki": 0.102174036442073, "l2.misses": 552, "l3.misses": 552, "l1i.misses": 7393, "itlb.misses": 9, "instructions": 88085, "l2.evictions": 0, "l3.evictions": 0, "l1i.evictions": 6881, "itlb.evictions": 0, "footprint.lines": 552, "footprint.pages": 9, "l1i.code_misses": 11041, "l1i.misses.cold": 552, "capacity.l2.misses": 4409, "capacity.l3.misses": 4409, "capacity.l1i.misses": 4409, "l1i.misses.capacity": 6841, "l1i.misses.conflict": 0, "footprint.huge_pages": 1, "capacity.l2.evictions": 0, "capacity.l3.evictions": 0, "capacity.l1i.evictions": 0, "footprint.instructions": 4409}	Ann	admin	Intended	2026-12-31 08:12:39.96307+00	\N	\N	4	\N
\.
COPY public.history_changes (project_id, benchmark, commit, branch, placed_at) FROM stdin;
\.
COPY public.job_output (job_id, log, progress) FROM stdin;
1	\\x	\N
2	\\x	\N
3	\\x	\N
4	\\x	\N
5	\\x	\N
6	\\x	\N
\.
COPY public.jobs (id, project_id, benchmark, kind, rerun_of, idempotency_key, request_hash, commit, branch, commit_time, message, labels, ancestors, upload, upload_name, stdin, command, setup, inputs, args, env, options, function_order, repeat, timeout_seconds, memory_bytes, disk_bytes, state, attempt, faults, worker, lease_until, created_at, started_at, finished_at, error_code, error_detail, seconds, inputs_hash, model, engine, libraries, merged_into, pull_requests) FROM stdin;
2	1	parse/json@clang	tracked	\N	\N	\N	aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa	main	\N	Commit a	{}	{}	b9272682ead90203bea7ed206e0d500d2426fc6e3a48ebd234e8a056c4b3be40	app	\N	\N	\N	[]	[]	[]	{"l2": "1048576,8", "l3": "33554432,16", "cct": 1, "l1i": "32768,8", "seed": 0, "topn": 100, "clock": "real", "edges": 0, "model": "cache", "l2_cap": 65536, "l3_cap": 2097152, "collect": "", "l1i_cap": 8192, "process": "", "what_if": "none", "itlb_cap": 64, "collect_at_start": 1}	\N	1	1800	4294967296	2147483648	succeeded	1	0	0ecaf1b3-dc8e-4645-b231-b70f2dfb9384	\N	2026-12-31 08:12:39.767103+00	2026-12-31 08:12:39.770019+00	2026-12-31 08:12:39.80946+00	\N	\N	{"run": 0.035000000000000003, "queue": 0.0030000000000000001, "transfer": 0.002, "symbolize": 0.0}	\N	{"options": {"l2": "1048576,8", "l3": "33554432,16", "cct": 1, "l1i": "32768,8", "seed": 0, "topn": 100, "clock": "real", "edges": 0, "model": "cache", "l2_cap": 65536, "l3_cap": 2097152, "collect": "", "l1i_cap": 8192, "process": "", "what_if": "none", "itlb_cap": 64, "collect_at_start": 1}, "version": 1}	{"cpu": "haswell", "name": "valgrind", "version": "3.19.0"}	{}	\N	\N
3	1	app	tracked	\N	\N	\N	bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb	main	\N	Commit b	{"try": "1"}	{aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}	b9272682ead90203bea7ed206e0d500d2426fc6e3a48ebd234e8a056c4b3be40	app	\N	\N	\N	[]	[]	[]	{"l2": "1048576,8", "l3": "33554432,16", "cct": 1, "l1i": "32768,8", "seed": 0, "topn": 100, "clock": "real", "edges": 0, "model": "cache", "l2_cap": 65536, "l3_cap": 2097152, "collect": "", "l1i_cap": 8192, "process": "", "what_if": "none", "itlb_cap": 64, "collect_at_start": 1}	\N	1	1800	4294967296	2147483648	succeeded	1	0	0ecaf1b3-dc8e-4645-b231-b70f2dfb9384	\N	2026-12-31 08:12:39.82607+00	2026-12-31 08:12:39.829163+00	2026-12-31 08:12:39.867137+00	\N	\N	{"run": 0.035000000000000003, "queue": 0.0030000000000000001, "transfer": 0.001, "symbolize": 0.0}	\N	{"options": {"l2": "1048576,8", "l3": "33554432,16", "cct": 1, "l1i": "32768,8", "seed": 0, "topn": 100, "clock": "real", "edges": 0, "model": "cache", "l2_cap": 65536, "l3_cap": 2097152, "collect": "", "l1i_cap": 8192, "process": "", "what_if": "none", "itlb_cap": 64, "collect_at_start": 1}, "version": 1}	{"cpu": "haswell", "name": "valgrind", "version": "3.19.0"}	{}	\N	\N
1	1	app	tracked	\N	\N	\N	aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa	main	\N	Commit a	{}	{}	b9272682ead90203bea7ed206e0d500d2426fc6e3a48ebd234e8a056c4b3be40	app	\N	\N	\N	[]	[]	[]	{"l2": "1048576,8", "l3": "33554432,16", "cct": 1, "l1i": "32768,8", "seed": 0, "topn": 100, "clock": "real", "edges": 0, "model": "cache", "l2_cap": 65536, "l3_cap": 2097152, "collect": "", "l1i_cap": 8192, "process": "", "what_if": "none", "itlb_cap": 64, "collect_at_start": 1}	\N	1	1800	4294967296	2147483648	succeeded	1	0	0ecaf1b3-dc8e-4645-b231-b70f2dfb9384	\N	2026-12-31 08:12:39.704125+00	2026-12-31 08:12:39.717252+00	2026-12-31 08:12:39.75839+00	\N	\N	{"run": 0.034000000000000002, "queue": 0.012999999999999999, "transfer": 0.0, "symbolize": 0.0}	\N	{"options": {"l2": "1048576,8", "l3": "33554432,16", "cct": 1, "l1i": "32768,8", "seed": 0, "topn": 100, "clock": "real", "edges": 0, "model": "cache", "l2_cap": 65536, "l3_cap": 2097152, "collect": "", "l1i_cap": 8192, "process": "", "what_if": "none", "itlb_cap": 64, "collect_at_start": 1}, "version": 1}	{"cpu": "haswell", "name": "valgrind", "version": "3.19.0"}	{}	\N	\N
4	1	app	tracked	\N	\N	\N	bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb	main	\N	Commit b	{"try": "1"}	{aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}	96b5f3ecbd0f238c5dc538f83cab561f422a168389bb028ae4d0fb6165852550	app	\N	\N	\N	[]	[]	[]	{"l2": "1048576,8", "l3": "33554432,16", "cct": 1, "l1i": "32768,8", "seed": 0, "topn": 100, "clock": "real", "edges": 0, "model": "cache", "l2_cap": 65536, "l3_cap": 2097152, "collect": "", "l1i_cap": 8192, "process": "", "what_if": "none", "itlb_cap": 64, "collect_at_start": 1}	\N	1	1800	4294967296	2147483648	succeeded	1	0	0ecaf1b3-dc8e-4645-b231-b70f2dfb9384	\N	2026-12-31 08:12:39.876972+00	2026-12-31 08:12:39.882182+00	2026-12-31 08:12:39.928311+00	\N	\N	{"run": 0.039, "queue": 0.0050000000000000001, "transfer": 0.001, "symbolize": 0.002}	\N	{"options": {"l2": "1048576,8", "l3": "33554432,16", "cct": 1, "l1i": "32768,8", "seed": 0, "topn": 100, "clock": "real", "edges": 0, "model": "cache", "l2_cap": 65536, "l3_cap": 2097152, "collect": "", "l1i_cap": 8192, "process": "", "what_if": "none", "itlb_cap": 64, "collect_at_start": 1}, "version": 1}	{"cpu": "haswell", "name": "valgrind", "version": "3.19.0"}	{}	\N	\N
5	1	app	tracked	\N	\N	\N	cccccccccccccccccccccccccccccccccccccccc	topic	\N	Commit c	{}	{aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}	96b5f3ecbd0f238c5dc538f83cab561f422a168389bb028ae4d0fb6165852550	app	\N	\N	\N	[]	[]	[]	{"l2": "1048576,8", "l3": "33554432,16", "cct": 1, "l1i": "16384,8", "seed": 0, "topn": 100, "clock": "real", "edges": 0, "model": "cache", "l2_cap": 65536, "l3_cap": 2097152, "collect": "", "l1i_cap": 8192, "process": "", "what_if": "none", "itlb_cap": 64, "collect_at_start": 1}	\N	1	1800	4294967296	2147483648	succeeded	1	0	0ecaf1b3-dc8e-4645-b231-b70f2dfb9384	\N	2026-12-31 08:12:39.966973+00	2026-12-31 08:12:39.969626+00	2026-12-31 08:12:40.041988+00	\N	\N	{"run": 0.067000000000000004, "queue": 0.0030000000000000001, "transfer": 0.001, "symbolize": 0.002}	\N	{"options": {"l2": "1048576,8", "l3": "33554432,16", "cct": 1, "l1i": "16384,8", "seed": 0, "topn": 100, "clock": "real", "edges": 0, "model": "cache", "l2_cap": 65536, "l3_cap": 2097152, "collect": "", "l1i_cap": 8192, "process": "", "what_if": "none", "itlb_cap": 64, "collect_at_start": 1}, "version": 1}	{"cpu": "haswell", "name": "valgrind", "version": "3.19.0"}	{}	aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa	{7}
6	1	app	baseline	1	baseline:1:cb6d6329910c634c18c3df5a136d64948411a940f39c9813450c24a4f748ce2b	8f594bd6e81be53a456edc1142e47fd45cfddfc3e7077e53d0be7ea9e747a23d	aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa	main	\N	Commit a	{}	{}	b9272682ead90203bea7ed206e0d500d2426fc6e3a48ebd234e8a056c4b3be40	app	\N	\N	\N	[]	[]	[]	{"l2": "1048576,8", "l3": "33554432,16", "cct": 1, "l1i": "16384,8", "seed": 0, "topn": 100, "clock": "real", "edges": 0, "model": "cache", "l2_cap": 65536, "l3_cap": 2097152, "collect": "", "l1i_cap": 8192, "process": "", "what_if": "none", "itlb_cap": 64, "collect_at_start": 1}	\N	1	1800	4294967296	2147483648	succeeded	1	0	0ecaf1b3-dc8e-4645-b231-b70f2dfb9384	\N	2026-12-31 08:12:40.088774+00	2026-12-31 08:12:40.091069+00	2026-12-31 08:12:40.137217+00	\N	\N	{"run": 0.042000000000000003, "queue": 0.002, "transfer": 0.002, "symbolize": 0.0}	\N	{"options": {"l2": "1048576,8", "l3": "33554432,16", "cct": 1, "l1i": "16384,8", "seed": 0, "topn": 100, "clock": "real", "edges": 0, "model": "cache", "l2_cap": 65536, "l3_cap": 2097152, "collect": "", "l1i_cap": 8192, "process": "", "what_if": "none", "itlb_cap": 64, "collect_at_start": 1}, "version": 1}	{"cpu": "haswell", "name": "valgrind", "version": "3.19.0"}	{}	\N	\N
\.
COPY public.judgements (id, project_id, measurement_id, asked_base, revision, verdict, detail, notes, checks, acceptance_id, baseline_id, baseline_commit, baseline_source, skipped, skipped_commits, base_id, base_job, head_id, head_job, awaited_job, wanted_reruns, rests_on, searched_from, searched_until, searched_for, superseded_by) FROM stdin;
2	1	2		3	no_baseline	No ancestor, and no earlier commit on `main`, has a run of this benchmark.	[]	[{"base": 0.0, "head": 14.0, "rule": {"off": false, "stat": "l1i.code_misses", "percent": 1.5, "absolute": 1000.0, "beyond_luck": false, "per_1000_instructions": 0.10000000000000001}, "outcome": "skipped", "base_job": 0, "head_job": 2}, {"base": 0.0, "head": 14.0, "rule": {"off": false, "stat": "l1i.misses", "percent": 1.5, "absolute": 1000.0, "beyond_luck": true, "per_1000_instructions": 0.10000000000000001}, "outcome": "skipped", "base_job": 0, "head_job": 2}]	\N	\N	\N	\N	0	[]	\N	\N	\N	\N	\N	[]	{10866246-373c-3b9d-3131-84e2e9e791e7}	-infinity	2026-12-31 08:12:39.704125+00	48e2fde2-33b8-c163-d7b8-89c6b16f775b	\N
5	1	5		3	regression	L1i code misses rose from 14 to 11,041 (+78,764%). The rule: L1i code misses may not rise by more than 1.5% and 1,000, if that is over 0.1 per 1,000 instructions.	["Job 1 was profiled again, as job 6: option `l1i` changed from `32768,8` to `16384,8`.", "Against the pinned `aaaaaaaaaa`: Job 1 was profiled again, as job 6: option `l1i` changed from `32768,8` to `16384,8`."]	[{"base": 2085.0, "head": 88085.0, "rule": {"off": false, "pin": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "stat": "instructions", "percent": 10.0, "benchmark": "app", "beyond_luck": false}, "outcome": "accepted", "base_job": 6, "head_job": 5}, {"base": 14.0, "head": 11041.0, "rule": {"off": false, "stat": "l1i.code_misses", "percent": 1.5, "absolute": 1000.0, "beyond_luck": false, "per_1000_instructions": 0.10000000000000001}, "outcome": "broken", "base_job": 6, "head_job": 5}, {"base": 14.0, "head": 11041.0, "rule": {"off": false, "stat": "l1i.misses", "percent": 1.5, "absolute": 1000.0, "beyond_luck": true, "per_1000_instructions": 0.10000000000000001}, "outcome": "broken", "base_job": 6, "head_job": 5}]	1	1	aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa	ancestor	0	[]	6	6	5	5	\N	[]	{e2a82667-bc52-9100-4463-25d3f356ee3e,e47a9d80-7f2f-9f60-70ab-e4aef3cd6f6d,fa0bd0f1-0430-f8a5-e177-acaca94f1c33}	\N	\N	\N	\N
3	1	3		3	pass	The two builds are identical, so nothing can have regressed.	[]	[{"base": 2085.0, "head": 2085.0, "rule": {"off": false, "pin": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "stat": "instructions", "percent": 10.0, "benchmark": "app", "beyond_luck": false}, "outcome": "pass", "base_job": 1, "head_job": 3}, {"base": 14.0, "head": 14.0, "rule": {"off": false, "stat": "l1i.code_misses", "percent": 1.5, "absolute": 1000.0, "beyond_luck": false, "per_1000_instructions": 0.10000000000000001}, "outcome": "pass", "base_job": 1, "head_job": 3}, {"base": 14.0, "head": 14.0, "rule": {"off": false, "stat": "l1i.misses", "percent": 1.5, "absolute": 1000.0, "beyond_luck": true, "per_1000_instructions": 0.10000000000000001}, "outcome": "pass", "base_job": 1, "head_job": 3}]	\N	1	aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa	ancestor	0	[]	1	1	3	3	\N	[]	{b362df1e-5643-9472-e9b8-5b73feec694e,fa0bd0f1-0430-f8a5-e177-acaca94f1c33}	\N	\N	\N	4
1	1	1		3	no_baseline	No ancestor, and no earlier commit on `main`, has a run of this benchmark.	[]	[{"base": 0.0, "head": 2085.0, "rule": {"off": false, "pin": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "stat": "instructions", "percent": 10.0, "benchmark": "app", "beyond_luck": false}, "outcome": "skipped", "base_job": 0, "head_job": 1}, {"base": 0.0, "head": 14.0, "rule": {"off": false, "stat": "l1i.code_misses", "percent": 1.5, "absolute": 1000.0, "beyond_luck": false, "per_1000_instructions": 0.10000000000000001}, "outcome": "skipped", "base_job": 0, "head_job": 1}, {"base": 0.0, "head": 14.0, "rule": {"off": false, "stat": "l1i.misses", "percent": 1.5, "absolute": 1000.0, "beyond_luck": true, "per_1000_instructions": 0.10000000000000001}, "outcome": "skipped", "base_job": 0, "head_job": 1}]	\N	\N	\N	\N	0	[]	\N	\N	\N	\N	\N	[]	{fa0bd0f1-0430-f8a5-e177-acaca94f1c33}	-infinity	2026-12-31 08:12:39.704125+00	e2a82667-bc52-9100-4463-25d3f356ee3e	\N
4	1	4		3	pass	Instructions rose from 2,085 to 88,085 (+4,125%), which `Ann` accepted: `Intended`.	[]	[{"base": 2085.0, "head": 88085.0, "rule": {"off": false, "pin": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "stat": "instructions", "percent": 10.0, "benchmark": "app", "beyond_luck": false}, "outcome": "accepted", "base_job": 1, "head_job": 4}, {"base": 14.0, "head": 11041.0, "rule": {"off": false, "stat": "l1i.code_misses", "percent": 1.5, "absolute": 1000.0, "beyond_luck": false, "per_1000_instructions": 0.10000000000000001}, "outcome": "accepted", "base_job": 1, "head_job": 4}, {"base": 14.0, "head": 7393.0, "rule": {"off": false, "stat": "l1i.misses", "percent": 1.5, "absolute": 1000.0, "beyond_luck": true, "per_1000_instructions": 0.10000000000000001}, "outcome": "accepted", "base_job": 1, "head_job": 4}]	1	1	aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa	ancestor	0	[]	1	1	4	4	\N	[]	{b362df1e-5643-9472-e9b8-5b73feec694e,e2a82667-bc52-9100-4463-25d3f356ee3e,fa0bd0f1-0430-f8a5-e177-acaca94f1c33}	\N	\N	\N	\N
\.
COPY public.measurement_histograms (measurement_id, grain, bins, cold) FROM stdin;
1	line	{1804,0,0,0,267,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	14
1	page	{2084,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	1
1	huge_page	{2084,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	1
1	instruction	{0,0,0,0,0,0,0,1976,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	109
2	line	{1804,0,0,0,267,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	14
2	page	{2084,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	1
2	huge_page	{2084,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	1
2	instruction	{0,0,0,0,0,0,0,1976,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	109
3	line	{1804,0,0,0,267,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	14
3	page	{2084,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	1
3	huge_page	{2084,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	1
3	instruction	{0,0,0,0,0,0,0,1976,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	109
4	line	{77045,19,0,0,0,0,0,0,0,0,10489,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	552
4	page	{87904,0,0,0,172,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	9
4	huge_page	{88084,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	1
4	instruction	{0,0,0,0,0,0,0,0,0,0,0,0,0,83676,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	4409
5	line	{77045,19,0,0,0,0,0,0,0,0,10489,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	552
5	page	{87904,0,0,0,172,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	9
5	huge_page	{88084,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	1
5	instruction	{0,0,0,0,0,0,0,0,0,0,0,0,0,83676,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	4409
6	line	{1804,0,0,0,267,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	14
6	page	{2084,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	1
6	huge_page	{2084,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	1
6	instruction	{0,0,0,0,0,0,0,1976,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	109
\.
COPY public.measurement_pairs (measurement_id, level, rank, count, evicted, incoming, evicted_id, incoming_id) FROM stdin;
4	l1i	1	6822	hot	hot	3681ee9c7b10c203	3681ee9c7b10c203
4	l1i	2	39	_start	hot	5c3f719ddf9f1daa	3681ee9c7b10c203
4	l1i	3	20	hot	_start	3681ee9c7b10c203	5c3f719ddf9f1daa
5	l1i	1	10726	hot	hot	3681ee9c7b10c203	3681ee9c7b10c203
5	l1i	2	39	_start	hot	5c3f719ddf9f1daa	3681ee9c7b10c203
5	l1i	3	20	hot	_start	3681ee9c7b10c203	5c3f719ddf9f1daa
\.
COPY public.measurement_profiles (measurement_id, data) FROM stdin;
1	\\x28b52ffd608216952900e63ca9204069f418464d9e95ba3f20c467abbea6e947d849c08afe7bcf909f688ea2981b9c009f009f00d75dcbc910bd95ae59f8f96b17969394d05c184606ca081d38f18ceee185ff71931308241445fc934e5eb889cc758e817d047c4e2cdd575eb8e051b930fcb7d6fea33551ddb5cc750cf34b491fa7ee04bdef71e2779e7b7c1ce48d9c14e289d28a2d04614af1b670c23d263af3a4d67120c85a2c41dad1ce0b2bc9895b6a2c518b178e2eeda4f126e8a4d1d65770c2c2f2217d38f9c2d73d95369c102a695fde1673a6f4d18e56acfb70d5ae1c61886aca538430a6f88128d55c25c9b19cc6eb2a276fcafe5d1c5e51a1c7581b39459d8ed68a5374744a983aba39a748694e864e2c513c35413cbc85be728a9847400ec2256694853b634d5c4a9bb59452bac0293998c27a31674a72147aada5d46a77c556a2a8a6d8e149812d1c0b1251f1cc43faee8bb2998b1b9f4b3828e92b1c6e6d7c0a486bf5a07aed8c010ae82e44178e817f6d9413f2e3890c516450de51ca3bbfba08e9e464482e75e08cffb8da70428a56c4308b437de752e92ebd9cd0583b5af773efe5703907bd511a08154f9af590b55a29bfa072e658e7bc8cdd167e84d887ee3e0efa6dd3505ead5efb2179cabf37b658d2c3b3b8d49950c329aad1de83bf933e4e80d24080f8baf0e32a82d64443f7d5b99c0cacb5f62461cd5a5badd7a1785387420e572c5114f992901ae1c1493b5dbddd14b5acad4c81fb0427a5b4d50ce9a45db170d2f796a96f210b718a58ca37b00e4abc82e285c5a922a45320e6734254e762750a4e11eb82dbf9d04144879301959cf0fc733291782e1848eba48c190d032060201a6ec0e98ce801c6e1c63bd768a8f1d539d6b8d3bdd8c48988d670c62b9c35a084a881612cf0e1fce7a1efab61a3f188e99c67185480175e54f73c90e5d470c68217038108a8612163e6d0c8485292425a0361048440ce3188e10d1260d2348c9220660c43861001111c2222124a202223a39a39c154a95af12fcda799e80d4ed6102742139a7705e5c7a5bae1f308d48dee83a26d9d0d8ba9ab8982749a4c0f1884efef52041e693f25f2dabe7aa1350970562fa6500e1d34a1c0b5291e76c072082936b9119acb2ca58d5500c5cf079673b4798c2af5004a4a145df1ef02aa955bd17d20a71b46bcef2e927a82d217c5536208ec9062b7bcc9e4bc5d5f08c3f794d0810d8a88129f29a891e934dd7c4b9825c86a885212cb5968ecb504171367c21f92cecc09312d89c05da72066405cb7499f09d721d31e74aebfe8a0022a0d1c718153291165a9f3e397392814a9a81a89a2a05986db32a5a5ae66c858db0136184292f58825f12d4861dce6c2dd569b6d3c5b1eab7671537c12d64529d204e44157f84cd80130b240f5a6b1bb6f1492bd3a3735b70dac9667774a32fc04ceb218d33a732ba7924f16ebcc4a38117a10bbf7d372f42971a5f59b57ba291f72fbdf1d7eef0ada322e0f5010983cc6e0dd291029a62a33865d61b3806a2d47d4741807060eac5343d0218c27e6c8a44ce2905d40189565f386b93972079ca434236d36306e40ddf5faafd4db05ce45f899e0450bc3394ea9516e24229cf01be21b081e2813ca42f0c5c3dfd2035204bf06cb39969ea30138e26371c6135c7800aa1ea6c26478c919857d709f1889940e2202933ad5980055a0ba6cdbfebe4abd17ec689ba7c6f8a860241e3745d78464800de2c24a00d642e9d54ecd007107d3e4d842d50a040802a2ad83fea20d06c9ca7cc3ce9e4f79e7f741b627b0693fb6129e52f1f07333ed0216cd848101ab52f2400f86156c0af551ec4205d547e3b52d6ab486de4195d27f0febaf1a
2	\\x28b52ffd608216ad2900067da9205049f4180cbd58e460ed44b348ebfe41006bc4d136f4829acac04e36333335039b009f00a0001966dcc9103da67049daf98c13b813a5504d5a4e45d2091d3a759dd0e9a4df81b51308281445fdd5d64e7a994a868d017e467ea7a6f06f275d102d4d5afe638c3fdafb5c98b192a1d2fd94dad849a9c7e6183bf53711c66e079a67a765f881a8e59861b885f84bfa815199ee3c2dd69a6130e60ee335e59df4a29dfaa5e78ec53ae9e914573bf363ab9df83ea21392a62fadd3c993ced0b976e984eb50cefc31e70e51ed35b59c52cd97f2e58633d65b9e22c339c49bb1d6f3751c8db99d19de4efe16fe9c383ce24251c178768a546a4fad4e5153e970aba9e79d22447532a8e40ec493229887c7d0df4e91f20cd430f0a99316729df7c9d62e8cad85a842a7a339c429e6dc21472b28c6d85a4cb92fc70e64bde59a1f0597f42c7826e2959736e638e952137946f840496d2c34c7783a05e3a915a19b719d01080933641350919ff1a415f2e6448628322c5793d25cffc2296ded6438b26d649defc0bb74428a58a42889c3fd265b0ab3cd9df0dc6b4fa9e8ae984b06a1f40559a444fc58583418530b792697bb06c3e6e9542fe94798eaa0946a07eaf1b2d8666a45e5872322fffe1c6b6a0f4e22dba6424ba7e84e9c0f3e571b3b41520301f33769075ec6de4749f8b7c99d0cee3de5c7e1947b8f3dc51ae26fb565345f2e511479928c3be501525ce1cdc773c862185fa500fed309318ed5dc994290a6b0ac363e56ee6308439da2a6f40d30849e5840bcc03a5d86420453bf1373219c17223a454e151cd7970d339b4e06967682f311d2e7f92e14c653691575160540c0c02cbc901516d3038ae6c537b9586cf11736b8c815c6b9ccca4c5cc0e21110179242d6a02812f9b2bee3d8f8b7c0b378a6c226168515e8a413173a0e843b295967419c018108a8612163c6d0c88ca42485b40661048438ce31a8e10d1280d2348c9220668c42861001111c2222124a202223a39a39c154a95afa17e6d34ceb0d0cc072424770e470e57af2c8a5bae77504ea82ee83d136c286e1d4d56a418221f5040c32deefa4081a69cb4a24837d44211d1030412f3ba19ce96b42916ba11e35bf9509e734b937ca5579a60d5700c5cf03cb391a798ceaf5006a2669ba7ee49ad5f2ac1e3ef01bcb8778285f244107a513c553c211d8e163b68c99d9755bad9094f7fcce810f8bc82ebe0954d152cbba41278c256daa885125960368ec65093926e68e7d929429a702adc2817b49410580388b493f937546a61d74cebf284f7d4d1a36a20467506269a919f08f74505451d127124b416386db3ca5d55e4df558e301361a42d2f44824f66df4cc58c485db56996d01b67c560de2a6c6247c8b52a409c883aef099b003606481ea4d6377c328a47f79ee716e1b592d66776acbf0c39c250e4cebcfadfc4ac72c5a66563a22902ad8df0382a34ce2ead4af5ce97c3ed8f47f774cbd2ba855b0a840f95ff2a08677a74184f8aacc08bbd626e56bedaf5187320e3238d8488d5b43a0d898c34e992a43fe0a312a4be57d7373d70ef8b962462a69806c58b1eef505a9ab0a3c1db1625017ad0a679ca82ddfa8311c0e1e220188fb54e635427bc5ce7fe9413286bfffa5bc9eced17e387e63ede8e9e3300bbde7d228c21fe4cc194ffb900317d10b0a1ab469b599904e46156c5bfdbe903a178c6edb94c64ca2a2733c648a5f23cf2030a4059e803265a5a1bd5b03c71d7093930a5519082d08425b5725eb6d5879ab112d72a641de93721f627b2243f6c395582815919fc3b4615e7121a831f07c1d02345858cf4d891c6529bea00d8111168c8c7fc864c853badd4311a606
3	\\x28b52ffd6082169d2900f63ca9205049f4180cbd58e460ed44b348ebfe41006bc4d136f4829acac04e36333335039b009f00a0001966dcc9103da67049daf98c13b813a5504d5a4e45d2091d3a759dd0e9a4df81b51308281445fdd5d64e7a994a868d017e467ea7a6f06f275d102d4d5afe638c3fdafb5c98b192a1d2fd94dad849a9c7e6183bf53711c66e079a67a765f881a8e59861b885f84bfa815199ee3c2dd69a6130e60ee335e59df4a29dfaa5e78ec53ae9e914573bf363ab9df83ea21392a62fadd3c993ced0b976e984eb50cefc31e70e51ed35b59c52cd97f2e58633d65b9e22c339c49bb1d6f3751c8db99d19de4efe16fe9c383ce24251c178768a546a4fad4e5153e970aba9e79d22447532a8e40ec493229887c7d0df4e91f20cd430f0a99316729df7c9d62e8cad85a842a7a339c429e6dc21472b28c6d85a4cb92fc70e64bde59a1f0597f42c7826e2959736e638e952137946f840496d2c34c7783a05e3a915a19b719d01080933641350919ff1a415f2e6448628322c5793d25cffc2296ded6438b26d649defc0bb74428a58a42889c3fd265b0ab3cd9df0dc6b4fa9e8ae984b06a1f40559a444fc58583418530b792697bb06c3e6e9542fe94798eaa0946a07eaf1b2d8666a45e5872322fffe1c6b6a0f4e22dba6424ba7e84e9c0f3e571b3b41520301f33769075ec6de4749f8b7c99d0cee3de5c7e1947b8f3dc51ae26fb565345f2e511479928c3be501525ce16dcf19b218c6572980ff743a9ec1fc3010861c0acb6ae363e53e8630d4296a4adf0043e88905c40bacd365284430f53b3117c27921a253e454c1717dd930b3e964606927381f217d9eef42613c955651675100040cccc20b5961313da0685e7c938bc5167f61838b5c619ccbacccc4052c1e01712129640d8a22912feb3b8e8d7f0b3c8b672a6c625158814e3a71a1e340b893927516c4198108a8512163c6a1911949490a690d71048438ce3188e10d12a0d2348c9220658c42861001111c2222124a202223a39a39c1c4a85ae72f3dd24cf206b75e696247b876e72f78402e751f412e5024ba8f85b673362cb4aea609d24db2056050be3f4a1148a40d94482efb0a84964a802cbdf8847268af0905a98d7ad81cae26bcb3c9b351aec833edb702207e3e46ce51d463545d0ea036d1d0152c67aada6345fd03295a1788378745ea3c28b7299e3888c082b47f8b4086e7dbf0855c7f4f770f8cb08873f1cd4219995aa81bf0c11cd45145bc2e71388146ae4a116292239c26e90c3921d0121cb89b14c40088eb9af435e1643cdd41f2fb0b1dd4a220c022967002246a2c3563fb91088a0e151d26d1a268c8bc8de769dbd450176b76906d4690343d02897d23e905db5cb8238b4c1b7dcb43d42e6d8a88847529459a0179e00a9f8b1cc6c617a0de3476778e42425ee3bed9db02a645871cd0329c9fb3539869fdb9956831934537b3e25084f683ed7d638efe24ae447ea34ab7e1433efebbc36fd676b851bb132898218ff9a3bb1644eaabcabcb0cbdaac57ad551535abe3c0c081e7d4103c84a9c59ccc94491cb205a455b95fde9e370b848083ea4da4c70ce00bd767b1fed1f4da02c7202f66cba25be02c12b5fa1b8886131a433c80e0ae654225049078dc29294432ca376ed921937234a5c7112c6f7aea057c414fb1945fae06393fe384ef09e02088411501072dca2614fda76ce6b63fae127f157bdd06a5b112aadc1c4f99e2c7a8348c1daa02398102f412ab89ad01e20ea6c97187aa25046c04d44607ed8d190c292b6f803fe32cf7f8fc51759ff6dd7ec025faa4e2e5e757dac52b1a04030d68a58800450b8bb629cea384160e543a7e84edc8908f2819a24a317b4879d5
4	\\x28b52ffd60e3be1547006a58000f25304ba207d0d3f040a583b0e56d815e64a4f10c7c19a70f5b22c89626456726cc0d0303a504e600e100dd006ee84329d5ee94bba17e35c6d81b58ffb736da79b3757cabc3a01cc23221e11c938ad8ee87a850d8722e8e2fc71056b812bec433105626850675a866ad6c0c866be7e053af75e47dd7724258443bdf827013af55b09ce67c1c84157950a67c124eecc8d730c2b1790e2f1ccc67b1e0e85087115ee4e13e66818d082572e2f962658413209d082b315a6b23a43551dfb587fb0ecc714e0a397527e885901347063ec82b9957727ac3dbd1cf9461b03fdc219c78f0209d797ab5966128c59ae1563b23fc9313bbe4587bc5084b9fd6a1f226a843a5ad51c10b08cfa8d08693237c5f53e9c20b01de16050dd7fddfdffad7d196e856648419fb18b970f27e43211c1bc84eba7b31e8689785b2ea87ed4983478cee98e2499346e152c679164e8b2a19c4eb50c80bca443840c48a70f32a82d6442b2f56e6724258ccb9f6c6fc5b6bac9973caad56ebf0e5dcaf37d6f267ffad5d29f78bbd728eb9f1067bd6ed143b7aad5edffe6e30e39963cc9b39e51473e5ded3e27b1d7f2866a87e65184fe57d9553b3ab9044457de0c15ae9aedd375f7d34c769f18671783256b7c669a120b0c6944b7d2093689f58392dfc10110f837809474ec375644d5c4a17a5fe8f5ecbf06b31d5abf97716211c9950e9021419058cb0427d4df3584eed8e3932014a85f2ee43159e95d379d41bbe7881f0de3ee783b12a52a10e27b7b17975e185b450bde8833a1c14124e08fefefefefefefefefefefefefefefefefefeaefd57777777777777777777777777777777777777b72feda9071797acd6873ae0e292d5da29071797acd64d35b8b864b5668ac1c525abb5a10cb8b864b55e6ac1c525abb5520a2e2e59ad5f3d5c5cb25abb72b8b8762ee94eddaf211cd950e848c591dc160eaef31cf43a16c2353297ce77e9e505e7ff87fb33b75c37746f57cfbda7f8722c8a72048bc5c211561c5911f32938f551a592bc699d57ef1bcada7a487831c1e9301673eebcbf0d8a4361b4871aed631f4e0b9e332eb0ef4940c3e106c5a922e653209c7850df93f529382dda609da87072c76a083308c97c4378019dbcd044f826db0404d8d29a6828ac71ced7d86823731b541358c49b8a95714a660152a27d9095364044bc6b11035fb49181f725c891881a608413f1dad66c68a28236b1a24b1de741646b542a8d15518b92f354642355d0450cbc71410300b8e10f0108b5bbc490e115b28f41d21128ce4349999429200fa0c510bd28f1a098f02e52e64317a02b1182227391f3988b6a44d4379195e8c68258a8123bd7213533234992148635e20b10840341492133853d12009220467114c4200883200882200408822008012102222084104208938408f8350abf9b5bdc48f6a9d6cf1c30dd1644a6f4e2be9cedf522283e2d138e551e2682a8592054d1850abfd52049d90ebfaed4f665c2de89a8cec70a60538b46471a2c52b4e619ca08a4a89d284b2201552daf10b3406a8a9b9da3729253d46a6700ed4f1244e49c45d5b30351bc520b29205c9263ef127c882415fa421af486558263a4dc59b9040012d3c6e9bcecf635239ee18256d058acdd072d6b211aa2a698d4cf9d06c7a52f63bf5adbcfd320bead5bfdc339604663f9b5d127a98e76da776e67c8ae6d571dba7f01836bf3c5a57f5a14af99f75f359ce8abbd9142766c9b862019e1d58e9045854895bd70d5d5e7bc6a6c89e971dc145aac2209bd143de037453a10c1ad35506de817086328c1d608e694a3762c42a57155a36e1139463286ae338daa4b34a929ec842c1e75881848332834f910d174f5a2e922827047b4990e429b7d960cf92c37839490453af723814e9a71da63b5ca7257f8b22863480174b38ca07a900820ce007a8813eced3ae4b4483d897aaf5a472b89d52a1f2b2a83152a813595c00a95c09aca608d4a6045e5608dca604525b04625b0a21258a332585309ac5039585319ac5009a486a01c12321501666adb31a5a410632e1915c5f4e45983f1e4abc610a5c98ea964a51863c9512ba627cd1acc2b5d348624cf764c2529c598978c5a315c69f2603ce9aa312579b6632849e98c3965448ae1c9b306e349578f29c9b31c43ca1566cc25a1524c4f9a35184fbe7a4c519ae49895ac34632c09b56278d2acc1bcf2c56348d2ec8ea964a51863c9a814c395260fe693af1a4392cf764c2529c5985342a4189eacd9d593bcebc051b9923c88dff3f3a1b031055c725c2ae1ba0924495915ca666de5b73a25648d26531556a63528a11528732b3609aba00cd6a8cc565402acd3c95c0d25b26265b082126d4525a31a95c18a94681d95016b2e8955a08c5650422b5246ac413257a112aca33259a312b34292a90a4a6845ca684d65ce8a4ee2ea50266b56022b28d3565412aa5019607daad519c5ebe9fa2aa6c493d67cd4693e92571fc9a56eca16e79c78494c6411932339c5aaf4e6c9c2ad0b8c1628892d459725544abc30006f16723cf3ce69900c43f2d808d5cd847007bb113d73e7fe4d4ee06e1ecd796f69ee7c7ca2c681ea0f4619015f4bb11f9d9788c02c2071a66f6cc7ce7779b7c196d9acf73b66dbaeeb44f4438fb550eb5aa9cc121767d4f2b93b77c3d1898cf0503d1be6375e0b5286de8ece6e3775e6099517266c94f6c88e7a3ed0c6bc30d3b001d402da2dee070e8c326aa59a60e52ef831336a550a64525d158cf134e31df10eafde8d6bd70550b01fe6339c1b0d213fdbd718defd186269cb71efea50d0b2b0a9c9afc4da444636c25ae3fcebb9a47a0733bd5df90acb0e189dcd6e6fbedc8c8bb06d249a1c7b746febcfa1778dff6028a00b8267076747944c7a5c2672e53ee67d791705ff753adf4ccd97f99ddac1df314fa6793880c27d58daf2eb6538247b89d8d05de091bafd0a41e6d30921e2dc0c5a8daa3341886011a26f7f9e8e587d3f9ab962869988fa65d5e4b07b3bfe4c6609f8b668cba8ebcab43618998019c60e579940810d4436853e11465165bf4bfd43943d83e59c98c178f34ea50f0148e8a2a4ddcb68f7287ef9fa3c4860fc3406b51f5a0bd740459a709ed15b542db810f4c160dc283c81f833ac0a52ca43050384e9e9a23099d962c5720f4c8e1053d3c47e286a6b03
5	\\x28b52ffd6050bf3547000a5dcc0f24304b9a07d0d3f0bcc8828e682542977bac3b86f269860987e8907b52d676745638185840ef00ed00ea00081dae94a14f6a8e9462c9557be46ff023a5e4efd2ff4a4835c618323047e8f8e3402db5e4944a86851e699a9068fe54210f325ae8b44ee6704a2153f8126f211dab858657fe8f315d0ccbb973b0b9193334bf8cfb202c24ae6f22bdc88c15709f5a1b06e9480fb1d226e9d30c7d4b232d97c7f4c2416d168b968c651ae9490ff9290bb04444d9a7eb93b7914e80b6221da5c4184b686fe2be8c0ff91dba65ad16f6714fd80c619f960a7cb0555233ed83d6b7c3114b6b3174bc433af1e0813efb8392526ba5d44827d696538e6a9f7647b9c4be91a65f3163694e58c6527ca5a21790ae32daa5cf239ddf72edec854ab6f5659b7bc13d428839e5dce1bf7f7aeebdf8f398311edf6682cbb97b7347ea68533a251b69053f85ce3eef6825a46503ea89bb2b062ef19cb69323e89f347848f98ea5ae365914b2559866f6595cca4066c6c25e8815e100212fd2cbbb087b131e9fbc4aee83a09873fe8d3d6aad3167ce25a73ca9e3957348a1a5d4238650f34fc921c550728efd428b21e6ee5843e970a55c217ff48b2dc41c63efcca5e4d09f057275a023b1951ca5b590a5f9dd3eceb2422215b781078ce93b77a8bdf2a3b93e0bb4961f7f96f2d6fa2c22026b2cb9e3073491b891b7cfe20f12d12888976068356486de44b676a614e7199a00a922bedc58858769659a84d6ab5e20a0f7aff54179238d96e9f3582eefce5e388be40b3f1ce9c00e0a491f84f5ebd7af5fbf7efdfaf5ebd7af5fbf7efdfaf5ebd7af5fbf7efdfaf5ebd7af5fbf7efdfaf5ebd72b5fee2bf9c339a79bc954b34d9f694239a5938954b2499749c238a38b4954b1458f294238a1830954b0418709c264262e491295b4c49394c0379f7bc953afbdf4e074896a7ea4034e97a8e62e39385da29ab7d4e074896ace1283d325aaf94a0b4e97a8e62a29385da29aa794e074896a8e1282d325aaf9a787d3b97289fb717f09c1d0c542864686765b38c84c73e090be328bc5e2918e0cbd88fa147dfcb83426af62e6ddec68617c0f094f26fab80329f6e9bdb92132164a7cb81237b8e9b3e85ae502fc9a04341c6f487d2ea23e05829107f73d7a9fa2cf82b9013332f6594b4150a5cf2fb0b51716095f6d9c8040637b138b8557d6fa162cb154f262dc0418f16ac45456aa2c30a2c48d81290e20112f6343814f62a9c0fc1283a18635d0482764c6ab0d8b54d8455e235b8679d0c057c66be5352c360ed35c034b1b8d6c2830cb690c00d00cea1060186ea9e36f18d81bf829067d049179c689d52a05e8014331c36623d11832e16523d6c62e30323510432ad9609e928d2b11f7550353234b6c20189a70ed02432a0a1a6985fb96a5c11d8232a852225188181a1a1149d2426138920b10040449d24a770a7a12409220078118c42008832008822004042184080811100121841042182144c0af0177bf9b5fc4d8fc489268a4ebce51d5a3c6590e264ae25ce9a31500958b8742a35324c75267befdfda012457dbf5bf9b663e2804782ecba05d335a62db0868d2fedd6ac59e02a546d5a81795be72a44257fd925aafc90ce652e0f524b9905903079b6c92d50751b05ddcbd3f8d20e9cb1fb57aebe2b94d3fb61839003e88290e9fc816e5f454ec5e1c860644b9e2500ac5aebcc339d93ad659391bd0727fa02b81ad7d375cb60fe655b0d6cbec0fdcfdd0c4d98ec6320b113d8e9fae1583c842a87f003ca22795a85f77fc5f9b8c564b9402d934fa1fdcb549c18d86cb22773dc060355d63178d7e0b27c5257f4f395628c6111e48da19f69f3a0c9ea06b19d3a4480a86e1d226d4b02aa53fa9a30830ac2379870881c63e55999de6b8f2e6fe5163e88ae06bcea5e99d45bf88409653bb4584aa3516e3afee6ba1fdd740dbbe91655dc9d9b4d674fa3231669ff398721d59213f8a79c16b87aa79bacdb3767cb152d522019161d294394ff08db14d38048c79ff96eadbdb44c5552605477d0ca684d4ab04a65619dca6c45655b4fa5b40a65b426255a09a55ab7325aa13258a55259a51258a3b2ad5329ad43395a9112ad43b956ad04ad5019d6a954d65209aca864ab5496d6a18c56a44ceba154ab56466b548295542aeb54062b2ab3552aa55528a1354eca0135a5ee63301da807ea0179533949a82ac9b51a937035488a5535a9aa5032568dc9515592537596c455905caa6b5256c149a01a936b55254b552c095621a9544bc9ad9a9340b524af559994ab4132acd224559592a5be6e02493257a354565aa9ad49195a395954b5525b91125893725be7a4a866e56805a5b46ee5b22249b04aca615d4a6d0d94d0ca92a2aa9595352b8315cac57a49aa2a50466b2bd54a2b656b960c55541656556a2b5442d63439ab4329d6a49cadac54ac6b72ab40095b51b9ac5ba9588324aa92526495305acd2b7cbe2edf65427a36c68f72e90cf7dda572eab64cd208851cd11f267ac164225769fba73dafaf1f6aba123648056f29390068500208e3d021987ce6d224ab56c096633772c31dd4ada86cff86cca9b2ebf42678a2a717e8b702423216076ab314f7d352ee67da8b75b0e4e39cbc665b78485ea69130ac129f337cf99e4d48de1603440b6c93f9b7deb28969fcae90b5ea7421a5e1e5c29c442186925e2e2e409f07f5c29be095822447941c3df4b2a3188407d8cb29c4a05a06c4bd08451f24c5de40f7b4f7d36ad90ca4b329ce763354a00ad5f01ac45b8dbd7b6f2c0eb0dc403c76b8c44b440c86c7d5fb7d13f1b4b4f13a74285818b2b1b97be547cc7c15ad0523ac86a3ba6a99e65f7c117378ac3e90d70feef722fdff1c9e1ed8a90e39acef461b5023ef360fc6201c8cf84fa5caf013f834364c7794a59b4acfc38e7a09e01234558179646af4f2b029961bc0a7a524f555321c777e0d9e362e7dc2c2b72e97f383437f2cbbe1d6f6bda94422ed871a6d6e004c0c73cc64dc9485cb27f1c2f0743a92eb1d5a03a5d8c4d0c1c13468b86b0145b068fd2de971058d9039336833a966c58638055d6f47e2697987d558848e66ed8301ba2561d5e84f5943be7b06d2f23f0110ec275ac1f4a8f8da73d06d5971c9263009e0adb531a034172b154a5a9352a6041315359c00fb7a1b0594940b0139da80100e3487
6	\\x28b52ffd608216a52900f67ca9204069f418464d9e95ba3f20c40f76bf46d08fb09380157d779b213fd11c4531379c009e00a000f75dcbc910bd95af51f8f96b17969394d05498890b232374e0c433be8715fee74d4e20905014f14f3a59e1262ef73906f611cc7362f9beb2c205904a85997f6bed435a13f55dbbdcb730bf941472ea4ed00b21277e073ec8ec206fe4a40e4792566d1d4753893b85130f2ed19b27b5183b8eb558e1d590c3b1569213bbc4dc6ace0a479776d2781374d268eb2b384161f90c7d38b9c2f73d95369c1048fb72d710b55ad2ccb156ad9bb96a577eb44339e5293a5a4b9c1d4a395708c296d3785fe5e44ed9bf8bc32b2a04176b23a7a81373ad3845ac13d2146be79ca2a439193a3524f1d404f1f016faca295a1e01398897985116ee8c3571296dd6522ae9022784b5a4f56ade1284157aada5d46a77d5169228a71a73a4d0148e0589a8f8e5190a2f8cb2998b1be14b3c465258606e6d7c0a876b05a17aed8c01ccbb105dbc85f96ba39c90b32732449141794729effcfa224327270372a9c3ccf8cfab0d27a46845cbb238d4772e95efd2cb09ae39e6baa17b2f67d67b8c3749c3308923cd82c75aad925f8cf2e6d8e7bc8ced147e84d887ee6607fdb66928af56b0fd80c0e4df5d5b2ce9e1595cea4ca8e114d568efc1df49212730d24080f8aaf0f32a82d64433efab7339199a73ed08d2ba39b75c2f96b8534c1dcc5553015114b9928e1a99c39376be7a9977af656d5d0ade2738a9c421ce7bb562969914be5dea5bc8429c2296f20dec8312b090786171aa08f91488f99c10f5bd589f8253d4bae0763ee320a2c3c9804a4e781e3e99483c178cc37552c68c86011030100d3798f98ce8010673e39d6b34d4f8fa1c6bdcf9606ce244446b3ce315cf1a8c84a8816128cc33f39f87c2af868dc623e673a0615001567851dff3409653333316c0a8088108a8512163c6a19191a42029a43571048440ce3168e10d1280d2348c9220650c43861001111c2222124a202223a39a39c1d4a85ae5af46a459e71b1480f7841e01122432d5161e57e580941428badfc7dab60330ace1ae2612e95672073098bc3f481128d27e94c8b7f6eb843020b00b7a8557397ed70499d4def55814ee4d78629307a1b9c267da5f0550ff7ca49ca3aec7a8961c406ba2a5eb54ce5a35b855e207a6b5ff106f068b54f0a03ca178e220020bd2da2d3299ba6fcf1742fd3db97be0c322a2c567126a644aa16ebe0f66499f2a627489e6041a7b558289898330962464c8a9404b71006e52700120786812a80944461c1dd4bfbf28a382061a16b10ae72051c95207da2f455048a9a830894c45b3ccdb324f4ba56648b1b6836c308224eb9148ec1b4967d8e6c2dd5a9bdad85b9ea1766e53f449b84b29dc0c0807aee45cec6160dc01eacd61f7e228a4e735eee3bd2dc5b414c8b12dc30f394b8499d69f5bf9963c59ac6456168a283db0bd031847b38beba8dfb8d2edf890a9ffeef09bb5156e69bf04ca7ec8c39be8be0a22e6aa92236c5b9b99aaf57f451d7a1c69e080766a740f2163318b33e52a87fc0ab92ab732827ecff877cbcd46aadcd81480d80aebd74df32870147261562cba02ce434acd7f43a7e1e463881b20b868995009c1271e7e4a0a918df20d5b7ac7a41f6def7106d69f9e3c065fd0532c6d17fd418ecf18da938108fe187415b0d34bec04a3ff94cddcf6c75de25ab141db3b35c65305cbf17c2a3c4d4803fc20125604a66b94b5f6d60c1c77d04d4e3c5405217c23a02a3a682fda60b0acce076ac651ee4de58ff13e8177fbb19530920a929fc7b437af4421e83160941201222cac6751225d6110cd34726c849d7bd386449dc8a4a23d14696a
\.
COPY public.measurement_stats (measurement_id, name, value) FROM stdin;
1	l2.mpki	6.7146282973621103
1	l3.mpki	6.7146282973621103
1	l1i.mpki	6.7146282973621103
1	itlb.mpki	0.47961630695443647
1	l2.misses	14
1	l3.misses	14
1	l1i.misses	14
1	itlb.misses	1
1	instructions	2085
1	l2.evictions	0
1	l3.evictions	0
1	l1i.evictions	0
1	itlb.evictions	0
1	footprint.lines	14
1	footprint.pages	1
1	l1i.code_misses	14
1	l1i.misses.cold	14
1	capacity.l2.misses	109
1	capacity.l3.misses	109
1	capacity.l1i.misses	109
1	l1i.misses.capacity	0
1	l1i.misses.conflict	0
1	footprint.huge_pages	1
1	capacity.l2.evictions	0
1	capacity.l3.evictions	0
1	capacity.l1i.evictions	0
1	footprint.instructions	109
2	l2.mpki	6.7146282973621103
2	l3.mpki	6.7146282973621103
2	l1i.mpki	6.7146282973621103
2	itlb.mpki	0.47961630695443647
2	l2.misses	14
2	l3.misses	14
2	l1i.misses	14
2	itlb.misses	1
2	instructions	2085
2	l2.evictions	0
2	l3.evictions	0
2	l1i.evictions	0
2	itlb.evictions	0
2	footprint.lines	14
2	footprint.pages	1
2	l1i.code_misses	14
2	l1i.misses.cold	14
2	capacity.l2.misses	109
2	capacity.l3.misses	109
2	capacity.l1i.misses	109
2	l1i.misses.capacity	0
2	l1i.misses.conflict	0
2	footprint.huge_pages	1
2	capacity.l2.evictions	0
2	capacity.l3.evictions	0
2	capacity.l1i.evictions	0
2	footprint.instructions	109
3	l2.mpki	6.7146282973621103
3	l3.mpki	6.7146282973621103
3	l1i.mpki	6.7146282973621103
3	itlb.mpki	0.47961630695443647
3	l2.misses	14
3	l3.misses	14
3	l1i.misses	14
3	itlb.misses	1
3	instructions	2085
3	l2.evictions	0
3	l3.evictions	0
3	l1i.evictions	0
3	itlb.evictions	0
3	footprint.lines	14
3	footprint.pages	1
3	l1i.code_misses	14
3	l1i.misses.cold	14
3	capacity.l2.misses	109
3	capacity.l3.misses	109
3	capacity.l1i.misses	109
3	l1i.misses.capacity	0
3	l1i.misses.conflict	0
3	footprint.huge_pages	1
3	capacity.l2.evictions	0
3	capacity.l3.evictions	0
3	capacity.l1i.evictions	0
3	footprint.instructions	109
4	l2.mpki	6.2666742351138103
4	l3.mpki	6.2666742351138103
4	l1i.mpki	83.930294601805073
4	itlb.mpki	0.102174036442073
4	l2.misses	552
4	l3.misses	552
4	l1i.misses	7393
4	itlb.misses	9
4	instructions	88085
4	l2.evictions	0
4	l3.evictions	0
4	l1i.evictions	6881
4	itlb.evictions	0
4	footprint.lines	552
4	footprint.pages	9
4	l1i.code_misses	11041
4	l1i.misses.cold	552
4	capacity.l2.misses	4409
4	capacity.l3.misses	4409
4	capacity.l1i.misses	4409
4	l1i.misses.capacity	6841
4	l1i.misses.conflict	0
4	footprint.huge_pages	1
4	capacity.l2.evictions	0
4	capacity.l3.evictions	0
4	capacity.l1i.evictions	0
4	footprint.instructions	4409
5	l2.mpki	6.2666742351138103
5	l3.mpki	6.2666742351138103
5	l1i.mpki	125.34483737299199
5	itlb.mpki	0.102174036442073
5	l2.misses	552
5	l3.misses	552
5	l1i.misses	11041
5	itlb.misses	9
5	instructions	88085
5	l2.evictions	0
5	l3.evictions	0
5	l1i.evictions	10785
5	itlb.evictions	0
5	footprint.lines	552
5	footprint.pages	9
5	l1i.code_misses	11041
5	l1i.misses.cold	552
5	capacity.l2.misses	4409
5	capacity.l3.misses	4409
5	capacity.l1i.misses	4409
5	l1i.misses.capacity	10489
5	l1i.misses.conflict	0
5	footprint.huge_pages	1
5	capacity.l2.evictions	0
5	capacity.l3.evictions	0
5	capacity.l1i.evictions	0
5	footprint.instructions	4409
6	l2.mpki	6.7146282973621103
6	l3.mpki	6.7146282973621103
6	l1i.mpki	6.7146282973621103
6	itlb.mpki	0.47961630695443647
6	l2.misses	14
6	l3.misses	14
6	l1i.misses	14
6	itlb.misses	1
6	instructions	2085
6	l2.evictions	0
6	l3.evictions	0
6	l1i.evictions	0
6	itlb.evictions	0
6	footprint.lines	14
6	footprint.pages	1
6	l1i.code_misses	14
6	l1i.misses.cold	14
6	capacity.l2.misses	109
6	capacity.l3.misses	109
6	capacity.l1i.misses	109
6	l1i.misses.capacity	0
6	l1i.misses.conflict	0
6	footprint.huge_pages	1
6	capacity.l2.evictions	0
6	capacity.l3.evictions	0
6	capacity.l1i.evictions	0
6	footprint.instructions	109
\.
COPY public.measurements (id, job_id, benchmark, spread, placed_at, placed_id, project_id, kind, state, commit, branch, parent, subject, conditions_hash, placement, variation, merged_into, pull_requests, misses, code_misses) FROM stdin;
5	5	app	\N	2026-12-31 08:12:39.966973+00	5	1	tracked	succeeded	cccccccccccccccccccccccccccccccccccccccc	topic	aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa	Commit c	24f5f48f1842c42dccaf2db2a7a4d7a2	{"low": 11021, "high": 11055, "density": 1.0, "layouts": 16}	[]	aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa	{7}	11041	11041
2	2	parse/json@clang	\N	2026-12-31 08:12:39.704125+00	1	1	tracked	succeeded	aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa	main	\N	Commit a	7fa3d908b9876fbb20732bf9f4c5646a	{"low": 12, "high": 14, "density": 1.0, "layouts": 16}	[]		\N	14	14
1	1	app	\N	2026-12-31 08:12:39.704125+00	1	1	tracked	succeeded	aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa	main	\N	Commit a	7fa3d908b9876fbb20732bf9f4c5646a	{"low": 12, "high": 14, "density": 1.0, "layouts": 16}	[]		\N	14	14
6	6	app	\N	2026-12-31 08:12:39.704125+00	1	1	baseline	succeeded	aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa	main	\N	Commit a	24f5f48f1842c42dccaf2db2a7a4d7a2	{"low": 12, "high": 14, "density": 1.0, "layouts": 16}	[]		\N	14	14
3	3	app	\N	2026-12-31 08:12:39.82607+00	3	1	tracked	succeeded	bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb	main	aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa	Commit b	7fa3d908b9876fbb20732bf9f4c5646a	{"low": 12, "high": 14, "density": 1.0, "layouts": 16}	[]		\N	14	14
4	4	app	\N	2026-12-31 08:12:39.82607+00	3	1	tracked	succeeded	bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb	main	aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa	Commit b	7fa3d908b9876fbb20732bf9f4c5646a	{"low": 7221, "high": 7498, "density": 1.0, "layouts": 16}	[]		\N	7393	11041
\.
COPY public.projects (id, name, main_branch, public, created_at, rules_revision) FROM stdin;
1	shop	main	f	2026-12-31 08:12:39.702979+00	3
\.
COPY public.renames (id, project_id, old_name, new_name, token, created_at) FROM stdin;
1	1	old	app	admin	2026-12-31 08:12:39.818052+00
\.
COPY public.rules (project_id, "position", benchmark, stat, percent, absolute, ceiling, also_stat, also_percent, pin, off, per_1000_instructions, beyond_luck) FROM stdin;
1	1	app	instructions	10	\N	\N	\N	\N	aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa	f	\N	f
\.
COPY public.schema_versions (version, applied_at) FROM stdin;
1	2026-12-31 08:12:39.597742+00
2	2026-12-31 08:12:39.617112+00
3	2026-12-31 08:12:39.620236+00
4	2026-12-31 08:12:39.63353+00
5	2026-12-31 08:12:39.643689+00
6	2026-12-31 08:12:39.644725+00
7	2026-12-31 08:12:39.647774+00
8	2026-12-31 08:12:39.652676+00
\.
COPY public.sessions (hash, kind, token_hash, created_at, expires_at) FROM stdin;
\.
COPY public.tokens (id, hash, name, project_id, scope, origin, created_at, revoked_at) FROM stdin;
1	cd8522fe7743a0f6ab3b8f9988d191331a4756b1e8375194bcfd089775797706	admin	\N	admin	\N	2026-12-31 08:12:39.658501+00	\N
\.
COPY public.upload_chunks (sha256, number, data) FROM stdin;
b9272682ead90203bea7ed206e0d500d2426fc6e3a48ebd234e8a056c4b3be40	0	\\x28b52ffd6090053d0b0002cf36374073b30608fc615852052896a0fb4b0d92611858cc74a1c5da6c9cb084acac7ecf55884eb24f03d46a2950c19e8ed2ff1442eda54d640a102d050c2bbf0027e0fa93bf3855430ce8f38b0a17b4df4712cdaf88bd23d30de75dbddf4838df032dbddeea59fa35d51bd230ec28fd92468b66a95497e9241cc42ccffe813b562afbc80d7e801f67be7ef9a09d36adb35ec48426019adbdc340f58433a9be1e0a9088538502098ca6f814273923025e358c3f2f223a47ca04c1608b28d775d3c965b18a2f863d89bb9ab29e6c6b2b9392bf5cb2fae96b2dae8d020094320d002aaa1491b9a687683caf76cff1779e0ee068e7f1622b8329d2f99ada44b2dba523b600cb7e43195041050be6de6c43eb3015982002171a22f5c8c134de29b44e0a4d9252a8383c93784c11cb62e93dd56f9b33062e01ab832e32cf65f98cad82a94a50b649caf4db65d710b4c9b33f7b417ccd006ac33030275f98248fd364f8f060b89985c
96b5f3ecbd0f238c5dc538f83cab561f422a168389bb028ae4d0fb6165852550	0	\\x28b52ffd60f08b550b00f24f38374073b30623cb276415454586901444d85c00fa42b9ab6a8bf5da386109593938200880c3407a389734a51a052261d0235f2cde6663cb14115b816c386100ff4082c086c55439fc08fa30fc28850bdaef1b85e6d764af8874c57957ef4722cef740cb5d6ff52cf725d52b72a2d871dc77243a34c3b0eee14150012dbf7e823d23bd4ce4067fc0a768defc12829632da594f82824e7c6636338a8155a4b3190f98c5b671c084589dff97ffa2a5a624674e52a9912bf31fb880c0a02c742e8e77633e96a7acac8d1af55bbfdc9ab37675c5daa7706d6da4bf1ce36a29ab8d0e8d9243201083b169b21d9a4076c3cac58430e7421674dc035170810d9d19ceb2e6ebcc06cb241c3087dbf0985d246001993b10029c6fb0cc21ec4b9c5b7cc1609c58123f0b49e064b34b500607c8d784c10e5b17ca6e57fe2c8c0cec03576696c59662614cc6ee837322077043067589d52188399f9df0820d7dc03ab30406c268ca30584804e002
\.
COPY public.uploads (sha256, bytes, stored, used_at) FROM stdin;
96b5f3ecbd0f238c5dc538f83cab561f422a168389bb028ae4d0fb6165852550	36080	t	2026-12-31 08:12:39.96632+00
b9272682ead90203bea7ed206e0d500d2426fc6e3a48ebd234e8a056c4b3be40	1680	t	2026-12-31 08:12:40.092568+00
\.
COPY public.workers (id, server, name, version, limits, connected_at, seen_at) FROM stdin;
\.
SELECT pg_catalog.setval('public.acceptances_id_seq', 1, true);
SELECT pg_catalog.setval('public.jobs_id_seq', 6, true);
SELECT pg_catalog.setval('public.judgements_id_seq', 5, true);
SELECT pg_catalog.setval('public.measurements_id_seq', 6, true);
SELECT pg_catalog.setval('public.projects_id_seq', 1, true);
SELECT pg_catalog.setval('public.renames_id_seq', 1, true);
SELECT pg_catalog.setval('public.tokens_id_seq', 1, true);
ALTER TABLE ONLY public.acceptances
    ADD CONSTRAINT acceptances_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT job_is_submitted_once UNIQUE (project_id, idempotency_key);
ALTER TABLE ONLY public.measurements
    ADD CONSTRAINT job_measures_a_benchmark_once UNIQUE (job_id, benchmark);
ALTER TABLE ONLY public.job_output
    ADD CONSTRAINT job_output_pkey PRIMARY KEY (job_id);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.judgements
    ADD CONSTRAINT judgements_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.measurement_histograms
    ADD CONSTRAINT measurement_histograms_pkey PRIMARY KEY (measurement_id, grain);
ALTER TABLE ONLY public.judgements
    ADD CONSTRAINT measurement_is_judged_once_for_a_base UNIQUE (measurement_id, asked_base);
ALTER TABLE ONLY public.measurement_pairs
    ADD CONSTRAINT measurement_pairs_pkey PRIMARY KEY (measurement_id, level, rank);
ALTER TABLE ONLY public.measurement_profiles
    ADD CONSTRAINT measurement_profiles_pkey PRIMARY KEY (measurement_id);
ALTER TABLE ONLY public.measurement_stats
    ADD CONSTRAINT measurement_stats_pkey PRIMARY KEY (measurement_id, name) INCLUDE (value);
ALTER TABLE ONLY public.measurements
    ADD CONSTRAINT measurements_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.renames
    ADD CONSTRAINT old_name_leads_to_one_benchmark UNIQUE (project_id, old_name);
ALTER TABLE ONLY public.projects
    ADD CONSTRAINT project_name_is_unique UNIQUE (name);
ALTER TABLE ONLY public.projects
    ADD CONSTRAINT projects_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.renames
    ADD CONSTRAINT renames_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rules
    ADD CONSTRAINT rules_pkey PRIMARY KEY (project_id, "position");
ALTER TABLE ONLY public.schema_versions
    ADD CONSTRAINT schema_versions_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT token_is_stored_once UNIQUE (hash);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.upload_chunks
    ADD CONSTRAINT upload_chunks_pkey PRIMARY KEY (sha256, number);
ALTER TABLE ONLY public.uploads
    ADD CONSTRAINT uploads_pkey PRIMARY KEY (sha256);
ALTER TABLE ONLY public.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
CREATE INDEX acceptances_by_commit ON public.acceptances USING btree (project_id, benchmark, commit);
CREATE INDEX acceptances_by_job ON public.acceptances USING btree (job_id);
CREATE INDEX acceptances_by_judgement ON public.acceptances USING btree (judgement_id);
CREATE INDEX history_by_benchmark ON public.measurements USING btree (project_id, benchmark, branch, placed_at, placed_id, job_id) WHERE ((kind = 'tracked'::text) AND (commit IS NOT NULL) AND (branch IS NOT NULL));
CREATE INDEX history_by_branch ON public.measurements USING btree (project_id, branch, placed_at, placed_id, job_id) WHERE ((kind = 'tracked'::text) AND (commit IS NOT NULL) AND (branch IS NOT NULL));
CREATE INDEX history_by_commit ON public.measurements USING btree (project_id, commit, benchmark) WHERE ((kind = 'tracked'::text) AND (commit IS NOT NULL));
CREATE INDEX history_changes_by_project ON public.history_changes USING btree (project_id);
CREATE INDEX jobs_by_project ON public.jobs USING btree (project_id, id);
CREATE INDEX jobs_by_start ON public.jobs USING btree (project_id, started_at) WHERE (started_at IS NOT NULL);
CREATE INDEX jobs_by_stdin ON public.jobs USING btree (stdin) WHERE (stdin IS NOT NULL);
CREATE INDEX jobs_by_upload ON public.jobs USING btree (upload);
CREATE INDEX jobs_without_commit_time ON public.jobs USING btree (project_id, created_at) WHERE ((commit IS NOT NULL) AND (commit_time IS NULL));
CREATE INDEX judgements_by_commit ON public.judgements USING gin (rests_on) WITH (fastupdate=off);
CREATE INDEX judgements_by_revision ON public.judgements USING btree (project_id, revision);
CREATE INDEX judgements_by_search ON public.judgements USING btree (searched_for, searched_until) WHERE (searched_for IS NOT NULL);
CREATE INDEX queued_jobs ON public.jobs USING btree (project_id, id) WHERE (state = 'queued'::text);
CREATE INDEX reruns ON public.jobs USING btree (rerun_of) WHERE (rerun_of IS NOT NULL);
CREATE INDEX running_jobs ON public.jobs USING btree (project_id) WHERE (state = 'running'::text);
CREATE INDEX sessions_by_token ON public.sessions USING btree (token_hash, kind, created_at);
CREATE INDEX stored_uploads_by_use ON public.uploads USING btree (used_at) WHERE stored;
CREATE TRIGGER add_measurement AFTER INSERT ON public.jobs FOR EACH ROW EXECUTE FUNCTION public.add_measurement();
CREATE TRIGGER announce_job AFTER INSERT OR DELETE OR UPDATE OF state ON public.jobs FOR EACH ROW EXECUTE FUNCTION public.announce_job();
CREATE TRIGGER copy_trend_stat AFTER INSERT OR UPDATE ON public.measurement_stats FOR EACH ROW WHEN ((new.name = ANY (ARRAY['l1i.misses'::text, 'l1i.code_misses'::text]))) EXECUTE FUNCTION public.copy_trend_stat();
CREATE TRIGGER follow_rename BEFORE INSERT ON public.jobs FOR EACH ROW EXECUTE FUNCTION public.follow_rename();
CREATE TRIGGER name_commit BEFORE INSERT ON public.jobs FOR EACH ROW WHEN ((new.commit IS NOT NULL)) EXECUTE FUNCTION public.name_commit();
CREATE TRIGGER note_acceptance AFTER INSERT OR UPDATE OF revoked_at, commit ON public.acceptances FOR EACH ROW EXECUTE FUNCTION public.note_acceptance();
CREATE TRIGGER note_main_branch BEFORE UPDATE OF main_branch ON public.projects FOR EACH ROW WHEN ((old.main_branch <> new.main_branch)) EXECUTE FUNCTION public.note_main_branch();
CREATE TRIGGER note_measurement AFTER INSERT OR DELETE OR UPDATE ON public.measurements FOR EACH ROW EXECUTE FUNCTION public.note_measurement();
CREATE TRIGGER note_rule AFTER INSERT OR DELETE OR UPDATE ON public.rules FOR EACH ROW EXECUTE FUNCTION public.note_rule();
CREATE TRIGGER note_upload AFTER UPDATE OF stored ON public.uploads FOR EACH ROW WHEN ((old.stored <> new.stored)) EXECUTE FUNCTION public.note_upload();
CREATE TRIGGER place_measurement BEFORE INSERT ON public.measurements FOR EACH ROW EXECUTE FUNCTION public.place_measurement();
CREATE TRIGGER update_measurements AFTER UPDATE ON public.jobs FOR EACH ROW WHEN ((((old.state IS DISTINCT FROM new.state) OR (old.commit IS DISTINCT FROM new.commit)) OR (old.conditions_hash IS DISTINCT FROM new.conditions_hash))) EXECUTE FUNCTION public.update_measurements();
ALTER TABLE ONLY public.acceptances
    ADD CONSTRAINT acceptances_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.acceptances
    ADD CONSTRAINT acceptances_judgement_id_fkey FOREIGN KEY (judgement_id) REFERENCES public.judgements(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.acceptances
    ADD CONSTRAINT acceptances_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.job_output
    ADD CONSTRAINT job_output_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_rerun_of_fkey FOREIGN KEY (rerun_of) REFERENCES public.jobs(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_stdin_fkey FOREIGN KEY (stdin) REFERENCES public.uploads(sha256);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_upload_fkey FOREIGN KEY (upload) REFERENCES public.uploads(sha256);
ALTER TABLE ONLY public.judgements
    ADD CONSTRAINT judgements_measurement_id_fkey FOREIGN KEY (measurement_id) REFERENCES public.measurements(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.measurement_histograms
    ADD CONSTRAINT measurement_histograms_measurement_id_fkey FOREIGN KEY (measurement_id) REFERENCES public.measurements(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.measurement_pairs
    ADD CONSTRAINT measurement_pairs_measurement_id_fkey FOREIGN KEY (measurement_id) REFERENCES public.measurements(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.measurement_profiles
    ADD CONSTRAINT measurement_profiles_measurement_id_fkey FOREIGN KEY (measurement_id) REFERENCES public.measurements(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.measurement_stats
    ADD CONSTRAINT measurement_stats_measurement_id_fkey FOREIGN KEY (measurement_id) REFERENCES public.measurements(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.measurements
    ADD CONSTRAINT measurements_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.renames
    ADD CONSTRAINT renames_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.rules
    ADD CONSTRAINT rules_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_token_hash_fkey FOREIGN KEY (token_hash) REFERENCES public.tokens(hash) ON DELETE CASCADE;
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.upload_chunks
    ADD CONSTRAINT upload_chunks_sha256_fkey FOREIGN KEY (sha256) REFERENCES public.uploads(sha256) ON DELETE CASCADE;
