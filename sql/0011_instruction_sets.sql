-- Jobs go to workers whose processors can run them. Instruction sets are JSON arrays of names.

ALTER TABLE workers ADD instruction_sets jsonb NOT NULL DEFAULT '["x86-64-v3"]';

-- One row for all the workers that have the same sets. It outlives them, so that the queue can tell
-- a worker that is restarting from one that there never was.
CREATE TABLE worker_kinds (
    instruction_sets jsonb PRIMARY KEY,
    since timestamptz NOT NULL DEFAULT clock_timestamp(), -- some have been connected from then on
    seen_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- The sets of each worker on which the program ran an instruction that the processor lacks.
ALTER TABLE jobs ADD outgrown jsonb NOT NULL DEFAULT '[]';

-- Whether a worker has the job's level, and for each outgrown worker some set that it lacked.
CREATE FUNCTION suits(sets jsonb, options jsonb, outgrown jsonb) RETURNS boolean
    LANGUAGE sql STABLE
    RETURN sets ? coalesce(options ->> 'isa', 'x86-64-v3') AND NOT outgrown @> jsonb_build_array(sets);
