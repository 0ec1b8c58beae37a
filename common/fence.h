/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A mark behind queued GPU work, which other streams or the host can wait for. */
#pragma once

#include "common/gpu.h"

/* Starts zeroed, with nothing to wait for. Not thread-safe: its owner locks. */
typedef struct {
  CufGpu *gpu;
  void *event;
  void *stream; /* the last to signal, if it is ours */
  bool pending;
} CufFence;

/* Moves the fence behind all that `stream` has queued. It still covers what it covered before. */
bool cuf_fence_signal (CufFence *fence, const CufStream *stream, CufError *error);

/* Holds the later work of `stream` back until the fence has passed. */
bool cuf_fence_order (const CufFence *fence, const CufStream *stream, CufError *error);

/* Returns once the fence has passed. */
bool cuf_fence_wait (CufFence *fence, CufError *error);

/* Holds the later work of `to` back until `from` has done what it has queued. */
bool cuf_stream_follow (const CufStream *to, const CufStream *from, CufError *error);

/* Waits, then frees. */
void cuf_fence_clear (CufFence *fence);
