/* SPDX-License-Identifier: LGPL-2.1-or-later */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for pkey_alloc() */
#include "tests/sim/queue.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct {
  void (*run) (void *data); /* NULL for a wait */
  void *data;
  SimMark awaited;
} Work;

typedef struct {
  guint8 *address;
  size_t size;
  gboolean on_device, is_registered, is_private, outdated;
} Allocation;

#define ARENA_BYTES ((size_t) 16 << 30)
#define ARENA_FLAGS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)
enum {
  PAGE = 4096
};

static size_t
room_for (size_t size)
{
  return (size / PAGE + 1) * PAGE;
}

static GSList *allocations;
static guint8 *arena;
static size_t arena_used;
static int arena_key = -1; /* a protection key, if the processor has them */

CUstream
sim_stream_new (CUcontext context, gboolean after_default)
{
  CUstream stream = g_new0 (struct CUstream_st, 1);

  stream->context = context;
  stream->after_default = after_default;
  g_ptr_array_add (context->streams, stream);
  return stream;
}

SimMark
sim_mark (CUstream stream)
{
  return (SimMark){ stream, stream->queued };
}

gboolean
sim_reach (SimMark mark) /* NOLINT(misc-no-recursion): as deep as the chain of waits */
{
  const gboolean pending = mark.stream && mark.stream->finished < mark.position;

  while (mark.stream && mark.stream->finished < mark.position) {
    Work *work = g_queue_pop_head (&mark.stream->work);

    sim_reach (work->awaited);
    if (work->run) {
      sim_memory_open (TRUE);
      work->run (work->data);
      sim_memory_open (FALSE);
    }
    mark.stream->finished++;
    g_free (work->data);
    g_free (work);
  }
  return pending;
}

static void
push (CUstream stream, Work work)
{
  g_queue_push_tail (&stream->work, g_memdup2 (&work, sizeof work));
  stream->queued++;
  if (g_strcmp0 (g_getenv ("CUDA_SIM_MODE"), "eager") == 0)
    sim_reach (sim_mark (stream));
}

void
sim_queue_wait (CUstream stream, SimMark mark)
{
  push (stream, (Work){ .awaited = mark });
}

void
sim_queue (CUstream stream, void (*run) (void *data), void *data)
{
  const GPtrArray *streams = stream->context->streams;

  /* The default stream and those that are not non-blocking wait for each other. */
  for (guint i = 0; i < streams->len; i++) {
    CUstream other = streams->pdata[i];
    if (other != stream && other->finished < other->queued &&
        (stream == streams->pdata[0] ? other->after_default : i == 0 && stream->after_default)) {
      counts.default_waits += i == 0;
      sim_queue_wait (stream, sim_mark (other));
    }
  }
  push (stream, (Work){ .run = run, .data = data });
}

/* Addresses are not reused, so that one call opens or closes all device memory. */
static guint8 *
take_device_memory (size_t size)
{
  if (!arena) {
    arena = mmap (NULL, ARENA_BYTES, PROT_NONE, ARENA_FLAGS, -1, 0);
    arena_key = pkey_alloc (0, PKEY_DISABLE_ACCESS);
    if (arena_key >= 0)
      pkey_mprotect (arena, ARENA_BYTES, PROT_READ | PROT_WRITE, arena_key);
  }
  SIM_REQUIRE (arena != MAP_FAILED && arena_used + size < ARENA_BYTES, "out of addresses");

  guint8 *address = arena + arena_used;
  const size_t room = room_for (size);

  /* So that ASan sees a kernel overrun its memory, as it would on the heap. */
  ASAN_POISON_MEMORY_REGION (address + size, room - size);
  arena_used += room;
  return address;
}

void *
sim_memory_new (size_t size, gboolean on_device)
{
  const Allocation allocation = { on_device ? take_device_memory (size)
                                            : aligned_alloc (PAGE, (size + PAGE - 1) / PAGE * PAGE),
    size, on_device };

  sim_memory_open (TRUE);
  memset (allocation.address, 0xcd, size);
  sim_memory_open (FALSE);
  allocations = g_slist_prepend (allocations, g_memdup2 (&allocation, sizeof allocation));
  counts.memories++;
  return allocation.address;
}

static Allocation *
find (const void *address, size_t size, gboolean on_device)
{
  for (const GSList *link = allocations; link; link = link->next) {
    Allocation *allocation = link->data;
    if (allocation->on_device == on_device && (const guint8 *) address >= allocation->address &&
        (const guint8 *) address + size <= allocation->address + allocation->size)
      return allocation;
  }
  return NULL;
}

gboolean
sim_memory_holds (const void *address, size_t size, gboolean on_device)
{
  const Allocation *allocation = find (address, size, on_device);

  SIM_REQUIRE (!allocation || !allocation->outdated, "pinned before a fork");
  return allocation != NULL;
}

/* Only a shared mapping can be duplicated. */
static gboolean
is_shared_mapping (void *address)
{
  void *duplicate = mremap (address, 0, 1, MREMAP_MAYMOVE);

  return duplicate != MAP_FAILED && munmap (duplicate, 1) == 0;
}

/* Shared memory is as the driver's own: it counts as an allocation, and a fork leaves it alone. */
static void
count_pin (const Allocation *pin, int change)
{
  if (pin->is_private) {
    counts.pinned_bytes += change * pin->size;
  } else {
    counts.allocations += change > 0;
    counts.memories += change;
  }
}

gboolean
sim_memory_pin (void *address, size_t size)
{
  const Allocation pin = { address, size, .is_registered = TRUE,
    .is_private = !is_shared_mapping (address) };

  if (find (address, 1, FALSE) || find (pin.address + size - 1, 1, FALSE))
    return FALSE;
  allocations = g_slist_prepend (allocations, g_memdup2 (&pin, sizeof pin));
  count_pin (&pin, 1);
  return TRUE;
}

void
sim_memory_unpin (void *address)
{
  Allocation *pin = find (address, 1, FALSE);

  SIM_REQUIRE (pin && pin->is_registered && pin->address == address, "not pinned");
  count_pin (pin, -1);
  allocations = g_slist_remove (allocations, pin);
  g_free (pin);
}

void
sim_memory_outdate_pins (void)
{
  for (const GSList *link = allocations; link; link = link->next)
    ((Allocation *) link->data)->outdated = ((Allocation *) link->data)->is_private;
}

/* mprotect() also visits empty page tables, which only a new mapping frees. So that one reaches to
 * the memories on both sides. */
static void
return_device_memory (const Allocation *freed)
{
  guint8 *start = arena, *end = arena + arena_used;

  if (arena_key >= 0) {
    madvise (freed->address, freed->size, MADV_DONTNEED);
    return;
  }
  for (const GSList *link = allocations; link; link = link->next) {
    const Allocation *other = link->data;

    if (other->on_device && other->address < freed->address)
      start = MAX (start, other->address + room_for (other->size));
    else if (other->on_device && other->address > freed->address)
      end = MIN (end, other->address);
  }
  SIM_REQUIRE (mmap (start, end - start, PROT_NONE, ARENA_FLAGS | MAP_FIXED, -1, 0) == start,
      "could not free device memory");
}

void
sim_memory_free (void *address, gboolean on_device)
{
  Allocation *allocation = find (address, 1, on_device);

  SIM_REQUIRE (allocation && allocation->address == address, "not allocated");
  if (on_device)
    return_device_memory (allocation);
  else
    free (address);
  allocations = g_slist_remove (allocations, allocation);
  g_free (allocation);
  counts.memories--;
}

size_t
sim_memory_on_device (void)
{
  size_t total = 0;

  for (const GSList *link = allocations; link; link = link->next)
    total += ((Allocation *) link->data)->on_device ? ((Allocation *) link->data)->size : 0;
  return total;
}

/* mprotect() visits every page, which can take longer than the kernels. */
void
sim_memory_open (gboolean open)
{
  if (arena_key >= 0)
    pkey_set (arena_key, open ? 0 : PKEY_DISABLE_ACCESS);
  else if (arena)
    mprotect (arena, arena_used, open ? PROT_READ | PROT_WRITE : PROT_NONE);
}
