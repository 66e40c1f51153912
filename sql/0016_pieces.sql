-- An upload is a list of pieces, and each piece is stored once. `upload_chunks` keeps the uploads of
-- earlier releases until a server has turned them into pieces, in the background.

-- The bytes of the pieces are in the tables segment_1 to segment_64, each made when it is first
-- needed. Deleting rows gives no room back to the file system, and emptying a whole table does.
CREATE TABLE segments (
    number smallint PRIMARY KEY,
    written bigint NOT NULL DEFAULT 0, -- bytes put into it since it was last empty
    closed boolean NOT NULL DEFAULT false, -- it is being emptied, and takes no pieces
    truncations bigint NOT NULL DEFAULT 0
);
INSERT INTO segments (number) SELECT generate_series(1, 64);

CREATE TABLE segment_template (
    sha256 text COLLATE "C" PRIMARY KEY,
    data bytea NOT NULL -- a zstd frame
);
ALTER TABLE segment_template ALTER data SET STORAGE EXTERNAL;

CREATE FUNCTION segment_read(segment smallint, piece text) RETURNS SETOF bytea
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    RETURN QUERY EXECUTE format('SELECT data FROM segment_%s WHERE sha256 = $1', segment) USING piece;
END
$$;

-- Does nothing if it was truncated since the caller looked. False if the table stays locked. The
-- wait is longer than deadlock_timeout, after which autovacuum gives way.
CREATE FUNCTION segment_truncate(segment smallint, seen bigint) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = '1500ms' AS $$
BEGIN
    UPDATE segments SET written = 0, closed = false, truncations = seen + 1
    WHERE number = segment AND truncations = seen;
    IF FOUND THEN
        EXECUTE format('TRUNCATE segment_%s', segment);
    END IF;
    RETURN true;
EXCEPTION WHEN lock_not_available THEN
    RETURN false;
END
$$;

-- A piece with neither a segment nor an object was lost, and is stored again when it is next sent.
CREATE TABLE pieces (
    sha256 text COLLATE "C" PRIMARY KEY, -- of the plain bytes
    bytes integer NOT NULL CONSTRAINT a_piece_is_small CHECK (bytes BETWEEN 1 AND 4194304),
    stored_bytes integer NOT NULL, -- after compression
    segment smallint,
    object uuid, -- its name in the object store
    CONSTRAINT a_piece_is_in_one_place CHECK (segment IS NULL OR object IS NULL)
);
CREATE INDEX pieces_by_segment ON pieces (segment) INCLUDE (stored_bytes) WHERE segment IS NOT NULL;
CREATE INDEX pieces_by_object ON pieces (object) WHERE object IS NOT NULL;
CREATE INDEX lost_pieces ON pieces (sha256) WHERE segment IS NULL AND object IS NULL;

CREATE TABLE upload_pieces (
    upload text COLLATE "C" REFERENCES uploads ON DELETE CASCADE,
    start bigint, -- the offset of the piece in the upload
    piece text COLLATE "C" NOT NULL REFERENCES pieces,
    PRIMARY KEY (upload, start)
);
CREATE INDEX upload_pieces_by_piece ON upload_pieces (piece);

-- A hold keeps the pieces of an upload that is still being added.
CREATE TABLE holds (
    id uuid PRIMARY KEY,
    renewed_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE TABLE held_pieces (
    hold uuid REFERENCES holds ON DELETE CASCADE,
    piece text COLLATE "C" REFERENCES pieces,
    PRIMARY KEY (piece, hold)
);
CREATE INDEX held_pieces_by_hold ON held_pieces (hold);

-- Objects that were found in the object store with no piece naming them.
CREATE TABLE orphans (
    name uuid PRIMARY KEY,
    since timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- One row, for what all servers must agree on.
CREATE TABLE storage (
    service uuid PRIMARY KEY DEFAULT gen_random_uuid(), -- its folder in the object store
    in_objects boolean NOT NULL DEFAULT false, -- whether pieces belong in the object store
    -- The origin of the server that makes long moves, which others would only repeat.
    mover text,
    mover_until timestamptz NOT NULL DEFAULT '-infinity'
);
INSERT INTO storage DEFAULT VALUES;

ALTER TABLE projects ADD quota bigint CONSTRAINT a_quota_is_positive CHECK (quota > 0); -- bytes

-- The uploads that count against a project's quota. Each expires as it would if no other project
-- had sent the same file.
CREATE TABLE charges (
    project_id bigint REFERENCES projects ON DELETE CASCADE,
    upload text COLLATE "C" REFERENCES uploads ON DELETE CASCADE,
    bytes bigint NOT NULL,
    used_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (project_id, upload)
);
CREATE INDEX charges_by_upload ON charges (upload);

INSERT INTO charges
SELECT project_id, sha256, bytes, max(created_at)
FROM jobs, unnest(ARRAY[upload, stdin, root]) sent (hash) JOIN uploads ON sha256 = hash
WHERE stored GROUP BY project_id, sha256;
