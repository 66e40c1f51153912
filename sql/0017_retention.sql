-- Jobs whose detail has expired, what keeps a long history quick, and ids after a failover.

-- When the job's profile, pairs and log were dropped.
ALTER TABLE jobs ADD detail_expired_at timestamptz;
CREATE INDEX jobs_with_detail ON jobs (project_id, branch, finished_at)
    WHERE detail_expired_at IS NULL;
CREATE INDEX judgements_by_base ON judgements (base_job) WHERE base_job IS NOT NULL;

-- Each branch in history, with the place of its latest commit. Every pull request adds one, so the
-- latest cannot be found by looking at them all.
CREATE TABLE branches (
    project_id bigint REFERENCES projects ON DELETE CASCADE,
    name text COLLATE "C",
    placed_at timestamptz NOT NULL,
    PRIMARY KEY (project_id, name)
);
INSERT INTO branches SELECT project_id, branch, max(placed_at) FROM job_history GROUP BY 1, 2;
CREATE INDEX latest_branches ON branches (project_id, placed_at DESC, name);

CREATE FUNCTION advance_branch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO branches VALUES (NEW.project_id, NEW.branch, NEW.placed_at)
    ON CONFLICT (project_id, name) DO UPDATE SET placed_at = NEW.placed_at
    WHERE branches.placed_at < NEW.placed_at;
    RETURN NULL;
END
$$;
CREATE TRIGGER advance_branch AFTER INSERT ON measurements FOR EACH ROW
    WHEN (NEW.kind = 'tracked' AND NEW.commit IS NOT NULL AND NEW.case_name IS NULL)
    EXECUTE FUNCTION advance_branch();

-- The row goes first, so that the second statement sees the job of whoever the first waited for.
CREATE FUNCTION retract_branch() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    DELETE FROM branches WHERE project_id = OLD.project_id AND name = OLD.branch
        AND placed_at = OLD.placed_at AND EXISTS (SELECT FROM projects WHERE id = OLD.project_id);
    IF FOUND THEN
        INSERT INTO branches SELECT project_id, branch, placed_at FROM job_history
        WHERE project_id = OLD.project_id AND branch = OLD.branch ORDER BY placed_at DESC LIMIT 1;
    END IF;
    RETURN NULL;
END
$$;
CREATE TRIGGER retract_branch AFTER DELETE ON measurements FOR EACH ROW
    WHEN (OLD.kind = 'tracked' AND OLD.commit IS NOT NULL AND OLD.case_name IS NULL)
    EXECUTE FUNCTION retract_branch();

-- When the project's history last changed behind its latest commits. See server/gate/older_rises.h.
CREATE TABLE history_edits (
    project_id bigint PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
    edited_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- For the filters of the list of jobs.
CREATE INDEX jobs_by_commit ON jobs (commit) WHERE commit IS NOT NULL;
CREATE INDEX jobs_by_branch ON jobs (branch, id);
CREATE INDEX unsuccessful_jobs ON jobs (id) WHERE state IN ('failed', 'canceled');
CREATE INDEX untracked_jobs ON jobs (id) WHERE kind <> 'tracked';

-- A promotion, or a recovery to an earlier time, starts a new timeline. Its sequences may be behind
-- the ids that clients were given, and a client would take another's job for its own. So each new
-- connection calls follow_timeline() first, and the first on a timeline moves them all far ahead.
CREATE FUNCTION current_timeline() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN left(pg_walfile_name(pg_current_wal_lsn()), 8);
EXCEPTION WHEN feature_not_supported OR object_not_in_prerequisite_state OR insufficient_privilege THEN
    RETURN ''; -- a hosted database may not tell
END
$$;

CREATE TABLE timeline (id text PRIMARY KEY); -- one row
INSERT INTO timeline VALUES (current_timeline());

CREATE FUNCTION follow_timeline() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE timeline SET id = current_timeline() WHERE id <> current_timeline();
    IF FOUND THEN
        PERFORM setval(name, nextval(name) + 100000)
        FROM unnest('{projects,tokens,jobs,measurements,judgements,acceptances,renames}'::text[]) owner,
            pg_get_serial_sequence(owner, 'id') name;
    END IF;
END
$$;
