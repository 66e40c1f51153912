/* The command line of fetchline-collect. */
#pragma once

#include "common/profile/options.h"
#include "common/profile/report/report.h"

struct arguments {
    struct options options;
    char **command;
    char *output; /* NULL for none, "-" for standard output */
    const struct report_format *format;
    char *case_name; /* the case of a suite whose profile is wanted, or NULL */
    char *layout;    /* the folder for the layout files, or NULL */
    json_t *layout_plan;
    GStrv load, warmup; /* or NULL */
    gboolean reference;
    gboolean quiet;
    gboolean version; /* nothing else is then filled in */
};

/* Prints the help and exits, if that is what is asked for. */
bool arguments_parse(struct arguments *arguments, int argc, char **argv, GError **error);
void arguments_clear(struct arguments *arguments);
