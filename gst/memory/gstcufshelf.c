/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/memory/gstcufshelf.h"

enum {
  USUAL_ROOM = 8,
  MAX_ROOM = 64 /* the largest batch that is worth keeping */
};

/* Each claimed memory holds a reference. */
struct GstCufShelf {
  GMutex lock;
  GQueue memories;
  guint room;        /* 0 while it is closed */
  guint turned_away; /* since it was last found empty */
};

static G_DEFINE_QUARK (GstCufShelf, shelf);

GstCufShelf *
gst_cuf_shelf_new (void)
{
  GstCufShelf *shelf = g_atomic_rc_box_new0 (GstCufShelf);

  g_mutex_init (&shelf->lock);
  return shelf;
}

static void
shelf_clear (gpointer shelf)
{
  g_mutex_clear (&((GstCufShelf *) shelf)->lock);
}

static void
shelf_unref (gpointer shelf)
{
  g_atomic_rc_box_release_full (shelf, shelf_clear);
}

void
gst_cuf_shelf_free (GstCufShelf *shelf)
{
  gst_cuf_shelf_close (shelf);
  shelf_unref (shelf);
}

/* Returns whether the memory is to be freed. */
static gboolean
come_back (GstMiniObject *memory)
{
  GstCufShelf *shelf = gst_mini_object_get_qdata (memory, shelf_quark ());
  GST_CUF_LOCK_SCOPE (&shelf->lock);

  if (!gst_cuf_memory_is_reusable ((GstMemory *) memory))
    return TRUE;
  if (shelf->memories.length >= shelf->room) {
    shelf->turned_away++;
    return TRUE;
  }
  g_queue_push_tail (&shelf->memories, gst_mini_object_ref (memory));
  return FALSE;
}

void
gst_cuf_shelf_claim (GstCufShelf *shelf, GstMemory *memory)
{
  GstMiniObject *object = GST_MINI_OBJECT_CAST (memory);

  if (object->dispose)
    return;
  gst_mini_object_set_qdata (object, shelf_quark (), g_atomic_rc_box_acquire (shelf), shelf_unref);
  object->dispose = come_back;
}

gboolean
gst_cuf_shelf_has_claimed (const GstMemory *memory)
{
  return memory->mini_object.dispose == come_back;
}

GstMemory *
gst_cuf_shelf_take (GstCufShelf *shelf)
{
  GST_CUF_LOCK_SCOPE (&shelf->lock);

  if (shelf->memories.length > 0)
    return g_queue_pop_head (&shelf->memories);

  /* What was turned away is wanted after all, so there will be room for it the next time. */
  if (shelf->room == 0)
    shelf->room = USUAL_ROOM;
  else if (shelf->turned_away <= MAX_ROOM - shelf->room)
    shelf->room += shelf->turned_away;
  shelf->turned_away = 0;
  return NULL;
}

static void
limit_room (GstCufShelf *shelf, guint room)
{
  GSList *surplus = NULL;

  g_mutex_lock (&shelf->lock);
  shelf->room = MIN (shelf->room, room);
  shelf->turned_away = 0;
  while (shelf->memories.length > room) {
    GstMiniObject *memory = g_queue_pop_head (&shelf->memories);

    memory->dispose = NULL;
    surplus = g_slist_prepend (surplus, memory);
  }
  g_mutex_unlock (&shelf->lock);
  /* Freeing waits for the GPU, so not under the lock. */
  g_slist_free_full (surplus, (GDestroyNotify) gst_mini_object_unref);
}

void
gst_cuf_shelf_shrink (GstCufShelf *shelf)
{
  limit_room (shelf, USUAL_ROOM);
}

void
gst_cuf_shelf_close (GstCufShelf *shelf)
{
  limit_room (shelf, 0);
}
