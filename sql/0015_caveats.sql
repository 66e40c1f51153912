-- Why the prediction of a what-if run may not hold: an array of sentences, or null.

ALTER TABLE jobs ADD caveats jsonb;
