#include "server/api/routes.h"

#include "server/api/access.h"
#include "server/api/handlers.h"

static const struct route routes[] = {
    {"POST", "/jobs", ACCESS_SUBMIT, post_job, "wait"},
    {"GET", "/jobs", ACCESS_READ, get_jobs,
     "project benchmark branch commit state kind labels before limit"},
    {"GET", "/jobs/{job}", ACCESS_READ, get_job, "wait"},
    {"DELETE", "/jobs/{job}", ACCESS_ADMIN, delete_job, NULL},
    {"GET", "/jobs/{job}/events", ACCESS_READ, get_events, NULL},
    {"GET", "/jobs/{job}/log", ACCESS_READ, get_log, NULL},
    {"GET", "/jobs/{job}/cases", ACCESS_READ, get_cases, "case after limit"},
    {"GET", "/jobs/{job}/profile", ACCESS_READ, get_profile, "format case"},
    {"GET", "/jobs/{job}/layout", ACCESS_READ, get_layout, "format case"},
    {"GET", "/jobs/{job}/judgements", ACCESS_READ, get_job_judgements, "case"},
    {"POST", "/jobs/{job}/cancel", ACCESS_SUBMIT, post_cancel, NULL},
    {"POST", "/jobs/{job}/rerun", ACCESS_SUBMIT, post_rerun, "wait"},

    {"POST", "/projects", ACCESS_OPERATOR, post_project, NULL},
    {"GET", "/projects/{project}", ACCESS_READ, get_project, NULL},
    {"PATCH", "/projects/{project}", ACCESS_ADMIN, patch_project, NULL},
    {"DELETE", "/projects/{project}", ACCESS_ADMIN, delete_project, NULL},

    {"GET", "/compare", ACCESS_READ, get_comparison, "base head case base_case stat limit format"},
    {"GET", "/projects", ACCESS_READ, get_projects, NULL},
    {"GET", "/projects/{project}/overview", ACCESS_READ, get_overview,
     "branch stat suite cases worst after limit"},
    {"GET", "/projects/{project}/trend", ACCESS_READ, get_trend,
     "benchmark branch stat limit format"},
    {"GET", "/projects/{project}/gate", ACCESS_READ, get_gate,
     "commit base merged_into wait expect strict format"},
    {"GET", "/projects/{project}/judgements/{judgement}", ACCESS_READ, get_judgement, NULL},
    {"GET", "/projects/{project}/rules", ACCESS_READ, get_rules, NULL},
    {"PUT", "/projects/{project}/rules", ACCESS_ADMIN, put_rules, NULL},
    {"GET", "/projects/{project}/rules/effective", ACCESS_READ, get_effective_rules,
     "benchmark after limit format"},
    {"GET", "/projects/{project}/renames", ACCESS_READ, get_renames, NULL},
    {"POST", "/projects/{project}/renames", ACCESS_ADMIN, post_rename, NULL},
    {"DELETE", "/projects/{project}/renames/{rename}", ACCESS_ADMIN, delete_rename, NULL},
    {"GET", "/projects/{project}/acceptances", ACCESS_READ, get_acceptances,
     "benchmark branch before limit"},
    {"POST", "/projects/{project}/acceptances", ACCESS_SUBMIT, post_acceptances, NULL},
    {"DELETE", "/projects/{project}/acceptances/{acceptance}", ACCESS_SUBMIT, delete_acceptance,
     "whole_suite"},

    {"GET", "/whoami", ACCESS_READ, get_whoami, NULL},
    {"GET", "/tokens", ACCESS_ADMIN, get_tokens, "project"},
    {"POST", "/tokens", ACCESS_ADMIN, post_token, NULL},
    {"DELETE", "/tokens/{token}", ACCESS_ADMIN, delete_token, NULL},

    {"GET", "/stats", ACCESS_READ, get_stats, NULL},
    {"GET", "/workers", ACCESS_READ, get_workers, NULL},
    {"GET", "/metrics", ACCESS_MONITOR, get_metrics, NULL},
    {"GET", "/fetchline", ACCESS_OPEN, get_client, NULL},
    {"GET", "/openapi.json", ACCESS_OPEN, get_openapi, NULL},
    {"GET", "/healthz", ACCESS_OPEN, get_health, "*"},

    {"GET", "/session", ACCESS_OPEN, get_session, NULL},
    {"POST", "/session", ACCESS_OPEN, post_session, NULL},
    {"DELETE", "/session", ACCESS_OPEN, delete_session, NULL},
    {"POST", "/session/links", ACCESS_READ, post_sign_in_link, NULL},
    {"GET", "/", ACCESS_OPEN, get_front_door, "*"},
    {"GET", "/ui", ACCESS_OPEN, get_front_door, "*"},
    {"GET", "/ui/", ACCESS_OPEN, get_page, "*"},
    {"GET", "/ui/assets/{name...}", ACCESS_OPEN, get_asset, "*"},
    {"GET", "/ui/{view...}", ACCESS_OPEN, get_page, "*"},
    {0},
};

const struct router api_router = {routes, access_admit};
