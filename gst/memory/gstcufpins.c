/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufpins.h"

#include <pthread.h>
#include <unistd.h>

#include "gst/memory/gstcufbudget.h"

enum {
  /* A smaller frame is copied in less time than the wait for its upload takes. */
  MIN_FRAME_BYTES = 256 << 10,
  /* A memory that holds more frames than this is a whole file rather than a ring. */
  MAX_FRAMES_IN_MEMORY = 32,
  SHARE_OF_RAM = 8 /* the default budget is an eighth */
};

/* Hangs on a memory that has no parent, and goes just before it. */
struct GstCufPin {
  GMutex lock;
  GSList *viewers;
  gboolean refused;
  gint holders;

  /* These change only under `ledger_lock`. All are zero while it is not pinned. */
  CufGpu *gpu;
  guint8 *start;
  gsize size;
  gint forks;
  GList link;
};

/* No frame that is pinned already needs this lock, under which the driver takes its time. */
static GMutex ledger_lock;
static GQueue pinned = G_QUEUE_INIT;
static gsize pinned_bytes, budget;

/* A fork lets the kernel move the parent to a copy of a page, while the GPU still reads the
 * original. So it outdates every pin. The count is odd while one is under way. */
static gint forks;
static gboolean is_child; /* which must not touch the parent's driver or its locks */

static void
count_fork (void)
{
  g_atomic_int_inc (&forks);
}

static void
become_child (void)
{
  is_child = TRUE;
}

void
gst_cuf_pins_set_up (void)
{
  GST_CUF_LOCK_SCOPE (&ledger_lock);
  static gboolean watches_forks;

  budget = gst_cuf_budget (
      "CUDAFILTERS_PIN_MIB", (gsize) sysconf (_SC_PHYS_PAGES) / SHARE_OF_RAM * getpagesize ());
  if (!watches_forks)
    pthread_atfork (count_fork, count_fork, become_child);
  watches_forks = TRUE;
}

/* With the ledger locked. */
static void
unpin (GstCufPin *pin)
{
  if (!pin->gpu)
    return;
  cuf_gpu_unpin (pin->gpu, pin->start);
  g_queue_unlink (&pinned, &pin->link);
  pinned_bytes -= pin->size;
  g_atomic_pointer_set (&pin->gpu, NULL);
}

/* The range is exact. The driver refuses others' copies that lie partly in a pinned one. */
static void
repin (GstCufPin *pin, CufGpu *gpu, guint8 *start, gsize size, gint forks_now)
{
  GST_CUF_LOCK_SCOPE (&ledger_lock);
  CufError error = { 0 };

  unpin (pin);
  if (pinned_bytes + size > budget) {
    GST_CAT_DEBUG (gst_cuf_transfer_debug,
        "not pinning %zu bytes: %zu of CUDAFILTERS_PIN_MIB's "
        "%zu are taken",
        size, pinned_bytes, budget);
    return;
  }
  pin->refused = !cuf_gpu_pin (gpu, start, size, &error);
  if (pin->refused) {
    GST_CAT_INFO (gst_cuf_transfer_debug, "not pinning %zu bytes: %s", size, error.message);
    return;
  }
  pin->start = start;
  pin->size = size;
  pin->forks = forks_now;
  g_queue_push_tail_link (&pinned, &pin->link);
  pinned_bytes += size;
  g_atomic_pointer_set (&pin->gpu, gpu);
}

static void
pin_free (gpointer data)
{
  GstCufPin *pin = data;

  if (is_child)
    return;
  if (g_atomic_pointer_get (&pin->gpu)) {
    GST_CUF_LOCK_SCOPE (&ledger_lock);
    unpin (pin);
  }
  g_slist_free (pin->viewers);
  g_mutex_clear (&pin->lock);
  g_free (pin);
}

static GstCufPin *
pin_of (GstMemory *root)
{
  static GMutex lock;
  GST_CUF_LOCK_SCOPE (&lock);
  const GQuark quark = g_quark_from_static_string ("GstCufPin");
  GstCufPin *pin = gst_mini_object_get_qdata (GST_MINI_OBJECT (root), quark);

  if (!pin) {
    pin = g_new0 (GstCufPin, 1);
    pin->link.data = pin;
    g_mutex_init (&pin->lock);
    gst_mini_object_set_qdata (GST_MINI_OBJECT (root), quark, pin, pin_free);
  }
  return pin;
}

/* Only these kinds keep their pages for life. Others, such as a file descriptor's, may be mapped
 * afresh each time, even to the same address. */
static gboolean
stays_mapped (GstMemory *memory)
{
  return gst_memory_is_type (memory, GST_ALLOCATOR_SYSMEM) ||
      gst_memory_is_type (memory, "V4l2Memory");
}

static guint8 *
find_start (GstMemory *memory)
{
  GstMapInfo map;

  if (!gst_memory_map (memory, &map, GST_MAP_READ))
    return NULL;

  guint8 *start = map.data - memory->offset;
  gst_memory_unmap (memory, &map);
  return start;
}

static GstCufPin *
hold (GstMemory *memory, CufGpu *gpu, gconstpointer viewer)
{
  GstCufPin *pin = pin_of (memory->parent ? memory->parent : memory);
  GST_CUF_LOCK_SCOPE (&pin->lock);
  const CufGpu *owner = g_atomic_pointer_get (&pin->gpu);
  const gint forks_now = g_atomic_int_get (&forks);
  guint8 *start = find_start (memory);

  if (!start || pin->refused || forks_now % 2 == 1 || (owner && owner != gpu))
    return NULL;
  if (!owner && !g_slist_find (pin->viewers, viewer)) {
    pin->viewers = g_slist_prepend (pin->viewers, (gpointer) viewer);
    return NULL;
  }

  /* An allocator of the application's may call itself system memory, and move all the same. */
  pin->refused = owner && pin->start != start;
  if (!owner || pin->forks != forks_now) {
    if (g_atomic_int_get (&pin->holders) > 0)
      return NULL;
    repin (pin, gpu, start, memory->maxsize, forks_now);
  }
  if (pin->refused || !g_atomic_pointer_get (&pin->gpu))
    return NULL;
  g_atomic_int_inc (&pin->holders);
  return pin;
}

gboolean
gst_cuf_pins_hold (GstCufPins *held, GstBuffer *buffer, CufGpu *gpu, gconstpointer viewer)
{
  const guint memories = gst_buffer_n_memory (buffer);
  const gsize size = gst_buffer_get_size (buffer);

  held->count = 0;
  if (size < MIN_FRAME_BYTES || memories > G_N_ELEMENTS (held->pins))
    return FALSE;
  for (guint i = 0; i < memories; i++) {
    GstMemory *memory = gst_buffer_peek_memory (buffer, i);
    GstCufPin *pin = stays_mapped (memory) && memory->maxsize / MAX_FRAMES_IN_MEMORY <= size
        ? hold (memory, gpu, viewer)
        : NULL;

    if (pin)
      held->pins[held->count++] = pin;
  }
  if (held->count < memories)
    gst_cuf_pins_let_go (held);
  return held->count > 0;
}

void
gst_cuf_pins_let_go (GstCufPins *held)
{
  while (held->count > 0)
    g_atomic_int_add (&held->pins[--held->count]->holders, -1);
}

void
gst_cuf_pins_drop_all (CufGpu *gpu)
{
  GST_CUF_LOCK_SCOPE (&ledger_lock);

  for (GList *link = pinned.head, *next; link; link = next) {
    GstCufPin *pin = link->data;

    next = link->next;
    if (pin->gpu == gpu)
      unpin (pin);
  }
}
