/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/split/gstcufsharedlatency.h"

/* Far longer than a round. It bounds the age of an answer for a pad that asks out of turn. */
#define LIFETIME (20 * G_TIME_SPAN_MILLISECOND)

void
gst_cuf_shared_latency_init (GstCufSharedLatency *self)
{
  *self = (GstCufSharedLatency){ .askers = g_hash_table_new (NULL, NULL) };
  g_mutex_init (&self->lock);
}

void
gst_cuf_shared_latency_clear (GstCufSharedLatency *self)
{
  g_hash_table_unref (self->askers);
  g_mutex_clear (&self->lock);
}

gboolean
gst_cuf_shared_latency_query (GstCufSharedLatency *self, GstPad *sinkpad, GstPad *asker,
    gboolean *is_live, GstClockTime *least)
{
  g_mutex_lock (&self->lock);
  const gboolean is_shared =
      g_get_monotonic_time () < self->expiry && g_hash_table_add (self->askers, asker);
  gboolean is_known = self->is_known;
  *is_live = self->is_live;
  *least = self->least;
  g_mutex_unlock (&self->lock);
  if (is_shared)
    return is_known;

  g_autoptr (GstQuery) query = gst_query_new_latency ();
  is_known = gst_pad_peer_query (sinkpad, query);
  gst_query_parse_latency (query, is_live, least, NULL);

  GST_CUF_LOCK_SCOPE (&self->lock);
  g_hash_table_remove_all (self->askers);
  g_hash_table_add (self->askers, asker);
  self->expiry = g_get_monotonic_time () + LIFETIME;
  self->is_known = is_known;
  self->is_live = *is_live;
  self->least = *least;
  return is_known;
}
