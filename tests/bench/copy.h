/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "common/portable.h"

enum {
  COPY_THREADS = 256
};

typedef struct {
  const uint8_t *src;
  uint8_t *dst;
  size_t chunks;
} CopyJob;
