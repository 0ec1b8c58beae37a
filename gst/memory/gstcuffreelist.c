/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcuffreelist.h"

enum {
  USUAL_ROOM = 8,
  MAX_ROOM = 64 /* the largest batch that is worth keeping */
};

/* Each claimed memory holds a reference. */
struct GstCufFreeList {
  GMutex lock;
  GQueue memories;
  guint room;        /* 0 while it is closed */
  guint turned_away; /* since it was last found empty */
};

static G_DEFINE_QUARK (GstCufFreeList, free_list);

GstCufFreeList *
gst_cuf_free_list_new (void)
{
  GstCufFreeList *free_list = g_atomic_rc_box_new0 (GstCufFreeList);

  g_mutex_init (&free_list->lock);
  return free_list;
}

static void
free_list_clear (gpointer free_list)
{
  g_mutex_clear (&((GstCufFreeList *) free_list)->lock);
}

static void
free_list_unref (gpointer free_list)
{
  g_atomic_rc_box_release_full (free_list, free_list_clear);
}

void
gst_cuf_free_list_free (GstCufFreeList *free_list)
{
  gst_cuf_free_list_close (free_list);
  free_list_unref (free_list);
}

/* Returns whether the memory is to be freed. */
static gboolean
come_back (GstMiniObject *memory)
{
  GstCufFreeList *free_list = gst_mini_object_get_qdata (memory, free_list_quark ());
  GST_CUF_LOCK_SCOPE (&free_list->lock);

  if (!gst_cuf_memory_is_reusable ((GstMemory *) memory))
    return TRUE;
  if (free_list->memories.length >= free_list->room) {
    free_list->turned_away++;
    return TRUE;
  }
  g_queue_push_tail (&free_list->memories, gst_mini_object_ref (memory));
  return FALSE;
}

void
gst_cuf_free_list_claim (GstCufFreeList *free_list, GstMemory *memory)
{
  GstMiniObject *object = GST_MINI_OBJECT_CAST (memory);

  if (object->dispose)
    return;
  gst_mini_object_set_qdata (
      object, free_list_quark (), g_atomic_rc_box_acquire (free_list), free_list_unref);
  object->dispose = come_back;
}

gboolean
gst_cuf_free_list_has_claimed (const GstMemory *memory)
{
  return memory->mini_object.dispose == come_back;
}

GstMemory *
gst_cuf_free_list_take (GstCufFreeList *free_list)
{
  GST_CUF_LOCK_SCOPE (&free_list->lock);

  if (free_list->memories.length > 0)
    return g_queue_pop_head (&free_list->memories);

  /* What was turned away is wanted after all, so there will be room for it the next time. */
  if (free_list->room == 0)
    free_list->room = USUAL_ROOM;
  else if (free_list->turned_away <= MAX_ROOM - free_list->room)
    free_list->room += free_list->turned_away;
  free_list->turned_away = 0;
  return NULL;
}

static void
limit_room (GstCufFreeList *free_list, guint room)
{
  GSList *surplus = NULL;

  g_mutex_lock (&free_list->lock);
  free_list->room = MIN (free_list->room, room);
  free_list->turned_away = 0;
  while (free_list->memories.length > room) {
    GstMiniObject *memory = g_queue_pop_head (&free_list->memories);

    memory->dispose = NULL;
    surplus = g_slist_prepend (surplus, memory);
  }
  g_mutex_unlock (&free_list->lock);
  /* Freeing waits for the GPU, so not under the lock. */
  g_slist_free_full (surplus, (GDestroyNotify) gst_mini_object_unref);
}

void
gst_cuf_free_list_shrink (GstCufFreeList *free_list)
{
  limit_room (free_list, USUAL_ROOM);
}

void
gst_cuf_free_list_close (GstCufFreeList *free_list)
{
  limit_room (free_list, 0);
}
