/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The block of tables that a resize's job points into, while the host is filling it. */
#pragma once

#include "kernels/resize/job.h"

/* Starts zeroed. Keeps its memory from plan to plan. */
typedef struct {
  uint8_t *data;
  size_t size, capacity;
} CufResizeTables;

/* Appends `size` bytes of zeros, and says where they start. The block may move, so pointers into it
 * last only until the next call. False if the host is out of memory. */
bool cuf_resize_tables_add (CufResizeTables *tables, size_t size, uint32_t *offset);
