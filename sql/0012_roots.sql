-- What a job brings of the system that it runs in: a runtime, which is environment, or an OCI image,
-- which is a part of the build.

ALTER TABLE jobs
    ADD root_kind text CONSTRAINT root_kind_is_known CHECK (root_kind IN ('runtime', 'image')),
    ADD root text COLLATE "C" REFERENCES uploads, -- null too when `upload` is itself the image
    ADD compiler text, -- as the program names it; set with success
    ADD CONSTRAINT a_root_has_a_kind CHECK (root IS NULL OR root_kind IS NOT NULL),
    ADD CONSTRAINT a_runtime_is_uploaded CHECK (root_kind <> 'runtime' OR root IS NOT NULL);
CREATE INDEX jobs_by_root ON jobs (root) WHERE root IS NOT NULL;

CREATE OR REPLACE FUNCTION note_upload() RETURNS trigger
LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    INSERT INTO history_changes
    SELECT project_id, benchmark, commit FROM history WHERE job_id = ANY (ARRAY(
        SELECT id FROM jobs WHERE upload = NEW.sha256 OR stdin = NEW.sha256 OR root = NEW.sha256));
    RETURN NULL;
END
$$;
