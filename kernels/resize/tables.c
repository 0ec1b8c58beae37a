/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/resize/tables.h"

#include <stdlib.h>

bool
cuf_resize_tables_add (CufResizeTables *tables, size_t size, uint32_t *offset)
{
  size_t end = (tables->size + size + 127) & ~(size_t) 127;

  if (end > tables->capacity) {
    uint8_t *data = realloc (tables->data, 2 * end);
    if (!data)
      return false;
    tables->data = data;
    tables->capacity = 2 * end;
  }
  memset (tables->data + tables->size, 0, end - tables->size);
  *offset = (uint32_t) tables->size;
  tables->size = end;
  return true;
}
