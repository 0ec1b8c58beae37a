/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/bench/peers.h"

#include "tests/support/device.h"

uint8_t *
peer_scratch (const CufStream *stream)
{
  static uint8_t *scratch;
  CufError error = { 0 };

  require (scratch || cuf_gpu_alloc (stream->gpu, SCRATCH_BYTES, &scratch, &error), &error);
  return scratch;
}
