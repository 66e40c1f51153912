/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The processor that the program is shown. It is the same on every host that can run what it
 * promises. The host runs whatever instructions it has, whether they are shown or not.
 */
#pragma once

#include "collector/probe/valgrind/core.h"
#include "collector/ring/protocol.h"

enum {
    CPUID_LARGEST_STATE_BYTES = 2688
};

struct cpuid {
    UInt eax, ebx, ecx, edx;
};

/* It is shown Haswell at most, unless `v4`. */
void cpuid_init(bool v4);

enum cpu_model cpuid_model(void);
struct cpuid cpuid_shown(UInt leaf, UInt subleaf);

/* Parts of the state, as the bits of XCR0. The host has none if it has no xsave. */
UInt cpuid_shown_state(void);
UInt cpuid_host_state(void);

/* As /proc/cpuinfo lists them, each after a space. */
void cpuid_append_flags(HChar *text);
