-- Servers: a job's `load` and `warmup` commands, as lists of words.

ALTER TABLE jobs
    ADD load jsonb,
    ADD warmup jsonb,
    ADD CONSTRAINT a_warmup_comes_before_a_load CHECK (warmup IS NULL OR load IS NOT NULL),
    -- A generated column's expression cannot change unless the whole table is written again.
    ALTER conditions_hash DROP EXPRESSION;

-- A job with no load keeps the hash that it had.
CREATE FUNCTION hash_conditions() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.conditions_hash = md5(concat(NEW.args, NEW.env, NEW.stdin, NEW.inputs_hash,
                                     NEW.model, NEW.engine, NEW.libraries, NEW.load, NEW.warmup));
    RETURN NEW;
END
$$;
CREATE TRIGGER hash_conditions
    BEFORE INSERT OR UPDATE OF args, env, stdin, inputs_hash, model, engine, libraries, load, warmup
    ON jobs FOR EACH ROW EXECUTE FUNCTION hash_conditions();
