/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A simulated NVIDIA driver, built as libcuda.so.1, on which the plugin's and GStreamer's own
 * memory code run without a GPU. It never stands in for a run on a real one.
 *
 * Kernels run as their CPU code. Device memory is unreadable outside queued work, fresh memory is
 * poisoned, and any misuse aborts. CUDA_SIM_MODE picks the schedule that exposes a missing wait:
 *   lazy   (default) work runs only when a wait demands it, so a reader can come too early
 *   eager  work runs at once, so a writer can come too early
 * CUDA_SIM_ARCH gives it the limits of sm_75, 86, 89 or 90 (the default).
 * CUDA_SIM_DEVICES sets how many devices there are (default 1). */
#pragma once

#include <stddef.h>

typedef struct {
  int uploads, downloads; /* calls that copy */
  int queued_kernels;     /* that have not run yet */
  int allocations;        /* ever made, on the device or pinned */
  int memories;           /* those of them that are alive */
  size_t pinned_bytes;    /* of private memory, which is others', now */
  size_t device_bytes;    /* in use */
  int host_waits;         /* that found work still queued */
  int hand_overs;         /* waits between two streams that are ordered with the default one */
  int default_waits;      /* of work for the default stream */
  int context_pushes;     /* by the thread that asks */
  int contexts;           /* alive */
  int objects;            /* alive: memory, streams, events and modules */
  int calls;              /* that can fail */
} SimCounts;

typedef struct {
  int nth_call;        /* counted from now; 0 for none */
  size_t device_bytes; /* allocations fail beyond this much in all; 0 for no limit */
  int no_pinning;
  int capturing; /* another thread captures a graph, in the global mode */
} SimFaults;

/* Tests find these with dlsym(). */
SimCounts sim_counts (void);
void sim_set_faults (SimFaults faults);
