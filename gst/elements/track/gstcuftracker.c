/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each track has a Kalman filter, which runs by time. Its noises are in units of the box's own
 * size, so neither the frame's size nor its rate matters.
 *
 * A pair of a track and a box costs how unlikely the box is there, and the cheapest set of pairs
 * wins. Unlike an overlap, that still works where an object moves by more than its width between
 * frames. Errors follow Student's t, since a detector's are mostly small but often gross, as when
 * it takes two people for one. */
#include "gst/elements/track/gstcuftracker.h"

#include <math.h>
#include <stdlib.h>

#include "gst/elements/track/gstcufmatching.h"

/* Standard deviations, in sizes. The last three are over one second. */
#define CENTER_NOISE 0.08F
#define SIZE_NOISE 0.12F
#define FIRST_SPEED 1.0F
#define ACCELERATION 0.25F
#define GROWTH 0.08F

#define DEGREES_OF_FREEDOM 4.0F

/* Costs are twice a negative log-likelihood. */
#define NEW_TRACK_COST 26.0F
#define UNCONFIRMED_COST 4.0F
#define OTHER_LABEL_COST 12.0F /* Detectors waver between classes such as car and truck. */

/* A false alarm or a second box on an object is brief, and would then catch other objects' boxes.
 * So how long a track may be missed grows with how long it has been in sight. */
#define MISSES_PER_SIGHT 4
#define LEAST_MAX_AGE (GST_SECOND / 4)

enum {
  MAX_TRACKS = 2 * GST_CUF_MAX_REGIONS
};

typedef struct {
  gfloat center[2], log_size[2];
  const GstCufRegion *region;
} Sighting;

#define TRACK(self, index) (&g_array_index ((self)->tracks, GstCufFollowed, index))

static gfloat
square (gfloat value)
{
  return value * value;
}

static gfloat
squared_distance (const gfloat a[2], const gfloat b[2])
{
  return square (a[0] - b[0]) + square (a[1] - b[1]);
}

static gfloat
area_of (const gfloat log_size[2])
{
  return expf (log_size[0] + log_size[1]);
}

void
gst_cuf_tracker_init (GstCufTracker *self)
{
  *self = (GstCufTracker){ g_array_new (FALSE, FALSE, sizeof (GstCufFollowed)) };
}

void
gst_cuf_tracker_clear (GstCufTracker *self)
{
  g_array_unref (self->tracks);
}

void
gst_cuf_tracker_scale (GstCufTracker *self, gfloat across, gfloat down)
{
  for (guint i = 0; i < self->tracks->len; i++) {
    GstCufBoxFilter *motion = &TRACK (self, i)->motion;

    for (gint axis = 0; axis < 2; axis++) {
      motion->center[axis] *= axis ? down : across;
      motion->velocity[axis] *= axis ? down : across;
      motion->log_size[axis] += logf (axis ? down : across);
    }
    motion->center_variance *= across * down;
    motion->covariance *= across * down;
    motion->velocity_variance *= across * down;
  }
}

void
gst_cuf_tracker_predict (GstCufTracker *self, GstClockTime time)
{
  const gfloat t = (gfloat) (time - MIN (time, self->time)) / GST_SECOND;

  self->time = time;
  for (guint i = 0; i < self->tracks->len; i++) {
    GstCufBoxFilter *motion = &TRACK (self, i)->motion;
    const gfloat noise = square (ACCELERATION) * area_of (motion->log_size) * t;

    for (gint axis = 0; axis < 2; axis++)
      motion->center[axis] += motion->velocity[axis] * t;
    motion->center_variance +=
        t * (2 * motion->covariance + t * (motion->velocity_variance + noise / 3));
    motion->covariance += t * (motion->velocity_variance + noise / 2);
    motion->velocity_variance += noise;
    motion->size_variance += square (GROWTH) * t;
  }
}

/* In variances. */
static gfloat
size_error (const GstCufBoxFilter *motion, const Sighting *seen)
{
  return squared_distance (motion->log_size, seen->log_size) /
      (motion->size_variance + square (SIZE_NOISE));
}

/* A box of an unexpected size is cut off or takes in a neighbour, so its centre counts less. */
static void
correct (GstCufBoxFilter *motion, const Sighting *seen)
{
  const gfloat noise =
      square (CENTER_NOISE) * area_of (motion->log_size) * (1 + size_error (motion, seen) / 2);
  const gfloat center_gain = motion->center_variance / (motion->center_variance + noise),
               velocity_gain = motion->covariance / (motion->center_variance + noise),
               size_gain = motion->size_variance / (motion->size_variance + square (SIZE_NOISE));

  for (gint axis = 0; axis < 2; axis++) {
    const gfloat error = seen->center[axis] - motion->center[axis];

    motion->center[axis] += center_gain * error;
    motion->velocity[axis] += velocity_gain * error;
    motion->log_size[axis] += size_gain * (seen->log_size[axis] - motion->log_size[axis]);
  }
  motion->velocity_variance -= velocity_gain * motion->covariance;
  motion->covariance *= 1 - center_gain;
  motion->center_variance *= 1 - center_gain;
  motion->size_variance *= 1 - size_gain;
}

static gint
by_x (gconstpointer a, gconstpointer b)
{
  const Sighting *first = a, *second = b;

  return first->center[0] != second->center[0] ? first->center[0] > second->center[0] ? 1 : -1
                                               : (gint) (first->region - second->region);
}

/* From left to right. Returns their number. */
static gint
list_sightings (const GArray *regions, Sighting *sightings)
{
  gint count = 0;

  for (guint i = 0; i < regions->len; i++) {
    const GstCufRegion *region = &g_array_index (regions, GstCufRegion, i);
    const gfloat width = (gfloat) region->box.width, height = (gfloat) region->box.height;

    if (width > 0 && height > 0)
      sightings[count++] =
          (Sighting){ { (gfloat) region->box.x + width / 2, (gfloat) region->box.y + height / 2 },
            { logf (width), logf (height) }, region };
  }
  qsort (sightings, count, sizeof *sightings, by_x);
  return count;
}

static gint
first_from (const Sighting *sightings, gint count, gfloat x)
{
  gint low = 0;

  for (gint high = count; low < high;) {
    const gint middle = (low + high) / 2;

    if (sightings[middle].center[0] < x)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* A track whose place is uncertain explains any one box less well. */
static void
find_choices (
    const GstCufFollowed *track, const Sighting *sightings, gint count, GstCufMatchRow *row)
{
  const GstCufBoxFilter *motion = &track->motion;
  const gfloat noise = square (CENTER_NOISE) * area_of (motion->log_size),
               scale = DEGREES_OF_FREEDOM * (motion->center_variance + noise),
               weight = DEGREES_OF_FREEDOM + 2;
  const gfloat least = 2 * logf (1 + motion->center_variance / noise) +
      (track->is_confirmed ? 0 : UNCONFIRMED_COST) - NEW_TRACK_COST;
  const gfloat squared_reach = scale * (expf (-least / weight) - 1),
               reach = sqrtf (MAX (squared_reach, 0));

  row->n_choices = 0;
  for (gint i = first_from (sightings, count, motion->center[0] - reach);
       i < count && sightings[i].center[0] < motion->center[0] + reach; i++) {
    const gfloat distance = squared_distance (motion->center, sightings[i].center);

    if (distance >= squared_reach)
      continue;

    const gfloat cost = least +
        weight *
            logf ((1 + distance / scale) *
                (1 + size_error (motion, &sightings[i]) / DEGREES_OF_FREEDOM)) +
        (sightings[i].region->label == track->label ? 0 : OTHER_LABEL_COST);
    if (cost < 0)
      gst_cuf_match_row_offer (row, (GstCufChoice){ i, cost });
  }
}

/* Each gets at least one more frame, however far apart those are. */
static void
drop_old_tracks (GstCufTracker *self, GstClockTime max_age, guint n_coming)
{
  const gboolean is_full = self->tracks->len + n_coming > MAX_TRACKS;
  guint kept = 0;

  for (guint i = 0; i < self->tracks->len; i++) {
    const GstCufFollowed *track = TRACK (self, i);
    const GstClockTime limit =
        MIN (max_age, MAX (MISSES_PER_SIGHT * track->time_in_sight, LEAST_MAX_AGE));

    if (!track->was_missed || (!is_full && self->time - track->last_seen <= limit))
      *TRACK (self, kept++) = *track;
  }
  g_array_set_size (self->tracks, kept);
}

static void
start_track (GstCufTracker *self, const Sighting *seen)
{
  const gfloat area = area_of (seen->log_size);
  const GstCufFollowed track = { ++self->last_id, self->time, self->time,
    { { seen->center[0], seen->center[1] }, .center_variance = square (CENTER_NOISE) * area,
        .velocity_variance = square (FIRST_SPEED) * area,
        .log_size = { seen->log_size[0], seen->log_size[1] },
        .size_variance = square (SIZE_NOISE) },
    .label = seen->region->label, .score = seen->region->score };

  g_array_append_val (self->tracks, track);
}

void
gst_cuf_tracker_update (
    GstCufTracker *self, GstClockTime max_age, const GArray *regions, gint *indices)
{
  const GstCufRegion *first = (const GstCufRegion *) regions->data;
  g_autofree Sighting *sightings = g_new (Sighting, regions->len + 1);
  const gint count = list_sightings (regions, sightings);
  const GstClockTime step = self->time - MIN (self->time, self->last_update);

  self->last_update = self->time;
  drop_old_tracks (self, max_age, count);

  const gint n_tracks = (gint) self->tracks->len;
  g_autofree GstCufMatchRow *rows = g_new (GstCufMatchRow, n_tracks);
  for (gint i = 0; i < n_tracks; i++)
    find_choices (TRACK (self, i), sightings, count, &rows[i]);
  gst_cuf_match (rows, n_tracks, count);

  for (guint i = 0; i < regions->len; i++)
    indices[i] = -1;
  for (gint i = 0; i < n_tracks; i++) {
    GstCufFollowed *track = TRACK (self, i);

    track->was_missed = rows[i].taken.column < 0;
    if (track->was_missed)
      continue;

    const Sighting *seen = &sightings[rows[i].taken.column];
    correct (&track->motion, seen);
    track->last_seen = self->time;
    track->time_in_sight += step;
    track->is_confirmed = TRUE;
    track->label = seen->region->label;
    track->score = seen->region->score;
    indices[seen->region - first] = i;
  }
  for (const Sighting *seen = sightings; seen < sightings + count; seen++) {
    if (indices[seen->region - first] < 0) {
      indices[seen->region - first] = (gint) self->tracks->len;
      start_track (self, seen);
    }
  }
}

CufRect
gst_cuf_followed_box (const GstCufFollowed *track)
{
  const gfloat far = 0x1p29F; /* so that no sum of two edges overflows */
  gint first[2], size[2];

  for (gint axis = 0; axis < 2; axis++) {
    const gfloat center = track->motion.center[axis],
                 half = expf (track->motion.log_size[axis]) / 2;

    first[axis] = (gint) lrintf (fminf (fmaxf (center - half, -far), far));
    size[axis] = (gint) lrintf (fminf (fmaxf (center + half, -far), far)) - first[axis];
  }
  return (CufRect){ first[0], first[1], size[0], size[1] };
}
