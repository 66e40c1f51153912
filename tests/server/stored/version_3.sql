-- pg_dump of a database that release 0.1.0 wrote: two real runs of a tiny program, rules, an
-- acceptance, and a token whose secret is fl_stored_at_version_3. Never edit it.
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
CREATE FUNCTION public.commits_named(project bigint, name text) RETURNS text[]
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    AS $_$
DECLARE
    known text[];
BEGIN
    IF name !~ '^[0-9a-f]{4,}$' THEN
        RETURN ARRAY(SELECT commit FROM history WHERE project_id = project AND commit = name LIMIT 1);
    END IF;
    known := ARRAY(
        SELECT DISTINCT commit FROM history
        WHERE project_id = project AND commit >= name AND commit < name || 'g'
            AND (commit = name OR abbreviates(name, commit)));
    IF cardinality(known) > 0 THEN
        RETURN known;
    END IF;
    RETURN ARRAY(
        SELECT DISTINCT commit FROM history
        WHERE project_id = project AND abbreviates(commit, name) AND commit = ANY (
            ARRAY(SELECT left(name, digits) FROM generate_series(7, length(name) - 1) digits)));
END
$_$;
CREATE FUNCTION public.iso_time(moment timestamp with time zone) RETURNS text
    LANGUAGE sql STABLE
    RETURN to_char((moment AT TIME ZONE 'UTC'::text), 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'::text);
CREATE FUNCTION public.place_job() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    known text[] := commits_named(NEW.project_id, NEW.commit);
BEGIN
    IF cardinality(known) = 1 AND length(known[1]) < length(NEW.commit) THEN
        UPDATE history SET commit = NEW.commit WHERE project_id = NEW.project_id AND commit = known[1];
        UPDATE acceptances SET commit = NEW.commit
        WHERE project_id = NEW.project_id AND commit = known[1];
    ELSIF cardinality(known) = 1 THEN
        NEW.commit := known[1];
    END IF;
    SELECT coalesce(NEW.commit_time, min(placed_at), NEW.created_at), coalesce(min(placed_id), NEW.id)
    INTO NEW.placed_at, NEW.placed_id
    FROM (SELECT placed_at, placed_id FROM history
          WHERE project_id = NEW.project_id AND commit = NEW.commit OFFSET 0) earlier;
    RETURN NEW;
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
    placed_at timestamp with time zone,
    placed_id bigint,
    parent text GENERATED ALWAYS AS (ancestors[1]) STORED COLLATE pg_catalog."C",
    conditions_hash text GENERATED ALWAYS AS (md5((((((((args)::text || (env)::text) || COALESCE(stdin, ''::text)) || COALESCE(inputs_hash, ''::text)) || COALESCE((model)::text, ''::text)) || COALESCE((engine)::text, ''::text)) || COALESCE((libraries)::text, ''::text)))) STORED,
    CONSTRAINT a_prediction_is_not_tracked CHECK (((kind <> 'tracked'::text) OR ((options ->> 'what_if'::text) = 'none'::text))),
    CONSTRAINT job_kind_is_known CHECK ((kind = ANY (ARRAY['tracked'::text, 'experiment'::text, 'baseline'::text]))),
    CONSTRAINT job_state_is_known CHECK ((state = ANY (ARRAY['queued'::text, 'running'::text, 'succeeded'::text, 'failed'::text, 'canceled'::text]))),
    CONSTRAINT only_a_failed_job_has_an_error CHECK (((state = 'failed'::text) = (error_code IS NOT NULL))),
    CONSTRAINT only_a_running_job_has_a_lease CHECK (((state = 'running'::text) = (lease_until IS NOT NULL))),
    CONSTRAINT only_an_ended_job_has_finished CHECK (((state = ANY (ARRAY['queued'::text, 'running'::text])) = (finished_at IS NULL)))
);
CREATE VIEW public.history AS
 SELECT jobs.id,
    jobs.project_id,
    jobs.benchmark,
    jobs.kind,
    jobs.rerun_of,
    jobs.idempotency_key,
    jobs.request_hash,
    jobs.commit,
    jobs.branch,
    jobs.commit_time,
    jobs.message,
    jobs.labels,
    jobs.ancestors,
    jobs.upload,
    jobs.upload_name,
    jobs.stdin,
    jobs.command,
    jobs.setup,
    jobs.inputs,
    jobs.args,
    jobs.env,
    jobs.options,
    jobs.function_order,
    jobs.repeat,
    jobs.timeout_seconds,
    jobs.memory_bytes,
    jobs.disk_bytes,
    jobs.state,
    jobs.attempt,
    jobs.faults,
    jobs.worker,
    jobs.lease_until,
    jobs.created_at,
    jobs.started_at,
    jobs.finished_at,
    jobs.error_code,
    jobs.error_detail,
    jobs.seconds,
    jobs.inputs_hash,
    jobs.model,
    jobs.engine,
    jobs.libraries,
    jobs.spread,
    jobs.placed_at,
    jobs.placed_id,
    jobs.parent,
    jobs.conditions_hash
   FROM public.jobs
  WHERE ((jobs.kind = 'tracked'::text) AND (jobs.commit IS NOT NULL));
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
    CONSTRAINT rule_has_a_limit_or_is_off CHECK ((off = (num_nonnulls(percent, absolute, ceiling) = 0))),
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
COPY public.acceptances (id, project_id, benchmark, branch, commit, job_id, placed_at, placed_id, work, stats, accepted_by, token, reason, created_at, revoked_at, revoked_by) FROM stdin;
1	1	app	trunk	bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb	2	2024-01-02 00:00:00+00	2	{"env": ["A=é"], "args": ["--size", "100"], "stdin": "7d3f9b6284c6f36e77b425cac882e8fbbcc97a4727ec20790853076d0f463453", "inputs": null}	{"l2.mpki": 1.6458852867830425, "l3.mpki": 1.6458852867830425, "l1i.mpki": 16.059850374064837, "itlb.mpki": 0.049875311720698257, "l2.misses": 33, "l3.misses": 33, "l1i.misses": 322, "itlb.misses": 1, "instructions": 20050, "l2.evictions": 0, "l3.evictions": 0, "l1i.evictions": 306, "itlb.evictions": 0, "footprint.lines": 33, "footprint.pages": 1, "l1i.misses.cold": 33, "capacity.l2.misses": 2014, "capacity.l3.misses": 2014, "capacity.l1i.misses": 2014, "l1i.misses.capacity": 289, "l1i.misses.conflict": 0, "footprint.huge_pages": 1, "capacity.l2.evictions": 0, "capacity.l3.evictions": 0, "capacity.l1i.evictions": 0, "footprint.instructions": 2014}	Ada	ci	Worth it	2026-12-25 16:41:17.393414+00	\N	\N
\.
COPY public.job_histograms (job_id, grain, bins, cold) FROM stdin;
1	line	{1020,19,18,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	3
1	page	{1049,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	1
1	huge_page	{1049,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	1
1	instruction	{0,0,0,0,0,0,0,936,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	114
2	line	{19728,0,0,0,0,289,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	33
2	page	{20049,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	1
2	huge_page	{20049,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	1
2	instruction	{0,0,0,0,0,0,0,0,0,0,0,18036,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}	2014
\.
COPY public.job_output (job_id, log, progress) FROM stdin;
1	\\x646f6e650a	\N
2	\\x646f6e650a	\N
\.
COPY public.job_pairs (job_id, level, rank, count, evicted, incoming, evicted_id, incoming_id) FROM stdin;
2	l1i	1	295	hot	hot	3681ee9c7b10c203	3681ee9c7b10c203
2	l1i	2	10	_start	hot	5c3f719ddf9f1daa	3681ee9c7b10c203
2	l1i	3	1	hot	_start	3681ee9c7b10c203	5c3f719ddf9f1daa
\.
COPY public.job_profiles (job_id, data) FROM stdin;
1	\\x28b52ffd60ba1a2d2d00fa40440b234067340f303c3cc35d48a2407e5ec9fd2304b93a3fd0df4261ef4c1ce1ca328aa26b02a600a600a9009d9019231c924be79ebd2b245f320cf79052494c10be67c982df9c23142712e9640e7dbace97e8a365e2d54e20a04cd3b4acb6f6d1c944f2530eb04444d9a7e993b78f2e80961e1da5c4184b68ef725fc6487e48b7a4d4c23eee8bcd10f669a9c0075b1d689e7dd07ac33962692d86dcb7a3970791f9ec0f4a4aad95521f9dda61c66a0ad13e8d8e42fe7df47c8aab9d79b1d54e7ca541271c4d65b4893e7f747e896b934e08064a2db167ce55538ed02fd4d052c819acb5f7d49027b65073ec0db50c47e9bfb97fd4d09f0631b6dca9b6926124b733bfdbc7159619e1200d2e03118c679fc68f537d9ae4a7fd717f1cf9f769a2c10f4bee38c13c48ccc8dba741248251de5227555fc875de255b9ba48490fa2ff449de125aaee09f524208a937562ba0a367c1320d64869326d58f46c813bee5456a6121613c13055ffe90b919d7995fc67d0c8dc4f4254706f43e297df050cad4a37395f7cd686b1f4332b255629d8977934e384d42088270b852c996be6c7327189af77ffff7879e1c41ff83019d94df98554e63689a94d672775f0a3d4a384d93fcff3fa59410420a352c2ccb0b5098491f7960bef1eeca804b9c24b6df8b9fb82446f74692e0a2f690a84cd2a7b913670332570b3b2152030142dea313ef22ec5d3c3e7995dcc7c05af3371e1986c19cb5969a27e5be2185967ac490e19f584dc31c7a87607c918227973e8c39432d4f4e291cab851223576206337d9aa6541ee0c72c5e705f487d2e823e034495edfe7d000068c47d8de19d7a7f8263f8c3ce1328b0be6b684e632088d72eb20b852f3f5fd4591402061498c517b1be62fe80221552c90a82b15516d2e0e12252c61e1445620b89a84f8185adc581a8d3c642c9d71e147816883a956c09f4d108f725120ceee3b1ce02380de2cb8c45784894194f5a99fc9028a3bc12ad954064b4b0038128a80139c750cd8888a42049218d01a104c440c7a463d70312e0d2284a921cc49441860888901082101189110964445292c6f7d19240289e2468c521831ca9a84b654da216690c12ab58d53116de2ad3dbb418d2c64fd2f949126a6d538622d45d71023f5d0234f6913a96b15a425c851ba2cb89abd4b76879b7d706ce0a8610a6b28697bc23af135cec26be5754be7b52bfec0b98dce951dd212a610809c9ab47351d5004e543580698f8cb656499449c231a5012aa01a762d5f54ebf274bdf8e7a61472d94070fea892d5cd57effe4d770a9a050c1fccc4400cc394ca41fdc780847efeb6a567afbead36d4c8c339642565ff2bda05d12b9f57a9e3f878edad525e657ee97a05f1620896fe8ab0c8c5f939255660a2d4c42c94063d4a3a09eab6b1471d275f7607d6ff0c845d5ba8ef4d7cd0d5c98dabfc811e2f21a5ac982887f068287ecc03e5408f85644af1ad9240bf5da90514b4ba5b605ca21f52e5e065cfed7a6f2b0c36eec9250f85077943e116ed44bd068bc5290b07a63124e8b1f54e6a110ac0b4b50b2ac6de576f35aa9d1bfa3671dee0968576bd546cbf5a715034c49103724b27e850f948aebbb7ca0e7e6b7a6d75b04f331115274bc38526375c92e1756ad8c3286241b91171427c4dbe26682fff5de7e95db3e10c287094ee907332bd843eaa72bed74a19dc36569ce32549982455eb231746a979847c26193ac485436d9f5c798a3551899711aa45992e510b81e5a6134105b67e36942a6c4ae2df37440010cef02a5b9c7ad5d7b94df016d89e23095859989b904c716cc36414785cc80a5687ce176651d3de380a41b785ff4e5e8ed99b3cc7c65e264c4a67673a7242313cd89c95a64365d32a43abe82d108ec669cc2fcc0ff22b050c17eaed320813671ac77bb3bf427083e9e483b82c88b66075db3239bd223b29a3e4cf1d115da54d67e4bea02df61cd602bbac507c8ac624f62e6f2547aa03c631156241981a8d84737b580c259f107
2	\\x28b52ffd604b53453800da450c0c233049a307183556039b418db48e402f8202cf5c918024006d5b534b7a7058ae86820230b400b000b60054de772d23c313ed7ccbc18978adc1a216e730315c81705986f15e5c8b2d49bbe5933f43190c426fc7072b1251a67412464ce54bf0c131f1281f14a6f33c1c69a57cf02291fb10076c3c289111cf171b3ed800acf36025466b6d84b5619a772d721fc21ce7ac905137532f848c3822e083ac927925a3b4bc199dd8afc592e1ee60e641443a73945ea9b5fef9e07788b5e5549a8c382195daf960e9d3d22a2f536995b689057c70f08c4a4d30f283ef4b3475e18388cbc8a09873ed8d796aadb166cebd53fdca70e5924a4b7962a9b5bf3bd6d22bf7cc99d1eabd5f75f2c55672c9d16330aff2bee61a24b1a0712062ad54dd89d1f3ef52339cd1a318d8b773d4059944ebc486d183c48383780c959370a96c985bebf29f92f24e04466d2567b04ecdfd5773866a42fbff4aaadf35e6d2726e2946e86fef146bd5be97335613981f2c0d30ac5f164439176ab874b0c195f031efff6065564848e9ad950942afee049de6da36265eb3f0017abe13d2c8321262901894e12e51add53bb8b844b5fe6f7071896a9d9ec1c525adda2f032e2e51addd2bb8b844b56eff7071896acd3ec1c525aaf55ade913754072a131552a950192f750a4d44dc3adfad970f0cbfbebbfb3f797a96bb2ff59e52279596a2b8f7145f8c45510c6fcbc36578bcddbddd090cf30210644c20617bb742d0d12e4be5ef04db93068d18ddb19f3549dc8aa0cec2e86924827869857ca04c43e1109b8313af39d48669e5c526cfc3ded76affd63688811719464c19af52eae64b7513145a61b44813ad631d460fcf190fd8e730906038e1193587f90a0e3472b7330200800fcd7343797b01191c31e4850202d2d7180a4a5399c884a257a34e059545216040015978a1d057481f50a4f445445cc4c1a93416b1e0d942994e3d50144b2de2813e042c2a2d8e0395552910b7a9070a2b8b0395885b09f0c106cd4b241ccba8152a0d4059a0bceb548367e5a44e01f1395f02894a856c48de3ee783684e87c646914aa58c500a81aba8114da78444444452902485e511058430c69c5355da011200b220c88118c5200c84184208218418430821444008218418e28c88f818cbf667a195b79a525566c0e6aecff9ebf0856a18c166c574fae2a3497792b2ee88674146784c07137b44d1f66d77a4aa05a80b2c1074f302cc281314876d02052077d64024fec401c094054131288452e8ba8107248d307fe54f161d9e0c9e43fb0f3f31b8d6335ca33cbf2fa0ae090871ad222a27984cf73d7bb095a7601b11a18e6528f9bbdbea68fc9ddef4951f474f006232a36268f502a6476cdee9332b06110a0c913a6b45b24300e1510592a1a2b18042c40e28fdde0b04d40aea4114aec0e0be2b58efcfa0f7de81a38f154c2bbf1ebb2c2299b069782491c7510d04afb0bdd3f7ec82e4ea5b17a04e4cfa3b2b1781ba10528a2891fd87bd2f10fb1d7c7b40869dd8cc0c1529debcb62063c73f219ad1f05c515f30bf840c9ad1d540e64e7b49fa9e2a0990c410b1b0a20f636d1b6ff30dfbd2562985260a1e6885ac88725a81349113ca129c6859764d0e4b3a51598693cf129dc859164d064b3a51598693cf129dc859164d064b3a5159869387253b1155300490e4a638251bd0c89da3d670aab40d674f4bae89cab24e4e4b70a2b54c275b4ba289c8b24e4e4b70a2b54c275b4ba289c8b24e4e4b70a2b54c275b8bb0cd5e7440f8f0b990f24c6b3d5489b900588849a83637561afce2d244f402af0087b0619465eb95614d625e95d5c4cc85008087a2b8f1c2003347034ef93913ef5693744286f6d728435d5b38f06afa09da65d95a006d361cf861715323a6af8d5c783338dce4565186b56e13d8d913702d84cad2de5887dc1e110518f53d78e39704a377cfc8ac8bc3700d68ca54329e0d0d8cf1028873ed61d52b9c68dd3b9c19477c0d1573e38af3cf12247bfd4b7631c1c6eb1280307102dbfac41196e380cd96d1ec5d94217a91862d262167145711a0f6c46d6109826d7feee11479e56061b36d115a1d425f470efc51ff43fa5ebb595eb116398c649b93a9886c065009333a6b743310e708a499f15d9cc3ad555b910f5a36b7895e9be6c756025a5b0b4c995a1d3344e6b5054403779a3c18f38e066551c45afbc8120473255ddbcd358ee6fc20bc7dc6ffb7cc4704caa116c721835118ecc34ef08c2a6c28339e5c0594495256524cf3ac6d1298ada7ccd25acaee92e1b64ee1912f7a1baf34f05401c9a901cdd3b0e08f7fc220867e349a78c8d973b310f821d376df74e35be6d21e00dc0c54a31c8d2e4565a6f5068d915180b2a1e2a5f3bb10be0f0ffc31d0182a128e8ceb35d884ded8c4406c872b9332299b91d053506814f837225ed2d53b32724a20c68a11bb823f95137ff74105b1c339061c469df8048eabed1339ae6412c9a3cd873f5817c90c9442fbe04eeadd4364fc07
\.
COPY public.job_stats (job_id, name, value) FROM stdin;
1	l2.mpki	2.8571428571428572
1	l3.mpki	2.8571428571428572
1	l1i.mpki	2.8571428571428572
1	itlb.mpki	0.95238095238095233
1	l2.misses	3
1	l3.misses	3
1	l1i.misses	3
1	itlb.misses	1
1	instructions	1050
1	l2.evictions	0
1	l3.evictions	0
1	l1i.evictions	0
1	itlb.evictions	0
1	footprint.lines	3
1	footprint.pages	1
1	l1i.misses.cold	3
1	capacity.l2.misses	114
1	capacity.l3.misses	114
1	capacity.l1i.misses	114
1	l1i.misses.capacity	0
1	l1i.misses.conflict	0
1	footprint.huge_pages	1
1	capacity.l2.evictions	0
1	capacity.l3.evictions	0
1	capacity.l1i.evictions	0
1	footprint.instructions	114
2	l2.mpki	1.6458852867830425
2	l3.mpki	1.6458852867830425
2	l1i.mpki	16.059850374064837
2	itlb.mpki	0.049875311720698257
2	l2.misses	33
2	l3.misses	33
2	l1i.misses	322
2	itlb.misses	1
2	instructions	20050
2	l2.evictions	0
2	l3.evictions	0
2	l1i.evictions	306
2	itlb.evictions	0
2	footprint.lines	33
2	footprint.pages	1
2	l1i.misses.cold	33
2	capacity.l2.misses	2014
2	capacity.l3.misses	2014
2	capacity.l1i.misses	2014
2	l1i.misses.capacity	289
2	l1i.misses.conflict	0
2	footprint.huge_pages	1
2	capacity.l2.evictions	0
2	capacity.l3.evictions	0
2	capacity.l1i.evictions	0
2	footprint.instructions	2014
\.
COPY public.jobs (id, project_id, benchmark, kind, rerun_of, idempotency_key, request_hash, commit, branch, commit_time, message, labels, ancestors, upload, upload_name, stdin, command, setup, inputs, args, env, options, function_order, repeat, timeout_seconds, memory_bytes, disk_bytes, state, attempt, faults, worker, lease_until, created_at, started_at, finished_at, error_code, error_detail, seconds, inputs_hash, model, engine, libraries, spread, placed_at, placed_id) FROM stdin;
1	1	app	tracked	\N	\N	\N	aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa	trunk	2024-01-01 00:00:00+00	First	{"os": "linux"}	{}	25034fabfa59ce15c671a9b51a089d9d024ca7c7074ee9e54254bfc31b81a7d2	app	7d3f9b6284c6f36e77b425cac882e8fbbcc97a4727ec20790853076d0f463453	\N	\N	[]	["--size", "100"]	["A=é"]	{"l2": "1048576,8", "l3": "33554432,16", "cct": 1, "l1i": "1024,2", "seed": 0, "topn": 100, "clock": "real", "edges": 1, "model": "cache", "l2_cap": 65536, "l3_cap": 2097152, "collect": "", "l1i_cap": 8192, "process": "", "what_if": "none", "itlb_cap": 64, "collect_at_start": 1}	\N	1	1800	4294967296	2147483648	succeeded	1	0	3d339c1e-7235-4615-8114-6450c01342ea	\N	2026-12-25 16:41:16.265021+00	2026-12-25 16:41:16.319704+00	2026-12-25 16:41:16.708317+00	\N	\N	{"run": 0.36699999999999999, "queue": 0.055, "transfer": 0.001, "symbolize": 0.001}	\N	{"options": {"l2": "1048576,8", "l3": "33554432,16", "cct": 1, "l1i": "1024,2", "seed": 0, "topn": 100, "clock": "real", "edges": 1, "model": "cache", "l2_cap": 65536, "l3_cap": 2097152, "collect": "", "l1i_cap": 8192, "process": "", "what_if": "none", "itlb_cap": 64, "collect_at_start": 1}, "version": 1}	{"cpu": "haswell", "name": "valgrind", "version": "3.19.0"}	{}	\N	2024-01-01 00:00:00+00	1
2	1	app	tracked	\N	\N	\N	bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb	trunk	2024-01-02 00:00:00+00	Unroll	{"os": "linux"}	{aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}	8b04b773f205e03049c45e7ae7237ee6ad4e434012cb7184b293df323e28b16e	app	7d3f9b6284c6f36e77b425cac882e8fbbcc97a4727ec20790853076d0f463453	\N	\N	[]	["--size", "100"]	["A=é"]	{"l2": "1048576,8", "l3": "33554432,16", "cct": 1, "l1i": "1024,2", "seed": 0, "topn": 100, "clock": "real", "edges": 1, "model": "cache", "l2_cap": 65536, "l3_cap": 2097152, "collect": "", "l1i_cap": 8192, "process": "", "what_if": "none", "itlb_cap": 64, "collect_at_start": 1}	\N	1	1800	4294967296	2147483648	succeeded	1	0	3d339c1e-7235-4615-8114-6450c01342ea	\N	2026-12-25 16:41:16.96989+00	2026-12-25 16:41:16.992665+00	2026-12-25 16:41:17.263451+00	\N	\N	{"run": 0.248, "queue": 0.023, "transfer": 0.0060000000000000001, "symbolize": 0.0030000000000000001}	\N	{"options": {"l2": "1048576,8", "l3": "33554432,16", "cct": 1, "l1i": "1024,2", "seed": 0, "topn": 100, "clock": "real", "edges": 1, "model": "cache", "l2_cap": 65536, "l3_cap": 2097152, "collect": "", "l1i_cap": 8192, "process": "", "what_if": "none", "itlb_cap": 64, "collect_at_start": 1}, "version": 1}	{"cpu": "haswell", "name": "valgrind", "version": "3.19.0"}	{}	\N	2024-01-02 00:00:00+00	2
\.
COPY public.projects (id, name, main_branch, public, created_at) FROM stdin;
1	shop	trunk	f	2026-12-25 16:41:15.907579+00
\.
COPY public.rules (project_id, "position", benchmark, stat, percent, absolute, ceiling, also_stat, also_percent, pin, off) FROM stdin;
1	1	\N	l1i.misses	2.5	10	\N	instructions	1	\N	f
1	2	app	footprint.lines	\N	\N	20	\N	\N	aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa	f
\.
COPY public.schema_versions (version, applied_at) FROM stdin;
1	2026-12-25 16:41:14.500324+00
2	2026-12-25 16:41:14.699228+00
3	2026-12-25 16:41:14.730206+00
\.
COPY public.sessions (hash, kind, token_hash, created_at, expires_at) FROM stdin;
\.
COPY public.tokens (id, hash, name, project_id, scope, origin, created_at, revoked_at) FROM stdin;
2	2295295d57b13285ba5f2345363fa3541e71b7e7536705dc9a72ab3ccb8e23ef	ci	1	admin	\N	2026-12-25 16:41:15.926431+00	\N
\.
COPY public.upload_chunks (sha256, number, data) FROM stdin;
25034fabfa59ce15c671a9b51a089d9d024ca7c7074ee9e54254bfc31b81a7d2	0	\\x28b52ffd609809e52000a676b94ac056511a0398cdfe9f017c4210044188afb22f9015285281fdfd33e26ed594283337d28bc60afeb7f26dac05f40b660a93b8860b3961b1c6598c21f93e751520d3964bd6c166372144a69e009b00af00240ecc7596b9997901816bc7c7e7e71f534660922a55e13fe7f7fbc5f86f7e98cddfefd7f3cfacd278629159d5d1ee21c5fef28a79f26a4844d496ff237f0f91da92c4c55f8bfcad063180fe2512c5b74e927ebf9fd2d2bf62e40312251e2637caadf981d6b0b9b004898f523663c385f350d0cf1ffe2fbfa8aaa54d3a88354b2f89aa57cab1aa7a75ec7008c7368138766c8dfe7dc2e0bb60060e18560434bb3b80d494ddfd6d1e61fc311426557e1c3f15a226a050d79c9eb562550c64fa9685212db07e6b6851e2b3348ce13ae1b33626054cece4b2ab9803a808281ed44e2a8ca1b024f82dd5c96557343234218a9532b0ab1dc79aaedd531e4ee5f4cc55711c4f2f904c3f4b522adc73f567117fa41571ef853f128ecd3181fbab8060805fb5e3eab0c13282ff8213c07c38b0995953a0037bdd9038012effe9f7641f9168b3892d6f0d94a7a245628e99d19d5a4424e6b801896c62ce34b2a8a89c1c3575b3327dd5cedc89d3f7427dbc93d7c3d14e1468697bb960422fd7ede5d271f07200e148028ed62b772f172dd7334ff326c13c7de9eee57a00f3710d05fd9cf6ca14959d9e39d7ede4e9765fd065c4b475c358eb02a80c4cb5f66c2882b72a8850041750439842119c405d9958755b7557ea805a079858d5a5069a82ea2ea80baa6c53c1169066c14768acfebdc017a9c08c2d3d942c4b0890074839c654c692105f6e58c8085b1ccd80528287d088974668ffc04d8611284810b0674d3b76e0e8ecb24c2e9d7e99dbd9435334a7a3f1cc33a7eba5a879e67426ccde6c56f26c670e356f67d92b6537dfccac91a7a7b9dbf168e4e6aeecd9643893e4f5c8d3233325afe55e355dce37237de78d3453de89eba528f9ac4c772850f26ba729bb4ccb9a2943d1994c76cac30968ad7a119563a41a3c80b2a8f160664846448214a4a42049070003199a69731280208150d6186424980a4582ccd3b0cf1a0cedc1c2ef0b9b83ce9691322f19bc59639589fcd327eb1a905b5ef45868ed53d3e0dd921e4f4f95dbd5064fb7e11b0ae54f97f25de34ae81f5c9af1ebf0bf4a6786ed7e5fe1015d9d67882192be6ef7a22cd0762f2342946b36f409ee862daaa5dae087390fcd309e6fff47a2de073f111e3581b707ad1ddfac41ff5b9ec16e15bea05e979f08721d6a8aeef78a454be06e3b416b9ab11c3c98fe5ffd618bfea97a61fbc73154f12300db9479a45bc40f3153504e7f9f680b8f081f4fb32a194b1fb263919158cc9e2196978bc021787d17c90425907e8d06c29c3a84109b43356a5e0b378fca1b6a010364e080e3e11d8f3a033bf50ad3e9fc34b3052551b91ee6726f7a20cdd124928802
7d3f9b6284c6f36e77b425cac882e8fbbcc97a4727ec20790853076d0f463453	0	\\x28b52ffd2006310000696e7075740a
8b04b773f205e03049c45e7ae7237ee6ad4e434012cb7184b293df323e28b16e	0	\\x28b52ffd601011b5210016f7bd4bb018713acc55cc37c2fca4bd949011fa70dc3ed2ffc0656116938dab9e60f62794c890a86affc9b7d55e9b99c2f3bf4e2793fe882a5d37ed29cd865472d129f9239216e87f235ad2b64c01ab009d00b100a96d410dccf53a67ce1998b9a22a2dbd80c08ce5e4e8fc175129305089aaf0ff34bd5e2fc7ffd7ff1689a8d7bbe2e43f4c0789a4d34b973ffd0f2dda94aeac2dc9884cfeffd07f9b22995c42e37f36f29fe5e0c6ceff2e6265d753807a3d2c32bcffa623209204f1e040d28388c96c879012e9500c1c150f1d4a6062bca783ceffef3f80d0f64af100caf0ce03cb974c5c96cba72efbf70897bda5c965978947fffb37c7efc619386080110a3226714ce398ee7e0b2a4b77ff5770d1c67f179c9fa55f147fd437de8ce36548ff0a46bff84ef8b32c1061e1fcb37a7a04ff9506f17bcdf7afdaa5454b465275cae5c028619c30c6509f0b4e9ff867952455a7625e62be718532d0a9be8f261199dd7f595ce9efaa665014493578e1ff1310eaebabf9ff09fcefc204f6dbefbf0b1f4d13e2fe5fc238c0ffb2c5fe21827d12f17f064f00dbcdc06801a45e9593514823902c228bc0d563b90422a14cc82414f2092804733796c927a41128f4c2a4115904c65e3b51a0407fde4d7334f475d95675c5ba73b93b76655b5c6d65e1a23e2e13c6e3326f2eb3e681eb41841f0ab85a8bea5c664d6dd335bd5148d7ddab7399106039664f079dbf2dfabab3bfab6ade5636d7fdc6e691b0f30631e76ec90dc29c6dfa03f15939c407e20bc822c20fc4279053e12a372bb7290fc87940b8ca2ab2090e797233c88d4b0f432d63aa00afd412c920b2669d0a0cf98d940b8947384c8c2f5e3282a8fce430913801844889bf669ce7075e19c49d560bdbf4c352592a676aba4f3fff97dbdabaafabe66a6cbaaab9f675d355cda9485b1a0d657d56d54d6f2bdaa2b3db8e96dacebf6baad3b1b5f3a90e6d7d66b8f464dbf3ef4ffa9eb7a92e5b4eddd1cedd7a3bd3975d71edeb9ea7a1af8e857bfeb6359d1d7d515b3a735dda6cf697c50960bdfcc1f134e251797cd5ff80b0a8f15069464646440a52469236e0829919d2a40d12a010a18c9718428ca09044124806e5dad8d90eacebd065d9d98e69505fab4f6157c32a89ce7766d160d9c214990f6163314c3b181d4da1ab4a4dd5524b98907b946172a0f76aa778d8cf9886092e361039b0f4463451c3d048a9a006f0bf6e3bedbe505ba56f997e36bb4fbffea9a1d2566c1801c77c384762783c95c3ab9fe511673a31bf90d192a9eeabe17bd6d8be2e6cf8d5d8ee81321a3265b711c5cd1990e04db7278306eb740d791db515852d7b74550c1d2a7756c59801b453df16b6969c08c0b628e7fd9c43c08c8961eca7471aab7a7b8f833edfc06fa6e4c004017684b79e010f437a312aab4d2162922bd02c6bc7ffb0f829d06d43be60356a9867edd594c7b3e4d71eacdab8653066b9b83e53d69a9c6d79550ed813bf0647678a95776c06
\.
COPY public.uploads (sha256, bytes, stored, used_at) FROM stdin;
25034fabfa59ce15c671a9b51a089d9d024ca7c7074ee9e54254bfc31b81a7d2	2712	t	2026-12-25 16:41:16.251029+00
7d3f9b6284c6f36e77b425cac882e8fbbcc97a4727ec20790853076d0f463453	6	t	2026-12-25 16:41:16.958529+00
8b04b773f205e03049c45e7ae7237ee6ad4e434012cb7184b293df323e28b16e	4624	t	2026-12-25 16:41:16.963921+00
\.
COPY public.workers (id, server, name, version, limits, connected_at, seen_at) FROM stdin;
\.
SELECT pg_catalog.setval('public.acceptances_id_seq', 1, true);
SELECT pg_catalog.setval('public.jobs_id_seq', 2, true);
SELECT pg_catalog.setval('public.projects_id_seq', 1, true);
SELECT pg_catalog.setval('public.tokens_id_seq', 2, true);
ALTER TABLE ONLY public.acceptances
    ADD CONSTRAINT acceptances_pkey PRIMARY KEY (id);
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
CREATE INDEX acceptances_by_benchmark ON public.acceptances USING btree (project_id, benchmark);
CREATE INDEX acceptances_by_job ON public.acceptances USING btree (job_id);
CREATE INDEX history_by_benchmark ON public.jobs USING btree (project_id, benchmark, branch, placed_at, placed_id, id) WHERE ((kind = 'tracked'::text) AND (commit IS NOT NULL));
CREATE INDEX history_by_branch ON public.jobs USING btree (project_id, branch, placed_at, placed_id, id) WHERE ((kind = 'tracked'::text) AND (commit IS NOT NULL));
CREATE INDEX history_by_commit ON public.jobs USING btree (project_id, commit, benchmark) WHERE ((kind = 'tracked'::text) AND (commit IS NOT NULL));
CREATE INDEX jobs_by_project ON public.jobs USING btree (project_id, id);
CREATE INDEX jobs_by_start ON public.jobs USING btree (project_id, started_at) WHERE (started_at IS NOT NULL);
CREATE INDEX jobs_by_stdin ON public.jobs USING btree (stdin) WHERE (stdin IS NOT NULL);
CREATE INDEX jobs_by_upload ON public.jobs USING btree (upload);
CREATE INDEX queued_jobs ON public.jobs USING btree (project_id, id) WHERE (state = 'queued'::text);
CREATE INDEX reruns ON public.jobs USING btree (rerun_of) WHERE (rerun_of IS NOT NULL);
CREATE INDEX running_jobs ON public.jobs USING btree (project_id) WHERE (state = 'running'::text);
CREATE INDEX sessions_by_token ON public.sessions USING btree (token_hash, kind, created_at);
CREATE INDEX stored_uploads_by_use ON public.uploads USING btree (used_at) WHERE stored;
CREATE TRIGGER announce_job AFTER INSERT OR DELETE OR UPDATE OF state ON public.jobs FOR EACH ROW EXECUTE FUNCTION public.announce_job();
CREATE TRIGGER place_job BEFORE INSERT ON public.jobs FOR EACH ROW WHEN ((new.commit IS NOT NULL)) EXECUTE FUNCTION public.place_job();
ALTER TABLE ONLY public.acceptances
    ADD CONSTRAINT acceptances_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.jobs(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.acceptances
    ADD CONSTRAINT acceptances_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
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
ALTER TABLE ONLY public.rules
    ADD CONSTRAINT rules_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_token_hash_fkey FOREIGN KEY (token_hash) REFERENCES public.tokens(hash) ON DELETE CASCADE;
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.upload_chunks
    ADD CONSTRAINT upload_chunks_sha256_fkey FOREIGN KEY (sha256) REFERENCES public.uploads(sha256) ON DELETE CASCADE;
