/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One core copies a 4K frame several times more slowly than the bus carries it, so the caller
 * shares a large frame's slices with a few helper threads. It never waits for one to start: on a
 * busy machine it copies every slice itself. */
#include "gst/memory/gstcufstaging.h"

#include "common/copy.h"
#include "gst/gstcuf.h"

enum {
  SLICE_BYTES = 256 << 10,
  BYTES_PER_HELPER = 4 << 20, /* so 8-bit YUV at 1080p takes none */
  MAX_HELPERS = 3             /* in the process */
};

/* A helper that comes late may outlast the call, and then finds no slice. */
typedef struct {
  gint references;
  CufImage src, dst;
  GMutex lock;
  GCond finished;
  gint slices, taken, copied;
} Copy;

static void
copy_unref (Copy *copy)
{
  if (!g_atomic_int_dec_and_test (&copy->references))
    return;
  g_cond_clear (&copy->finished);
  g_mutex_clear (&copy->lock);
  g_free (copy);
}

/* With the lock held. */
static void
take_slices (Copy *copy)
{
  while (copy->taken < copy->slices) {
    const gint slice = copy->taken++;

    g_mutex_unlock (&copy->lock);
    cuf_copy_slice (&copy->src, &copy->dst, slice, copy->slices);
    g_mutex_lock (&copy->lock);
    if (++copy->copied == copy->slices)
      g_cond_signal (&copy->finished);
  }
}

static void
help (gpointer data, gpointer unused)
{
  Copy *copy = data;

  g_mutex_lock (&copy->lock);
  take_slices (copy);
  g_mutex_unlock (&copy->lock);
  copy_unref (copy);
}

/* Its threads start when they are needed, and end when they are idle. NULL on a single core. */
static gpointer
new_helpers (gpointer unused)
{
  const gint threads = MIN ((gint) g_get_num_processors () - 1, MAX_HELPERS);

  return threads > 0 ? g_thread_pool_new (help, NULL, threads, FALSE, NULL) : NULL;
}

static void
ask_for_help (Copy *copy, gsize wanted)
{
  static GOnce once = G_ONCE_INIT;
  GThreadPool *helpers = g_once (&once, new_helpers, NULL);

  for (gsize i = 0; helpers && i < wanted && g_thread_pool_unprocessed (helpers) < MAX_HELPERS;
       i++) {
    g_atomic_int_inc (&copy->references);
    /* The request is queued even if no thread can be started. */
    g_thread_pool_push (helpers, copy, NULL);
  }
}

void
gst_cuf_stage_image (const CufImage *src, const CufImage *dst)
{
  const gsize bytes = cuf_picture_bytes (&src->picture);

  if (bytes < BYTES_PER_HELPER) {
    cuf_copy_slice (src, dst, 0, 1);
    return;
  }

  Copy *copy = g_new (Copy, 1);
  *copy =
      (Copy){ .references = 1, .src = *src, .dst = *dst, .slices = (gint) (bytes / SLICE_BYTES) };
  g_mutex_init (&copy->lock);
  g_cond_init (&copy->finished);

  g_mutex_lock (&copy->lock);
  ask_for_help (copy, MIN (bytes / BYTES_PER_HELPER, MAX_HELPERS));
  take_slices (copy);
  while (copy->copied < copy->slices)
    g_cond_wait (&copy->finished, &copy->lock);
  g_mutex_unlock (&copy->lock);
  copy_unref (copy);
}
