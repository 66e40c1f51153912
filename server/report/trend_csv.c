/* A trend for a spreadsheet. */
#include <string.h>

#include "server/report/text.h"
#include "server/report/values.h"

/* A leading apostrophe keeps a spreadsheet from running the text as a formula. Takes NULL. */
static void append_text(GString *csv, const char *text)
{
    g_autoptr(GString) cell = g_string_new(text);
    if (cell->len && strchr("=+-@\t\r", *cell->str))
        g_string_prepend_c(cell, '\'');
    g_string_replace(cell, "\"", "\"\"", 0);
    g_string_append_printf(csv, strpbrk(cell->str, "\",;\r\n") ? "\"%s\"," : "%s,", cell->str);
}

/* NAN leaves the cell empty. */
static void append_number(GString *csv, double number)
{
    if (isnan(number))
        g_string_append_c(csv, ',');
    else
        g_string_append_printf(csv, number == trunc(number) ? "%.0f," : "%.15g,", number);
}

void report_trend_csv(GString *csv, const struct series *series, const trend *self)
{
    if (csv->len == 0)
        g_string_printf(csv,
                        "commit,job,value,time,benchmark,branch,stat,step,break,accepted,"
                        "message,verdict,baseline,change,superseded_by%s\r\n",
                        series->linked ? ",linked,low,high" : "");
    for (guint i = 0; i < self->points->len; i++) {
        const struct trend_point *marked = &g_array_index(self->points, struct trend_point, i);
        const struct point *point = marked->point;
        append_text(csv, point->commit);
        append_number(csv, (double)point->job);
        append_number(csv, point->value);
        append_text(csv, time_to_text(point->time).text);
        append_text(csv, self->benchmark);
        append_text(csv, series->branch);
        append_text(csv, stat_name(self->stat));
        append_number(csv, marked->step_from ? point->value - marked->step_from->value : NAN);
        append_text(csv, marked->break_reason);
        append_text(csv, marked->accepted ? marked->accepted->reason : NULL);
        append_text(csv, point->subject);
        append_text(csv, verdict_names[point->verdict]);
        append_text(csv, point->baseline_commit);
        append_number(csv, point->has_change ? change_amount(point->change) : NAN);
        append_number(csv, point->superseded_by ? (double)point->superseded_by : NAN);
        if (series->linked) {
            append_number(csv, point->misses);
            append_number(csv, point->low);
            append_number(csv, point->high);
        }
        g_string_append(g_string_truncate(csv, csv->len - 1), "\r\n");
    }
}
