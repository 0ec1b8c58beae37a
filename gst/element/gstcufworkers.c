/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/element/gstcufworkers.h"

typedef struct {
  CufWorkers workers;
  GThreadPool *helpers; /* NULL if they could not be started */
  GMutex lock;
  GCond finished;

  /* Of the current work. */
  CufTask task;
  gpointer data;
  gint unfinished; /* under the lock */
} Workers;

/* A pool takes no NULL, which suits: slice 0 is the caller's. */
static void
help (gpointer slice, gpointer data)
{
  Workers *self = data;

  g_mutex_lock (&self->lock);
  const CufTask task = self->task;
  gpointer work = self->data;
  g_mutex_unlock (&self->lock);

  task (work, GPOINTER_TO_INT (slice));

  GST_CUF_LOCK_SCOPE (&self->lock);
  if (--self->unfinished == 0)
    g_cond_signal (&self->finished);
}

static void
share (CufWorkers *workers, CufTask task, void *data)
{
  Workers *self = (Workers *) workers;

  g_mutex_lock (&self->lock);
  self->task = task;
  self->data = data;
  self->unfinished = workers->size - 1;
  g_mutex_unlock (&self->lock);

  for (gint slice = 1; slice < workers->size; slice++) {
    if (self->helpers)
      g_thread_pool_push (self->helpers, GINT_TO_POINTER (slice), NULL);
    else
      help (GINT_TO_POINTER (slice), self);
  }
  task (data, 0);

  GST_CUF_LOCK_SCOPE (&self->lock);
  while (self->unfinished > 0)
    g_cond_wait (&self->finished, &self->lock);
}

static void
stop_helpers (Workers *self)
{
  if (self->helpers)
    g_thread_pool_free (g_steal_pointer (&self->helpers), FALSE, TRUE);
}

static Workers *
workers_new (gint size)
{
  Workers *self = g_new0 (Workers, 1);
  g_autoptr (GError) error = NULL;

  self->workers = (CufWorkers){ size, share };
  g_mutex_init (&self->lock);
  g_cond_init (&self->finished);
  self->helpers = g_thread_pool_new (help, self, size - 1, TRUE, &error);
  if (error) {
    GST_WARNING ("working on one thread: %s", error->message);
    stop_helpers (self);
  }
  return self;
}

static void
workers_free (Workers *self)
{
  stop_helpers (self);
  g_cond_clear (&self->finished);
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
gst_cuf_workers_resize (CufWorkers **workers, guint n_threads)
{
  const gint size =
      (gint) (n_threads ? n_threads : MIN (g_get_num_processors (), GST_CUF_MAX_THREADS));

  if (size == (*workers ? (*workers)->size : 1))
    return;
  if (*workers)
    workers_free ((Workers *) *workers);
  *workers = size > 1 ? &workers_new (size)->workers : NULL;
}
