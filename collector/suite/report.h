/* What a profile says about suites. */
#pragma once

#include "collector/suite/driver.h"

/* Adds the member `suite`. The code map must be finished. */
void suite_report(const struct driver *driver, json_t *profile);

/* For a run without harness=auto: adds `looks_like_suite`, if it does. */
void suite_report_likeness(const struct destination *destination, json_t *profile);
