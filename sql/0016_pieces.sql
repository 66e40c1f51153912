-- An upload is a list of pieces, and each piece is stored once. `upload_chunks` keeps the uploads of
-- earlier releases until a server has turned them into pieces, in the background.

-- The bytes of the pieces are in the tables segment_1 to segment_64, each made when it is first
-- needed. Deleting rows gives no room back to the file system, and emptying a whole table does.
CREATE TABLE segments (
    number smallint PRIMARY KEY,
    written bigint NOT NULL DEFAULT 0, -- bytes put into it since it was last empty
    closed boolean NOT NULL DEFAULT false -- it is being emptied, and takes no pieces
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

-- A piece with neither a segment nor an object was lost, and is stored again when it is next sent.
CREATE TABLE pieces (
    sha256 text COLLATE "C" PRIMARY KEY, -- of the plain bytes
    bytes integer NOT NULL CONSTRAINT a_piece_is_small CHECK (bytes BETWEEN 1 AND 4194304),
    stored_bytes integer NOT NULL, -- after compression
    segment smallint,
    object uuid, -- its name in the object store
    CONSTRAINT a_piece_is_in_one_place CHECK (segment IS NULL OR object IS NULL)
);
CREATE INDEX pieces_by_segment ON pieces (segment) INCLUDE (stored_bytes);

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
