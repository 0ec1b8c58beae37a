/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/infer/gstcufinferpads.h"

#include "gst/elements/infer/gstcufmatte.h"

GstPad *
gst_cuf_infer_pads_request (
    GstElement *bin, GstElement *child, GstPadTemplate *templ, const gchar *name)
{
  g_autoptr (GstPad) target = gst_element_request_pad (
      child, gst_element_get_pad_template (child, templ->name_template), name, NULL);
  GstPad *ghost =
      target ? gst_ghost_pad_new_from_template (GST_PAD_NAME (target), target, templ) : NULL;

  return ghost && gst_element_add_pad (bin, ghost) ? ghost : NULL;
}

/* A source pad's filters are in a bin of the pad's name. */
static void
remove_filter (GstElement *bin, GstPad *ghost)
{
  g_autoptr (GstElement) filter = gst_bin_get_by_name (GST_BIN (bin), GST_PAD_NAME (ghost));

  gst_ghost_pad_set_target (GST_GHOST_PAD (ghost), NULL);
  if (filter) {
    gst_bin_remove (GST_BIN (bin), filter);
    gst_element_set_state (filter, GST_STATE_NULL);
  }
}

void
gst_cuf_infer_pads_release (GstElement *bin, GstElement *child, GstPad *ghost)
{
  g_autoptr (GstPad) target = gst_element_get_static_pad (child, GST_PAD_NAME (ghost));

  gst_element_release_request_pad (child, target);
  remove_filter (bin, ghost);
  gst_pad_set_active (ghost, FALSE);
  gst_element_remove_pad (bin, ghost);
}

/* `first` may be NULL. cudaresize then fits the result to whatever downstream takes. */
static GstElement *
new_filter (GstElement *owner, const gchar *name, GstElement *first)
{
  static const gchar *const shared[] = { "backend", "cuda-device-id", "n-threads" };
  GstElement *bin = gst_bin_new (name), *resize = gst_element_factory_make ("cudaresize", NULL);

  gst_bin_add_many (GST_BIN (bin), resize, first, NULL);
  if (first)
    gst_element_link_pads_full (first, "src", resize, "sink", GST_PAD_LINK_CHECK_NOTHING);
  for (const GList *child = GST_BIN_CHILDREN (bin); child; child = child->next) {
    for (gsize i = 0; i < G_N_ELEMENTS (shared); i++)
      g_object_bind_property (owner, shared[i], child->data, shared[i], G_BINDING_SYNC_CREATE);
  }
  gst_element_add_pad (bin, gst_ghost_pad_new ("sink", (first ? first : resize)->sinkpads->data));
  gst_element_add_pad (bin, gst_ghost_pad_new ("src", resize->srcpads->data));
  return bin;
}

void
gst_cuf_infer_pads_set_task (GstElement *bin, GstElement *split, GstPad *ghost, GstCufTask task)
{
  g_autoptr (GstPad) branch = gst_element_get_static_pad (split, GST_PAD_NAME (ghost));

  remove_filter (bin, ghost);
  if (task != GST_CUF_TASK_MASK && task != GST_CUF_TASK_IMAGE) {
    gst_ghost_pad_set_target (GST_GHOST_PAD (ghost), branch);
    return;
  }

  GstElement *filter = new_filter (bin, GST_PAD_NAME (ghost),
      task == GST_CUF_TASK_MASK ? g_object_new (gst_cuf_matte_get_type (), NULL) : NULL);
  gst_bin_add (GST_BIN (bin), filter);
  gst_ghost_pad_set_target (GST_GHOST_PAD (ghost), filter->srcpads->data);
  gst_element_sync_state_with_parent (filter);
  gst_pad_link_full (branch, filter->sinkpads->data, GST_PAD_LINK_CHECK_NOTHING);
}
