-- Where a project's commits and sources can be read, for the dashboard's links. Empty if not known.

ALTER TABLE projects
    ADD repository text NOT NULL DEFAULT '',
    ADD source_root text NOT NULL DEFAULT ''; -- the folder of the checkout, as debug information has it
