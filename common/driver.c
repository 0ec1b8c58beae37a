/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

CufDriver cuf_driver;

static pthread_once_t load_once = PTHREAD_ONCE_INIT;
static CufError load_error;
static int device_count;

static bool
find_symbol (void *library, const char *name, void *field)
{
  void *symbol = dlsym (library, name);

  if (!symbol)
    return cuf_fail (
        &load_error, CUF_ERROR_NO_GPU, "the NVIDIA driver is too old: it lacks %s", name);
  memcpy (field, &symbol, sizeof symbol);
  return true;
}

static bool
load_library (void)
{
  void *library = dlopen ("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);

  if (!library)
    return cuf_fail (&load_error, CUF_ERROR_NO_GPU, "no NVIDIA driver (%s)", dlerror ());
#define FIND(name, suffix, parameters) &&find_symbol (library, #name #suffix, &cuf_driver.name)
  return true CUF_DRIVER_CALLS (FIND);
}

static void
load (void)
{
  CufError cause = { 0 };

  if (!load_library ())
    return;
  if (!CUF_DRIVER_CALL (&cause, cuInit, 0) ||
      !CUF_DRIVER_CALL (&cause, cuDeviceGetCount, &device_count))
    cuf_error_set (&load_error, CUF_ERROR_NO_GPU, "no CUDA device (%s)", cause.message);
  else if (device_count == 0)
    cuf_error_set (&load_error, CUF_ERROR_NO_GPU, "no CUDA device (the driver lists none)");
}

bool
cuf_driver_load (int *n_devices, CufError *error)
{
  pthread_once (&load_once, load);
  *n_devices = device_count;
  return load_error.kind == CUF_ERROR_NONE ||
      cuf_reword (error, load_error, "%s", load_error.message);
}

void
cuf_driver_fail (int result, const char *call, CufPlace place, CufError *error)
{
  const char *name = NULL, *text = NULL;

  cuf_driver.cuGetErrorName (result, &name);
  cuf_driver.cuGetErrorString (result, &text);
  cuf_error_set_at (error, place,
      result == CUF_CU_OUT_OF_MEMORY ? CUF_ERROR_NO_MEMORY : CUF_ERROR_CUDA,
      "%s failed with %s: %s", call, name ? name : "an unknown error",
      text ? text : "no reason given");
}

static _Thread_local struct {
  int depth, earlier_mode;
  bool for_good;
} exemption;

void
cuf_driver_ignore_captures (void)
{
  if (exemption.depth++ > 0)
    return;
  exemption.earlier_mode = CUF_CU_CAPTURE_RELAXED;
  cuf_driver.cuThreadExchangeStreamCaptureMode (&exemption.earlier_mode);
}

void
cuf_driver_heed_captures (void)
{
  if (--exemption.depth == 0)
    cuf_driver.cuThreadExchangeStreamCaptureMode (&exemption.earlier_mode);
}

void
cuf_driver_ignore_captures_for_good (void)
{
  if (exemption.for_good)
    return;
  exemption.for_good = true;
  if (cuf_driver_load (&(int){ 0 }, NULL))
    cuf_driver_ignore_captures ();
}
