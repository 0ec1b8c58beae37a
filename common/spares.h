/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps the books of one kind of a GPU's memory, so that what one user lets go of can serve the
 * next. The driver holds up every other thread while it allocates or frees. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct CufAllocation CufAllocation;

typedef struct {
  pthread_mutex_t lock;
  CufAllocation *used, *idle; /* the newest first */
  size_t idle_bytes;
} CufSpares;

void cuf_spares_init (CufSpares *spares);
/* Nothing may be in use or idle. */
void cuf_spares_clear (CufSpares *spares);

/* Enters memory that is new and in use. False if the host has no room for the entry. */
bool cuf_spares_enter (CufSpares *spares, uint8_t *memory, size_t size);
/* Marks memory that was entered as idle. */
void cuf_spares_give (CufSpares *spares, const uint8_t *memory);
/* Idle memory of exactly this size, or NULL. It is in use again. */
uint8_t *cuf_spares_take (CufSpares *spares, size_t size);
/* If more than `limit` bytes are idle, strikes out one memory, for the caller to free. That is one
 * which alone is over the limit, or else the one that has been idle longest. */
uint8_t *cuf_spares_evict (CufSpares *spares, size_t limit, size_t *size);
