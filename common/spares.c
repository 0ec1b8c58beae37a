/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/spares.h"

#include <stdlib.h>

struct CufAllocation {
  CufAllocation *next;
  uint8_t *memory;
  size_t size;
};

static void
push (CufAllocation **list, CufAllocation *allocation)
{
  allocation->next = *list;
  *list = allocation;
}

static CufAllocation *
pop (CufAllocation **link)
{
  CufAllocation *allocation = *link;

  *link = allocation->next;
  return allocation;
}

void
cuf_spares_init (CufSpares *spares)
{
  *spares = (CufSpares){ 0 };
  pthread_mutex_init (&spares->lock, NULL);
}

void
cuf_spares_clear (CufSpares *spares)
{
  pthread_mutex_destroy (&spares->lock);
}

bool
cuf_spares_enter (CufSpares *spares, uint8_t *memory, size_t size)
{
  CufAllocation *allocation = malloc (sizeof *allocation);

  if (!allocation)
    return false;
  allocation->memory = memory;
  allocation->size = size;
  pthread_mutex_lock (&spares->lock);
  push (&spares->used, allocation);
  pthread_mutex_unlock (&spares->lock);
  return true;
}

void
cuf_spares_give (CufSpares *spares, const uint8_t *memory)
{
  CufAllocation **link = &spares->used;

  pthread_mutex_lock (&spares->lock);
  while ((*link)->memory != memory)
    link = &(*link)->next;
  spares->idle_bytes += (*link)->size;
  push (&spares->idle, pop (link));
  pthread_mutex_unlock (&spares->lock);
}

uint8_t *
cuf_spares_take (CufSpares *spares, size_t size)
{
  CufAllocation **link = &spares->idle;
  uint8_t *memory = NULL;

  pthread_mutex_lock (&spares->lock);
  while (*link && (*link)->size != size)
    link = &(*link)->next;
  if (*link) {
    memory = (*link)->memory;
    spares->idle_bytes -= size;
    push (&spares->used, pop (link));
  }
  pthread_mutex_unlock (&spares->lock);
  return memory;
}

uint8_t *
cuf_spares_evict (CufSpares *spares, size_t limit, size_t *size)
{
  CufAllocation **link = &spares->idle;
  uint8_t *memory = NULL;

  pthread_mutex_lock (&spares->lock);
  if (spares->idle_bytes > limit) {
    while ((*link)->next && (*link)->size <= limit)
      link = &(*link)->next;
    memory = (*link)->memory;
    *size = (*link)->size;
    spares->idle_bytes -= *size;
    free (pop (link));
  }
  pthread_mutex_unlock (&spares->lock);
  return memory;
}
