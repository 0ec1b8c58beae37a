/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The simulated driver's counts and faults. */
#pragma once

#include "tests/sim/sim.h"
#include "tests/support/device.h"

static inline bool
is_simulated (void)
{
  return device_symbol ("sim_counts") != NULL;
}

static inline SimCounts
counts (void)
{
  return ((SimCounts (*) (void)) device_symbol ("sim_counts")) ();
}

static inline void
set_faults (SimFaults faults)
{
  ((void (*) (SimFaults)) device_symbol ("sim_set_faults")) (faults);
}
