/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/kernels/planes.h"

#include <stdlib.h>

#include "kernels/shared/smooth/gaussian.h"

Plane
plane_new (int width, int height)
{
  return (Plane){ width, height, calloc ((size_t) width * height, sizeof (double)) };
}

void
plane_replace (Plane *plane, Plane with)
{
  free (plane->values);
  *plane = with;
}

Planes
planes_of (const Frame *frame)
{
  const CufRect size = { 0, 0, frame->crop.width, frame->crop.height };
  Planes planes = { 0 };

  for (int c = 0; c < CUF_MAX_CHANNELS && has_component (frame->whole.format, c); c++) {
    const int left = samples_in (&frame->whole, frame->crop, c, 0).first,
              top = samples_in (&frame->whole, frame->crop, c, 1).first;

    planes.of[c] = plane_new (
        samples_in (&frame->whole, size, c, 0).count, samples_in (&frame->whole, size, c, 1).count);
    FOR_EACH_PIXEL (x, y, planes.of[c])
      *at (planes.of[c], x, y) = frame_code (frame, c, left + x, top + y);
  }
  return planes;
}

void
planes_free (Planes *planes)
{
  for (int c = 0; c < CUF_MAX_CHANNELS; c++)
    free (planes->of[c].values);
}

Expected
planes_reference (void *planes, int component, int x, int y)
{
  const double value = floor (*at (((Planes *) planes)->of[component], x, y) + 0.5);

  return (Expected){ value, value, 0 };
}

int
data_depth (const Frame *frame, int bit_depth)
{
  const CufFormat *format = frame->whole.format;

  return strcmp (format->name, "GRAY16_LE") == 0 && bit_depth ? bit_depth : format->depth;
}

Plane
luma_of (const Frame *frame, int shift)
{
  const Plane grey = plane_new (frame->crop.width, frame->crop.height);

  FOR_EACH_PIXEL (x, y, grey) {
    const int column = frame->crop.x + x, row = frame->crop.y + y;
    const int first = frame_code (frame, 0, column, row);

    *at (grey, x, y) = frame->whole.format->family != CUF_FAMILY_RGB
        ? first >> shift
        : (int) floor ((9798 * first + 19235 * frame_code (frame, 1, column, row) +
                           3735 * frame_code (frame, 2, column, row)) /
                  32768.0 +
              0.5) >>
            shift;
  }
  return grey;
}

Plane
grey_of (const Frame *frame, int bit_depth)
{
  const Plane grey = luma_of (frame, data_depth (frame, bit_depth) - 8);

  FOR_EACH_PIXEL (x, y, grey)
    *at (grey, x, y) = fmin (*at (grey, x, y), 255);
  return grey;
}

void
set_grey (Frame *frame, int depth, int x, int y, int grey)
{
  for (int c = 0; c < (frame->whole.format->family == CUF_FAMILY_RGB ? 3 : 1); c++)
    frame_set_code (frame, c, frame->crop.x + x, frame->crop.y + y, grey << (depth - 8));
}

int
fold_index (CufBorderMode mode, int index, int size)
{
  while (index < 0 || index >= size) {
    const int edge = index < 0 ? 0 : size - 1, outwards = index < 0 ? -1 : 1;

    if (mode == CUF_BORDER_CONSTANT)
      return -1;
    if (mode == CUF_BORDER_REPLICATE || size == 1)
      return edge;
    index = mode == CUF_BORDER_WRAP
        ? index - outwards * size
        : 2 * edge - index + (mode == CUF_BORDER_REFLECT ? outwards : 0);
  }
  return index;
}

Taps
box_taps (int size)
{
  Taps taps = { size / 2 };

  for (int i = 0; i <= taps.radius; i++)
    taps.weights[i] = 1;
  return taps;
}

Taps
gaussian_taps (double sigma, int size, int bits)
{
  const CufTaps whole = cuf_gaussian (sigma, size, bits);
  Taps taps = { whole.radius };

  for (int i = 0; i <= taps.radius; i++)
    taps.weights[i] = whole.weights[i];
  return taps;
}

void
plane_smooth (Plane *plane, const Taps taps[2], CufBorderMode border, double outside)
{
  double total = 1;

  for (int axis = 0; axis < 2; axis++) {
    const Plane sums = plane_new (plane->width, plane->height);
    const int size = axis ? plane->height : plane->width;
    double weights = 0;

    for (int tap = -taps[axis].radius; tap <= taps[axis].radius; tap++) {
      const double weight = taps[axis].weights[abs (tap)];

      for (int i = 0; i < size; i++) {
        const int from = fold_index (border, i + tap, size);

        for (int j = 0; j < (axis ? plane->width : plane->height); j++)
          *(axis ? at (sums, j, i) : at (sums, i, j)) += weight *
              (from < 0 ? outside * total : *(axis ? at (*plane, j, from) : at (*plane, from, j)));
      }
      weights += weight;
    }
    total *= weights;
    plane_replace (plane, sums);
  }
  FOR_EACH_PIXEL (x, y, *plane)
    *at (*plane, x, y) /= total;
}
