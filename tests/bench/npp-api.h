/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What every call of NPP needs. */
#pragma once

#include <cuda_runtime_api.h>
#include <nppi.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/bench/rows.h"

static inline NppStreamContext
npp_context (const CufStream *stream)
{
  struct cudaDeviceProp device;

  cudaGetDeviceProperties (&device, 0);
  return (NppStreamContext){ stream->handle, 0, device.multiProcessorCount,
    device.maxThreadsPerMultiProcessor, device.maxThreadsPerBlock, device.sharedMemPerBlock,
    device.major, device.minor, cudaStreamNonBlocking, 0 };
}

static inline void
npp_check (const Row *row, NppStatus status)
{
  if (status < 0) {
    fprintf (stderr, "%s: NPP failed with status %d\n", row->name, status);
    exit (1);
  }
}
