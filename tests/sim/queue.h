/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The simulated driver's streams, and what its files share. All is under one lock. */
#pragma once

#include <cuda.h>
#include <glib.h>

#include "tests/sim/sim.h"

#define SIM_REQUIRE(condition, complaint) \
  do { \
    if (!(condition)) \
      g_error ("simulated driver: %s: %s", __func__, complaint); \
  } while (0)

struct CUstream_st {
  CUcontext context;
  GQueue work;
  guint64 queued, finished;
  gboolean destroyed, after_default;
};

struct CUctx_st {
  int device, objects;
  GPtrArray *streams; /* the first is the default one; kept until the context goes */
};

/* A place in a stream's work. */
typedef struct {
  CUstream stream;
  guint64 position;
} SimMark;

extern SimCounts counts;

CUstream sim_stream_new (CUcontext context, gboolean after_default);

/* Takes `data`, and frees it after `run`. */
void sim_queue (CUstream stream, void (*run) (void *data), void *data);
void sim_queue_wait (CUstream stream, SimMark mark);
SimMark sim_mark (CUstream stream);

/* Runs all that a mark depends on, and nothing else. Returns whether there was any. */
gboolean sim_reach (SimMark mark);

void *sim_memory_new (size_t size, gboolean on_device);
void sim_memory_free (void *address, gboolean on_device);
/* Memory of the application's. The first fails if some of it is pinned already. */
gboolean sim_memory_pin (void *address, size_t size);
void sim_memory_unpin (void *address);
/* Called after a fork. It is a fault to use private memory that was pinned before. */
void sim_memory_outdate_pins (void);
size_t sim_memory_on_device (void);
gboolean sim_memory_holds (const void *address, size_t size, gboolean on_device);
/* Device memory can be touched only while it is open. */
void sim_memory_open (gboolean open);

/* NULL for an unknown name. */
CUfunction sim_kernel_find (const char *name);
void sim_kernel_queue (CUfunction kernel, CUstream stream, const void *job);
