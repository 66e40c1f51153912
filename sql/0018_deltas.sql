-- A piece of an upload may be stored as a delta: a zstd frame that needs up to three other pieces,
-- one after another, as its prefix. `piece` then holds that frame. A base is never a delta itself.
ALTER TABLE upload_pieces
    ADD plain text COLLATE "C", -- the SHA-256 of the bytes that the delta stands for
    ADD plain_bytes integer,
    ADD base_1 text COLLATE "C" REFERENCES pieces,
    ADD base_2 text COLLATE "C" REFERENCES pieces,
    ADD base_3 text COLLATE "C" REFERENCES pieces,
    -- For each base, its offset from `start` and its size: where in the file such bytes are now.
    ADD base_spans integer[],
    ADD CONSTRAINT a_delta_is_whole
        CHECK (num_nulls(plain, plain_bytes, base_1, base_spans) IN (0, 4));

CREATE INDEX upload_pieces_by_base_1 ON upload_pieces (base_1) WHERE base_1 IS NOT NULL;
CREATE INDEX upload_pieces_by_base_2 ON upload_pieces (base_2) WHERE base_2 IS NOT NULL;
CREATE INDEX upload_pieces_by_base_3 ON upload_pieces (base_3) WHERE base_3 IS NOT NULL;

-- Each piece of an upload as its sender knows it, with what it is made from.
CREATE VIEW recipes AS
SELECT upload, start, coalesce(plain, piece) AS sha256, coalesce(plain_bytes, bytes) AS bytes,
       piece, array_remove(ARRAY[base_1, base_2, base_3], NULL) AS bases, base_spans
FROM upload_pieces JOIN pieces ON pieces.sha256 = piece;
