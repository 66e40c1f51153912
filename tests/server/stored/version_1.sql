-- pg_dump of a database at schema version 1, with two made-up jobs. Never edit it.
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
CREATE FUNCTION public.iso_time(moment timestamp with time zone) RETURNS text
    LANGUAGE sql STABLE
    RETURN to_char((moment AT TIME ZONE 'UTC'::text), 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'::text);
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.job_histograms (
    job_id bigint NOT NULL,
    grain text NOT NULL,
    bins bigint[] NOT NULL,
    cold bigint NOT NULL,
    CONSTRAINT histogram_has_32_bins CHECK ((cardinality(bins) = 32))
);
CREATE TABLE public.job_output (
    job_id bigint NOT NULL,
    log bytea DEFAULT '\x'::bytea NOT NULL,
    progress text
);
CREATE TABLE public.job_pairs (
    job_id bigint NOT NULL,
    level text NOT NULL,
    rank integer NOT NULL,
    count bigint NOT NULL,
    evicted text NOT NULL,
    incoming text NOT NULL,
    evicted_id text,
    incoming_id text
);
CREATE TABLE public.job_profiles (
    job_id bigint NOT NULL,
    data bytea NOT NULL
);
ALTER TABLE ONLY public.job_profiles ALTER COLUMN data SET STORAGE EXTERNAL;
CREATE TABLE public.job_stats (
    job_id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    value numeric NOT NULL
);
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
    spread jsonb,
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
CREATE TABLE public.projects (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    main_branch text DEFAULT 'main'::text NOT NULL COLLATE pg_catalog."C",
    public boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
ALTER TABLE public.projects ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.projects_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.schema_versions (
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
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
COPY public.job_histograms (job_id, grain, bins, cold) FROM stdin;
\.
COPY public.job_output (job_id, log, progress) FROM stdin;
1	\\x	\N
2	\\x646f6e650a	\N
\.
COPY public.job_pairs (job_id, level, rank, count, evicted, incoming, evicted_id, incoming_id) FROM stdin;
\.
COPY public.job_profiles (job_id, data) FROM stdin;
1	\\x28b52ffd20da35030062461418a0b51903e4034458785ace0235097c0118e27763e0ff1e022dd04e89c8588442dfe43291dfe7728130cd00699daf09834d8302345fa19a4848627c03296b52b9661dab2967655d5cfd4879111deacc0206002a30a8c9598ec06ff189fccdf4b6c013
2	\\x28b52ffd20da3d0300d206151790b56d64558b1f4862c068d302e4dda9374cecd9f9cf252bb0be896a2402e9ede577226f3fbf178a7b05d8746e4b18741a14a0b91142863b17cca94216e346ca9d17659b74346f5eddb9b1f956ee8d7aa0731505002a30a8c9598ec06fc9273a07e009
\.
COPY public.job_stats (job_id, name, value) FROM stdin;
1	instructions	100000
1	l1i.misses	1000
1	capacity.l1i.misses	1000
2	instructions	100000
2	l1i.misses	5000
2	capacity.l1i.misses	5000
\.
COPY public.jobs (id, project_id, benchmark, kind, rerun_of, idempotency_key, request_hash, commit, branch, commit_time, message, labels, ancestors, upload, upload_name, stdin, command, setup, inputs, args, env, options, function_order, repeat, timeout_seconds, memory_bytes, disk_bytes, state, attempt, faults, worker, lease_until, created_at, started_at, finished_at, error_code, error_detail, seconds, inputs_hash, model, engine, libraries, spread) FROM stdin;
1	1	app	tracked	\N	\N	\N	aaaaaaaa	main	2024-01-01 00:00:00+00	\N	{}	{}	0000000000000000000000000000000000000000000000000000000000000000		\N	\N	\N	[]	[]	[]	{}	\N	1	1800	4294967296	2147483648	succeeded	1	0	\N	\N	2026-12-25 16:41:15.415429+00	2024-01-01 00:00:00+00	2024-01-01 00:00:00+00	\N	\N	\N	\N	{"options": {}, "version": 1}	{"name": "valgrind"}	{}	\N
2	1	app	tracked	\N	\N	\N	bbbbbbbb	main	2024-01-02 00:00:00+00	\N	{}	{aaaaaaaa}	0000000000000000000000000000000000000000000000000000000000000000		\N	\N	\N	[]	[]	[]	{}	\N	1	1800	4294967296	2147483648	succeeded	1	0	\N	\N	2026-12-25 16:41:15.420764+00	2024-01-02 00:00:00+00	2024-01-02 00:00:00+00	\N	\N	\N	\N	{"options": {}, "version": 1}	{"name": "valgrind"}	{}	\N
\.
COPY public.projects (id, name, main_branch, public, created_at) FROM stdin;
1	old	main	f	2026-12-25 16:41:15.410161+00
\.
COPY public.schema_versions (version, applied_at) FROM stdin;
1	2026-12-25 16:41:15.407198+00
\.
COPY public.tokens (id, hash, name, project_id, scope, origin, created_at, revoked_at) FROM stdin;
1	9a790ac79547b363b7b9918035ef9a4003146a2acb133f8097be0cbe21de135e	ci	1	submit	\N	2026-12-25 16:41:15.411596+00	\N
\.
COPY public.upload_chunks (sha256, number, data) FROM stdin;
\.
COPY public.uploads (sha256, bytes, stored, used_at) FROM stdin;
0000000000000000000000000000000000000000000000000000000000000000	100	f	2026-12-25 16:41:15.414329+00
\.
COPY public.workers (id, server, name, version, limits, connected_at, seen_at) FROM stdin;
\.
SELECT pg_catalog.setval('public.jobs_id_seq', 2, true);
SELECT pg_catalog.setval('public.projects_id_seq', 1, true);
SELECT pg_catalog.setval('public.tokens_id_seq', 1, true);
ALTER TABLE ONLY public.job_histograms
    ADD CONSTRAINT job_histograms_pkey PRIMARY KEY (job_id, grain);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT job_is_submitted_once UNIQUE (project_id, idempotency_key);
ALTER TABLE ONLY public.job_output
    ADD CONSTRAINT job_output_pkey PRIMARY KEY (job_id);
ALTER TABLE ONLY public.job_pairs
    ADD CONSTRAINT job_pairs_pkey PRIMARY KEY (job_id, level, rank);
ALTER TABLE ONLY public.job_profiles
    ADD CONSTRAINT job_profiles_pkey PRIMARY KEY (job_id);
ALTER TABLE ONLY public.job_stats
    ADD CONSTRAINT job_stats_pkey PRIMARY KEY (job_id, name) INCLUDE (value);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.projects
    ADD CONSTRAINT project_name_is_unique UNIQUE (name);
ALTER TABLE ONLY public.projects
    ADD CONSTRAINT projects_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.schema_versions
    ADD CONSTRAINT schema_versions_pkey PRIMARY KEY (version);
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
CREATE INDEX jobs_by_project ON public.jobs USING btree (project_id, id);
CREATE INDEX jobs_by_start ON public.jobs USING btree (project_id, started_at) WHERE (started_at IS NOT NULL);
CREATE INDEX jobs_by_stdin ON public.jobs USING btree (stdin) WHERE (stdin IS NOT NULL);
CREATE INDEX jobs_by_upload ON public.jobs USING btree (upload);
CREATE INDEX queued_jobs ON public.jobs USING btree (project_id, id) WHERE (state = 'queued'::text);
CREATE INDEX reruns ON public.jobs USING btree (rerun_of) WHERE (rerun_of IS NOT NULL);
CREATE INDEX running_jobs ON public.jobs USING btree (project_id) WHERE (state = 'running'::text);
CREATE INDEX stored_uploads_by_use ON public.uploads USING btree (used_at) WHERE stored;
CREATE TRIGGER announce_job AFTER INSERT OR DELETE OR UPDATE OF state ON public.jobs FOR EACH ROW EXECUTE FUNCTION public.announce_job();
ALTER TABLE ONLY public.job_histograms
    ADD CONSTRAINT job_histograms_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.job_output
    ADD CONSTRAINT job_output_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.job_pairs
    ADD CONSTRAINT job_pairs_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.job_profiles
    ADD CONSTRAINT job_profiles_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.job_stats
    ADD CONSTRAINT job_stats_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_rerun_of_fkey FOREIGN KEY (rerun_of) REFERENCES public.jobs(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_stdin_fkey FOREIGN KEY (stdin) REFERENCES public.uploads(sha256);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_upload_fkey FOREIGN KEY (upload) REFERENCES public.uploads(sha256);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.upload_chunks
    ADD CONSTRAINT upload_chunks_sha256_fkey FOREIGN KEY (sha256) REFERENCES public.uploads(sha256) ON DELETE CASCADE;
