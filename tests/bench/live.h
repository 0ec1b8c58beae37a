/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Many live cameras in one process. */
#pragma once

#include "common/gpu.h"

/* Prints a table. `gpu` is asked for its free memory. */
void time_live_cameras (CufGpu *gpu);
