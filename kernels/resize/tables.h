/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The block of tables that a resize's job points into, while the host is filling it. */
#pragma once

#include "kernels/resize/job.h"

/* Starts zeroed. Keeps its memory from plan to plan. */
typedef struct {
  uint8_t *data;
  size_t size, capacity;
} CufResizeTables;

/* Appends zeroed room. Pointers into the block last only until the next call. */
bool cuf_resize_tables_add (CufResizeTables *tables, size_t size, uint32_t *offset);
