/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A layer that has the frame's format and its own size has a reference. The resize's suites hold
 * the conversions of others, and the pipelines hold the key. */
#include "kernels/overlay/overlay.h"

#include "tests/kernels/pixels.h"

typedef struct {
  Frame frame, layer;
  CufOverlayParams params;
} Scene;

static CufRect
turned (CufTurn turn, CufRect rect, CufRect whole)
{
  return cuf_turn_rect (turn, rect, whole.width, whole.height);
}

static void
lay (void *data, int x, int y, double codes[4])
{
  const Scene *scene = data;
  const CufOverlayParams *params = &scene->params;
  const CufFormat *format = scene->frame.whole.format;
  const double opaque = (1 << format->depth) - 1;
  CufRect at = turned (params->frame_turn, (CufRect){ x, y, 1, 1 }, scene->frame.crop);
  double over[4];

  codes_at (&scene->frame, x, y, codes);
  if (!cuf_rect_contains (&params->place, at.x, at.y))
    return;
  at = turned (cuf_turn_inverse (params->layer_turn),
      (CufRect){ at.x - params->place.x, at.y - params->place.y, 1, 1 }, params->place);
  codes_at (&scene->layer, at.x, at.y, over);

  const double above = params->alpha * (format->has_alpha ? over[3] / opaque : 1),
               below = (1 - above) * (format->has_alpha ? codes[3] / opaque : 1);
  for (int c = 0; c < 3 && above > 0; c++)
    codes[c] = (above * over[c] + below * codes[c]) / (above + below);
  codes[3] = format->has_alpha ? (above + below) * opaque : codes[3];
}

static CufTurn
random_turn (Random *random)
{
  const int bits = one_in (random, 2) ? random_int (random, 0, 7) : 0;

  return (CufTurn){ bits & 1, bits & 2, bits & 4 };
}

void
check_overlay (Case *test)
{
  Random *random = &test->random;
  const CufPicture picture = random_pixel_picture (test);
  const bool is_plain = one_in (random, 3), is_alike = !is_plain && one_in (random, 2);
  CufPicture layer = is_plain || is_alike ? picture : random_picture (test);
  Scene scene = { .params = { .alpha = random_real (random, 0, 1), .similarity = 0.5, 0.3, 1 } };
  CufOverlayParams *params = &scene.params;

  layer.width = is_alike ? 8 * random_int (random, 1, 40) : random_int (random, 1, 150);
  layer.height = random_int (random, 1, 150);
  scene.frame = frame_new_input (test, &picture);
  scene.layer = frame_new_input (test, &layer);
  if (!is_alike) {
    params->frame_turn = random_turn (random);
    params->layer_turn = random_turn (random);
  }
  params->place =
      turned (params->layer_turn, (CufRect){ 0, 0, layer.width, layer.height }, scene.layer.crop);
  params->place.x = random_int (random, -20, 60) & (is_alike ? ~7 : ~0);
  params->place.y = random_int (random, -20, 60) & (is_alike ? ~1 : ~0);
  params->place.width = is_plain || is_alike || one_in (random, 2) ? params->place.width
                                                                   : random_int (random, 1, 300);
  params->key_color = is_plain || one_in (random, 2) ? 0 : 0x20e040;

  Frame out = frame_new_output (test, &picture);
  frame_upload (test, &scene.frame);
  frame_upload (test, &scene.layer);
  frame_upload (test, &out);
  for (int op = 0; op < test->n_ops; op++) {
    const CufImage inputs[] = { scene.frame.images[op], scene.layer.images[op] };

    require (cuf_overlay_plan (
                 test->ops[op], params, &inputs[0].picture, &inputs[1].picture, &test->error) &&
            cuf_op_run (test->ops[op], &(CufRun){ inputs, 2, &out.images[op] }, &test->error),
        &test->error);
  }
  check_output (test, &out,
      is_plain && picture.format->family != CUF_FAMILY_GRAY ? pixel_reference : NULL,
      &(PixelMap){ lay, &scene, &picture, 1 });
  frame_free (test, &scene.frame);
  frame_free (test, &scene.layer);
  frame_free (test, &out);
}
