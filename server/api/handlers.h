/* The handlers of this folder, by file. */
#pragma once

#include "server/http/route.h"

/* submit.c */
route_handler post_job, post_rerun, post_missing_pieces;

/* jobs.c */
route_handler get_jobs, get_job, get_cases, get_log, get_profile, post_cancel, delete_job;

/* functions.c */
route_handler get_function_trend;

/* events.c */
route_handler get_events;

/* admin.c */
route_handler get_whoami, get_tokens, post_token, delete_token;
route_handler get_projects, post_project, get_project, get_project_storage, patch_project,
    delete_project;

/* service.c */
route_handler get_health, get_stats, get_workers, get_metrics;

/* gate.c */
route_handler get_gate, get_judgement, get_job_judgements, get_comparison;

/* commits.c */
route_handler get_commit, get_branches;

/* trends.c */
route_handler get_trend, get_overview;

/* rules.c */
route_handler get_rules, get_effective_rules, get_rule_scopes;
route_handler put_rules, patch_rules, post_rules_preview;

/* renames.c */
route_handler get_renames, post_rename, delete_rename;

/* acceptances.c */
route_handler get_acceptances, post_acceptances, post_revocations, delete_acceptance;

/* served_files.c */
route_handler get_client, get_openapi;

/* layout.c */
route_handler get_layout;

/* dashboard.c */
route_handler get_front_door, get_page, get_asset;

/* sign_in.c */
route_handler get_session, post_session, delete_session, post_sign_in_link;
