-- Each project's history of commits, and the rules and acceptances that its gate judges by.

ALTER TABLE jobs
    -- A commit's place in history, shared by all its jobs: its time, then its first job's id.
    ADD placed_at timestamptz,
    ADD placed_id bigint,
    -- These two spare a trend from reading the wide columns of every job.
    ADD parent text COLLATE "C" GENERATED ALWAYS AS (ancestors[1]) STORED,
    ADD conditions_hash text GENERATED ALWAYS AS (md5(
        args::text || env::text || coalesce(stdin, '') || coalesce(inputs_hash, '') ||
        coalesce(model::text, '') || coalesce(engine::text, '') || coalesce(libraries::text, '')
    )) STORED;

UPDATE jobs SET placed_at = coalesce(commit_time, first.at), placed_id = first.id
FROM (SELECT project_id, commit, min(coalesce(commit_time, created_at)) AS at, min(id) AS id
      FROM jobs WHERE commit IS NOT NULL GROUP BY project_id, commit) first
WHERE (jobs.project_id, jobs.commit) = (first.project_id, first.commit);

-- The jobs that trends and gates are made of.
CREATE VIEW history AS SELECT * FROM jobs WHERE kind = 'tracked' AND commit IS NOT NULL;

CREATE INDEX history_by_commit ON jobs (project_id, commit, benchmark)
    WHERE kind = 'tracked' AND commit IS NOT NULL;
CREATE INDEX history_by_benchmark ON jobs (project_id, benchmark, branch, placed_at, placed_id, id)
    WHERE kind = 'tracked' AND commit IS NOT NULL;
CREATE INDEX history_by_branch ON jobs (project_id, branch, placed_at, placed_id, id)
    WHERE kind = 'tracked' AND commit IS NOT NULL;

-- Revision 1000 is not 10001, nor build 202403051 build 2024030510: short of a whole hash, only
-- one with a letter can be abbreviated, and to no fewer than 7 digits.
CREATE FUNCTION abbreviates(short text, long text) RETURNS boolean LANGUAGE sql IMMUTABLE
    RETURN starts_with(long, short) AND long ~ '^[0-9a-f]+$'
        AND (length(long) >= 40 OR length(short) >= 7 AND long ~ '[a-f]');

-- The stored commits that a name may mean: itself and the hashes that it abbreviates, or failing
-- those, its own abbreviations of 7 digits or more.
CREATE FUNCTION commits_named(project bigint, name text) RETURNS text[]
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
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
$$;

-- Gives all that is stored of one commit the longest hash that it was sent with, and one place.
CREATE FUNCTION place_job() RETURNS trigger LANGUAGE plpgsql AS $$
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
CREATE TRIGGER place_job BEFORE INSERT ON jobs
    FOR EACH ROW WHEN (NEW.commit IS NOT NULL) EXECUTE FUNCTION place_job();

-- A rule is broken when all of the limits that it has are passed.
CREATE TABLE rules (
    project_id bigint REFERENCES projects ON DELETE CASCADE,
    position integer,
    benchmark text COLLATE "C", -- null for every benchmark
    stat text NOT NULL,
    percent float8,
    absolute float8,
    ceiling float8,
    also_stat text,
    also_percent float8,
    pin text COLLATE "C", -- the commit to judge against, in place of the baseline
    off boolean NOT NULL,
    PRIMARY KEY (project_id, position),
    CONSTRAINT rule_has_a_limit_or_is_off
        CHECK (off = (num_nonnulls(percent, absolute, ceiling) = 0)),
    CONSTRAINT rule_has_both_halves_of_also CHECK ((also_stat IS NULL) = (also_percent IS NULL))
);

-- An acceptance copies what it needs from its job, so that the record outlives it.
CREATE TABLE acceptances (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    project_id bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
    benchmark text COLLATE "C" NOT NULL,
    branch text COLLATE "C" NOT NULL,
    commit text COLLATE "C" NOT NULL,
    job_id bigint REFERENCES jobs ON DELETE SET NULL,
    placed_at timestamptz NOT NULL,
    placed_id bigint NOT NULL,
    work jsonb NOT NULL, -- args, env, stdin and inputs
    stats jsonb NOT NULL, -- the accepted level
    accepted_by text NOT NULL, -- as the caller gave it
    token text NOT NULL, -- the name of the caller's token
    reason text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    revoked_at timestamptz,
    revoked_by text,
    CONSTRAINT revocation_names_a_token CHECK ((revoked_at IS NULL) = (revoked_by IS NULL))
);
CREATE INDEX acceptances_by_benchmark ON acceptances (project_id, benchmark);
CREATE INDEX acceptances_by_job ON acceptances (job_id);
