/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What beside_model.py times, as a library for it to load. Both give microseconds a frame. */
#include "kernels/resize/resize.h"
#include "tests/bench/timing.h"
#include "tests/support/device.h"

gdouble time_element (gint frames);
gdouble time_operation (gint frames);

static const Work work = { "", 1920, 1080, 1280, 720 };

/* An upload, the resize, a download, and the wait for it. */
gdouble
time_element (gint frames)
{
  if (!gst_is_initialized ()) {
    gst_init (NULL, NULL);
    bench_register_endpoints ();
  }
  return time_pipeline (&work, "video/x-raw", "cudaresize backend=cuda", "", FALSE, frames).time;
}

static CufImage
new_image (CufGpu *gpu, gint width, gint height)
{
  CufImage image = { { cuf_format_by_name ("NV12"), width, height, .kr = 0.2126, .kb = 0.0722 },
    .pitches = { width, width } };
  CufError error = { 0 };

  require (
      cuf_gpu_alloc (gpu, cuf_picture_bytes (&image.picture), &image.planes[0], &error), &error);
  image.planes[1] = image.planes[0] + width * height;
  return image;
}

/* The resize of a frame that is on the GPU already, on a stream like an element's, and the wait. */
gdouble
time_operation (gint frames)
{
  const CufResizeParams params = { CUF_FILTER_BILINEAR, true, { 0, 0, work.width, work.height },
    { 0, 0, work.out_width, work.out_height } };
  CufError error = { 0 };
  CufFence done = { 0 };
  CufStream stream;
  gdouble started = 0;

  require (device_open (&stream, &error), &error);
  const CufImage in = new_image (stream.gpu, work.width, work.height),
                 out = new_image (stream.gpu, work.out_width, work.out_height);
  CufOp *op = cuf_op_new (&cuf_resize_class, stream, &error);
  require (op && cuf_resize_plan (op, &params, &in.picture, &out.picture, &error), &error);

  for (gint frame = -frames / 10; frame < frames; frame++) {
    started = frame == 0 ? bench_now () : started;
    require (cuf_op_run (op, &(CufRun){ &in, 1, &out }, &error) &&
            cuf_fence_signal (&done, &stream, &error) && cuf_fence_wait (&done, &error),
        &error);
  }
  const gdouble elapsed = bench_now () - started;

  cuf_fence_clear (&done);
  cuf_op_free (op);
  cuf_gpu_release (stream.gpu, in.planes[0]);
  cuf_gpu_release (stream.gpu, out.planes[0]);
  device_close (&stream);
  return elapsed / frames;
}
