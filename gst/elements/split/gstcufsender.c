/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/split/gstcufsender.h"

#include "gst/gstcuf.h"

static void
run_job (gpointer data, gpointer unused)
{
  GstCufSender *self = data;

  g_mutex_lock (&self->lock);
  gpointer job = self->job;
  g_mutex_unlock (&self->lock);

  self->run (job, self->data);

  GST_CUF_LOCK_SCOPE (&self->lock);
  self->job = NULL;
  g_cond_broadcast (&self->ended);
}

static gpointer
new_threads (gpointer unused)
{
  return g_thread_pool_new (run_job, NULL, -1, FALSE, NULL);
}

void
gst_cuf_sender_start (GstCufSender *self, gpointer job)
{
  static GOnce threads = G_ONCE_INIT;
  GST_CUF_LOCK_SCOPE (&self->lock);

  self->job = job;
  g_thread_pool_push (g_once (&threads, new_threads, NULL), self, NULL);
}

void
gst_cuf_sender_await (GstCufSender *self)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  while (self->job)
    g_cond_wait (&self->ended, &self->lock);
}

void
gst_cuf_sender_init (GstCufSender *self, GFunc run, gpointer data)
{
  *self = (GstCufSender){ .run = run, .data = data };
  g_mutex_init (&self->lock);
  g_cond_init (&self->ended);
}

void
gst_cuf_sender_clear (GstCufSender *self)
{
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->ended);
}
