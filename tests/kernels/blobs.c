/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Blobs, and the motion that is found with them. */
#include <stdlib.h>

#include "kernels/motion/motion.h"
#include "tests/kernels/planes.h"
#include "tests/support/patterns.h"

typedef struct {
  CufBlob blob;
  int number; /* in the order of first pixels, from 1 */
} Found;

/* Gives the number to all pixels that are connected to one. The plane has -1 where it is due. */
static CufBlob
flood (Plane labels, int first, int number, bool sides_only, int *queue)
{
  CufBlob blob = { .left = INT32_MAX, .top = first / labels.width };

  queue[0] = first;
  labels.values[first] = number;
  for (uint32_t queued = 1; blob.area < queued; blob.area++) {
    const int x = queue[blob.area] % labels.width, y = queue[blob.area] / labels.width;

    blob = (CufBlob){ blob.sum_x + x, blob.sum_y + y, cuf_min (blob.left, x), blob.top,
      cuf_max (blob.right, x), cuf_max (blob.bottom, y), blob.area };
    for (int i = sides_only; i < 9; i += 1 + sides_only) {
      const int column = x + i % 3 - 1, row = y + i / 3 - 1;

      if (column >= 0 && column < labels.width && row >= 0 && row < labels.height &&
          *at (labels, column, row) < 0) {
        *at (labels, column, row) = number;
        queue[queued++] = row * labels.width + column;
      }
    }
  }
  return blob;
}

static int
by_number (const void *a, const void *b)
{
  return ((const Found *) a)->number - ((const Found *) b)->number;
}

static int
by_area (const void *a, const void *b)
{
  const int larger = (int) ((const Found *) b)->blob.area - (int) ((const Found *) a)->blob.area;

  return larger ? larger : by_number (a, b);
}

/* Turns a grey picture into its labels, and returns the list. */
static CufBlobList *
find_blobs (const CufBlobsParams *params, Plane plane)
{
  const int pixels = plane.width * plane.height;
  CufBlobList *list = calloc (1, sizeof *list + pixels * sizeof (CufBlob));
  Found *found = malloc (pixels * sizeof *found);
  int *queue = malloc (pixels * sizeof *queue), *labels = calloc (pixels + 1, sizeof *labels),
      count = 0;

  for (int i = 0; i < pixels; i++)
    plane.values[i] = (plane.values[i] > params->threshold) != params->invert ? -1 : 0;
  for (int i = 0; i < pixels; i++) {
    if (plane.values[i] < 0) {
      const CufBlob blob = flood (plane, i, ++count, params->sides_only, queue);

      if (blob.area >= params->min_area && (params->max_area == 0 || blob.area <= params->max_area))
        found[list->total++] = (Found){ blob, count };
    }
  }
  list->count = cuf_min ((int) list->total, params->max_count);
  qsort (found, list->total, sizeof *found, by_area);
  qsort (found, list->count, sizeof *found, by_number);
  for (uint32_t i = 0; i < list->count; i++) {
    cuf_blobs_of (list)[i] = found[i].blob;
    labels[found[i].number] = (int) i + 1;
  }
  for (int i = 0; i < pixels; i++)
    plane.values[i] = labels[(int) plane.values[i]];

  free (labels);
  free (queue);
  free (found);
  return list;
}

static void
check_list (Case *test, int op, const CufBlobList *list, const CufBlobList *expected)
{
  const char *backend = op ? "GPU" : "CPU";

  require (list, &test->error);
  if (list->count != expected->count || list->total != expected->total)
    fail (test, "the %s lists %u of %u blobs, not %u of %u", backend, list->count, list->total,
        expected->count, expected->total);
  for (uint32_t i = 0; i < list->count && !test->failed; i++) {
    const CufBlob *got = &cuf_blobs_of (list)[i], *wanted = &cuf_blobs_of (expected)[i];

    if (memcmp (got, wanted, sizeof *got) != 0)
      fail (test, "blob %u has %u pixels from %d,%d on the %s; it should have %u from %d,%d", i,
          got->area, got->left, got->top, backend, wanted->area, wanted->left, wanted->top);
  }
}

static void
draw_mask (Case *test, Frame *in, int depth)
{
  Random *random = &test->random;
  const int kind = random_int (random, 0, 5), density = random_int (random, 1, 99);
  const int period = random_int (random, 2, 9), slope = random_int (random, -2, 2);

  describe (test, "mask %d", kind);
  FOR_EACH_PIXEL (x, y, in->crop) {
    const bool masks[] = { random_int (random, 0, 99) < density, (x + y) % 2 == 0,
      x % 2 == 0 && y % 2 == 0, spiral_pixel (x, y, in->crop.width, in->crop.height) > 110,
      (x + slope * y) % period == 0, x % 2 == 0 || y % (16 * period) == 15 };

    set_grey (in, depth, x, y, masks[kind] != (density % 2 && one_in (random, 200)) ? 255 : 0);
  }
}

void
check_blobs (Case *test)
{
  Random *random = &test->random;
  CufPicture picture = random_picture (test);
  CufBlobsParams params = { .threshold = random_int (random, 0, 255) };

  /* Positions beyond a million have marks of another level. */
  if (one_in (random, 80))
    picture.width = picture.height = 1100;
  params.invert = one_in (random, 4);
  params.sides_only = one_in (random, 2);
  params.min_area = one_in (random, 2) ? 1 : random_int (random, 0, 20);
  params.max_area = one_in (random, 4) ? random_int (random, 1, 100) : 0;
  params.max_count =
      one_in (random, 3) ? CUF_MAX_BLOBS : random_int (random, 0, 1 << random_int (random, 0, 10));
  params.bit_depth = one_in (random, 2) ? 0 : random_int (random, 8, 16);
  params.makes_labels = !one_in (random, 4);

  Frame in = frame_new_input (test, &picture);
  if (!one_in (random, 4))
    draw_mask (test, &in, data_depth (&in, params.bit_depth));

  Planes labels = { { grey_of (&in, params.bit_depth) } }, copy = planes_of (&in);
  CufBlobList *expected = find_blobs (&params, labels.of[0]);
  if (params.makes_labels)
    picture.format = cuf_format_by_name ("GRAY16_LE");

  Frame out = frame_new_output (test, &picture);
  describe (test, "%d neighbours, areas %u to %u, at most %d", params.sides_only ? 4 : 8,
      params.min_area, params.max_area, params.max_count);
  for (int op = 0; op < test->n_ops; op++)
    require (
        cuf_blobs_plan (test->ops[op], &params, &in.images[0].picture, &test->error), &test->error);
  run_and_check (test, &in, &out, planes_reference, params.makes_labels ? &labels : &copy);
  for (int op = 0; op < test->n_ops; op++)
    check_list (test, op, cuf_blobs_read (test->ops[op], &test->error), expected);

  free (expected);
  planes_free (&labels);
  planes_free (&copy);
  frame_free (test, &in);
  frame_free (test, &out);
}

/* Motion's reference, for a picture that is not reduced and whose light stays. The state is float32
 * by definition. */
typedef struct {
  CufMotionParams params;
  CufRect ignored;
  Plane background;
  bool restarts;
} Motion;

/* From a lattice of 16 by 16 differences. White hides those that point beyond it. */
static float
find_noise (const Motion *self, Plane plane)
{
  int sum = 0, count = 0;

  for (int i = 0; i < 256 && !self->restarts; i++) {
    const int x = (2 * (i % 16) + 1) * plane.width / 32, y = (2 * (i / 16) + 1) * plane.height / 32;
    const float pixel = floorf ((float) *at (plane, x, y) + 0.5F),
                before = (float) *at (self->background, x, y);

    if (cuf_rect_contains (&self->ignored, x, y))
      continue;
    count++;
    sum += fminf (pixel, before) > 230 ? 0 : (int) (16 * fminf (fabsf (pixel - before), 8));
  }
  return 6.5F / 16 * (float) sum / (float) cuf_max (count, 1);
}

static CufBlobList *
find_motion (Motion *self, const Frame *in)
{
  const Taps binomial = { 2, { 6, 4, 1 } }, square = box_taps (5);
  Plane plane = grey_of (in, 0);
  const int pixels = plane.width * plane.height;
  int n_changed = 0;

  plane_smooth (&plane, (Taps[]){ binomial, binomial }, CUF_BORDER_REFLECT_101, 0);

  const float noise = find_noise (self, plane), most = (float) self->params.threshold;
  FOR_EACH_PIXEL (x, y, plane) {
    const float pixel = floorf ((float) *at (plane, x, y) + 0.5F),
                before = self->restarts ? pixel : (float) *at (self->background, x, y);
    const bool has_changed = fabsf (pixel - before) >
        fminf (fmaxf (most * fmaxf ((before + 24) / 152, 0.4F), noise), most);

    *at (self->background, x, y) = before + (float) self->params.learning_rate * (pixel - before);
    *at (plane, x, y) = has_changed && !cuf_rect_contains (&self->ignored, x, y);
    n_changed += (int) *at (plane, x, y);
  }
  plane_smooth (&plane, (Taps[]){ square, square }, CUF_BORDER_CONSTANT, 0);
  self->restarts =
      n_changed > self->params.max_change * (pixels - self->ignored.width * self->ignored.height);

  CufBlobList *list = find_blobs (&(CufBlobsParams){ .threshold = self->restarts,
                                      .min_area = (uint32_t) ceil (self->params.min_area * pixels),
                                      .max_count = CUF_MAX_MOTIONS },
      plane);
  free (plane.values);
  return list;
}

static void
draw_box (Frame *in, CufRect box, int grey)
{
  FOR_EACH_PIXEL (x, y, box)
    set_grey (in, in->whole.format->depth, box.x + x, box.y + y, grey);
}

static void
change_light (Frame *in, double gain, double offset)
{
  const int most = (1 << in->whole.format->depth) - 1;

  for (int c = 0; c < (in->whole.format->family == CUF_FAMILY_RGB ? 3 : 1); c++) {
    FOR_EACH_PIXEL (x, y, in->whole)
      frame_set_code (in, c, x, y,
          cuf_clamp ((int) (gain * frame_code (in, c, x, y) + offset * most), 0, most));
  }
}

void
check_motion (Case *test)
{
  Random *random = &test->random;
  const CufPicture picture = random_picture (test);
  const CufRect box = random_rect (test, picture.width, picture.height);
  const int right = box.x + box.width - 1, bottom = box.y + box.height - 1;
  const CufPolygons ignore = { 1, { 0, 4 },
    { { box.x, box.y }, { right, box.y }, { right, bottom }, { box.x, bottom } } };
  Motion self = { .background = plane_new (picture.width, picture.height), .restarts = true };
  CufMotionParams *params = &self.params;
  /* In a tiny picture, one box can pass for a change of light. */
  const bool keeps_light = !one_in (random, 4) && picture.width >= 16;

  params->analysis_width = one_in (random, 3) ? random_int (random, 16, 100) : CUF_MAX_SIZE;
  params->learning_rate = random_real (random, 0, 0.5);
  params->threshold = random_real (random, 5, 40);
  params->min_area = random_real (random, 0, 0.01);
  params->max_change = random_real (random, 0.1, 0.9);
  params->output = random_int (random, 0, 2);
  if (one_in (random, 3)) {
    params->ignore = &ignore;
    self.ignored = box;
  }

  Frame in = frame_new_input (test, &picture), out = frame_new_output (test, &picture);
  describe (test, "analysis width %d, output %d", params->analysis_width, params->output);
  for (int op = 0; op < test->n_ops; op++) {
    require (cuf_motion_plan (test->ops[op], params, &in.images[0].picture, &picture, &test->error),
        &test->error);
    cuf_motion_restart (test->ops[op]);
  }
  for (int frame = 0; frame < 4 && !test->failed; frame++) {
    CufRect mover = random_rect (test, picture.width, picture.height);

    mover.width = keeps_light ? cuf_div_up (mover.width, 5) : mover.width;
    if (!keeps_light)
      change_light (&in, random_real (random, 0.6, 1.4), random_real (random, -0.1, 0.1));
    draw_box (&in, mover, random_int (random, 0, 255));
    run_and_check (test, &in, &out, NULL, NULL);

    const CufBlobList *on_cpu = cuf_motion_read (test->ops[0], &test->error);
    if (keeps_light && params->analysis_width >= picture.width) {
      CufBlobList *expected = find_motion (&self, &in);

      check_list (test, 0, on_cpu, expected);
      free (expected);
    }
    if (test->n_ops > 1)
      check_list (test, 1, cuf_motion_read (test->ops[1], &test->error), on_cpu);
  }

  free (self.background.values);
  frame_free (test, &in);
  frame_free (test, &out);
}
