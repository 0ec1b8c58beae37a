/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tables of step.h, which an operation keeps for each change of light that it meets. */
#pragma once

#include "kernels/op.h"
#include "kernels/shared/light/step.h"

/* Lets later calls reuse the room of the tables that have been asked for so far. */
bool cuf_light_tables_release (CufOp *op, CufError *error);

/* They lie where the operation's stream works. `factors` may be NULL. NULL on failure. */
const CufLightTables *cuf_light_tables_get (
    CufOp *op, CufLightChange change, CufLightFactors *factors, CufError *error);
