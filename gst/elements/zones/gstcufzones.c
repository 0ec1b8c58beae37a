/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cudazones: counts the tracked objects that cross lines, and that enter and leave zones. */
#include <math.h>

#include "gst/base/gstcufmetafilter.h"
#include "gst/element/gstcufareas.h"
#include "gst/elements/gstcufelements.h"
#include "gst/elements/zones/gstcufpassage.h"
#include "gst/input/gstcufpolygons.h"
#include "gst/meta/gstcufcustommeta.h"
#include "gst/meta/gstcufdetails.h"

/* Of an object's size: three times the usual error of a box. */
#define MARGIN 0.25

enum {
  MAX_PLACES = 64,
  MAX_OBJECTS = 2 * GST_CUF_MAX_REGIONS
};

enum {
  ANCHOR_BOTTOM,
  ANCHOR_CENTER
};

typedef struct {
  GstCufMetaFilterSettings base;
  GstCufText *lines, *zones, *names;
  gint anchor;
} Settings;

#define FIELD(name) GST_CUF_FIELD (Settings, name)

/* A line or a zone. */
typedef struct {
  const CufPoint *points;
  gint n_points; /* 2 for a line */
  gchar *name;
  guint
      counts[2]; /* of crossings to side -1 and to side 1; of a zone, the first counts who is in */
} Place;

typedef struct {
  guint64 id;
  GQuark label;
  GstClockTime last_seen, max_age;
  CufPoint anchor;
  gboolean touches_edge;
  GstCufPassage passages[]; /* one for each place */
} Object;

G_DECLARE_FINAL_TYPE (GstCufZones, gst_cuf_zones, GST_CUF, ZONES, GstCufMetaFilter)

struct _GstCufZones {
  GstCufMetaFilter parent;

  /* For the streaming thread. */
  GstCufAreas lines, zones;
  Place places[MAX_PLACES];
  gint n_places;
  CufPoint size;       /* of the frame that they are fitted to */
  GHashTable *objects; /* by their ids */
  guint quiet_frames;  /* since regions had no tracks */
};

G_DEFINE_TYPE (GstCufZones, gst_cuf_zones, GST_TYPE_CUF_META_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cudazones, "cudazones", GST_RANK_NONE, gst_cuf_zones_get_type ());

static GST_CUF_DEFINE_ENUM (anchor_get_type, "GstCufZonesAnchor",
    { ANCHOR_BOTTOM, "The middle of the box's bottom, where it stands", "bottom" },
    { ANCHOR_CENTER, "The middle of the box", "center" });

static gint
count_of (const GstCufText *polygons)
{
  const CufPolygons *parsed = gst_cuf_text_get (polygons);

  return parsed ? parsed->count : 0;
}

static gboolean
validate (gpointer unused, gconstpointer data, GstCufComplaint *complaint)
{
  const Settings *settings = data;
  const gint count = count_of (settings->lines) + count_of (settings->zones);

  return count <= MAX_PLACES ||
      gst_cuf_complain (complaint, FIELD (lines) | FIELD (zones),
          "there are %d lines and zones, and the limit is %d", count, MAX_PLACES);
}

static void
add_places (GstCufZones *self, const CufPolygons *polygons, gboolean are_lines, GBytes *names)
{
  for (gint i = 0; polygons && i < polygons->count; i++) {
    const guint number = self->n_places++;
    Place *place = &self->places[number];

    place->points = &polygons->points[polygons->starts[i]];
    place->n_points = are_lines ? 2 : polygons->starts[i + 1] - polygons->starts[i];
    g_free (place->name);
    place->name = number < gst_cuf_names_count (names)
        ? g_strdup (g_quark_to_string (gst_cuf_names_get (names, number)))
        : g_strdup_printf ("%s%d", are_lines ? "line" : "zone", i + 1);
  }
}

static void
reset (GstCufMetaFilter *filter)
{
  GstCufZones *self = GST_CUF_ZONES (filter);

  g_hash_table_remove_all (self->objects);
  for (gint i = 0; i < MAX_PLACES; i++)
    self->places[i].counts[0] = self->places[i].counts[1] = 0;
}

static gboolean
has_changed (const GstCufAreas *areas, GBytes *given)
{
  return given && areas->given ? !g_bytes_equal (given, areas->given) : given != areas->given;
}

static void
scale_objects (GstCufZones *self, CufPoint size)
{
  GHashTableIter objects;
  Object *object;

  g_hash_table_iter_init (&objects, self->objects);
  while (g_hash_table_iter_next (&objects, NULL, (gpointer *) &object))
    object->anchor = (CufPoint){ (object->anchor.x + 0.5) * size.x / self->size.x - 0.5,
      (object->anchor.y + 0.5) * size.y / self->size.y - 0.5 };
  self->size = size;
}

static gboolean
plan (GstElement *element, gconstpointer data, GstCufNotices *notices, CufError *error)
{
  GstCufZones *self = GST_CUF_ZONES (element);
  const Settings *settings = data;
  const GstCufMetaFrame *frame = gst_cuf_meta_filter_get_frame (&self->parent);
  const CufPicture picture = { .width = frame->shown.width, .height = frame->shown.height };
  GBytes *lines = gst_cuf_text_bytes (settings->lines),
         *zones = gst_cuf_text_bytes (settings->zones),
         *names = gst_cuf_text_bytes (settings->names);

  if (has_changed (&self->lines, lines) || has_changed (&self->zones, zones))
    reset (&self->parent);
  scale_objects (self, (CufPoint){ picture.width, picture.height });
  self->n_places = 0;
  add_places (self,
      gst_cuf_areas_fit (&self->lines, lines, frame->info, &picture, "counts", notices), TRUE,
      names);
  add_places (self,
      gst_cuf_areas_fit (&self->zones, zones, frame->info, &picture, "counts", notices), FALSE,
      names);
  gst_cuf_areas_note_frame (&self->lines);
  gst_cuf_areas_note_frame (&self->zones);
  if (self->n_places == 0)
    gst_cuf_notice (notices, "nothing is counted without lines or zones");
  else if (names && gst_cuf_names_count (names) != (guint) self->n_places)
    gst_cuf_notice (notices, "names has %u names for %d lines and zones",
        gst_cuf_names_count (names), self->n_places);
  return TRUE;
}

/* Of a step in the stored frame, as it looks in the upright one. */
static CufPoint
upright (CufTurn turn, CufPoint step)
{
  const gdouble x = turn.flip_x ? -step.x : step.x, y = turn.flip_y ? -step.y : step.y;

  return turn.transpose ? (CufPoint){ y, x } : (CufPoint){ x, y };
}

static const gchar *
direction_to (const Place *line, gint side, CufTurn turn)
{
  const CufPoint way = upright (turn, gst_cuf_line_normal (line->points));

  return fabs (way.y) >= fabs (way.x) ? (way.y * side > 0 ? "down" : "up")
      : way.x * side > 0              ? "right"
                                      : "left";
}

static void
report (GstCufZones *self, const GstCufMetaFrame *frame, Object *object, gint index, gint side)
{
  Place *place = &self->places[index];
  GstCufPassage *passage = &object->passages[index];
  const gboolean is_line = place->n_points == 2;
  guint *count = &place->counts[is_line && side > 0];
  g_autofree gchar *label =
      g_utf8_make_valid (object->label ? g_quark_to_string (object->label) : "", -1);

  *count += is_line ? 1 : side;

  GstStructure *event = gst_structure_new ("cudazones", "event", G_TYPE_STRING,
      is_line        ? "crossed"
          : side > 0 ? "entered"
                     : "left",
      "name", G_TYPE_STRING, place->name, "track-id", G_TYPE_UINT64, object->id, "label",
      G_TYPE_STRING, label, "count", G_TYPE_UINT, *count, "running-time", G_TYPE_UINT64,
      frame->running_time, NULL);
  if (is_line)
    gst_structure_set (
        event, "direction", G_TYPE_STRING, direction_to (place, side, frame->turn), NULL);
  else if (side > 0)
    passage->entered = object->last_seen;
  else
    gst_structure_set (event, "dwell", G_TYPE_UINT64, object->last_seen - passage->entered, NULL);
  gst_cuf_custom_meta_append (frame->buffer, GST_CUF_EVENTS_META, gst_structure_copy (event));
  gst_element_post_message (GST_ELEMENT (self), gst_message_new_element (GST_OBJECT (self), event));
}

/* It is kept a pixel within the frame, and so within a zone that reaches the frame's side. */
static CufPoint
anchor_of (CufRect box, gint anchor, const GstCufMetaFrame *frame)
{
  const CufPoint down =
      upright (cuf_turn_inverse (frame->turn), (CufPoint){ 0, anchor == ANCHOR_BOTTOM });

  return (CufPoint){
    fmax (fmin (box.x + (1 + down.x) * box.width / 2 - 0.5, frame->shown.width - 2), 1),
    fmax (fmin (box.y + (1 + down.y) * box.height / 2 - 0.5, frame->shown.height - 2), 1)
  };
}

static void
move_object (GstCufZones *self, const Settings *settings, const GstCufMetaFrame *frame,
    const GstCufRegion *region, const GstCufTrackInfo *track)
{
  Object *object = g_hash_table_lookup (self->objects, &track->id);
  CufRect box;

  if (!gst_cuf_box_within (region->box, 0, frame->shown, &box) ||
      (!object && g_hash_table_size (self->objects) == MAX_OBJECTS))
    return;

  const CufPoint to = anchor_of (box, settings->anchor, frame), from = object ? object->anchor : to;
  const gdouble margin = MARGIN * sqrt ((gdouble) box.width * box.height);
  if (!object) {
    object = g_malloc0 (sizeof *object + self->n_places * sizeof (GstCufPassage));
    object->id = track->id;
    g_hash_table_add (self->objects, object);
  }
  *object = (Object){ track->id, region->label, frame->steady_time, track->max_age, to,
    MIN (box.x, box.y) == 0 || box.x + box.width == frame->shown.width ||
        box.y + box.height == frame->shown.height };
  for (gint i = 0; i < self->n_places; i++) {
    const Place *place = &self->places[i];
    GstCufPassage *passage = &object->passages[i];
    /* One that comes in over the frame's side has no room to show on which side it started. */
    const gboolean starts_at_edge = passage->side == 0 && object->touches_edge;
    const gint side = place->n_points == 2
        ? gst_cuf_pass_line (passage, place->points, from, to, starts_at_edge ? 0 : margin)
        : gst_cuf_pass_zone (passage, place->points, place->n_points, to, margin, self->size);

    if (side != 0)
      report (self, frame, object, i, side);
  }
}

/* One that is gone has left its zones. If it went over the frame's side, it needs no margin. */
static gboolean
end_if_lost (gpointer key, gpointer unused, gpointer data)
{
  GstCufZones *self = data;
  const GstCufMetaFrame *frame = gst_cuf_meta_filter_get_frame (&self->parent);
  Object *object = key;

  if (frame->steady_time - object->last_seen <= object->max_age)
    return FALSE;
  for (gint i = 0; i < self->n_places; i++) {
    const Place *place = &self->places[i];
    GstCufPassage *passage = &object->passages[i];
    const gint side = place->n_points > 2 ? -passage->side
        : object->touches_edge
        ? gst_cuf_pass_line (passage, place->points, object->anchor, object->anchor, 0)
        : 0;

    if (side != 0)
      report (self, frame, object, i, side);
  }
  return TRUE;
}

static void
describe_place (const Place *place, const GstCufMetaFrame *frame)
{
  g_autoptr (GBytes) points = g_bytes_new (place->points, place->n_points * sizeof *place->points);
  GstStructure *item = gst_structure_new (place->n_points == 2 ? "line" : "zone", "name",
      G_TYPE_STRING, place->name, "points", G_TYPE_BYTES, points, NULL);

  if (place->n_points == 2)
    gst_structure_set (item, direction_to (place, -1, frame->turn), G_TYPE_UINT, place->counts[0],
        direction_to (place, 1, frame->turn), G_TYPE_UINT, place->counts[1], NULL);
  else
    gst_structure_set (item, "inside", G_TYPE_UINT, place->counts[0], NULL);
  gst_cuf_custom_meta_append (frame->buffer, GST_CUF_ZONES_META, item);
}

static void
annotate (GstCufMetaFilter *filter, gconstpointer settings, const GstCufMetaFrame *frame)
{
  GstCufZones *self = GST_CUF_ZONES (filter);
  CufError untracked;
  guint n_tracked = 0;

  for (guint i = 0; i < frame->regions->len; i++) {
    const GstCufRegion *region = &g_array_index (frame->regions, GstCufRegion, i);
    GstCufTrackInfo track;

    if (gst_cuf_region_get_track (region, &track)) {
      move_object (self, settings, frame, region, &track);
      n_tracked++;
    }
  }
  g_hash_table_foreach_remove (self->objects, end_if_lost, self);
  for (gint i = 0; i < self->n_places; i++)
    describe_place (&self->places[i], frame);

  untracked.kind = CUF_ERROR_NONE;
  if (n_tracked == 0 && frame->regions->len > 0)
    cuf_error_set (&untracked, CUF_ERROR_INVALID,
        "the regions have no tracks, so nothing is counted; put cudatrack in front");
  gst_cuf_warn_once (self, &self->quiet_frames, &untracked);
}

static void
stop (GstElement *element)
{
  GST_CUF_META_FILTER_CLASS (gst_cuf_zones_parent_class)->core.stop (element);
  gst_cuf_areas_clear (&GST_CUF_ZONES (element)->lines);
  gst_cuf_areas_clear (&GST_CUF_ZONES (element)->zones);
}

static void
finalize (GObject *object)
{
  GstCufZones *self = GST_CUF_ZONES (object);

  for (gint i = 0; i < MAX_PLACES; i++)
    g_free (self->places[i].name);
  g_hash_table_unref (self->objects);
  G_OBJECT_CLASS (gst_cuf_zones_parent_class)->finalize (object);
}

static void
add_text (gpointer klass, GstCufFields id, const gchar *name, const gchar *nick, const gchar *blurb,
    GstCufParse parse)
{
  gst_cuf_core_class_add (
      klass, id, g_param_spec_string (name, nick, blurb, NULL, GST_CUF_PARAM_TEXT))
      ->parse = parse;
}

static void
gst_cuf_zones_class_init (GstCufZonesClass *klass)
{
  GstCufMetaFilterClass *filter_class = GST_CUF_META_FILTER_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Line and zone counter",
      "Filter/Analyzer/Video", "Counts the tracked objects that cross lines and enter zones",
      GST_CUF_AUTHOR);
  gst_cuf_meta_filter_class_add_pads (filter_class, NULL);
  filter_class->core.schema.size = sizeof (Settings);
  filter_class->core.validate = validate;
  filter_class->core.plan = plan;
  filter_class->core.stop = stop;
  filter_class->annotate = annotate;
  filter_class->reset = reset;
  add_text (klass, FIELD (lines), "lines", "Lines", "x1 y1 x2 y2 of each, with | between them",
      gst_cuf_parse_lines);
  add_text (klass, FIELD (zones), "zones", "Zones", "Polygons of x y pairs, with | between them",
      gst_cuf_parse_polygons);
  add_text (klass, FIELD (names), "names", "Names",
      "Of the lines and then the zones, between commas", gst_cuf_parse_labels);
  gst_cuf_core_class_add (klass, FIELD (anchor),
      g_param_spec_enum ("anchor", "Anchor", "The point of an object that counts",
          anchor_get_type (), ANCHOR_BOTTOM, GST_CUF_PARAM));
}

static void
gst_cuf_zones_init (GstCufZones *self)
{
  self->objects = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
}
