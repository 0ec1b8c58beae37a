/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudatrack: an id for each object that lasts, and regions for the frames that a model skipped. */
#include "gst/base/gstcufmetafilter.h"
#include "gst/elements/gstcufelements.h"
#include "gst/elements/track/gstcuftracker.h"
#include "gst/meta/gstcufdetails.h"
#include "gst/meta/gstcufexamination.h"

#define MOST_MAX_AGE (3600 * GST_SECOND)

typedef struct {
  GstCufMetaFilterSettings base;
  guint64 max_age;
} Settings;

G_DECLARE_FINAL_TYPE (GstCufTrack, gst_cuf_track, GST_CUF, TRACK, GstCufMetaFilter)

struct _GstCufTrack {
  GstCufMetaFilter parent;

  /* For the streaming thread. */
  GstCufTracker tracker;
  gint width, height;            /* of the last frame */
  GstCufExamination examination; /* of the last frame that was not skipped */
  GstClockTime examined_time;
};

G_DEFINE_TYPE (GstCufTrack, gst_cuf_track, GST_TYPE_CUF_META_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cudatrack, "cudatrack", GST_RANK_NONE, gst_cuf_track_get_type ());

/* That of a detector which looks at whole frames, and if possible of one that did not skip this. */
static const GstCufExamination *
find_examination (GstBuffer *buffer)
{
  const GstCufExamination *found = NULL, *each;

  for (gpointer state = NULL; (each = gst_cuf_examination_iterate (buffer, &state));) {
    if (!each->is_of_regions && (!found || !each->was_skipped))
      found = each;
  }
  return found;
}

static void
set_track (const GstCufMetaFrame *frame, const Settings *settings, GstCufRegion *region,
    const GstCufFollowed *track, gboolean is_predicted)
{
  gst_cuf_region_set_track (frame->buffer, region,
      &(GstCufTrackInfo){ track->id, track->first_seen, settings->max_age, is_predicted });
}

static void
follow_regions (GstCufTrack *self, const Settings *settings, const GstCufMetaFrame *frame)
{
  g_autofree gint *indices = g_new (gint, frame->regions->len);

  gst_cuf_tracker_update (&self->tracker, settings->max_age, frame->regions, indices);
  for (guint i = 0; i < frame->regions->len; i++) {
    if (indices[i] >= 0)
      set_track (frame, settings, &g_array_index (frame->regions, GstCufRegion, i),
          &g_array_index (self->tracker.tracks, GstCufFollowed, indices[i]), FALSE);
  }
}

/* The predictions stand for the last examination, if it is recent and they are of all that it
 * found. */
static void
add_predictions (GstCufTrack *self, const Settings *settings, const GstCufMetaFrame *frame,
    const GstCufExamination *skipped)
{
  g_autoptr (GArray) regions = g_array_new (FALSE, FALSE, sizeof (GstCufNewRegion));
  g_autoptr (GPtrArray) tracks = g_ptr_array_new ();

  for (guint i = 0; i < self->tracker.tracks->len; i++) {
    GstCufFollowed *track = &g_array_index (self->tracker.tracks, GstCufFollowed, i);
    GstCufNewRegion region = { .label = track->label, .score = track->score, -1, -1 };

    if (track->was_missed ||
        !gst_cuf_box_within (gst_cuf_followed_box (track), 0, frame->shown, &region.box))
      continue;
    region.box.x += frame->shown.x;
    region.box.y += frame->shown.y;
    g_array_append_val (regions, region);
    g_ptr_array_add (tracks, track);
  }
  if (self->examination.detector == skipped->detector &&
      frame->steady_time - self->examined_time <= settings->max_age &&
      gst_cuf_names_count (gst_cuf_text_bytes (settings->base.labels)) == 0)
    gst_cuf_examination_add (
        &self->examination, frame->buffer, (GstCufNewRegion *) regions->data, regions->len);
  else
    gst_cuf_regions_add (frame->buffer, (GstCufNewRegion *) regions->data, regions->len);

  g_autoptr (GArray) added = gst_cuf_regions_read_last (frame->buffer, regions->len);
  for (guint i = 0; i < added->len; i++)
    set_track (frame, settings, &g_array_index (added, GstCufRegion, i), tracks->pdata[i], TRUE);
}

static void
annotate (GstCufMetaFilter *filter, gconstpointer settings, const GstCufMetaFrame *frame)
{
  GstCufTrack *self = GST_CUF_TRACK (filter);
  const GstCufExamination *examination = find_examination (frame->buffer);
  const GstVideoInfo *info = frame->info;

  if (self->width > 0 && (info->width != self->width || info->height != self->height))
    gst_cuf_tracker_scale (&self->tracker, (gfloat) info->width / (gfloat) self->width,
        (gfloat) info->height / (gfloat) self->height);
  self->width = info->width;
  self->height = info->height;
  gst_cuf_tracker_predict (&self->tracker, frame->steady_time);
  if (examination && examination->was_skipped) {
    add_predictions (self, settings, frame, examination);
    return;
  }
  gst_cuf_examination_clear (&self->examination);
  self->examined_time = frame->steady_time;
  if (examination)
    self->examination = gst_cuf_examination_copy (examination);
  follow_regions (self, settings, frame);
}

/* Ids go on counting, so that none is ever given to two objects. */
static void
reset (GstCufMetaFilter *filter)
{
  GstCufTrack *self = GST_CUF_TRACK (filter);

  g_array_set_size (self->tracker.tracks, 0);
  gst_cuf_examination_clear (&self->examination);
}

static void
finalize (GObject *object)
{
  gst_cuf_tracker_clear (&GST_CUF_TRACK (object)->tracker);
  G_OBJECT_CLASS (gst_cuf_track_parent_class)->finalize (object);
}

static void
gst_cuf_track_class_init (GstCufTrackClass *klass)
{
  GstCufMetaFilterClass *filter_class = GST_CUF_META_FILTER_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Object tracker",
      "Filter/Analyzer/Video", "Gives each object an id that lasts through misses and crossings",
      GST_CUF_AUTHOR);
  gst_cuf_meta_filter_class_add_pads (filter_class, NULL);
  filter_class->core.schema.size = sizeof (Settings);
  filter_class->annotate = annotate;
  filter_class->reset = reset;
  gst_cuf_core_class_add (klass, GST_CUF_FIELD (Settings, max_age),
      g_param_spec_uint64 ("max-age", "Maximum age",
          "For how many nanoseconds an object that is not seen keeps its id", 0, MOST_MAX_AGE,
          GST_CUF_USUAL_MAX_AGE, GST_CUF_PARAM));
}

static void
gst_cuf_track_init (GstCufTrack *self)
{
  gst_cuf_tracker_init (&self->tracker);
}
