/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first GPU, for programs that use the kernel library without GStreamer. */
#pragma once

#include "common/gpu.h"

/* Opens a stream in the primary context, which the CUDA runtime and NPP share. */
bool device_open (CufStream *stream, CufError *error);
void device_close (CufStream *stream);

/* A driver call that the product has no use for. */
void *device_symbol (const char *name);

/* Ends the program if a call of the kernel library failed. */
void require (bool succeeded, const CufError *error);
