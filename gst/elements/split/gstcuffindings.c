/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/elements/split/gstcuffindings.h"

static void
note_clear (gpointer data)
{
  GstCufSlotNote *note = data;

  gst_cuf_new_attribute_clear (&note->attribute);
  g_clear_pointer (&note->replacement, gst_sample_unref);
}

void
gst_cuf_findings_add_note (
    GstCufFindings *self, const GstCufTensorContents *contents, guint slot, GstCufSlotNote note)
{
  const GstCufListedSlot *listed = &g_array_index (contents->slots, GstCufListedSlot, slot);

  if (!self->notes) {
    self->notes = g_array_new (FALSE, FALSE, sizeof (GstCufSlotNote));
    g_array_set_clear_func (self->notes, note_clear);
  }
  note.frame = listed->frame;
  note.attribute.is_of_region = contents->is_of_regions;
  note.attribute.region =
      (GstCufRegion){ listed->region_box, listed->label, .id = listed->region_id };
  g_array_append_val (self->notes, note);
}

void
gst_cuf_findings_clear (GstCufFindings *self)
{
  g_clear_pointer (&self->class_names, g_bytes_unref);
  g_clear_pointer (&self->given_names, g_bytes_unref);
  g_clear_pointer (&self->rows, g_bytes_unref);
  g_clear_pointer (&self->late_rows, g_bytes_unref);
  g_clear_slist (&self->frame_rows, (GDestroyNotify) g_bytes_unref);
  g_clear_pointer (&self->notes, g_array_unref);
}
