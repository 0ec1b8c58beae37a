/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/split/gstcufbranchqueue.h"

#include "gst/element/gstcufreport.h"

/* Refused caps are an error before the first frame, and later concern this branch alone. */
static GstFlowReturn
take_flow (GstCufBranchQueue *self, GstFlowReturn flow)
{
  CufError fault = { 0 };

  self->has_flowed |= flow == GST_FLOW_OK;
  if (flow == GST_FLOW_NOT_NEGOTIATED && !self->has_flowed) {
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (self->pad);
    g_autofree gchar *text = caps ? gst_caps_to_string (caps) : g_strdup ("its caps");

    cuf_error_set (&fault, CUF_ERROR_BAD_FRAME, "downstream of %s does not take %s",
        GST_PAD_NAME (self->pad), text);
    gst_cuf_post (self->pad, GST_MESSAGE_ERROR, &fault);
    return GST_FLOW_ERROR;
  }
  if (flow == GST_FLOW_NOT_NEGOTIATED) {
    cuf_error_set (&fault, CUF_ERROR_BAD_FRAME,
        "dropping a frame on %s: downstream does not take its new caps", GST_PAD_NAME (self->pad));
    flow = GST_FLOW_OK;
  }
  gst_cuf_warn_once (self->pad, &self->quiet, &fault);
  return flow;
}

/* With the lock held, as are the next two. */
static GstCufBranchItem *
take (GstCufBranchQueue *self, GList *link)
{
  GstCufBranchItem *item = link->data;

  g_queue_delete_link (&self->items, link);
  self->n_frames -= item->frame != NULL;
  return item;
}

/* With the gaps before it. Events stay. */
static void
drop_oldest_frame (GstCufBranchQueue *self)
{
  const guint n_frames = self->n_frames;

  for (GList *link = self->items.head, *next; link && self->n_frames == n_frames; link = next) {
    next = link->next;
    if (!((GstCufBranchItem *) link->data)->event)
      gst_cuf_branch_item_free (take (self, link));
  }
}

/* False if that cost a frame. */
static gboolean
make_room (GstCufBranchQueue *self, gboolean is_live)
{
  while (!is_live && self->n_frames >= self->file_room)
    g_cond_wait (&self->changed, &self->lock);
  if (!is_live || self->n_frames < GST_CUF_BRANCH_LIVE_FRAMES)
    return TRUE;
  drop_oldest_frame (self);
  return FALSE;
}

/* The borrowed thread, which was given a reference to the pad. */
static void
push_items (gpointer data, gpointer unused)
{
  GstCufBranchQueue *self = data;

  g_mutex_lock (&self->lock);
  g_autoptr (GstPad) pad = self->pad;
  while (self->items.head) {
    GstCufBranchItem *item = take (self, self->items.head);
    const gboolean is_frame = item->frame != NULL;
    GstFlowReturn flow = self->flow;

    g_cond_broadcast (&self->changed);
    g_mutex_unlock (&self->lock);
    if (!is_frame)
      gst_cuf_branch_item_push (item, pad);
    else if (flow >= GST_FLOW_EOS)
      flow = take_flow (self, gst_cuf_branch_item_push (item, pad));
    gst_cuf_branch_item_free (item);
    g_mutex_lock (&self->lock);
    self->flow = flow;
  }
  self->has_thread = FALSE;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
}

static gpointer
new_threads (gpointer unused)
{
  return g_thread_pool_new (push_items, NULL, -1, FALSE, NULL);
}

gboolean
gst_cuf_branch_queue_post (GstCufBranchQueue *self, GstCufBranchItem item, gboolean is_live)
{
  static GOnce threads = G_ONCE_INIT;
  GstCufBranchItem *added = g_memdup2 (&item, sizeof item);
  GST_CUF_LOCK_SCOPE (&self->lock);
  const gboolean kept_all = !added->frame || make_room (self, is_live);
  GList *last = self->items.tail;

  if (self->is_flushing) {
    gst_cuf_branch_item_free (added);
    return TRUE;
  }
  if (last && gst_cuf_branch_item_is_gap (last->data) && gst_cuf_branch_item_is_gap (added))
    gst_cuf_branch_item_free (take (self, last));
  g_queue_push_tail (&self->items, added);
  self->n_frames += added->frame != NULL;
  if (!self->has_thread) {
    self->has_thread = TRUE;
    gst_object_ref (self->pad);
    g_thread_pool_push (g_once (&threads, new_threads, NULL), self, NULL);
  }
  return kept_all;
}

gboolean
gst_cuf_branch_queue_await_room (GstCufBranchQueue *self, gint64 timeout)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  if (self->n_frames >= self->file_room && timeout > 0)
    g_cond_wait_until (&self->changed, &self->lock, g_get_monotonic_time () + timeout);
  return self->n_frames < self->file_room;
}

gboolean
gst_cuf_branch_queue_grow (GstCufBranchQueue *self)
{
  GST_CUF_LOCK_SCOPE (&self->lock);
  const gboolean can = self->file_room < GST_CUF_BRANCH_MOST_FILE_FRAMES;

  self->file_room += can;
  return can;
}

gboolean
gst_cuf_branch_queue_is_idle (GstCufBranchQueue *self)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  return !self->has_thread && self->flow == GST_FLOW_OK;
}

GstFlowReturn
gst_cuf_branch_queue_last_flow (GstCufBranchQueue *self)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  return self->flow;
}

void
gst_cuf_branch_queue_close (GstCufBranchQueue *self)
{
  GST_CUF_LOCK_SCOPE (&self->lock);

  self->is_flushing = TRUE;
  g_queue_clear_full (&self->items, (GDestroyNotify) gst_cuf_branch_item_free);
  self->n_frames = 0;
  g_cond_broadcast (&self->changed);
}

void
gst_cuf_branch_queue_reopen (GstCufBranchQueue *self)
{
  const gboolean is_active = gst_pad_is_active (self->pad);
  GST_CUF_LOCK_SCOPE (&self->lock);

  while (self->has_thread)
    g_cond_wait (&self->changed, &self->lock);
  self->is_flushing = FALSE;
  self->flow = GST_FLOW_OK;
  self->has_flowed &= is_active;
  self->file_room = GST_CUF_BRANCH_FILE_FRAMES;
  self->quiet = 0;
}

void
gst_cuf_branch_queue_init (GstCufBranchQueue *self, GstPad *pad)
{
  *self = (GstCufBranchQueue){ pad, .file_room = GST_CUF_BRANCH_FILE_FRAMES };
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
}

/* Items mean a thread, which holds the pad, so none are left by now. */
void
gst_cuf_branch_queue_clear (GstCufBranchQueue *self)
{
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
}
