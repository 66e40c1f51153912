-- The dashboard's sessions, and the single-use links that start one.

CREATE TABLE sessions (
    hash text PRIMARY KEY,
    kind text NOT NULL CONSTRAINT session_kind_is_known CHECK (kind IN ('cookie', 'link')),
    token_hash text NOT NULL REFERENCES tokens (hash) ON DELETE CASCADE,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_by_token ON sessions (token_hash, kind, created_at);
