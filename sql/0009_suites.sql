-- Suites: a job that gives a measurement for each of its cases.

ALTER TABLE measurements ADD case_name text COLLATE "C"; -- null for the job's own measurement
