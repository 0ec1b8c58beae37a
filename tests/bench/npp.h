/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* NPP's nearest equivalent of a row. */
#pragma once

#include "tests/bench/rows.h"

/* Once before a row's calls. False in a build without NPP. */
bool npp_prepare (const Row *row, const CufStream *stream);
void npp_run (const Row *row, const CufImage *src, const CufImage *dst);
