/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A Kalman filter takes the camera to move at a steady speed, under shake. So a pan leaves no lag.
 * Frames that have come since correct an earlier one by Rauch, Tung and Striebel's pass backwards.
 * The filter turns more agile as the camera nears the end of the room that the zoom leaves. */
#include "gst/elements/stabilize/gstcufpath.h"

/* The filter's time constant for each unit of smoothing, which is a Gaussian's of like effect. */
#define SLOWNESS 1.6
/* Without a zoom the edges repeat, and there is as much room as with this one. */
#define UNZOOMED_ROOM 1.1

enum {
  PLACE,
  TURN,
  PARTS
};

static gdouble
zoom_of_room (const GstCufPathSettings *settings)
{
  return settings->zoom > 1 ? settings->zoom : UNZOOMED_ROOM;
}

static gdouble
time_constant (const GstCufPathSettings *settings)
{
  return MAX (SLOWNESS * settings->smoothing, 0.5);
}

static void
move_pose (GstCufPose *pose, const GstCufSimilarity *move, double complex log_turn)
{
  pose->parts[PLACE] = move->turn * pose->parts[PLACE] + move->shift;
  pose->parts[TURN] += log_turn;
}

static void
move_step (GstCufPathStep *step, const GstCufSimilarity *move, double complex log_turn)
{
  move_pose (&step->actual, move, log_turn);
  move_pose (&step->course.place, move, log_turn);
  step->course.speed.parts[PLACE] *= move->turn;
}

/* The share of its room that a pose takes up, where the frame's own is 0. */
static gdouble
strain (GstCufPose pose, const GstCufPathSettings *settings)
{
  const GstCufFrameShape *shape = &settings->shape;
  const gdouble zoom = zoom_of_room (settings), x = shape->width * shape->pixel_aspect / 2,
                y = shape->height / 2.0;
  const double complex turn = cexp (pose.parts[TURN]) / zoom;
  gdouble most = 0;

  for (gint corner = 0; corner < 4; corner++) {
    const double complex at =
        turn * CMPLX (corner % 2 ? x : -x, corner / 2 ? y : -y) + pose.parts[PLACE];

    most = MAX (most, MAX (fabs (creal (at)) / x, fabs (cimag (at)) / y));
  }
  return MAX (most - 1 / zoom, 0) / (1 - 1 / zoom);
}

static GstCufCovariance
predict (GstCufCovariance last, gdouble agility)
{
  return (GstCufCovariance){ last.place + 2 * last.both + last.speed, last.both + last.speed,
    last.speed + agility };
}

/* The new frame's own pose is 0. */
static GstCufPathStep
follow (GstCufPathStep last, const GstCufPathSettings *settings)
{
  GstCufPathStep step = { .course = last.course };

  for (gint i = 0; i < PARTS; i++)
    step.course.place.parts[i] += step.course.speed.parts[i];
  step.agility = pow (time_constant (settings), -4) *
      (1 + pow (2.5 * MIN (strain (step.course.place, settings), 2), 6));

  const GstCufCovariance expected = predict (last.covariance, step.agility);
  const gdouble place_gain = expected.place / (expected.place + 1),
                speed_gain = expected.both / (expected.place + 1);
  for (gint i = 0; i < PARTS; i++) {
    step.course.speed.parts[i] -= speed_gain * step.course.place.parts[i];
    step.course.place.parts[i] *= 1 - place_gain;
  }
  step.covariance =
      (GstCufCovariance){ place_gain, speed_gain, expected.speed - speed_gain * expected.both };
  return step;
}

/* At rest, and about as sure of that as the filter gets. */
static GstCufPathStep
start (const GstCufPathSettings *settings)
{
  const gdouble rate = 1 / (time_constant (settings) + 1);

  return (GstCufPathStep){
    .covariance = { G_SQRT2 * rate, rate * rate, G_SQRT2 * rate * rate * rate }, .is_break = TRUE
  };
}

void
gst_cuf_path_add (
    GstCufPath *self, const GstCufPathSettings *settings, const GstCufSimilarity *move)
{
  g_assert (self->count < G_N_ELEMENTS (self->steps));
  if (move && self->has_started) {
    const double complex log_turn = clog (move->turn);

    for (guint i = 0; i < self->count; i++)
      move_step (&self->steps[i], move, log_turn);
    move_step (&self->latest, move, log_turn);
    move_pose (&self->shown, move, log_turn);
    self->latest = follow (self->latest, settings);
  } else {
    self->latest = start (settings);
  }
  self->steps[self->count++] = self->latest;
  self->has_started = TRUE;
}

/* The oldest frame's course, by all frames up to the next break. */
static GstCufCourse
smooth (const GstCufPath *self)
{
  guint last = 0;

  while (last + 1 < self->count && !self->steps[last + 1].is_break)
    last++;

  GstCufCourse later = self->steps[last].course;
  for (const GstCufPathStep *step = &self->steps[last]; step-- > self->steps;) {
    const GstCufCovariance own = step->covariance, next = predict (own, step[1].agility);
    const gdouble determinant = next.place * next.speed - next.both * next.both;

    for (gint i = 0; i < PARTS; i++) {
      const double complex place = step->course.place.parts[i], speed = step->course.speed.parts[i];
      const double complex off = later.place.parts[i] - place - speed,
                           faster = later.speed.parts[i] - speed;
      const double complex a = (next.speed * off - next.both * faster) / determinant,
                           b = (next.place * faster - next.both * off) / determinant;

      later.place.parts[i] = place + (own.place + own.both) * a + own.both * b;
      later.speed.parts[i] = speed + (own.both + own.speed) * a + own.speed * b;
    }
  }
  return later;
}

GstCufSimilarity
gst_cuf_path_take (GstCufPath *self, const GstCufPathSettings *settings)
{
  const GstCufCourse course = smooth (self);
  const GstCufPose actual = self->steps[0].actual;
  const double complex actual_turn = cexp (actual.parts[TURN]);
  /* Each new frame nudges the course. Taking that in over a few frames hides it. */
  const gdouble share = 1 / (1 + settings->smoothing / 2);
  GstCufPose offset;

  for (gint i = 0; i < PARTS; i++) {
    const double complex coasted = self->shown.parts[i] + course.speed.parts[i];

    offset.parts[i] = coasted + share * (course.place.parts[i] - coasted) - actual.parts[i];
  }
  offset.parts[PLACE] /= actual_turn;

  /* The strain grows almost in step with the offset. */
  for (gint round = 0; round < 3; round++) {
    const gdouble excess = MAX (strain (offset, settings), 1);

    for (gint i = 0; i < PARTS; i++)
      offset.parts[i] /= excess;
  }
  self->shown = (GstCufPose){ { actual.parts[PLACE] + actual_turn * offset.parts[PLACE],
      actual.parts[TURN] + offset.parts[TURN] } };
  memmove (self->steps, self->steps + 1, --self->count * sizeof *self->steps);
  return (GstCufSimilarity){ cexp (offset.parts[TURN]) / settings->zoom, offset.parts[PLACE] };
}
