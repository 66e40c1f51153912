-- Suites: a job that gives a measurement for each of its cases.
--
-- The job's own measurement is then their sum. It stands for the suite until the job has succeeded,
-- so that the gate can wait for it, or fail. After that it is no benchmark, and has no judgement.
-- The cases' measurements are added with the job's success.

ALTER TABLE measurements
    ADD suite text COLLATE "C", -- for a sum and for a case, the job's benchmark
    ADD case_name text COLLATE "C", -- as the program spells it
    ADD is_sum boolean NOT NULL DEFAULT false,
    ADD selection text COLLATE "C" NOT NULL DEFAULT '', -- the job's option `cases`
    ADD CONSTRAINT suite_is_of_a_sum_or_a_case
        CHECK (num_nonnulls(suite) = is_sum::integer + num_nonnulls(case_name));

ALTER TABLE jobs ADD looks_like_suite text; -- the harness that a plain job's program seems to use
ALTER TABLE acceptances ADD suite text COLLATE "C";

-- A case has none of the rows that a job's own measurement has. Its profile is a stretch of the
-- job's, which compresses far better as a whole, and its statistics are one array.
CREATE TABLE suites (
    job_id bigint PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    harness text NOT NULL,
    succeeded integer NOT NULL,
    failed integer NOT NULL,
    skipped integer NOT NULL,
    stat_names text[] NOT NULL,
    cases_start integer NOT NULL -- the bytes of the job's profile that come before its first case
);

CREATE TABLE measurement_cases (
    measurement_id bigint PRIMARY KEY REFERENCES measurements ON DELETE CASCADE,
    job_id bigint NOT NULL,
    start integer NOT NULL, -- of its JSON in the job's profile
    bytes integer NOT NULL,
    stats numeric[], -- in the order of stat_names, if it succeeded
    error_code text,
    detail text -- why it failed, or was skipped
);

CREATE VIEW case_stats AS SELECT measurement_id, name, value
    FROM measurement_cases own,
        unnest((SELECT stat_names FROM suites WHERE job_id = own.job_id), stats) stat (name, value)
    WHERE value IS NOT NULL;

CREATE OR REPLACE VIEW history AS
    SELECT * FROM measurements WHERE kind = 'tracked' AND commit IS NOT NULL;
CREATE VIEW job_history AS SELECT * FROM history WHERE case_name IS NULL;
CREATE VIEW benchmark_history AS SELECT * FROM history WHERE NOT is_sum;
CREATE VIEW suite_history AS SELECT * FROM history WHERE is_sum;
CREATE VIEW awaited_suites AS SELECT * FROM suite_history WHERE state IN ('queued', 'running');

DROP INDEX history_by_benchmark, history_by_branch;
CREATE INDEX history_by_benchmark
    ON measurements (project_id, benchmark, branch, placed_at, placed_id, job_id)
    WHERE kind = 'tracked' AND commit IS NOT NULL AND branch IS NOT NULL AND NOT is_sum;
CREATE INDEX history_by_suite
    ON measurements (project_id, benchmark, branch, placed_at, placed_id, job_id)
    WHERE kind = 'tracked' AND commit IS NOT NULL AND branch IS NOT NULL AND is_sum;
CREATE INDEX awaited_suites_by_name
    ON measurements (project_id, benchmark, branch, placed_at, placed_id, job_id)
    WHERE kind = 'tracked' AND commit IS NOT NULL AND branch IS NOT NULL AND is_sum
        AND state IN ('queued', 'running');
CREATE INDEX history_by_branch ON measurements (project_id, branch, placed_at, placed_id, job_id)
    WHERE kind = 'tracked' AND commit IS NOT NULL AND branch IS NOT NULL AND case_name IS NULL;
CREATE INDEX history_by_case ON measurements (project_id, benchmark, suite)
    WHERE kind = 'tracked' AND commit IS NOT NULL AND case_name IS NOT NULL;

-- "@clang" of "parse@clang", or nothing.
CREATE FUNCTION leg_of(benchmark text) RETURNS text LANGUAGE sql IMMUTABLE
    RETURN coalesce(substring(substr(benchmark, 2) FROM '@.*'), '');

-- The benchmark of a case: "parse/json@clang" for "json" in "parse@clang". A name that a benchmark
-- cannot have is cut or cleaned, and ends in a hash of the whole. So does one that ends like that
-- already, which keeps it from being another's.
CREATE FUNCTION case_benchmark(suite text, name text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    leg text := leg_of(suite);
    room integer := 255 - octet_length(suite) - 1;
    label text := rtrim(regexp_replace(name, '[\u0001-\u001f\u007f-\u009f]', ' ', 'g'));
    hash text;
BEGIN
    IF label <> name OR octet_length(name) > room OR name ~ '~[0-9a-f]{16}$' THEN
        hash := '~' || left(encode(sha256(convert_to(name, 'UTF8')), 'hex'), 16);
        room := greatest(room - length(hash), 0);
        label := left(label, room);
        WHILE octet_length(label) > room LOOP
            label := left(label, -1);
        END LOOP;
        label := label || hash;
    END IF;
    RETURN left(suite, length(suite) - length(leg)) || '/' || label || leg;
END
$$;

-- The benchmark that a case of one suite has in another, if the name is that of such a case.
CREATE FUNCTION moved_benchmark(benchmark text, old_suite text, new_suite text) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    leg text := leg_of(old_suite);
    prefix text := left(old_suite, length(old_suite) - length(leg)) || '/';
BEGIN
    RETURN CASE WHEN starts_with(benchmark, prefix) AND right(benchmark, length(leg)) = leg THEN
        case_benchmark(new_suite,
            substr(left(benchmark, length(benchmark) - length(leg)), length(prefix) + 1)) END;
END
$$;

-- Every suite that could have a case with this benchmark. The judgements of cases rest on keys of
-- their suite, so a change to a benchmark is a change to these too.
CREATE FUNCTION suites_of(benchmark text) RETURNS SETOF text LANGUAGE sql IMMUTABLE ROWS 2 AS $$
    SELECT left(benchmark, slash - 1) || substr(benchmark, leg)
    FROM (SELECT slash FROM generate_series(2, length(benchmark)) slash
          WHERE substr(benchmark, slash, 1) = '/' OFFSET 0) slashes,
        generate_series(slash + 1, length(benchmark) + 1) leg
    WHERE substr(benchmark, leg, 1) IN ('@', '')
$$;

CREATE FUNCTION mark_suite() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    given jsonb := (SELECT options FROM jobs WHERE id = NEW.job_id);
BEGIN
    IF given ->> 'harness' = 'auto' THEN
        NEW.suite := NEW.benchmark;
        NEW.is_sum := true;
        NEW.selection := coalesce(given ->> 'cases', '');
    END IF;
    RETURN NEW;
END
$$;
CREATE TRIGGER mark_suite BEFORE INSERT ON measurements
    FOR EACH ROW WHEN (NEW.case_name IS NULL) EXECUTE FUNCTION mark_suite();

-- A case takes its place from the sum.
DROP TRIGGER place_measurement ON measurements;
CREATE TRIGGER place_measurement BEFORE INSERT ON measurements
    FOR EACH ROW WHEN (NEW.case_name IS NULL) EXECUTE FUNCTION place_measurement();

-- A case has a state of its own: succeeded, failed or skipped. Its conditions_hash also covers how
-- many iterations it ran.
CREATE OR REPLACE FUNCTION update_measurements() RETURNS trigger
LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    UPDATE measurements SET commit = NEW.commit,
        state = CASE WHEN case_name IS NULL THEN NEW.state ELSE state END,
        conditions_hash = CASE WHEN case_name IS NULL THEN NEW.conditions_hash ELSE conditions_hash END
    WHERE job_id = NEW.id;
    RETURN NULL;
END
$$;
