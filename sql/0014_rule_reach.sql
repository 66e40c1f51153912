-- A rule may say what it replaces. Null is what every rule did before: see server/core/rule.h.

ALTER TABLE rules ADD replaces text CONSTRAINT rule_replaces CHECK (replaces IN ('stat', 'nothing'));
