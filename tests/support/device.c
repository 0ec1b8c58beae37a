/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/support/device.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

void *
device_symbol (const char *name)
{
  void *library = dlopen ("libcuda.so.1", RTLD_NOW);

  return library ? dlsym (library, name) : NULL;
}

bool
device_open (CufStream *stream, CufError *error)
{
  void *context = NULL;
  int n_devices;

  if (!CUF_HAVE_CUDA)
    return cuf_fail (error, CUF_ERROR_NO_GPU, "built without CUDA");
  if (!cuf_driver_load (&n_devices, error))
    return false;

  if (!CUF_DRIVER_CALL (error, cuDevicePrimaryCtxRetain, &context, 0))
    return false;
  CufGpu *gpu = cuf_gpu_new (context, error);
  return gpu && cuf_stream_open (stream, gpu, CUF_STREAM_URGENT, error);
}

void
device_close (CufStream *stream)
{
  CufGpu *gpu = stream->gpu;

  cuf_stream_close (stream);
  cuf_gpu_free (gpu);
  if (gpu)
    cuf_driver.cuDevicePrimaryCtxRelease (0);
}

void
require (bool succeeded, const CufError *error)
{
  if (!succeeded) {
    fprintf (stderr, "%s\n", error->message);
    exit (1);
  }
}
